//! `right` is evidence, and evidence expires.

use std::collections::HashMap;

use nodedescd::engine::Row;
use nodedescd::model::{Answer, DeviceId, PortNumber, PortState, Reply};

use crate::fabrics::race;
use crate::*;

/// A slow poll, and the time for which a read may be late.
const LONGEST_BLINDNESS: Duration = Duration::from_secs(20 + 3 + 3);

/// Works out, from all that the engine has been told and from nothing else, which ports may be called right.
#[derive(Default)]
pub struct Evidence {
    devices: HashMap<DeviceId, Witness>,
}

#[derive(Default)]
struct Witness {
    text: Option<Text>,
    /// The event of our own write cannot be told from a rival's.
    is_being_written: bool,
    ports: HashMap<PortNumber, PortWitness>,
    ports_read_at: Option<Moment>,
}

#[derive(Default)]
struct PortWitness {
    state: Option<PortState>,
    doubted_at: Option<Moment>,
    /// What its SA has said since then.
    answer: Option<Text>,
    /// Queries in a row that its SA has refused.
    refusals: u32,
}

impl PortWitness {
    fn doubt(&mut self, at: Moment) {
        (self.answer, self.doubted_at) = (None, Some(at));
    }

    fn asked(&mut self, outcome: Result<Answer<Text>, SaError>, at: Moment) {
        match outcome {
            Ok(answer) => {
                self.refusals = 0;
                if self.doubted_at.is_none_or(|doubted_at| doubted_at + answer.round_trip <= at) {
                    self.answer = Some(answer.record);
                }
            }
            Err(SaError::LongQueue(_)) => {}
            Err(SaError::Ignored | SaError::NoRecord) => (self.answer, self.refusals) = (None, self.refusals + 1),
            Err(_) => (self.answer, self.refusals) = (None, 0),
        }
    }
}

impl Witness {
    fn port(&mut self, number: PortNumber) -> &mut PortWitness {
        self.ports.entry(number).or_default()
    }

    fn doubt(&mut self, at: Moment) {
        self.ports.values_mut().for_each(|port| port.doubt(at));
    }

    fn read(&mut self, text: Result<Text, Fault>, at: Moment) {
        if text != Err(Fault::Unsettled) && text.as_ref().ok() != self.text.as_ref() {
            self.text = text.ok();
            self.doubt(at);
        }
    }

    fn touched(&mut self, text: Result<Text, Fault>, at: Moment) {
        if !self.is_being_written {
            self.doubt(at);
        }
        self.read(text, at);
    }

    fn finished(&mut self, reply: Reply, at: Moment) {
        match reply {
            Reply::ReadPorts(Ok(states)) => {
                self.ports_read_at = Some(at);
                for (number, state) in states {
                    if self.port(number).state.replace(state.clone()) != Some(state) {
                        self.port(number).doubt(at);
                    }
                }
            }
            Reply::ReadPorts(Err(_)) => {
                self.ports_read_at = None;
                self.doubt(at);
            }
            Reply::Ask(number, outcome) => self.port(number).asked(outcome, at),
            Reply::Write(_) => self.is_being_written = false,
            Reply::Identify(_) | Reply::Trap(..) => {}
        }
    }
}

impl Evidence {
    pub fn of(world: &mut World) -> Evidence {
        world.hosts[0].told = Some(Vec::new());
        Evidence::default()
    }

    fn device(&mut self, id: DeviceId) -> &mut Witness {
        self.devices.entry(id).or_default()
    }

    /// Whether the port's SA has refused so many of its latest queries.
    pub fn was_refused(&self, row: &Row, times: u32) -> bool {
        let port = row.port.and_then(|number| self.devices[&row.id].ports.get(&number));
        port.is_some_and(|port| port.refusals >= times)
    }

    pub fn check(&mut self, world: &mut World) {
        for (at, event) in world.hosts[0].told.replace(Vec::new()).unwrap() {
            match event {
                Event::Seen(identity, text) => self.device(identity.id).read(text, at),
                Event::Read(id, text) => self.device(id).read(text, at),
                Event::Touched(id, text) => self.device(id).touched(text, at),
                Event::Carrier(id, number) => self.device(id).port(number).doubt(at),
                Event::RepairBegan => self.devices.values_mut().for_each(|device| device.doubt(at)),
                Event::Finished { device, reply, text } => {
                    self.device(device).finished(reply, at);
                    self.device(device).read(text, at);
                }
                _ => {}
            }
        }
        world.hosts[0].writes_under_way.iter().for_each(|&id| self.device(id).is_being_written = true);
        for row in world.rows(0).into_iter().filter(|row| row.verdict == Verdict::Right) {
            let device = &self.devices[&row.id];
            let answer = device.ports[&row.port.unwrap()].answer.as_ref();
            assert!(answer.is_some() && answer == device.text.as_ref(), "{row:?}, and the SA has said {answer:?}");
            assert!(
                device.ports_read_at.is_some_and(|at| world.now.since(at) <= LONGEST_BLINDNESS),
                "{row:?} is blind"
            );
        }
    }
}

#[test]
fn a_port_that_cannot_be_read_is_unverified_until_it_can_and_its_sa_has_been_asked() {
    for (hang, failing_port_reads, cause) in
        [(HOUR * 48, 0, "firmware does not answer"), (Duration::ZERO, u32::MAX, "I/O error")]
    {
        let mut world = settled(Settings::default());
        (world.cards[0].hang, world.cards[0].failing_port_reads) = (hang, failing_port_reads);
        world.fail_over(0);
        world.run(seconds(23));
        for _ in 0..47 {
            assert_eq!((verdicts(&mut world), &world.rows(0)[0].sm), (vec![Verdict::Unverified], &None));
            assert!(advice(&mut world).contains(cause), "{}", advice(&mut world));
            world.run(HOUR);
        }
        (world.cards[0].hang, world.cards[0].failing_port_reads) = (Duration::ZERO, 0);
        world.run(HOUR * 2);
        assert_eq!((verdicts(&mut world), world.sm_name(0, 0)), (vec![Verdict::Right], NAME.to_owned()));
    }
}

#[test]
fn an_engine_that_has_not_been_run_vouches_for_nothing() {
    let mut world = settled(Settings::default());
    let later = world.now + seconds(60);
    assert_eq!(world.hosts[0].engine.snapshot(later).rows[0].verdict, Verdict::Unverified);
    world.hosts[0].engine.poll(later);
    assert_eq!(world.hosts[0].engine.snapshot(later).rows[0].verdict, Verdict::Unverified);
}

#[test]
fn a_port_with_cause_for_doubt_is_not_right_while_it_waits_to_ask() {
    let causes: [fn(&mut World); 2] = [|world| world.change_carriers(0), |world| world.write(0, NAME)];
    for cause in causes {
        let mut world = settled(Settings::default());
        cause(&mut world);
        world.run(millis(100));
        assert_eq!(verdicts(&mut world), [Verdict::Unverified]);
        world.run(seconds(1));
        assert_eq!(verdicts(&mut world), [Verdict::Right]);
    }
}

#[test]
fn a_storm_of_carrier_events_costs_the_sa_a_query_every_few_seconds() {
    let mut world = settled(Settings::default());
    for _ in 0..600 {
        world.change_carriers(0);
        world.run(millis(100));
    }
    assert!((10..=13).contains(&world.cards[0].ports[0].queries.len()));
}

#[test]
fn a_change_of_carrier_costs_no_other_port_a_query_or_its_verdict() {
    let mut world = host(Settings::default(), Mode::Daemon);
    for number in 0..4 {
        let card = world.add_card(0, &format!("mlx4_{number}"), &[Cable::Active(0), Cable::Active(1)]);
        world.attach(card);
    }
    world.run(seconds(10));
    for _ in 0..30 {
        world.change_carrier(0, 0);
        world.run_watched(seconds(10), |world| assert_eq!(verdicts(world)[1..], [Verdict::Right; 7]));
    }
    let queries = world.cards.iter().flat_map(|card| &card.ports).map(|port| port.queries.len());
    assert_eq!(queries.collect::<Vec<_>>(), [31, 1, 1, 1, 1, 1, 1, 1]);
}

#[test]
fn a_cable_moved_to_a_working_fabric_is_mended_in_seconds_whatever_the_old_one_did() {
    for refusal in [Some(SaError::Ignored), Some(SaError::Silent), Some(SaError::NoRecord), None] {
        let mut world = race(2, seconds(1));
        (world.fabrics[0].refusal, world.fabrics[0].trap_loss) = (refusal.clone(), 1.0);
        world.run(HOUR * 12);
        world.fabrics[1].names.insert(world.cards[0].guid, Text::default());
        world.plug(0, 0, Cable::Active(1));
        world.change_carriers(0);
        world.run(seconds(10));
        assert_eq!((verdicts(&mut world), world.sm_name(1, 0)), (vec![Verdict::Right], NAME.to_owned()), "{refusal:?}");
    }
}

#[test]
fn a_repair_with_lost_queries_in_it_is_counted() {
    let mut world = race(2, seconds(1));
    while world.cards[0].ports[0].traps.is_empty() {
        world.run(millis(10));
    }
    world.cards[0].ports[0].lose_queries = 3;
    world.run(seconds(60));
    assert_eq!((verdicts(&mut world), log(&world, Level::Warning).len()), (vec![Verdict::Right], 1));
    assert_eq!(world.hosts[0].engine.snapshot(world.now).counters.repairs, 1);
}
