//! Joining the engine to the system. The daemon and every command call [`Runner::act`], [`Runner::wait`] and
//! [`Runner::take_news`] in turn, and only `wait` ever waits.

use std::rc::Rc;
use std::time::Duration;

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::hostname_reader::HostnameReader;
use super::scan_timer::ScanTimer;
use super::{jobs, memory};
use crate::app::log;
use crate::config::{HostSource, Settings};
use crate::engine::{Duties, Engine, Event, Memory, Pacing, Snapshot};
use crate::linux::clock;
use crate::linux::events::subscriptions::Subscriptions;
use crate::linux::events::watcher::{Change, DeviceWatcher};
use crate::linux::pool::Pool;
use crate::model::{DeviceId, Fatal, Fault, Job, Moment, Reply, Text, earliest};
use crate::output::errors::Explain;

/// No job starts for so long while a new source of the name is read, since it would only get in the first write's way.
const HOST_HEAD_START: Duration = Duration::from_millis(100);

pub struct Runner {
    pub engine: Engine,
    duties: Duties,
    pool: Pool,
    watcher: DeviceWatcher,
    /// `None` for a command that takes the host as it finds it.
    subscriptions: Option<Subscriptions>,
    host: HostnameReader,
    head_start_until: Option<Moment>,
    /// Polling costs work for every device, and most wake-ups bring the engine nothing.
    poll_at: Option<Moment>,
    reply_sender: UnboundedSender<(Rc<Job>, Reply)>,
    replies: UnboundedReceiver<(Rc<Job>, Reply)>,
    received: Vec<(Rc<Job>, Reply)>,
    scans: ScanTimer,
    scan_fault: Option<Fault>,
    slow_poll_at: Option<Moment>,
    flush_log_at: Option<Moment>,
    left_memory: Memory,
}

impl Runner {
    /// Subscribes, then scans.
    pub fn start(pool: &Pool, settings: Settings, duties: Duties, memory: Memory) -> Result<Runner, Fatal> {
        let (root, now) = (pool.root().clone(), clock::now());
        let pacing = if duties.repeats { Pacing::DAEMON } else { Pacing::MANUAL };
        let left_memory = memory.clone();
        let engine = Engine::new(settings, duties, pacing, memory, fastrand::u64(..), now);
        let subscriptions = duties.mends.then(Subscriptions::open).transpose();
        let (reply_sender, replies) = mpsc::unbounded_channel();
        let mut runner = Runner {
            slow_poll_at: engine.next_slow_poll(now),
            engine,
            duties,
            pool: pool.clone(),
            subscriptions: subscriptions.map_err(Fatal::cannot("subscribe to the kernel's events"))?,
            watcher: if duties.mends { DeviceWatcher::watching(root) } else { DeviceWatcher::new(root) },
            host: HostnameReader::default(),
            head_start_until: Some(now + HOST_HEAD_START),
            poll_at: Some(now),
            reply_sender,
            replies,
            received: Vec::new(),
            scans: ScanTimer::new(),
            scan_fault: None,
            flush_log_at: None,
            left_memory,
        };
        runner.scan().map_err(|fault| Fatal::failure(fault.explain()))?;
        Ok(runner)
    }

    pub fn has_devices(&self) -> bool {
        self.watcher.ids().len() > 0
    }

    /// Why the host's name cannot be read, if that is so.
    pub fn host_error(&self) -> Option<&String> {
        self.host.error.as_ref()
    }

    pub fn is_reading_host(&self) -> bool {
        self.host.is_busy()
    }

    /// Whether more time would tell a command nothing new.
    pub fn is_concluded(&self) -> bool {
        !self.is_reading_host() && self.scans.due_at.is_none() && self.engine.is_concluded()
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.engine.snapshot(clock::now())
    }

    pub fn handle(&mut self, event: Event) {
        self.engine.handle(event, clock::now());
        self.poll_at = Some(Moment::BOOT);
    }

    pub fn reconfigure(&mut self, settings: Settings) {
        // What is being read is from the old source.
        self.host = HostnameReader::default();
        self.head_start_until = Some(clock::now() + HOST_HEAD_START);
        self.handle(Event::Settings(settings));
        self.look_again();
    }

    /// Lists the devices and reads every card, whatever the events have said.
    pub fn look_again(&mut self) {
        self.scan_or_retry();
        for id in self.watcher.ids().collect::<Vec<_>>() {
            let text = self.watcher.read(id);
            self.handle(Event::Read(id, text));
        }
        if matches!(self.engine.settings().host, HostSource::File(_)) {
            self.host.read_again();
        }
        self.slow_poll_at = self.engine.next_slow_poll(clock::now());
    }

    /// Starts the work that is due.
    pub fn act(&mut self) {
        let now = clock::now();
        self.host.start_if_due(&self.pool, self.engine.settings());
        self.head_start_until.take_if(|until| *until <= now || !self.host.is_busy());
        let must_poll = self.head_start_until.is_none() && self.poll_at.is_some_and(|at| at <= now);
        if must_poll {
            self.engine.poll(now).into_iter().for_each(|job| self.enqueue(job));
        }
        self.pool.dispatch();
        // The rest only now, since the first write races the SM.
        if must_poll {
            self.poll_at = self.engine.deadline();
            if self.duties.mends {
                memory::leave(self.pool.root(), self.engine.memory(), &mut self.left_memory);
            }
        }
        self.watcher.release();
        self.follow_devices();
        self.engine.take_log().iter().for_each(log::write);
        self.flush_log_at = log::flush();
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

    /// Sleeps until there is news, or `deadline` comes. Nothing is lost if it is cancelled.
    pub async fn wait(&mut self, deadline: Option<Moment>) {
        let engine_at = self.head_start_until.or(self.poll_at);
        let deadline = earliest([deadline, engine_at, self.scans.due_at, self.slow_poll_at, self.flush_log_at]);
        let subscriptions = async {
            match &self.subscriptions {
                Some(subscriptions) => subscriptions.ready(!self.scans.is_resting()).await,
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
    pub fn take_news(&mut self) -> bool {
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
        let is_slow_poll = self.slow_poll_at.is_some_and(|at| at <= now);
        if is_slow_poll {
            self.look_again();
        } else if self.scans.due_at.is_some_and(|at| at <= now) {
            self.scan_or_retry();
        }
        is_slow_poll
    }

    fn take_hints(&mut self) {
        let hints = self.subscriptions.as_ref().map(Subscriptions::drain).unwrap_or_default();
        if hints.hostname {
            self.host.read_again();
        }
        if hints.devices {
            self.scans.hint(clock::now());
        }
        if hints.carrier {
            for id in self.watcher.ids().collect::<Vec<_>>() {
                (1..=2).for_each(|port| self.handle(Event::Carrier(id, port)));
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
            let text = match (&*job, &reply) {
                (Job::Write(_, write), Reply::Write(Ok(()))) if self.can_watch_later(device) => Ok(write.text.clone()),
                _ => self.read(device),
            };
            self.handle(Event::Finished { device, reply, text });
        }
    }

    /// A worker reads back what it writes, so a new card need not be read, or watched, until it has been identified.
    /// But with `mend` off, another program's text must be known before our next write.
    fn can_watch_later(&self, device: DeviceId) -> bool {
        !self.watcher.is_watched(device) && self.engine.settings().mend
    }

    fn read(&mut self, device: DeviceId) -> Result<Text, Fault> {
        let text = self.watcher.read(device);
        if text == Err(Fault::Unsettled) {
            // It has left its name, and a command that only looks gets no event to say so.
            self.scans.hint(clock::now());
        }
        text
    }

    fn scan_or_retry(&mut self) {
        let fault = self.scan().err();
        if let Some(fault) = &fault {
            self.scans.failed(clock::now());
            if self.scan_fault.as_ref() != Some(fault) {
                tracing::warn!("{}", fault.explain());
            }
        }
        self.scan_fault = fault;
    }

    fn scan(&mut self) -> Result<(), Fault> {
        let is_hinted = self.scans.due_at.take().is_some();
        let changes = self.watcher.scan()?;
        let devices = self.watcher.ids().len();
        if !changes.is_empty() {
            self.scans.changed(devices, clock::now());
        }
        if devices == 0 {
            self.follow_devices();
        }
        for change in changes {
            match change {
                Change::Seen(identity, text) => self.handle(Event::Seen(identity, text)),
                Change::Gone(id) => self.handle(Event::Gone(id)),
            }
        }
        if is_hinted {
            self.handle(Event::Registered);
        }
        Ok(())
    }

    fn follow_devices(&mut self) {
        let any_exist = self.has_devices();
        if let Some(subscriptions) = &mut self.subscriptions {
            subscriptions.follow_devices(any_exist);
        }
    }
}
