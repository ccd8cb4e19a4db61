//! The fleet simulation on the real clock, with real OpenSM in the model's place, and a bystander.
//!
//! Every probe, query and trap goes to OpenSM, and the engines get the real round trips. ibsim's nodes cannot
//! change their descriptions, so the names stay the model's: one is right once a trap for it has been sent.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use nodedescd::engine::SaRequest;
use nodedescd::model::{Guid, Lid, Moment, SA_TIMEOUT, SaError};
use nodedescd::wire::mad::{self, Class, Mad};
use nodedescd::wire::node_record::NodeRecord;
use nodedescd::wire::{path_record, trap};

use crate::ibsim::Host;
use crate::sim::World;
use crate::sim::fleet::{Awaited, Fleet, Recovery, Sent, Upset};
use crate::{OpenSm, Result, ask};

/// ibsim numbers its hosts below this, and its switches from it.
const FIRST_SWITCH_GUID: u64 = 0x20_0000;
/// How late an engine's timer may be, where nothing else wakes the loop.
const TICK: Duration = Duration::from_micros(300);
const BYSTANDER_PAUSE: Duration = Duration::from_millis(20);

/// Prints rows for the model and one for OpenSM, and then the number of traps that OpenSM was sent.
pub fn compare(simulator: &str, sm: &OpenSm, lid_file: &str, query_cost: Duration, event: &str) -> Result<()> {
    let upset = match event {
        "boot" => Upset::MassBoot,
        "failover" => Upset::Failover,
        _ => return Err(format!("no event is called {event}: use boot or failover").into()),
    };
    let (hosts, bystander) = (Host::attach(simulator, "node1", 0)?, Host::attach(simulator, "node2", 1)?);
    let mut port_guids = port_guids(lid_file)?;
    // The SM's own capability mask differs from the others', and a trap with the wrong one would start a sweep.
    port_guids.remove(&hosts.sm_lid.into());
    let fleet = Fleet { lids: port_guids.keys().map(|&lid| Lid(lid)).collect(), ..Fleet::new(0, query_cost) };
    for sm_threads in BTreeSet::from([1, thread::available_parallelism()?.get()]) {
        let run = Fleet { sm_threads, ..fleet.clone() }.recover_from(upset);
        let name = format!("{upset:?}, model of {sm_threads} threads at {} µs", query_cost.as_micros());
        print_row(&name, &run, &format!("{:.0} ms at worst", run.worst_delay().as_secs_f64() * 1e3));
    }

    let mut world = fleet.just_after(upset);
    let model = &mut world.fabrics[0];
    (model.query_cost, model.probe_cost, model.trap_cost) = Default::default();
    let (is_over, cpu_before) = (AtomicBool::new(false), sm.cpu_time()?);
    let (sender, replies) = mpsc::channel();
    let mut line = Line {
        host: &hosts,
        port_guids,
        replies,
        awaited: BTreeMap::new(),
        transaction: 0,
        start: (Instant::now(), world.now),
        traps: 0,
        unanswered: 0,
    };
    let (mut real, waits) = thread::scope(|scope| {
        // On a thread of its own, so that the engines' work adds nothing to a round trip.
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                if let Ok(reply) = hosts.receive() {
                    sender.send((reply, Instant::now())).ok();
                }
            }
        });
        let waits = scope.spawn(|| stand_by(&bystander, &is_over).map_err(|error| error.to_string()));
        let (mut end, mut outcome) = (world.now, Ok(()));
        let real = fleet.recover(world, |world| {
            end = end + Duration::from_secs(1);
            if outcome.is_ok() {
                outcome = line.run_until(world, end);
            }
        });
        is_over.store(true, Ordering::Relaxed);
        outcome.map(|()| (real, waits.join()))
    })?;
    (real.sm_work, real.dropped_queries) = (sm.cpu_time()? - cpu_before, line.unanswered);
    let mut waits = waits.map_err(|_| "the bystander panicked")??;
    waits.sort();
    let [median, high, worst] = [50, 99, 100].map(|rank| waits[(waits.len() - 1) * rank / 100].0.as_secs_f64() * 1e3);
    let worst_at = waits[waits.len() - 1].1.as_secs();
    let delay = format!("{worst:.0} ms at worst (after {worst_at} s), {high:.0} ms for 99%, median {median:.1} ms");
    print_row(&format!("{upset:?}, OpenSM"), &real, &delay);
    println!("{}", line.traps);
    Ok(())
}

fn print_row(name: &str, run: &Recovery, delay: &str) {
    let time_to = |share| run.time_to(share).map_or("never".to_owned(), |time| format!("{} s", time.as_secs()));
    println!(
        "| {name} | {} | {} | {:.0} s | {delay} | {} | {:.2} | {:.1} |",
        time_to(0.99),
        time_to(1.0),
        run.sm_work.as_secs_f64(),
        run.dropped_queries,
        run.queries_per_port,
        run.probes_per_port,
    );
}

/// The hosts' port GUIDs by LID, from OpenSM's `guid2lid`.
fn port_guids(lid_file: &str) -> Result<BTreeMap<u32, Guid>> {
    let mut guids = BTreeMap::new();
    for line in fs::read_to_string(lid_file)?.lines() {
        let mut words = line.split_whitespace().map(|word| word.trim_start_matches("0x"));
        let (Some(guid), Some(lid)) = (words.next(), words.next()) else { continue };
        let guid = u64::from_str_radix(guid, 16)?;
        if guid < FIRST_SWITCH_GUID {
            guids.insert(u32::from_str_radix(lid, 16)?, Guid(guid));
        }
    }
    Ok(guids)
}

/// Asks for a path, as a starting job does, again and again. Gives each round trip, and how far into the run it began.
fn stand_by(host: &Host, is_over: &AtomicBool) -> Result<Vec<(Duration, Duration)>> {
    const PATH_RECORD: u16 = 0x35;
    const BY_BOTH_LIDS: u64 = 0x30;
    let record = [[0; 40].as_slice(), &host.sm_lid.to_be_bytes(), &host.lid.to_be_bytes()].concat();
    let (mut waits, start) = (Vec::new(), Instant::now());
    while waits.is_empty() || !is_over.load(Ordering::Relaxed) {
        let request = mad::sa_request(mad::METHOD_GET, PATH_RECORD, BY_BOTH_LIDS, &record, waits.len() as u32);
        let sent_at = Instant::now();
        mad::sa_reply(&ask(host, &request)?)?;
        waits.push((sent_at.elapsed(), sent_at - start));
        thread::sleep(BYSTANDER_PAUSE);
    }
    Ok(waits)
}

struct Question {
    awaited: Awaited,
    sent_at: Instant,
    /// Whose record must come back, unless this is a probe.
    port_guid: Option<Guid>,
}

/// One client of ibsim, which all engines share.
struct Line<'a> {
    host: &'a Host,
    port_guids: BTreeMap<u32, Guid>,
    replies: Receiver<(Mad, Instant)>,
    /// By transaction, and so by age.
    awaited: BTreeMap<u32, Question>,
    transaction: u32,
    start: (Instant, Moment),
    traps: u64,
    unanswered: u64,
}

impl Line<'_> {
    fn now(&self) -> Moment {
        self.start.1 + self.start.0.elapsed()
    }

    fn run_until(&mut self, world: &mut World, end: Moment) -> Result<()> {
        while self.now() < end {
            if let Some(sent) = world.next_sent(self.now()) {
                self.send(sent)?;
            } else if let Ok((reply, at)) = self.replies.recv_timeout(TICK) {
                self.take(world, &reply, at)?;
            }
            while let Ok((reply, at)) = self.replies.try_recv() {
                self.take(world, &reply, at)?;
            }
            while let Some(oldest) = self.awaited.first_entry().filter(|it| it.get().sent_at.elapsed() > SA_TIMEOUT) {
                self.unanswered += 1;
                world.reply(oldest.remove().awaited, Err(SaError::Silent));
            }
        }
        Ok(())
    }

    fn send(&mut self, sent: Sent) -> io::Result<()> {
        self.transaction += 1;
        match sent {
            Sent::Trap(Lid(lid)) => {
                self.traps += 1;
                let trap = trap::description_changed(lid as u16, self.host.capability_mask, self.transaction);
                self.host.send_to_sm_as(lid as u16, Class::SUBNET, &trap)
            }
            Sent::SaRequest(Lid(lid), request, awaited) => {
                let port_guid =
                    matches!(request, SaRequest::Query | SaRequest::LooserQuery).then(|| self.port_guids[&lid]);
                let request = match port_guid {
                    // ibsim's port GUID is the node's plus the port's number.
                    Some(guid) => NodeRecord::request(Some(Guid(guid.0 - 1)), guid, self.transaction),
                    None if request == SaRequest::PathProbe => {
                        path_record::request_to_self(lid as u16, self.transaction)
                    }
                    None => mad::class_port_info_request(self.transaction),
                };
                self.awaited.insert(self.transaction, Question { awaited, sent_at: Instant::now(), port_guid });
                self.host.send_to_sm(Class::ADMINISTRATION, &request)
            }
        }
    }

    fn take(&mut self, world: &mut World, reply: &Mad, at: Instant) -> Result<()> {
        // The low half of the MAD header's transaction id. A trap's repression and a late reply are not awaited.
        let transaction = u32::from_be_bytes([reply[12], reply[13], reply[14], reply[15]]);
        let Some(Question { awaited, sent_at, port_guid }) = self.awaited.remove(&transaction) else { return Ok(()) };
        mad::sa_reply(reply)?;
        if let Some(guid) = port_guid {
            if NodeRecord::from_reply(reply)?.port_guid != guid.0 {
                return Err(format!("{guid} got another port's record").into());
            }
        }
        world.reply(awaited, Ok(at - sent_at));
        Ok(())
    }
}
