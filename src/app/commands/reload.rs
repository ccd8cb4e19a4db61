//! `reload`, which is what `systemctl reload` runs. Unlike a signal, it fails if the daemon refuses the settings.

use super::client::Service;
use super::connection::Connection;
use crate::app::protocol::{Order, PATIENCE, Update};
use crate::linux::pool::Pool;
use crate::model::{Exit, Fatal};
use crate::output::advice::Note;
use crate::output::errors::Explain;

pub async fn run(pool: &Pool) -> Result<Exit, Fatal> {
    if !pool.root().is_privileged() {
        return Err(Fatal::usage("only root can reload the settings"));
    }
    let obstacle = match Service::find(pool.root()).await {
        // The daemon gives the file's own read as long as a line may take.
        Service::Running(_) => match Connection::order(pool.root(), Order::Reload, PATIENCE * 2).await {
            Ok((_, Update::Reloaded)) => return Ok(Exit::Right),
            Ok((_, Update::Refused(why))) => return Err(Fatal::usage(why)),
            _ => Note::DaemonHung,
        },
        Service::Hung => Note::DaemonHung,
        Service::OtherRelease => Note::OtherRelease,
        Service::Stopped => Note::NoDaemon,
    };
    Err(Fatal::failure(format!("cannot reload: {}", obstacle.explain())))
}
