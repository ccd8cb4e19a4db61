//! A port's umad device. An open one pins `ib_umad`, so each lives for one exchange.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::ioctl::{Opcode, Updater, ioctl, opcode};
use zerocopy::{FromBytes, IntoBytes};

use super::device::DeviceHandle;
use crate::linux::clock;
use crate::model::PortNumber;
use crate::wire::mad::{self, Class, MAD_BYTES, Mad};
use crate::wire::umad::{Address, Envelope, Registration};

const REGISTER_AGENT2: Opcode = opcode::read_write::<Registration>(0x1b, 4);
/// In a MAD, the half of the transaction id that the kernel leaves as we wrote it.
const TRANSACTION: Range<usize> = 12..16;

/// Never `issmN`: opening that would declare the port an SM.
fn find(device: &DeviceHandle<'_>, port: PortNumber) -> io::Result<PathBuf> {
    // The kernel gives umad devices the RDMA device's own parent, so other cards' need not be read.
    const SIBLINGS: &str = "../../infiniband_mad";
    let serves_port = |umad: &String| {
        umad.starts_with("umad")
            && device.text(&format!("{SIBLINGS}/{umad}/ibdev")).is_ok_and(|name| name == device.identity.name)
            && device.attribute(&format!("{SIBLINGS}/{umad}/port")).is_ok_and(|number| number.parse() == Ok(port))
    };
    let siblings = device.entries(SIBLINGS)?;
    let umad = siblings.map(|name| name.to_string_lossy().into_owned()).find(serves_port);
    Ok(device.worker.root.join("/dev/infiniband").join(umad.ok_or(io::ErrorKind::NotFound)?))
}

enum Received {
    Response(Vec<u8>),
    /// The header of our own request, which the kernel hands back at its timeout.
    Unanswered(Vec<u8>),
}

pub struct Agent {
    file: File,
    id: u32,
    class: Class,
}

impl Agent {
    pub fn open(device: &DeviceHandle<'_>, port: PortNumber, class: Class) -> io::Result<Agent> {
        // The removal of a device does not end a blocking read.
        let file =
            OpenOptions::new().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(find(device, port)?)?;
        let mut registration = Registration::new(class);
        #[allow(unsafe_code)]
        // SAFETY: the request reads and updates one `ib_user_mad_reg_req2`, which `Registration` mirrors.
        unsafe {
            ioctl(&file, Updater::<REGISTER_AGENT2, Registration>::new(&mut registration))?;
        }
        Ok(Agent { file, id: registration.agent, class })
    }

    /// Sends a MAD that has no reply.
    pub fn send(&self, to: Address, mad: &Mad) -> io::Result<()> {
        self.post(to, mad, Duration::ZERO)
    }

    /// Sends `request` once. `None` if no reply has begun within `timeout`.
    pub fn exchange(&self, to: Address, request: &Mad, timeout: Duration) -> io::Result<Option<Vec<u8>>> {
        Ok(self.exchange_all(&[(to, *request)], 1, timeout)?.pop().flatten())
    }

    /// The same for requests with different transaction ids, of which at most `most_outstanding` await a reply at a time.
    pub fn exchange_all(
        &self,
        requests: &[(Address, Mad)],
        most_outstanding: usize,
        timeout: Duration,
    ) -> io::Result<Vec<Option<Vec<u8>>>> {
        let mut replies = vec![None; requests.len()];
        let (mut unsent, mut outstanding) = (requests.iter().enumerate(), Vec::new());
        loop {
            for (index, (to, request)) in unsent.by_ref().take(most_outstanding - outstanding.len()) {
                self.post(*to, request, timeout)?;
                outstanding.push((index, request));
            }
            if outstanding.is_empty() {
                return Ok(replies);
            }
            // The kernel reports the timeout, and gives a table that is under way 40 s to complete.
            match self.wait(timeout + Duration::from_secs(45))? {
                Some(Received::Response(reply)) => {
                    if let Some(at) = outstanding.iter().position(|(_, request)| mad::answers(&reply, *request)) {
                        replies[outstanding.remove(at).0] = Some(reply);
                    }
                }
                Some(Received::Unanswered(header)) => {
                    outstanding.retain(|(_, request)| request.get(TRANSACTION) != header.get(TRANSACTION));
                }
                None => return Ok(replies),
            }
        }
    }

    fn wait(&self, limit: Duration) -> io::Result<Option<Received>> {
        let give_up = clock::now() + limit;
        while clock::now() < give_up {
            match self.receive() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                received => return received.map(Some),
            }
            let patience = Timespec::try_from(give_up.since(clock::now())).ok();
            match rustix::event::poll(&mut [PollFd::new(&self.file, PollFlags::IN)], patience.as_ref()) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    fn post(&self, to: Address, mad: &Mad, timeout: Duration) -> io::Result<()> {
        let envelope = Envelope::new(self.id, self.class, to, timeout);
        (&self.file).write_all(&[envelope.as_bytes(), mad].concat())
    }

    fn receive(&self) -> io::Result<Received> {
        let mut buffer = vec![0; size_of::<Envelope>() + MAD_BYTES];
        loop {
            let read = (&self.file).read(&mut buffer);
            let (envelope, _) = Envelope::read_from_prefix(&buffer).or(Err(io::ErrorKind::InvalidData))?;
            match read {
                // A table does not fit, and the envelope says how large it is.
                Err(error) if error.raw_os_error() == Some(libc::ENOSPC) && envelope.length as usize > buffer.len() => {
                    buffer.resize(envelope.length as usize, 0);
                }
                Err(error) => return Err(error),
                Ok(length) => {
                    let mad = buffer.get(size_of::<Envelope>()..length).unwrap_or_default().to_vec();
                    return Ok(if envelope.status == 0 { Received::Response(mad) } else { Received::Unanswered(mad) });
                }
            }
        }
    }
}
