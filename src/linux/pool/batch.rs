//! Some jobs, and the workers that share them by taking tickets from one pipe.

use std::fs::File;
use std::future::poll_fn;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::task::{Context, Poll};
use std::time::Duration;

use rustix::process::Pid;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::time::{Instant, timeout_at};
use zerocopy::{FromBytes, IntoBytes};

use super::worker::{self, NO_TICKET, PANICKED, ReplyHeader, Ticket, Work};
use crate::linux::root::Root;
use crate::linux::{process, reactor};
use crate::model::{Fault, Printable};

/// The tickets of a batch must fit in the smallest pipe, one page.
pub(super) const LARGEST_BATCH: usize = 2048;
/// How long work waits behind other work before we look at why.
pub(super) const REVIEW: Duration = Duration::from_millis(20);
/// A worker that has spun on one job for so many reviews is stuck too.
const PATIENCE: u32 = 25;

/// It takes a job's reply.
pub(super) type Done = Box<dyn FnOnce(Result<&[u8], Fault>)>;

pub(super) struct Batch {
    root: Root,
    jobs: Vec<Work>,
    /// `None` once finished.
    recipients: Vec<Option<Done>>,
    /// Of the jobs that no worker has taken yet.
    tickets: Option<File>,
    workers: Vec<Child>,
    /// Why jobs that are left over without a worker have failed.
    error: Fault,
}

struct Child {
    pid: Pid,
    replies: AsyncFd<File>,
    unparsed: Vec<u8>,
    ticket: Ticket,
}

impl Batch {
    pub fn start(root: Root, jobs: Vec<(Work, Done)>) -> Batch {
        let (jobs, recipients) = jobs.into_iter().map(|(work, done)| (work, Some(done))).unzip();
        let mut batch =
            Batch { root, jobs, recipients, tickets: None, workers: Vec::new(), error: Fault::WorkerKilled };
        batch.spawn(1);
        // The work may be a first write, which races the SM. Where CPUs are few, what we do next can wait for it.
        std::thread::yield_now();
        batch
    }

    /// Gives each job's recipient its reply, or a fault.
    pub async fn finish(mut self) {
        let mut waiting_before = self.jobs.len().saturating_sub(1);
        let (mut idle_reviews, mut review_at) = (0, Instant::now() + REVIEW);
        while self.recipients.iter().any(Option::is_some) {
            let waiting = self.waiting();
            if self.workers.is_empty() && waiting > 0 && waiting < self.jobs.len() {
                // The last one was killed, and the other jobs are not to blame.
                self.spawn(1);
            } else if waiting > 0 && review_at <= Instant::now() {
                idle_reviews = if waiting < waiting_before { 0 } else { idle_reviews + 1 };
                if idle_reviews >= PATIENCE || idle_reviews > 0 && self.are_all_asleep() {
                    // Doubling gets past even hundreds of stuck functions of one card in moments.
                    self.spawn(self.workers.len().min(waiting));
                    idle_reviews = 0;
                }
                // Each new worker takes a ticket, which is no progress.
                waiting_before = waiting.min(self.jobs.len().saturating_sub(self.finished() + self.workers.len()));
                review_at = Instant::now() + REVIEW;
            }
            if self.workers.is_empty() {
                break;
            }
            let replies = poll_fn(|context| self.poll_replies(context));
            if waiting > 0 {
                timeout_at(review_at, replies).await.ok();
            } else {
                replies.await;
            }
        }
        self.recipients.into_iter().flatten().for_each(|done| done(Err(self.error.clone())));
    }

    fn finished(&self) -> usize {
        self.recipients.iter().filter(|recipient| recipient.is_none()).count()
    }

    fn waiting(&self) -> usize {
        let bytes = self.tickets.as_ref().and_then(|tickets| rustix::io::ioctl_fionread(tickets).ok());
        bytes.unwrap_or(0) as usize / size_of::<Ticket>()
    }

    fn are_all_asleep(&self) -> bool {
        !self.workers.iter().any(|child| process::is_runnable(child.pid))
    }

    fn poll_replies(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let mut poll = Poll::Pending;
        self.workers.retain_mut(|child| {
            let Poll::Ready(guard) = child.replies.poll_read_ready(context) else { return true };
            if let Ok(mut guard) = guard {
                guard.clear_ready();
            }
            poll = Poll::Ready(());
            child.read(&mut self.recipients)
        });
        poll
    }

    fn spawn(&mut self, count: usize) {
        if let Err(error) = (0..count).try_for_each(|_| self.spawn_one()) {
            self.error = Fault::cannot("start a worker process")(error);
        }
    }

    fn spawn_one(&mut self) -> io::Result<()> {
        let tickets = match &mut self.tickets {
            Some(tickets) => tickets,
            none => {
                let (tickets, mut writer) = pipe()?;
                writer.write_all((0..self.jobs.len() as Ticket).collect::<Vec<_>>().as_bytes())?;
                none.insert(tickets)
            }
        };
        let (replies, to_parent) = pipe()?;
        let pid = process::fork_worker([tickets.as_raw_fd(), to_parent.as_raw_fd()], || {
            worker::work(&self.root, &self.jobs, tickets, &to_parent).ok();
        })?;
        rustix::io::ioctl_fionbio(&replies, true)?;
        let replies = reactor::register(replies, Interest::READABLE)?;
        self.workers.push(Child { pid, replies, unparsed: Vec::new(), ticket: NO_TICKET });
        Ok(())
    }
}

fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = rustix::pipe::pipe_with(rustix::pipe::PipeFlags::CLOEXEC)?;
    Ok((reader.into(), writer.into()))
}

impl Child {
    /// Passes on each whole reply, and says whether the worker lives.
    fn read(&mut self, recipients: &mut [Option<Done>]) -> bool {
        let mut deliver = |ticket: Ticket, reply: Result<&[u8], Fault>| {
            if let Some(done) = recipients.get_mut(usize::from(ticket)).and_then(Option::take) {
                done(reply);
            }
        };
        let read = self.replies.get_ref().read_to_end(&mut self.unparsed);
        let mut unparsed = self.unparsed.as_slice();
        let mut taken = NO_TICKET;
        while let Ok((header, rest)) = ReplyHeader::read_from_prefix(unparsed) {
            taken = header.next;
            let Some((reply, rest)) = rest.split_at_checked(header.reply_bytes as usize) else { break };
            if header.done == PANICKED {
                let fault = format!("a worker process {}", String::from_utf8_lossy(reply).replace('\n', " "));
                tracing::error!("{}", Printable(&fault));
                deliver(self.ticket, Err(Fault::System(fault)));
            }
            deliver(header.done, Ok(reply));
            (self.ticket, unparsed) = (header.next, rest);
        }
        self.unparsed.drain(..self.unparsed.len() - unparsed.len());
        let lives = read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        if !lives {
            // They differ if it died in the middle of a reply.
            deliver(self.ticket, Err(Fault::WorkerKilled));
            deliver(taken, Err(Fault::WorkerKilled));
        }
        lives
    }
}
