//! The daemon's socket, its lock, and the gap between traps that processes share.

use std::rc::Rc;

use nodedescd::app::commands::client::{Connection, Service};
use nodedescd::app::daemon::server::{Call, Door, Listening, MOST_CLIENTS, Server};
use nodedescd::app::protocol::{self, DaemonState, OtherSettings, Request, Update};
use nodedescd::config::{Settings, Sources};
use nodedescd::engine::{Duties, Engine, Memory, Pacing};
use nodedescd::linux::calls::trap_gap;
use nodedescd::linux::clock;
use nodedescd::linux::presence::Presence;
use nodedescd::model::{Guid, Moment, TrapError};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::*;

/// The daemon's end, with a loop that answers every snapshot with `file` as its settings, and refuses every repair.
struct Daemon {
    presence: Presence,
    server: Server,
    listening: Vec<Listening>,
}

impl Daemon {
    fn start(tree: &Tree, file: String) -> Daemon {
        let (presence, listener) = Presence::claim(&tree.root()).unwrap();
        let (server, mut calls) = Server::new();
        let mut engine =
            Engine::new(Settings::default(), Duties::DAEMON, Pacing::DAEMON, Memory::default(), 1, Moment::BOOT);
        let (sources, memory, snapshot) =
            (Sources { file, ..Sources::default() }, engine.memory(), engine.snapshot(Moment::BOOT));
        let state = DaemonState { pid: 7, sources, memory, snapshot, host_error: None, refused_reload: None };
        let line: Rc<[u8]> = protocol::line(&state).into();
        tokio::task::spawn_local(async move {
            while let Some(call) = calls.recv().await {
                match call {
                    Call::Snapshot(client) => drop(client.send(line.clone())),
                    Call::Repair(order) => drop(order.updates.send(Update::Refused("it reached the loop".to_owned()))),
                }
            }
        });
        let listening = vec![server.listen(listener.unwrap(), Door::Abstract).unwrap()];
        let mut daemon = Daemon { presence, server, listening };
        daemon.restore();
        daemon
    }

    fn restore(&mut self) {
        if let Ok(Some(listener)) = self.presence.restore() {
            self.listening.push(self.server.listen(listener, Door::Path).unwrap());
        }
    }
}

async fn is_running(tree: &Tree) -> bool {
    Service::find(&tree.root()).await.state().is_some_and(|state| state.pid == 7)
}

async fn connect(tree: &Tree) -> UnixStream {
    UnixStream::connect(tree.root().run_file("socket")).await.unwrap()
}

async fn is_hung_up_on(stream: &mut UnixStream) -> bool {
    matches!(stream.read_to_end(&mut Vec::new()).await, Ok(0) | Err(_))
}

#[test]
fn a_daemon_that_answers_one_that_does_not_and_one_that_has_gone_are_told_apart() {
    let tree = Tree::new();
    tree.run(async |_| {
        assert!(matches!(Service::find(&tree.root()).await, Service::Stopped));
        let (mut presence, listener) = Presence::claim(&tree.root()).unwrap();
        let listeners = (listener, presence.restore().unwrap());
        assert!(matches!(Service::find(&tree.root()).await, Service::Hung));
        drop((presence, listeners));
        assert!(matches!(Service::find(&tree.root()).await, Service::Stopped));
        let _daemon = Daemon::start(&tree, String::new());
        assert!(is_running(&tree).await);
    });
}

#[test]
fn hundreds_of_silent_and_slow_clients_keep_nobody_out_and_hold_few_descriptors() {
    let tree = Tree::new();
    tree.run(async |_| {
        // So large that a client which does not read cannot be given all of it.
        let _daemon = Daemon::start(&tree, "#".repeat(1 << 20));
        let open = || fs::read_dir("/proc/self/fd").unwrap().count();
        let (before, mut clients) = (open(), Vec::new());
        for number in 0..300 {
            clients.push(connect(&tree).await);
            if number % 2 == 0 {
                clients[number].write_all(&protocol::line(&Request::Snapshot)).await.unwrap();
            }
        }
        assert!(is_running(&tree).await);
        // A few more for what the other tests have open.
        assert!(open() <= before + clients.len() + MOST_CLIENTS + 8);
        assert!(is_hung_up_on(&mut clients[299]).await);
    });
}

#[test]
fn a_request_that_is_malformed_or_endless_is_hung_up_on() {
    let tree = Tree::new();
    tree.run(async |_| {
        let _daemon = Daemon::start(&tree, String::new());
        let mut malformed = connect(&tree).await;
        malformed.write_all(b"{\"snapshot\": 1}\n").await.unwrap();
        assert!(is_hung_up_on(&mut malformed).await);
        assert!(connect(&tree).await.write_all(&vec![b' '; 16 << 20]).await.is_err());
        assert!(is_running(&tree).await);
    });
}

#[test]
fn without_its_directory_a_daemon_is_still_found_and_still_the_only_one_and_then_puts_it_back() {
    let tree = Tree::new();
    tree.run(async |_| {
        let mut daemon = Daemon::start(&tree, String::new());
        fs::remove_dir_all(tree.path("/run/nodedescd")).unwrap();
        assert!(is_running(&tree).await && Presence::claim(&tree.root()).is_none());
        daemon.restore();
        connect(&tree).await;
        assert!(tree.root().run_file("daemon.lock").exists());
    });
}

#[test]
fn other_settings_are_taken_only_through_the_socket_under_run() {
    let tree = Tree::new();
    let refusal = async |other_settings| {
        let request = Request::Repair { other_settings, timeout: DEADLINE };
        let mut connection = Connection::open(&tree.root(), &request).await.unwrap();
        loop {
            if let Update::Refused(why) = connection.receive().await.unwrap() {
                return why;
            }
        }
    };
    let other = || Some(OtherSettings { sources: Sources::default(), insists: true });
    tree.run(async |_| {
        let _daemon = Daemon::start(&tree, String::new());
        assert_eq!(refusal(other()).await, "it reached the loop");
        fs::remove_dir_all(tree.path("/run/nodedescd")).unwrap();
        assert_eq!(refusal(None).await, "it reached the loop");
        assert!(refusal(other()).await.contains("only through its socket under /run"));
    });
}

#[test]
fn traps_of_different_processes_stay_apart_with_or_without_run() {
    for has_run in [true, false] {
        let tree = Tree::new();
        if !has_run {
            tree.write("/run", "not a directory");
        }
        let trap = |worker: &_| {
            let mut sent_at = Moment::BOOT;
            let send = || {
                sent_at = clock::now();
                Ok(())
            };
            trap_gap::keep(worker, Guid(1), 1, send).map(|()| sent_at)
        };
        let mut times = Vec::new();
        while times.len() < 2 {
            match tree.run(async |pool| pool.run(DEADLINE, trap).await).unwrap() {
                Ok(sent_at) => times.push(sent_at),
                Err(error) => assert_eq!(error, TrapError::TooSoon),
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        assert!(times[1].since(times[0]) > Duration::from_secs(5), "{times:?}");
    }
}
