//! What the daemon does for `--once`: a repair, which several can share, or a pause while one writes by itself.

use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use crate::app::driver::runner::Runner;
use crate::app::protocol::Update;
use crate::engine::Event;
use crate::linux::clock;
use crate::model::{Moment, earliest};

const MOST_CLIENTS: usize = 16;
/// Progress also shows a client that the daemon lives.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(300);
/// A client that has been suspended holds the daemon up no longer. One that is still at work asks again.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Repairs {
    clients: Vec<Client>,
    /// Its client, and its latest end.
    pause: Option<(UnboundedSender<Update>, Moment)>,
}

struct Client {
    updates: UnboundedSender<Update>,
    deadline: Moment,
    progress_at: Moment,
}

impl Repairs {
    pub fn deadline(&self) -> Option<Moment> {
        let clients = self.clients.iter().map(|client| Some(client.deadline.min(client.progress_at)));
        earliest(clients.chain([self.pause.as_ref().map(|&(_, until)| until)]))
    }

    /// Returns once the client of a pause has hung up.
    pub async fn pause_ended(&self) {
        match &self.pause {
            Some((updates, _)) => updates.closed().await,
            None => std::future::pending().await,
        }
    }

    pub fn begin(&mut self, timeout: Duration, updates: UnboundedSender<Update>, runner: &mut Runner) {
        if self.clients.len() >= MOST_CLIENTS || self.pause.is_some() {
            return drop(updates.send(Update::Busy));
        }
        updates.send(Update::Began(runner.snapshot())).ok();
        runner.look_again();
        runner.handle(Event::RepairBegan);
        let now = clock::now();
        self.clients.push(Client { updates, deadline: now + timeout, progress_at: now + PROGRESS_INTERVAL });
    }

    pub fn pause(&mut self, updates: UnboundedSender<Update>, runner: &mut Runner) {
        if !self.clients.is_empty() || self.pause.is_some() {
            return drop(updates.send(Update::Busy));
        }
        tracing::info!("pausing while nodedescd --once writes with other settings");
        runner.is_paused = true;
        updates.send(Update::Paused).ok();
        self.pause = Some((updates, clock::now() + LONGEST_PAUSE));
    }

    /// Tells each client how things stand, and ends what is over.
    pub fn report(&mut self, runner: &mut Runner) {
        let now = clock::now();
        if self.pause.take_if(|(updates, until)| updates.is_closed() || *until <= now).is_some() {
            runner.is_paused = false;
        }
        if self.clients.is_empty() {
            return;
        }
        let is_concluded = runner.is_concluded();
        self.clients.retain_mut(|client| {
            let last = match runner.host_error() {
                Some(error) => Update::Refused(error.clone()),
                None if is_concluded || client.deadline <= now => Update::Ended(runner.snapshot()),
                None if client.progress_at <= now => {
                    client.progress_at = now + PROGRESS_INTERVAL;
                    return client.updates.send(Update::Progress(runner.snapshot())).is_ok();
                }
                None => return true,
            };
            client.updates.send(last).ok();
            false
        });
        if self.clients.is_empty() {
            runner.handle(Event::RepairEnded);
        }
    }
}
