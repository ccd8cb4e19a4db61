//! Joining the engine to the system. The daemon and every command call [`Runner::act`], [`Runner::wait`] and
//! [`Runner::take_events`] in turn, and only `wait` ever waits.

use std::rc::Rc;
use std::time::Duration;

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::hostname_reader::HostnameReader;
use super::jobs;
use crate::app::log;
use crate::app::throttle::Throttle;
use crate::config::{HostSource, Settings};
use crate::engine::{Engine, Event, Memory, Mode, Snapshot};
use crate::linux::clock;
use crate::linux::events::carriers::Carriers;
use crate::linux::events::subscriptions::Subscriptions;
use crate::linux::events::watcher::{Change, DeviceWatcher};
use crate::linux::pool::Pool;
use crate::model::{DeviceId, Fatal, Fault, Job, Moment, Reply, Text, earliest};
use crate::output::errors::Explain;

/// A scan costs work for every device, so a burst of them is taken in groups.
const SCAN_INTERVAL: Duration = Duration::from_millis(20);
const SCAN_RETRY: Duration = Duration::from_secs(5);

pub struct Runner {
    pub engine: Engine,
    /// The engine hears of events, and starts no job.
    pub is_paused: bool,
    pool: Pool,
    watcher: DeviceWatcher,
    /// `None` for a command that takes the host as it finds it.
    subscriptions: Option<Subscriptions>,
    host: HostnameReader,
    carriers: Carriers,
    /// Polling costs work for every device, and most wake-ups bring the engine nothing.
    poll_at: Option<Moment>,
    reply_sender: UnboundedSender<(Rc<Job>, Reply)>,
    replies: UnboundedReceiver<(Rc<Job>, Reply)>,
    received: Vec<(Rc<Job>, Reply)>,
    scans: Throttle,
    /// Why the last scan failed, and when to try again.
    scan_fault: Option<(Fault, Moment)>,
    slow_poll_at: Option<Moment>,
    flush_log_at: Option<Moment>,
}

impl Runner {
    /// Subscribes, then scans.
    pub fn start(pool: &Pool, settings: Settings, mode: Mode, memory: Memory) -> Result<Runner, Fatal> {
        let (root, now) = (pool.root().clone(), clock::now());
        let engine = Engine::new(settings, mode, memory, fastrand::u64(..), now);
        let subscriptions = mode.writes().then(Subscriptions::open).transpose();
        let (reply_sender, replies) = mpsc::unbounded_channel();
        let mut runner = Runner {
            slow_poll_at: engine.next_slow_poll(now),
            engine,
            is_paused: false,
            pool: pool.clone(),
            subscriptions: subscriptions.map_err(Fatal::cannot("subscribe to the kernel's events"))?,
            watcher: if mode.writes() { DeviceWatcher::watching(root) } else { DeviceWatcher::new(root) },
            host: HostnameReader::default(),
            carriers: Carriers::default(),
            poll_at: Some(now),
            reply_sender,
            replies,
            received: Vec::new(),
            scans: Throttle::new(SCAN_INTERVAL),
            scan_fault: None,
            flush_log_at: None,
        };
        runner.scan().map_err(|fault| Fatal::failure(fault.explain()))?;
        if mode.writes() {
            // Only changes from now on count.
            runner.carriers.changed(pool.root(), runner.watcher.devices());
        }
        Ok(runner)
    }

    pub fn has_devices(&self) -> bool {
        self.watcher.devices().len() > 0
    }

    /// Why the host's name cannot be read, if that is so.
    pub fn host_error(&self) -> Option<&String> {
        self.host.error.as_ref()
    }

    /// Whether more time would tell a command nothing new.
    pub fn is_concluded(&self) -> bool {
        !self.host.is_busy() && self.scans.due_at().is_none() && self.engine.is_concluded()
    }

    pub fn snapshot(&self) -> Snapshot {
        self.engine.snapshot(clock::now())
    }

    pub fn handle(&mut self, event: Event) {
        let now = clock::now();
        self.engine.handle(event, now);
        self.poll_at = Some(now);
    }

    pub fn reconfigure(&mut self, settings: Settings) {
        // What is being read is from the old source.
        self.host = HostnameReader::default();
        self.handle(Event::Settings(settings));
        self.look_again();
    }

    /// Lists the devices and reads every card, whatever the events have said.
    pub fn look_again(&mut self) {
        self.scan_or_retry();
        for id in self.watcher.devices().map(|device| device.id).collect::<Vec<_>>() {
            let text = self.watcher.read(id);
            self.handle(Event::Read(id, text));
        }
        if matches!(self.engine.settings().host, HostSource::File(_)) {
            self.host.read_again();
        }
        self.slow_poll_at = self.engine.next_slow_poll(clock::now());
    }

    /// Starts the work that is due, and says whether the engine may know something new.
    pub fn act(&mut self) -> bool {
        let now = clock::now();
        self.host.start_if_due(&self.pool, self.engine.settings());
        let must_poll = self.poll_at().is_some_and(|at| at <= now);
        if must_poll {
            self.engine.poll(now).into_iter().for_each(|job| self.enqueue(job));
        }
        self.pool.dispatch();
        // The rest only now, since the first write races the SM.
        if must_poll {
            self.poll_at = self.engine.deadline();
        }
        // While a scan waits for its turn, the last device may have gone, and `ib_core` be about to.
        let wants_monitor = self.has_devices() && self.scans.due_at().is_none();
        self.subscriptions.iter_mut().for_each(|subscriptions| subscriptions.set_monitor(wants_monitor));
        self.engine.take_log().iter().for_each(log::write);
        self.flush_log_at = log::flush();
        must_poll
    }

    fn poll_at(&self) -> Option<Moment> {
        self.poll_at.filter(|_| !self.is_paused)
    }

    fn retry_scan_at(&self) -> Option<Moment> {
        self.scan_fault.as_ref().map(|&(_, at)| at)
    }

    fn enqueue(&self, job: Job) {
        tracing::debug!("{}: starting {}", job.device().name, jobs::describe(&job));
        let (job, sender) = (Rc::new(job), self.reply_sender.clone());
        let for_worker = job.clone();
        let done = move |reply: Result<Reply, Fault>| {
            let reply = reply.unwrap_or_else(|fault| job.failed(fault));
            tracing::debug!("{}: got {reply:?}", job.device().name);
            sender.send((job, reply)).ok();
        };
        self.pool.enqueue(move |worker| jobs::perform(worker, &for_worker), done);
    }

    /// Sleeps until something has happened, or `deadline` comes. Nothing is lost if it is cancelled.
    pub async fn wait(&mut self, deadline: Option<Moment>) {
        let scan_at = earliest([self.scans.due_at(), self.retry_scan_at(), self.slow_poll_at]);
        let deadline = earliest([deadline, self.poll_at(), scan_at, self.flush_log_at]);
        let subscriptions = async {
            match &self.subscriptions {
                Some(subscriptions) => subscriptions.ready().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = self.host.ready() => {}
            () = subscriptions => {}
            () = self.watcher.ready() => {}
            _ = self.replies.recv_many(&mut self.received, usize::MAX) => {}
            () = clock::sleep_until(deadline) => {}
        }
    }

    /// Takes in all that has happened, and says whether that included the slow poll.
    pub fn take_events(&mut self) -> bool {
        self.take_hints();
        self.take_host();
        self.received.extend(std::iter::from_fn(|| self.replies.try_recv().ok()));
        // First, so that our own write's event is never taken for a rival's after the write.
        for id in self.watcher.touched(!self.received.is_empty()) {
            let text = self.read(id);
            self.handle(Event::Touched(id, text));
        }
        self.take_replies();
        let now = clock::now();
        let (is_hinted, is_slow_poll) = (self.scans.take(now), self.slow_poll_at.is_some_and(|at| at <= now));
        if is_slow_poll {
            self.look_again();
        } else if is_hinted || self.retry_scan_at().is_some_and(|at| at <= now) {
            self.scan_or_retry();
        }
        if is_hinted {
            self.handle(Event::Registered);
        }
        is_slow_poll
    }

    fn take_hints(&mut self) {
        let hints = self.subscriptions.as_ref().map(Subscriptions::drain).unwrap_or_default();
        if hints.hostname {
            self.host.read_again();
        }
        if hints.devices {
            self.scans.request(clock::now());
        }
        if hints.ipoib {
            for (device, port) in self.carriers.changed(self.pool.root(), self.watcher.devices()) {
                self.handle(Event::Carrier(device, port));
            }
        }
    }

    fn take_host(&mut self) {
        let error_before = self.host.error.clone();
        if let Some(host) = self.host.take(self.engine.settings(), self.engine.has_host()) {
            self.handle(Event::Hostname(host));
        }
        match &self.host.error {
            Some(error) if self.host.error != error_before => tracing::warn!("{error}"),
            _ => {}
        }
    }

    fn take_replies(&mut self) {
        for (job, reply) in std::mem::take(&mut self.received) {
            let device = job.device().id;
            let text = self.read(device);
            self.handle(Event::Finished { device, reply, text });
        }
    }

    fn read(&mut self, device: DeviceId) -> Result<Text, Fault> {
        let text = self.watcher.read(device);
        if text == Err(Fault::Unsettled) {
            // It has left its name, and a command that only looks gets no event to say so.
            self.scans.request(clock::now());
        }
        text
    }

    fn scan_or_retry(&mut self) {
        let before = self.scan_fault.take();
        if let Err(fault) = self.scan() {
            if before.is_none_or(|(before, _)| before != fault) {
                tracing::warn!("{}", fault.explain());
            }
            self.scan_fault = Some((fault, clock::now() + SCAN_RETRY));
        }
    }

    fn scan(&mut self) -> Result<(), Fault> {
        for change in self.watcher.scan()? {
            match change {
                Change::Seen(identity, text) => self.handle(Event::Seen(identity, text)),
                Change::Gone(id) => self.handle(Event::Gone(id)),
            }
        }
        Ok(())
    }
}
