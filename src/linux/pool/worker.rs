//! A worker's whole life, and what it tells its parent.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read, Write};

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::linux::root::Root;
use crate::linux::sysfs::Class;

/// The proof that we are in a forked worker, and so may block.
pub struct Worker {
    pub(in crate::linux) root: Root,
    class: OnceCell<Class>,
}

impl Worker {
    /// Opened once for all its jobs.
    pub(in crate::linux) fn class(&self) -> io::Result<&Class> {
        if let Some(class) = self.class.get() {
            return Ok(class);
        }
        let class = Class::open(&self.root)?;
        Ok(self.class.get_or_init(|| class))
    }
}

/// A job's place in its batch.
pub(super) type Ticket = u16;
pub(super) const NO_TICKET: Ticket = Ticket::MAX;

/// It gives its reply as bytes.
pub(super) type Work = Box<dyn Fn(&Worker) -> Vec<u8>>;

/// Comes before each reply. By `next`, the parent knows which job a worker had if it is killed.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Header {
    pub done: Ticket,
    pub next: Ticket,
    pub reply_bytes: u32,
}

pub(super) fn work(root: &Root, jobs: &[Work], mut tickets: &File, mut to_parent: &File) -> io::Result<()> {
    let worker = Worker { root: root.clone(), class: OnceCell::new() };
    let (mut done, mut reply, mut message) = (NO_TICKET, Vec::new(), Vec::new());
    loop {
        let mut next = NO_TICKET;
        tickets.read_exact(next.as_mut_bytes()).ok();
        let header = Header { done, next, reply_bytes: reply.len() as u32 };
        message.clear();
        message.extend_from_slice(header.as_bytes());
        message.extend_from_slice(&reply);
        to_parent.write_all(&message)?;
        let Some(job) = jobs.get(usize::from(next)) else { return Ok(()) };
        (done, reply) = (next, job(&worker));
    }
}
