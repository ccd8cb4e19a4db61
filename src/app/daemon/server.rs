//! The daemon's end of its socket. Each client is a task of its own, so the loop waits for none.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{sleep, timeout};

use crate::app::protocol::{self, OtherSettings, PATIENCE, Request, Update};
use crate::linux::presence;

/// Of root's clients, and again of all others'. One more ends the oldest, so silent ones keep nobody out.
pub const MOST_CLIENTS: usize = 32;
const LONGEST_REQUEST: u64 = 64;
/// Root's can hold a whole settings file, escaped.
const LONGEST_TRUSTED_REQUEST: u64 = 8 << 20;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// What a client wants of the loop.
pub enum Call {
    /// All who ask at one time share one line.
    Snapshot(oneshot::Sender<Rc<[u8]>>),
    Repair(RepairOrder),
}

pub struct RepairOrder {
    pub other_settings: Option<OtherSettings>,
    pub timeout: Duration,
    pub updates: mpsc::UnboundedSender<Update>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Door {
    /// Under `/run`.
    Path,
    /// Root in any container on the host's network can reach this one, so it cannot choose names there.
    Abstract,
}

#[derive(Clone)]
pub struct Server {
    calls: mpsc::UnboundedSender<Call>,
    /// Others' and root's, the oldest first.
    clients: Rc<RefCell<[Vec<JoinHandle<()>>; 2]>>,
}

/// It listens for as long as this is kept.
pub struct Listening(JoinHandle<()>);

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Server {
    pub fn new() -> (Server, mpsc::UnboundedReceiver<Call>) {
        let (calls, receiver) = mpsc::unbounded_channel();
        (Server { calls, clients: Rc::default() }, receiver)
    }

    pub fn listen(&self, listener: std::os::unix::net::UnixListener, door: Door) -> io::Result<Listening> {
        listener.set_nonblocking(true)?;
        let (listener, server) = (UnixListener::from_std(listener)?, self.clone());
        Ok(Listening(spawn_local(async move {
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => server.admit(stream, door),
                    Err(_) => sleep(ACCEPT_RETRY).await,
                }
                // A client that has spoken is then answered before the next one can push it out.
                tokio::task::yield_now().await;
            }
        })))
    }

    fn admit(&self, stream: UnixStream, door: Door) {
        let is_trusted = presence::is_trusted(&stream);
        let clients = &mut self.clients.borrow_mut()[usize::from(is_trusted)];
        clients.retain(|client| !client.is_finished());
        if clients.len() >= MOST_CLIENTS {
            clients.remove(0).abort();
        }
        let calls = self.calls.clone();
        clients.push(spawn_local(async move {
            timeout(PATIENCE, serve(stream, is_trusted, door, calls)).await.ok();
        }));
    }
}

async fn serve(mut stream: UnixStream, is_trusted: bool, door: Door, calls: mpsc::UnboundedSender<Call>) -> Option<()> {
    let mut line = Vec::new();
    let limit = if is_trusted { LONGEST_TRUSTED_REQUEST } else { LONGEST_REQUEST };
    BufReader::with_capacity(512, (&mut stream).take(limit)).read_until(b'\n', &mut line).await.ok()?;
    let refusal = match protocol::parse_request(&line)? {
        Request::Snapshot => {
            let (sender, state) = oneshot::channel();
            calls.send(Call::Snapshot(sender)).ok()?;
            return stream.write_all(&state.await.ok()?).await.ok();
        }
        Request::Repair { .. } if !is_trusted => "only root can repair node descriptions",
        Request::Repair { other_settings: Some(_), .. } if door == Door::Abstract => {
            "the daemon takes other settings only through its socket under /run, which cannot be reached; stop it first"
        }
        Request::Repair { other_settings, timeout } => {
            // A request that waited for a stopped daemon has lost its client, and must do nothing.
            stream.write_all(&protocol::line(&Update::Accepted)).await.ok()?;
            let (updates, receiver) = mpsc::unbounded_channel();
            calls.send(Call::Repair(RepairOrder { other_settings, timeout, updates })).ok()?;
            spawn_local(relay(stream, receiver));
            return Some(());
        }
    };
    stream.write_all(&protocol::line(&Update::Refused(refusal.to_owned()))).await.ok()
}

/// The loop learns that the client has gone when its updates find no receiver.
async fn relay(mut stream: UnixStream, mut updates: mpsc::UnboundedReceiver<Update>) {
    while let Some(update) = updates.recv().await {
        if !matches!(timeout(PATIENCE, stream.write_all(&protocol::line(&update))).await, Ok(Ok(()))) {
            return;
        }
    }
}
