//! Running an engine of a command's own, until it has nothing more to learn.

use std::time::Duration;

use super::progress::Progress;
use crate::app::driver::runner::Runner;
use crate::config::Settings;
use crate::engine::{Memory, Mode, Snapshot};
use crate::linux::clock;
use crate::linux::pool::Pool;
use crate::model::{Fatal, Text, earliest};

/// How the names stand. It asks only the SMs of `devices`, if those are given, and changes nothing.
pub async fn look(
    pool: &Pool,
    settings: Settings,
    memory: Memory,
    devices: Option<&[Text]>,
    timeout: Duration,
) -> Result<Snapshot, Fatal> {
    let mut runner = Runner::start(pool, settings, Mode::Status, memory)?;
    if let Some(devices) = devices {
        runner.engine.focus_on(devices);
    }
    conclude(&mut runner, timeout, || true).await?;
    Ok(runner.snapshot())
}

/// Asks `may_go_on` before it starts any work, and says whether that let it come to its end.
pub async fn conclude(
    runner: &mut Runner,
    timeout: Duration,
    mut may_go_on: impl FnMut() -> bool,
) -> Result<bool, Fatal> {
    let (deadline, mut progress) = (clock::now() + timeout, Progress::new());
    while may_go_on() {
        runner.act();
        if let Some(error) = runner.host_error() {
            return Err(Fatal::usage(error));
        }
        if runner.is_concluded() || clock::now() >= deadline {
            return Ok(true);
        }
        if progress.is_due() {
            progress.show_pending(&runner.snapshot().rows);
        }
        tokio::task::yield_now().await;
        runner.wait(earliest([Some(deadline), progress.deadline()])).await;
        runner.take_events();
    }
    Ok(false)
}
