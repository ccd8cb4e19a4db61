//! One request to the daemon, and its answers.

use std::io::{self, ErrorKind};
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::timeout;

use crate::app::protocol::{self, Order, PATIENCE, Request, Update};
use crate::linux::root::Root;
use crate::linux::socket::Socket;

pub struct Connection(BufReader<UnixStream>);

impl Connection {
    pub async fn open(root: &Root, socket: Socket, request: Request) -> io::Result<Connection> {
        let mut stream = socket.connect(root).await?;
        timeout(PATIENCE, stream.write_all(&protocol::line(&request))).await??;
        Ok(Connection(BufReader::new(stream)))
    }

    /// With the daemon's first word on the order, for which it may take `patience`.
    pub async fn order(root: &Root, order: Order, patience: Duration) -> io::Result<(Connection, Update)> {
        let mut connection = Connection::open(root, Socket::RootOnly, Request::Order(order)).await?;
        let update = match connection.receive(PATIENCE).await? {
            Update::Accepted => connection.receive(patience).await?,
            update => update,
        };
        Ok((connection, update))
    }

    pub async fn receive<Answer: DeserializeOwned>(&mut self, patience: Duration) -> io::Result<Answer> {
        let mut line = Vec::new();
        timeout(patience, self.0.read_until(b'\n', &mut line)).await??;
        Ok(serde_json::from_slice(&line)?)
    }

    /// Whether the daemon has neither said more nor hung up.
    pub fn is_silent(&self) -> bool {
        self.0.get_ref().try_read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}
