//! The one runtime. It starts no thread, since a process with threads can neither fork safely nor leave a stuck one behind.

use tokio::runtime::Builder;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::LocalSet;

use crate::model::Fatal;

pub fn block_on<T>(future: impl Future<Output = Result<T, Fatal>>) -> Result<T, Fatal> {
    let runtime = Builder::new_current_thread().enable_all().max_io_events_per_tick(128).build();
    LocalSet::new().block_on(&runtime.map_err(Fatal::cannot("start the event loop"))?, future)
}

/// SIGTERM and SIGINT. A container's first process, which has no default actions, would otherwise ignore them.
pub struct Stop([Signal; 2]);

impl Stop {
    pub fn catch() -> Result<Stop, Fatal> {
        Ok(Stop([catch(SignalKind::terminate())?, catch(SignalKind::interrupt())?]))
    }

    pub async fn arrival(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

/// Those that the daemon acts on.
pub struct Signals {
    pub stop: Stop,
    pub hangup: Signal,
}

impl Signals {
    pub fn catch() -> Result<Signals, Fatal> {
        Ok(Signals { stop: Stop::catch()?, hangup: catch(SignalKind::hangup())? })
    }
}

fn catch(kind: SignalKind) -> Result<Signal, Fatal> {
    signal(kind).map_err(Fatal::cannot("catch signals"))
}
