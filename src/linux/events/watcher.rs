//! The devices that exist, and a watch on each one's `node_desc`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::linux::root::Root;
use crate::linux::{reactor, sysfs};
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

    pub fn ids(&self) -> impl ExactSizeIterator<Item = DeviceId> {
        self.entries.keys().copied()
    }

    /// What has changed since the last scan.
    pub fn scan(&mut self) -> Result<Vec<Change>, Fault> {
        let present = sysfs::list(&self.root)?;
        let mut changes = Vec::new();
        self.entries.retain(|id, entry| {
            if present.contains_key(id) {
                return true;
            }
            // A watch outlives its sysfs file, and would hold the inode for good.
            if let (Some(inotify), Some(watch)) = (&self.inotify, entry.watch.take()) {
                inotify.get_ref().watches().remove(watch).ok();
            }
            changes.push(Change::Gone(*id));
            false
        });
        let is_new =
            |(id, name): &(DeviceId, Text)| self.entries.get(id).is_none_or(|entry| entry.identity.name != *name);
        let identify = |(id, name)| sysfs::identify(&self.root, id, name);
        let new: Vec<Identity> = present.into_iter().filter(is_new).map(identify).collect();
        if new.is_empty() {
            return Ok(changes);
        }
        for identity in &new {
            let watch = self.entries.remove(&identity.id).and_then(|entry| entry.watch);
            self.entries.insert(identity.id, Entry { identity: identity.clone(), watch });
        }
        let mut children = BTreeMap::<&Text, usize>::new();
        self.entries.values().for_each(|entry| *children.entry(&entry.identity.parent).or_default() += 1);
        for mut identity in new {
            identity.shares_parent = identity.parent.as_bytes().is_empty() || children.get(&identity.parent) > Some(&1);
            let text = sysfs::read_description(&self.root, &identity);
            changes.push(Change::Seen(identity, text));
        }
        Ok(changes)
    }

    /// Watches the card from its first such read on, which keeps that work from delaying its first write.
    pub fn read(&mut self, id: DeviceId) -> Result<Text, Fault> {
        let entry = self.entries.get_mut(&id).ok_or(Fault::Unsettled)?;
        let (Some(inotify), None) = (&self.inotify, &entry.watch) else {
            return sysfs::read_description(&self.root, &entry.identity);
        };
        // Watch first and read second, so that no write falls between.
        let mut watches = inotify.get_ref().watches();
        let added = watches.add(sysfs::description_path(&self.root, &entry.identity), WatchMask::MODIFY);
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
