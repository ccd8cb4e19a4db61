//! The devices that exist, and a watch on each one's `node_desc`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::linux::reactor;
use crate::linux::root::Root;
use crate::linux::sysfs::{self, DESCRIPTION};
use crate::model::{DeviceId, Fault, Identity, Text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// A device that is new or renamed, with the text on its card.
    Seen(Identity, Result<Text, Fault>),
    Gone(DeviceId),
}

struct Entry {
    identity: Identity,
    watch: Option<WatchDescriptor>,
}

pub struct DeviceWatcher {
    root: Root,
    entries: BTreeMap<DeviceId, Entry>,
    inotify: Option<AsyncFd<Inotify>>,
    has_warned: bool,
}

impl DeviceWatcher {
    /// One that lists and reads, and notices no writer.
    pub fn new(root: Root) -> DeviceWatcher {
        DeviceWatcher { root, entries: BTreeMap::new(), inotify: None, has_warned: false }
    }

    pub fn watching(root: Root) -> DeviceWatcher {
        let mut watcher = DeviceWatcher::new(root);
        match Inotify::init().and_then(|inotify| reactor::register(inotify, Interest::READABLE)) {
            Ok(inotify) => watcher.inotify = Some(inotify),
            Err(error) => watcher.warn(&error, "max_user_instances"),
        }
        watcher
    }

    fn warn(&mut self, error: &io::Error, limit: &str) {
        if !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(
                "cannot watch for other writers with inotify: {error}; only the slow poll will find them. Raise fs.inotify.{limit}"
            );
        }
    }

    pub fn devices(&self) -> impl ExactSizeIterator<Item = &Identity> {
        self.entries.values().map(|entry| &entry.identity)
    }

    /// What has changed since the last scan. A device that is renamed just then is left for the next.
    pub fn scan(&mut self) -> Result<Vec<Change>, Fault> {
        let present = BTreeMap::from_iter(sysfs::list(&self.root)?);
        let gone: Vec<DeviceId> = self.entries.keys().copied().filter(|id| !present.contains_key(id)).collect();
        gone.iter().for_each(|id| self.forget(id));
        let (mut seen, mut has_missed_any) = (Vec::new(), false);
        for (id, name) in present {
            if self.entries.get(&id).is_some_and(|entry| entry.identity.name == name) {
                continue;
            }
            if let Ok(identity) = sysfs::identify(&self.root, id, name) {
                let watch = self.entries.remove(&id).and_then(|entry| entry.watch);
                self.entries.insert(id, Entry { identity, watch });
                seen.push(id);
            } else {
                has_missed_any = true;
            }
        }
        let mut children = HashMap::<Text, usize>::new();
        self.devices().for_each(|device| *children.entry(device.parent.clone()).or_default() += 1);
        let mut changes: Vec<Change> = gone.into_iter().map(Change::Gone).collect();
        for id in seen {
            let text = self.read(id);
            if let Some(Entry { identity, .. }) = self.entries.get_mut(&id) {
                identity.shares_parent = has_missed_any
                    || identity.parent.as_bytes().is_empty()
                    || children.get(&identity.parent) != Some(&1);
                changes.push(Change::Seen(identity.clone(), text));
            }
        }
        Ok(changes)
    }

    fn forget(&mut self, id: &DeviceId) {
        // A watch outlives its sysfs file, and would hold the inode for good.
        if let (Some(Entry { watch: Some(watch), .. }), Some(inotify)) = (self.entries.remove(id), &self.inotify) {
            inotify.get_ref().watches().remove(watch).ok();
        }
    }

    /// The card's text. It is watched from its first read on.
    pub fn read(&mut self, id: DeviceId) -> Result<Text, Fault> {
        let entry = self.entries.get_mut(&id).ok_or(Fault::Unsettled)?;
        let (Some(inotify), None) = (&self.inotify, &entry.watch) else {
            return sysfs::read_description(&self.root, &entry.identity);
        };
        // Watch first and read second, so that no write falls between.
        let mut watches = inotify.get_ref().watches();
        let path = sysfs::directory(&self.root, &entry.identity.name).join(DESCRIPTION);
        let added = watches.add(path, WatchMask::MODIFY);
        let text = sysfs::read_description(&self.root, &entry.identity);
        match added {
            Ok(watch) if text != Err(Fault::Unsettled) => entry.watch = Some(watch),
            // The name may have passed to another card, which can have this very watch.
            Ok(watch) if self.entries.values().all(|entry| entry.watch.as_ref() != Some(&watch)) => {
                watches.remove(watch).ok();
            }
            Err(error) if error.raw_os_error() == Some(libc::ENOSPC) => self.warn(&error, "max_user_watches"),
            Ok(_) | Err(_) => {}
        }
        text
    }

    /// Returns once [`DeviceWatcher::touched`] has something to look at.
    pub async fn ready(&self) {
        match &self.inotify {
            Some(inotify) => drop(inotify.readable().await),
            None => std::future::pending().await,
        }
    }

    /// The cards that have been written since the last call. `is_expected` looks even before the runtime has heard of it.
    pub fn touched(&mut self, is_expected: bool) -> Vec<DeviceId> {
        let Some(inotify) = &mut self.inotify else { return Vec::new() };
        let was_ready = inotify.try_io(Interest::READABLE, |_| Ok(())).is_ok();
        if !was_ready && !is_expected {
            return Vec::new();
        }
        inotify.try_io(Interest::READABLE, |_| Err::<(), _>(io::ErrorKind::WouldBlock.into())).ok();
        let (mut watches, mut overflowed, mut buffer) = (BTreeSet::new(), false, [0; 4096]);
        while let Ok(events) = inotify.get_mut().read_events(&mut buffer) {
            for event in events {
                overflowed |= event.mask.contains(EventMask::Q_OVERFLOW);
                watches.insert(event.wd);
            }
        }
        if watches.is_empty() {
            return Vec::new();
        }
        let is_touched =
            |entry: &&Entry| overflowed || entry.watch.as_ref().is_some_and(|watch| watches.contains(watch));
        self.entries.values().filter(is_touched).map(|entry| entry.identity.id).collect()
    }
}
