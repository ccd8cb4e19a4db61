//! The daemon's sockets: what they give to whom, and that no client keeps another out.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;

use nodedescd::app::commands::client::Service;
use nodedescd::app::commands::connection::Connection;
use nodedescd::app::daemon::server::{self, Call, MOST_CLIENTS, Server};
use nodedescd::app::protocol::{self, Order, Request, Update};
use nodedescd::linux::socket::Socket;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use crate::*;

fn listen(tree: &Tree) -> Server {
    tree.path("/run/nodedescd/any");
    let mut server = Server::new(&tree.root());
    server.listen().unwrap();
    server
}

/// With a loop that answers every snapshot with `text`.
fn answer_with(mut server: Server, text: String) {
    tokio::task::spawn_local(async move {
        loop {
            let mut calls = Vec::new();
            server.called(&mut calls).await;
            for call in calls {
                let Call::Snapshot { answer, .. } = call else { panic!("an order") };
                answer.send(protocol::line(&text).into()).ok();
            }
        }
    });
}

async fn ask(tree: &Tree, socket: Socket) -> String {
    Connection::open(&tree.root(), socket, Request::Snapshot).await.unwrap().receive(DEADLINE).await.unwrap()
}

/// What the client is told, and what reaches the loop. It has no timeout, so a client that is not hung up on is stuck.
async fn serve(request: &[u8], is_root: bool) -> (String, Option<Call>) {
    let ((mut client, stream), (sender, mut calls)) = (UnixStream::pair().unwrap(), mpsc::unbounded_channel());
    client.write_all(request).await.unwrap();
    let served = tokio::task::spawn_local(server::serve(stream, is_root, sender));
    let (call, mut answer) = (calls.recv().await, [0; 256]);
    let length =
        if matches!(call, Some(Call::Snapshot { .. })) { 0 } else { client.read(&mut answer).await.unwrap_or(0) };
    served.abort();
    (String::from_utf8_lossy(&answer[..length]).into_owned(), call)
}

#[test]
fn only_roots_orders_reach_the_loop() {
    let longest = Order::Repair(Duration::new(365 * 24 * 3600 - 1, 999_999_999));
    Tree::new().run(async |_| {
        for order in [longest, Order::Pause, Order::Reload] {
            let request = protocol::line(&Request::Order(order));
            let (answer, call) = serve(&request, true).await;
            assert!(answer.as_bytes() == protocol::line(&Update::Accepted), "{answer}");
            assert!(matches!(call, Some(Call::Order(taken, _)) if taken == order));
            let (answer, call) = serve(&request, false).await;
            assert!(answer.contains("only root") && call.is_none(), "{answer}");
        }
    });
}

#[test]
fn a_request_that_is_malformed_or_over_64_bytes_is_hung_up_on_at_once() {
    Tree::new().run(async |_| {
        let padded = |bytes: usize| format!("{:>bytes$}", "\"snapshot\"\n");
        assert!(matches!(serve(padded(64).as_bytes(), false).await.1, Some(Call::Snapshot { is_root: false, .. })));
        for request in [padded(66), " ".repeat(1000), "{\"snapshot\": 1}\n".to_owned()] {
            assert!(matches!(serve(request.as_bytes(), true).await, (answer, None) if answer.is_empty()), "{request}");
        }
    });
}

#[test]
fn a_daemon_that_does_not_answer_and_one_that_has_gone_are_told_apart() {
    let tree = Tree::new();
    tree.run(async |_| {
        assert!(matches!(Service::find(&tree.root()).await, Service::Stopped));
        let server = listen(&tree);
        assert!(matches!(Service::find(&tree.root()).await, Service::Hung));
        drop(server);
        tokio::task::yield_now().await;
        assert!(matches!(Service::find(&tree.root()).await, Service::Stopped));
    });
}

#[test]
fn callers_that_fill_the_public_queue_do_not_keep_root_out() {
    let tree = Tree::new();
    tree.run(async |_| {
        tree.path("/run/nodedescd/any");
        let _listeners = [Socket::Public, Socket::RootOnly].map(|socket| socket.listen(&tree.root()).unwrap());
        let error = loop {
            if let Err(error) = Socket::Public.connect(&tree.root()).await {
                break error;
            }
        };
        assert_eq!(error.kind(), ErrorKind::WouldBlock);
        Socket::RootOnly.connect(&tree.root()).await.unwrap();
        assert_eq!(fs::metadata(tree.root().run_file("control")).unwrap().mode() & 0o777, 0o600);
    });
}

#[test]
fn hundreds_of_silent_and_slow_clients_keep_nobody_out_and_hold_few_descriptors() {
    let tree = Tree::new();
    tree.run(async |_| {
        // So large that a client which does not read cannot be given all of it.
        answer_with(listen(&tree), "#".repeat(1 << 20));
        let open = || fs::read_dir("/proc/self/fd").unwrap().count();
        let (before, mut clients) = (open(), Vec::new());
        for number in 0..300 {
            clients.push(Socket::Public.connect(&tree.root()).await.unwrap());
            if number % 2 == 0 {
                clients[number].write_all(&protocol::line(&Request::Snapshot)).await.unwrap();
            }
        }
        assert_eq!(ask(&tree, Socket::Public).await.len(), 1 << 20);
        // A few more for what the other tests have open.
        assert!(open() <= before + clients.len() + MOST_CLIENTS + 8);
        assert!(matches!(clients[299].read_to_end(&mut Vec::new()).await, Ok(0) | Err(_)));
    });
}
