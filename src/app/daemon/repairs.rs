//! The repairs that the daemon is doing for `--once`. Several at a time share the work.

use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::server::RepairOrder;
use crate::app::driver::runner::Runner;
use crate::app::protocol::{OtherSettings, Update};
use crate::config::Settings;
use crate::engine::Event;
use crate::linux::clock;
use crate::model::{Fatal, Moment, earliest};

const MOST_CLIENTS: usize = 16;
/// Progress also shows a client that the daemon lives.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Repairs {
    clients: Vec<Client>,
    other_settings: Option<OtherSettings>,
}

struct Client {
    updates: UnboundedSender<Update>,
    deadline: Moment,
    progress_at: Moment,
}

impl OtherSettings {
    pub fn settings(&self) -> Result<Settings, Fatal> {
        let (settings, _) = self.sources.settings()?;
        Ok(Settings { mend: settings.mend || self.insists, ..settings })
    }
}

impl Repairs {
    pub fn has_other_settings(&self) -> bool {
        self.other_settings.is_some()
    }

    pub fn deadline(&self) -> Option<Moment> {
        earliest(self.clients.iter().map(|client| Some(client.deadline.min(client.progress_at))))
    }

    pub fn begin(&mut self, order: RepairOrder, runner: &mut Runner) {
        let refuse = |why: &str| drop(order.updates.send(Update::Refused(why.to_owned())));
        if self.clients.len() >= MOST_CLIENTS || !self.clients.is_empty() && order.other_settings != self.other_settings
        {
            return refuse("another nodedescd --once is at work; try again when it has ended");
        }
        let settings = match order.other_settings.as_ref().map(OtherSettings::settings).transpose() {
            Ok(settings) => settings,
            Err(error) => return refuse(&error.message),
        };
        order.updates.send(Update::Began(runner.snapshot())).ok();
        match settings {
            Some(settings) => {
                tracing::info!("nodedescd --once has given other settings, for the time of its repair");
                runner.reconfigure(settings);
            }
            None => runner.look_again(),
        }
        runner.handle(Event::RepairBegan);
        let now = clock::now();
        self.clients.push(Client {
            updates: order.updates,
            deadline: now + order.timeout,
            progress_at: now + PROGRESS_INTERVAL,
        });
        self.other_settings = order.other_settings;
    }

    /// Tells each client how things stand. Once none is left, `own` settings are in force again.
    pub fn report(&mut self, runner: &mut Runner, own: &Settings) {
        if self.clients.is_empty() {
            return;
        }
        let (now, is_concluded) = (clock::now(), runner.is_concluded());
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
        if !self.clients.is_empty() {
            return;
        }
        runner.handle(Event::RepairEnded);
        if self.other_settings.take().is_some() {
            runner.reconfigure(own.clone());
        }
    }
}
