//! The steps of an audit. Each goes to all fabrics together, except for asking the nodes.

use std::time::Duration;

use super::fabric::{self, Fabric, OwnNames};
use super::{Audit, Place, Unaudited};
use crate::engine::Failure;
use crate::exit::Fatal;
use crate::ids::{Guid, Identity, PortNumber};
use crate::linux::errand::Errand;
use crate::linux::queries;
use crate::linux::survey::{self, Device, Entrance};
use crate::report::Progress;
use crate::wire::node_record::Node;

const IDENTIFY: Errand = Errand::to_fabrics("asking which fabric each port is on", Duration::from_secs(15));
const LIST: Errand = Errand::to_fabrics("reading the SA's node table", Duration::from_secs(60));
const ASK_NODES: Errand = Errand::to_fabrics("asking the nodes", Duration::from_secs(30));
const LOCATE: Errand = Errand::to_fabrics("looking up switch ports", Duration::from_secs(60));

/// If none of so many nodes in a row answers, going on would only add to their counts of M_Key violations.
const NODES_PER_BATCH: usize = 16;

/// A fabric, and this host's ways into it. Those that see all of it come first.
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
    progress.show(IDENTIFY.purpose.to_owned());
    let devices = survey::devices()?;
    let mut unaudited = Vec::new();
    let routes = routes(&entrances(&devices, &mut unaudited), &mut unaudited);

    progress.show(LIST.purpose.to_owned());
    let tables =
        LIST.run(&routes, |route, registry| route.best.enter(registry, |_, port| queries::nodes(&mut port.sa()?)));
    let mut judged = Vec::new();
    for (route, table) in routes.iter().zip(tables) {
        match table {
            Ok(nodes) => {
                let asked = if ask_nodes { own_names(route, &nodes, &mut progress) } else { Default::default() };
                judged.push((route, judge(route, &nodes, asked, placeholders), nodes));
            }
            Err(failure) => unaudited.extend(route.entrances().map(|entrance| refusal(place(entrance), &failure))),
        }
    }

    progress.show(LOCATE.purpose.to_owned());
    let cables = LOCATE.run(&judged, |(route, fabric, _), registry| {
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

fn routes<'a>(entrances: &[Entrance<'a>], unaudited: &mut Vec<Unaudited>) -> Vec<Route<'a>> {
    let answers = IDENTIFY.run(entrances, |entrance, registry| {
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

/// With the reason, if some adapters were left out.
fn own_names(route: &Route<'_>, nodes: &[Node], progress: &mut Progress) -> (OwnNames, Option<String>) {
    let adapters: Vec<&Node> = fabric::distinct_adapters(nodes).filter(|node| node.lid != 0).collect();
    let mut names = OwnNames::new();
    let mut cause = "the SM has given them no LID".to_owned();
    // A port that cannot ask, such as a virtual function, hands over to the next.
    let mut entrances = route.entrances().peekable();
    let mut batches = adapters.chunks(NODES_PER_BATCH).peekable();
    while let (Some(&entrance), Some(&batch)) = (entrances.peek(), batches.peek()) {
        progress.show(format!(
            "{} through {}: {} of {}",
            ASK_NODES.purpose,
            place(entrance),
            names.len(),
            adapters.len()
        ));
        let lids: Vec<u16> = batch.iter().map(|node| node.lid).collect();
        let ask = |_: &(), registry: &mut _| entrance.enter(registry, |_, port| queries::own_names(port, &lids));
        match ASK_NODES.run(&[()], ask).remove(0) {
            Ok(answers) => {
                let is_silent = answers.iter().all(Option::is_none);
                names.extend(batch.iter().map(|node| node.guid).zip(answers));
                batches.next();
                if is_silent {
                    cause = format!("{} in a row did not answer, as under M_Key protection", batch.len());
                    break;
                }
            }
            Err(failure) => {
                cause = failure.to_string();
                entrances.next();
            }
        }
    }
    let left_out = fabric::distinct_adapters(nodes).count() - names.len();
    (names, (left_out > 0).then(|| format!("{left_out} of the adapters were not asked: {cause}")))
}

fn judge(route: &Route<'_>, nodes: &[Node], asked: (OwnNames, Option<String>), placeholders: &[String]) -> Fabric {
    let (own_names, error) = asked;
    let mut fabric = Fabric::judge(route.sm_guid, nodes, &own_names, placeholders);
    fabric.ports = route.entrances().map(place).collect();
    fabric.errors.extend(error);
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
