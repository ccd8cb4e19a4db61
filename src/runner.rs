//! The one loop: it joins the engine to the system, for the daemon, `--once` and `status` alike.

use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};

use crate::config::{HostSource, Settings};
use crate::engine::{Engine, Event, Mode, Pacing};
use crate::exit::Fatal;
use crate::linux::hints::Subscriptions;
use crate::linux::inventory::Inventory;
use crate::linux::jobs::Order;
use crate::linux::workers::Workers;
use crate::linux::{clock, hostname};
use crate::logging;
use crate::time::{Moment, earliest};

/// How often `host_file` is read while it gives no name.
const HOST_FILE_RETRY: Duration = Duration::from_secs(1);

pub struct Runner {
    pub engine: Engine,
    mode: Mode,
    inventory: Inventory,
    /// `None` for `status`, which takes the host as it finds it.
    subscriptions: Option<Subscriptions>,
    workers: Workers<Order>,
    read_host_at: Option<Moment>,
    host_error: Option<String>,
}

impl Runner {
    /// Subscribes, then scans. Nothing here waits for a card.
    pub fn start(settings: Settings, mode: Mode) -> Result<Runner, Fatal> {
        let pacing = if mode == Mode::Daemon { Pacing::DAEMON } else { Pacing::MANUAL };
        let is_observing = mode == Mode::Observe;
        let subscriptions = (!is_observing).then(Subscriptions::open).transpose();
        let mut runner = Runner {
            engine: Engine::new(settings, mode, pacing, fastrand::u64(..), clock::now()),
            mode,
            subscriptions: subscriptions.map_err(Fatal::cannot("subscribe to the kernel's events"))?,
            inventory: if is_observing { Inventory::default() } else { Inventory::watching() },
            workers: Workers::default(),
            read_host_at: None,
            host_error: None,
        };
        runner.read_host();
        runner.scan().map_err(Fatal::cannot("list RDMA devices"))?;
        Ok(runner)
    }

    pub fn has_devices(&self) -> bool {
        !self.inventory.is_empty()
    }

    /// Why `host_file` is of no use, if that is so.
    pub fn host_error(&self) -> Option<&str> {
        self.host_error.as_deref()
    }

    pub fn reconfigure(&mut self, settings: Settings) {
        self.handle(Event::Settings(settings));
        self.read_host();
    }

    /// Starts the work that is due.
    pub fn act(&mut self) {
        let now = clock::now();
        let jobs = self.engine.poll(now);
        jobs.iter()
            .for_each(|job| tracing::debug!(device = %job.device.name, "{}: starting {:?}", job.device.name, job.task));
        let orders =
            jobs.into_iter().map(|job| Order { likely_index: self.inventory.likely_index(job.device.id), job });
        self.workers.submit(orders, now);
        // Only now, since the first write races the SM.
        if let Some(subscriptions) = &mut self.subscriptions {
            subscriptions.follow_devices(!self.inventory.is_empty());
        }
        self.engine.take_notes().iter().for_each(logging::note);
    }

    /// Sleeps until there is news, `also` is readable or `deadline` comes, and takes the news in.
    pub fn wait(&mut self, also: Option<BorrowedFd<'_>>, deadline: Option<Moment>) -> Result<(), Fatal> {
        let deadline = earliest([deadline, self.engine.deadline(), self.workers.deadline(), self.read_host_at]);
        let readable = also.into_iter().chain(self.inventory.descriptor());
        let mut descriptors: Vec<PollFd<'_>> = (self.subscriptions.iter().map(Subscriptions::hostname))
            .chain(self.subscriptions.iter().flat_map(Subscriptions::sockets))
            .chain(readable.map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN)))
            .chain(self.workers.descriptors())
            .collect();
        clock::sleep(&mut descriptors, deadline).map_err(Fatal::cannot("wait for events"))?;
        let hostname_changed =
            self.subscriptions.is_some() && descriptors.first().is_some_and(|first| !first.revents().is_empty());
        if hostname_changed || self.read_host_at.is_some_and(|at| at <= clock::now()) {
            self.read_host();
        }
        self.take_hints().map_err(Fatal::cannot("list RDMA devices"))?;
        for event in self.inventory.touched() {
            self.handle(event);
        }
        self.take_outcomes().map_err(Fatal::cannot("list RDMA devices"))
    }

    fn take_outcomes(&mut self) -> io::Result<()> {
        let finished = self.workers.collect(clock::now());
        let cards: Vec<_> =
            finished.iter().map(|(order, _)| self.inventory.read_description(order.job.device.id)).collect();
        if cards.contains(&None) {
            // A device has left its name, and `status` gets no event to say so.
            self.scan()?;
        }
        for ((Order { job, .. }, reply), card) in finished.into_iter().zip(cards) {
            let outcome = reply.and_then(|(index, outcome)| {
                self.inventory.found_at(job.device.id, index);
                outcome
            });
            tracing::debug!(device = %job.device.name, "{}: {:?} gave {outcome:?}", job.device.name, job.task);
            self.handle(Event::Finished { job, outcome, card });
        }
        Ok(())
    }

    fn take_hints(&mut self) -> io::Result<()> {
        let hints = self.subscriptions.as_ref().map(Subscriptions::drain).unwrap_or_default();
        if hints.devices {
            self.scan()?;
            self.handle(Event::Registered);
        }
        if hints.umad {
            self.handle(Event::UmadAppeared);
        }
        if hints.links {
            self.handle(Event::LinkHint);
        }
        Ok(())
    }

    fn scan(&mut self) -> io::Result<()> {
        self.inventory.scan()?.into_iter().for_each(|event| self.handle(event));
        // At once, since whoever removed the last device may be about to unload ib_core.
        if let Some(subscriptions) = self.subscriptions.as_mut().filter(|_| self.inventory.is_empty()) {
            subscriptions.follow_devices(false);
        }
        Ok(())
    }

    fn read_host(&mut self) {
        let host = hostname::read(self.engine.settings());
        let error = host.as_ref().err().map(ToString::to_string);
        if let Some(error) = error.as_ref().filter(|_| error != self.host_error && self.mode == Mode::Daemon) {
            tracing::warn!("{error}");
        }
        self.host_error = error;
        self.handle(Event::Host(host.ok().flatten()));
        let settings = self.engine.settings();
        let interval = if self.engine.has_host() { settings.poll_interval } else { Some(HOST_FILE_RETRY) };
        self.read_host_at =
            interval.filter(|_| matches!(settings.host, HostSource::File(_))).map(|interval| clock::now() + interval);
    }

    fn handle(&mut self, event: Event) {
        self.engine.handle(event, clock::now());
    }
}
