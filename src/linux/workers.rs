//! Running calls that can block, without being held up by them.
//!
//! A firmware command sleeps uninterruptibly for up to a minute, and a process cannot end while one
//! of its threads does. So such calls run in forked workers, which can be left behind. One worker
//! does a whole batch and exits; more join in only when it is stuck.

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsRawFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::card::failure;
use super::process;
use super::registry::Registry;
use crate::engine::Failure;
use crate::time::{Moment, earliest};

/// How long work waits behind other work before we look at why.
const REVIEW: Duration = Duration::from_millis(20);
/// A worker that has spun on one job for so many reviews is stuck too.
const PATIENCE: u32 = 25;
/// The tickets of a batch must fit in the smallest pipe, one page.
const LARGEST_BATCH: usize = 2048;

pub trait Work {
    type Reply: Serialize + DeserializeOwned;

    /// Runs in a worker.
    fn perform(&self, registry: &mut Registry) -> Result<Self::Reply, Failure>;
}

pub type Finished<W> = (W, Result<<W as Work>::Reply, Failure>);

pub struct Workers<W> {
    queue: Vec<W>,
    batches: Vec<Batch<W>>,
}

impl<W> Default for Workers<W> {
    fn default() -> Self {
        Workers { queue: Vec::new(), batches: Vec::new() }
    }
}

impl<W: Work> Workers<W> {
    /// Each job will come out of [`Workers::collect`] once.
    pub fn submit(&mut self, jobs: impl IntoIterator<Item = W>, now: Moment) {
        self.queue.extend(jobs);
        // Waiting for a young batch to end turns a burst of jobs into a few forks.
        if !self.queue.is_empty() && !self.batches.iter().any(|batch| batch.is_young) {
            let rest = self.queue.split_off(self.queue.len().min(LARGEST_BATCH));
            self.batches.push(Batch::start(std::mem::replace(&mut self.queue, rest), now));
        }
    }

    pub fn descriptors(&self) -> impl Iterator<Item = PollFd<'_>> {
        self.batches.iter().flat_map(|batch| {
            // A quick batch wakes us once, by hanging up, and not for each job.
            let events = if batch.is_young { PollFlags::empty() } else { PollFlags::IN };
            batch.workers.iter().map(move |worker| PollFd::new(&worker.replies, events))
        })
    }

    pub fn deadline(&self) -> Option<Moment> {
        earliest(self.batches.iter().map(|batch| batch.review_at))
    }

    pub fn collect(&mut self, now: Moment) -> Vec<Finished<W>> {
        let mut finished = Vec::new();
        self.batches.retain_mut(|batch| batch.collect(now, &mut finished));
        finished
    }
}

struct Batch<W> {
    /// `None` once finished.
    jobs: Vec<Option<W>>,
    /// The numbers of the jobs that no worker has taken yet.
    tickets: Option<PipeReader>,
    workers: Vec<Worker>,
    /// Why jobs that are left over without a worker have failed.
    trouble: Failure,
    is_young: bool,
    review_at: Option<Moment>,
    waiting_at_review: u64,
    idle_reviews: u32,
}

impl<W: Work> Batch<W> {
    fn start(jobs: Vec<W>, now: Moment) -> Batch<W> {
        let mut batch = Batch {
            waiting_at_review: (jobs.len() as u64).saturating_sub(1),
            jobs: jobs.into_iter().map(Some).collect(),
            tickets: None,
            workers: Vec::new(),
            trouble: Failure::System("a worker process was killed".to_owned()),
            is_young: true,
            review_at: Some(now + REVIEW),
            idle_reviews: 0,
        };
        batch.hire(1);
        batch
    }

    fn hire(&mut self, count: usize) {
        if let Err(error) = (0..count).try_for_each(|_| self.hire_one()) {
            self.trouble = failure("cannot start a worker process")(error);
        }
    }

    fn hire_one(&mut self) -> io::Result<()> {
        let tickets = match &mut self.tickets {
            Some(tickets) => tickets,
            none => none.insert(print_tickets(self.jobs.len())?),
        };
        let (replies, mut to_parent) = io::pipe()?;
        rustix::io::ioctl_fionbio(&replies, true)?;
        let jobs = &self.jobs;
        let pid = process::fork_worker([tickets.as_raw_fd(), to_parent.as_raw_fd()], || {
            work(jobs, tickets, &mut to_parent).ok();
        })?;
        self.workers.push(Worker { pid, replies, unparsed: Vec::new() });
        Ok(())
    }

    /// Says whether the batch goes on.
    fn collect(&mut self, now: Moment, finished: &mut Vec<Finished<W>>) -> bool {
        let jobs = &mut self.jobs;
        self.workers.retain_mut(|worker| {
            worker.read(|(ticket, outcome): (usize, _)| {
                finished.extend(jobs.get_mut(ticket).and_then(Option::take).map(|job| (job, outcome)));
            })
        });
        if self.workers.is_empty() {
            finished.extend(self.jobs.drain(..).flatten().map(|job| (job, Err(self.trouble.clone()))));
            return false;
        }
        if self.review_at.is_some_and(|at| at <= now) {
            self.review(now);
        }
        true
    }

    fn review(&mut self, now: Moment) {
        let bytes = self.tickets.as_ref().and_then(|tickets| rustix::io::ioctl_fionread(tickets).ok());
        let waiting = bytes.unwrap_or(0) / size_of::<u16>() as u64;
        self.idle_reviews = if waiting < self.waiting_at_review { 0 } else { self.idle_reviews + 1 };
        let all_asleep = || !self.workers.iter().any(|worker| process::is_runnable(worker.pid));
        if waiting > 0 && (self.idle_reviews >= PATIENCE || self.idle_reviews > 0 && all_asleep()) {
            // Doubling gets past even hundreds of stuck functions of one card in moments.
            self.hire(self.workers.len().min(waiting as usize));
            self.idle_reviews = 0;
        }
        self.is_young = false;
        self.waiting_at_review = waiting;
        self.review_at = (waiting > 0).then(|| now + REVIEW);
    }
}

fn print_tickets(count: usize) -> io::Result<PipeReader> {
    let (tickets, mut printer) = io::pipe()?;
    printer.write_all(&(0..count as u16).flat_map(u16::to_ne_bytes).collect::<Vec<u8>>())?;
    Ok(tickets)
}

/// A worker's whole life.
fn work<W: Work>(jobs: &[Option<W>], mut tickets: &PipeReader, to_parent: &mut impl Write) -> io::Result<()> {
    let mut registry = Registry::default();
    loop {
        let mut ticket = [0; size_of::<u16>()];
        tickets.read_exact(&mut ticket)?;
        let ticket = usize::from(u16::from_ne_bytes(ticket));
        if let Some(Some(job)) = jobs.get(ticket) {
            let mut line = serde_json::to_vec(&(ticket, job.perform(&mut registry)))?;
            line.push(b'\n');
            to_parent.write_all(&line)?;
        }
    }
}

struct Worker {
    pid: Pid,
    replies: PipeReader,
    unparsed: Vec<u8>,
}

impl Worker {
    /// Passes on each whole reply, and says whether the worker lives.
    fn read<T: DeserializeOwned>(&mut self, take: impl FnMut(T)) -> bool {
        let searched = self.unparsed.len();
        let read = self.replies.read_to_end(&mut self.unparsed);
        if let Some(last) = self.unparsed[searched..].iter().rposition(|&byte| byte == b'\n') {
            let whole = self.unparsed.drain(..=searched + last);
            serde_json::Deserializer::from_slice(whole.as_slice()).into_iter().map_while(Result::ok).for_each(take);
        }
        read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }
}
