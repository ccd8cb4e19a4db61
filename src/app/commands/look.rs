//! Running an engine of a command's own, until it has nothing more to learn.

use std::time::Duration;

use super::progress::Progress;
use crate::app::driver::runner::Runner;
use crate::config::Settings;
use crate::engine::{Duties, Engine, Memory};
use crate::linux::clock;
use crate::linux::pool::Pool;
use crate::model::{Fatal, Text, earliest};

pub async fn look(
    pool: &Pool,
    settings: Settings,
    duties: Duties,
    memory: Memory,
    timeout: Duration,
) -> Result<Engine, Fatal> {
    look_at(&[], pool, settings, duties, memory, timeout).await
}

/// Only the ports of `devices`, unless that is empty.
pub async fn look_at(
    devices: &[Text],
    pool: &Pool,
    settings: Settings,
    duties: Duties,
    memory: Memory,
    timeout: Duration,
) -> Result<Engine, Fatal> {
    let deadline = clock::now() + timeout;
    let mut runner = Runner::start(pool, settings, duties, memory)?;
    runner.engine.focus_on(devices);
    let mut progress = Progress::new();
    loop {
        runner.act();
        if let Some(error) = runner.host_error() {
            return Err(Fatal::usage(error));
        }
        if runner.is_concluded() || clock::now() >= deadline {
            return Ok(runner.engine);
        }
        if progress.is_due() {
            progress.show_pending(&runner.snapshot().rows);
        }
        tokio::task::yield_now().await;
        runner.wait(earliest([Some(deadline), progress.deadline()])).await;
        runner.take_news();
    }
}
