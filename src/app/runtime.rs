//! The one runtime. It starts no thread, since a process with threads can neither fork safely nor leave a stuck one behind.

use tokio::runtime::Builder;
use tokio::task::LocalSet;

use crate::model::Fatal;

pub fn block_on<T>(future: impl Future<Output = Result<T, Fatal>>) -> Result<T, Fatal> {
    let runtime = Builder::new_current_thread().enable_all().max_io_events_per_tick(128).build();
    LocalSet::new().block_on(&runtime.map_err(Fatal::cannot("start the event loop"))?, future)
}
