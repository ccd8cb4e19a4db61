//! The daemon's end of its sockets. Each client is a task of its own, so the loop waits for none.

use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{sleep, timeout};

use crate::app::protocol::{self, Order, PATIENCE, Request, Update};
use crate::linux::root::Root;
use crate::linux::socket::Socket;

/// Of each socket. One more ends the oldest, so silent ones keep nobody out.
pub const MOST_CLIENTS: usize = 32;
const LONGEST_REQUEST: u64 = 64;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// What a client wants of the loop.
pub enum Call {
    Snapshot { is_root: bool, answer: oneshot::Sender<Rc<[u8]>> },
    Order(Order, UnboundedSender<Update>),
}

pub struct Server {
    root: Root,
    sender: UnboundedSender<Call>,
    calls: UnboundedReceiver<Call>,
    /// In the order of [`SOCKETS`], each with its file's inode.
    listening: [Option<(u64, Task)>; 2],
}

const SOCKETS: [Socket; 2] = [Socket::RootOnly, Socket::Public];

/// It ends when this is dropped.
struct Task(JoinHandle<()>);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Server {
    /// It does not listen yet.
    pub fn new(root: &Root) -> Server {
        let (sender, calls) = mpsc::unbounded_channel();
        Server { root: root.clone(), sender, calls, listening: Default::default() }
    }

    /// Makes each socket that is not in its place.
    pub fn listen(&mut self) -> io::Result<()> {
        for (socket, listening) in SOCKETS.into_iter().zip(&mut self.listening) {
            if listening.as_ref().is_none_or(|&(inode, _)| socket.inode(&self.root) != Some(inode)) {
                let task =
                    spawn_local(accept(socket.listen(&self.root)?, self.root.administrator(), self.sender.clone()));
                *listening = Some((socket.inode(&self.root).unwrap_or_default(), Task(task)));
            }
        }
        Ok(())
    }

    /// Waits until it has added some to `calls`.
    pub async fn called(&mut self, calls: &mut Vec<Call>) {
        self.calls.recv_many(calls, usize::MAX).await;
    }

    /// Adds those that have come.
    pub fn take_calls(&mut self, calls: &mut Vec<Call>) {
        calls.extend(std::iter::from_fn(|| self.calls.try_recv().ok()));
    }
}

async fn accept(listener: UnixListener, administrator: u32, calls: UnboundedSender<Call>) {
    let mut clients = VecDeque::<Task>::new();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                clients.retain(|client| !client.0.is_finished());
                if clients.len() >= MOST_CLIENTS {
                    clients.pop_front();
                }
                let is_root = stream.peer_cred().is_ok_and(|peer| peer.uid() == administrator);
                let served = timeout(PATIENCE, serve(stream, is_root, calls.clone()));
                clients.push_back(Task(spawn_local(async { drop(served.await) })));
            }
            Err(_) => sleep(ACCEPT_RETRY).await,
        }
        // A client that has spoken is then answered before the next one can push it out.
        tokio::task::yield_now().await;
    }
}

/// Takes one request from a client.
pub async fn serve(mut stream: UnixStream, is_root: bool, calls: UnboundedSender<Call>) -> Option<()> {
    let mut line = Vec::new();
    BufReader::with_capacity(512, (&mut stream).take(LONGEST_REQUEST)).read_until(b'\n', &mut line).await.ok()?;
    match protocol::parse_request(&line)? {
        Request::Snapshot => {
            let (answer, state) = oneshot::channel();
            calls.send(Call::Snapshot { is_root, answer }).ok()?;
            stream.write_all(&state.await.ok()?).await.ok()
        }
        Request::Order(_) if !is_root => stream
            .write_all(&protocol::line(&Update::Refused("only root can give the daemon orders".to_owned())))
            .await
            .ok(),
        Request::Order(order) => {
            // A request that waited for a stopped daemon has lost its client, and must do nothing.
            stream.write_all(&protocol::line(&Update::Accepted)).await.ok()?;
            let (updates, receiver) = mpsc::unbounded_channel();
            calls.send(Call::Order(order, updates)).ok()?;
            spawn_local(relay(stream, receiver));
            Some(())
        }
    }
}

/// The loop learns that the client has gone when its updates find no receiver.
async fn relay(mut stream: UnixStream, mut updates: UnboundedReceiver<Update>) {
    loop {
        let update = tokio::select! {
            update = updates.recv() => update,
            // A client has nothing more to say, so this is its end.
            _ = stream.read_u8() => None,
        };
        let Some(update) = update else { return };
        if !matches!(timeout(PATIENCE, stream.write_all(&protocol::line(&update))).await, Ok(Ok(()))) {
            return;
        }
    }
}
