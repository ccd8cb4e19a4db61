//! A worker's whole life, and what it tells its parent.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read, Write};

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::linux::process;
use crate::linux::root::Root;
use crate::wire::nldev::DeviceInfo;

/// The proof that we are in a forked worker, and so may block.
pub struct Worker {
    pub(in crate::linux) root: Root,
    /// What RDMA netlink lists, read once for all its jobs.
    pub(in crate::linux) registered_devices: OnceCell<Vec<DeviceInfo>>,
}

/// A job's place in its batch.
pub(super) type Ticket = u16;
pub(super) const NO_TICKET: Ticket = Ticket::MAX;
/// In place of a job that is done: the reply is a panic's message, and the worker's last.
pub(super) const PANICKED: Ticket = Ticket::MAX - 1;

/// It gives its reply as bytes.
pub(super) type Work = Box<dyn Fn(&Worker) -> Vec<u8>>;

/// Comes before each reply. By `next`, the parent knows which job a worker had if it is killed.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct ReplyHeader {
    pub done: Ticket,
    pub next: Ticket,
    pub reply_bytes: u32,
}

pub(super) fn work(root: &Root, jobs: &[Work], mut tickets: &File, to_parent: &File) -> io::Result<()> {
    let for_panic = to_parent.try_clone()?;
    std::panic::set_hook(Box::new(move |panic| {
        send(&for_panic, PANICKED, NO_TICKET, panic.to_string().as_bytes()).ok();
        process::exit_at_once()
    }));
    let worker = Worker { root: root.clone(), registered_devices: OnceCell::new() };
    let (mut done, mut reply) = (NO_TICKET, Vec::new());
    loop {
        let mut next = NO_TICKET;
        tickets.read_exact(next.as_mut_bytes()).ok();
        send(to_parent, done, next, &reply)?;
        let Some(job) = jobs.get(usize::from(next)) else { return Ok(()) };
        (done, reply) = (next, job(&worker));
    }
}

fn send(mut to_parent: &File, done: Ticket, next: Ticket, reply: &[u8]) -> io::Result<()> {
    let header = ReplyHeader { done, next, reply_bytes: reply.len() as u32 };
    to_parent.write_all(&[header.as_bytes(), reply].concat())
}
