//! The steps of an audit. Each goes to all fabrics together, except for asking the nodes.

use std::time::Duration;

use super::canvass::{Batch, Canvass};
use super::{Audit, Fabric, Place, Unaudited};
use crate::engine::Failure;
use crate::exit::Fatal;
use crate::ids::{Guid, Identity, PortNumber};
use crate::linux::errand::Errand;
use crate::linux::queries;
use crate::linux::survey::{self, Device, Entrance};
use crate::report::Progress;
use crate::wire::node_record::Node;

const IDENTIFY: Errand<'_> = Errand::to_fabrics("asking which fabric each port is on", Duration::from_secs(15));
const LIST: Errand<'_> = Errand::to_fabrics("reading the SA's node table", Duration::from_secs(60));
const LOCATE: Errand<'_> = Errand::to_fabrics("looking up switch ports", Duration::from_secs(60));
const BATCH_TIMEOUT: Duration = Duration::from_secs(30);

/// A fabric, and this host's ways into it. The best is one that sees all of it, if any does.
struct Route<'a> {
    sm_guid: Guid,
    sees_everything: bool,
    best: Entrance<'a>,
    others: Vec<Entrance<'a>>,
}

impl Route<'_> {
    fn entrances(&self) -> impl Iterator<Item = &Entrance<'_>> {
        [&self.best].into_iter().chain(&self.others)
    }
}

pub fn run(placeholders: &[String], ask_nodes: bool, mut progress: Progress) -> Result<Audit, Fatal> {
    let devices = survey::devices(&mut progress)?;
    let mut unaudited = Vec::new();
    let routes = routes(&entrances(&devices, &mut unaudited), &mut unaudited, &mut progress);

    let tables = LIST.run(&routes, &mut progress, |route, registry| {
        route.best.enter(registry, |_, port| queries::nodes(&mut port.sa()?))
    });
    let mut judged = Vec::new();
    for (route, table) in routes.iter().zip(tables) {
        match table {
            Ok(nodes) => {
                let canvass = if ask_nodes { canvass(route, &nodes, &mut progress) } else { Canvass::default() };
                judged.push((route, judge(route, &nodes, &canvass, placeholders), nodes));
            }
            Err(failure) => unaudited.extend(route.entrances().map(|entrance| refusal(place(entrance), &failure))),
        }
    }

    let cables = LOCATE.run(&judged, &mut progress, |(route, fabric, _), registry| {
        route.best.enter(registry, |_, port| queries::cables(&mut port.sa()?, &fabric.lids_of_findings()))
    });
    let locate = |((_, mut fabric, nodes), cables): ((_, Fabric, Vec<Node>), Result<Vec<_>, Failure>)| {
        match cables {
            Ok(cables) => fabric.locate(&nodes, &cables),
            Err(failure) => fabric.notes.push(format!("cannot look up switch ports: {failure}")),
        }
        fabric
    };
    Ok(Audit::new(judged.into_iter().zip(cables).map(locate).collect(), unaudited))
}

fn entrances<'a>(devices: &'a [Device], unaudited: &mut Vec<Unaudited>) -> Vec<Entrance<'a>> {
    let mut entrances = Vec::new();
    for Device { identity, ports } in devices {
        unaudited.extend(ports.as_ref().err().map(|failure| refusal(place_on(identity, None), failure)));
        for &(number, ref state) in ports.iter().flatten() {
            match Entrance::of(identity, number, state) {
                Some(Ok(entrance)) => entrances.push(entrance),
                Some(Err(failure)) => unaudited.push(refusal(place_on(identity, Some(number)), &failure)),
                None => {}
            }
        }
    }
    entrances
}

fn routes<'a>(entrances: &[Entrance<'a>], unaudited: &mut Vec<Unaudited>, progress: &mut Progress) -> Vec<Route<'a>> {
    let answers = IDENTIFY.run(entrances, progress, |entrance, registry| {
        entrance.enter(registry, |card, port| {
            let sm_guid = queries::sm_guid(&mut port.sa()?, entrance.link.sm_lid)?;
            Ok((sm_guid, queries::sees_everything(card, entrance.number)))
        })
    });
    let mut routes = Vec::<Route<'_>>::new();
    for (&entrance, answer) in entrances.iter().zip(answers) {
        match answer {
            Ok((sm_guid, sees_everything)) => match routes.iter_mut().find(|route| route.sm_guid == sm_guid) {
                Some(route) if sees_everything && !route.sees_everything => {
                    route.others.push(std::mem::replace(&mut route.best, entrance));
                    route.sees_everything = true;
                }
                Some(route) => route.others.push(entrance),
                None => routes.push(Route { sm_guid, sees_everything, best: entrance, others: Vec::new() }),
            },
            Err(failure) => unaudited.push(refusal(place(&entrance), &failure)),
        }
    }
    routes
}

fn canvass(route: &Route<'_>, nodes: &[Node], progress: &mut Progress) -> Canvass {
    Canvass::take(nodes, route.entrances(), |entrance, Batch { lids, done, total }| {
        let purpose = format!("asking the nodes through {}: {done} of {total}", place(entrance));
        let ask =
            |lids: &&Vec<u16>, registry: &mut _| entrance.enter(registry, |_, port| queries::own_names(port, lids));
        Errand::to_fabrics(&purpose, BATCH_TIMEOUT).run(&[lids], progress, ask).remove(0)
    })
}

fn judge(route: &Route<'_>, nodes: &[Node], canvass: &Canvass, placeholders: &[String]) -> Fabric {
    let mut fabric = Fabric::judge(route.sm_guid, nodes, canvass, placeholders);
    fabric.ports = route.entrances().map(place).collect();
    if !route.sees_everything {
        let note = "this host is no full member of the default partition, so the SA may hide other nodes from it";
        fabric.notes.push(note.to_owned());
    }
    fabric
}

fn place(entrance: &Entrance<'_>) -> Place {
    place_on(entrance.device, Some(entrance.number))
}

fn place_on(device: &Identity, port: Option<PortNumber>) -> Place {
    Place { device: device.name.to_string_lossy().into_owned(), port }
}

fn refusal(place: Place, failure: &Failure) -> Unaudited {
    Unaudited { place, error: failure.to_string() }
}
