//! The devices that exist, and a watch on each one's `node_desc`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::linux::reactor;
use crate::linux::root::Root;
use crate::linux::sysfs::{self, Class, DESCRIPTION};
use crate::model::{DeviceId, Fault, Identity, Text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// A device that is new or renamed, with the text on its card.
    Seen(Identity, Result<Text, Fault>),
    Gone(DeviceId),
}

struct Entry {
    identity: Identity,
    /// Whether the name was still this device's once its link had been read.
    is_sure: bool,
    watch: Option<WatchDescriptor>,
}

pub struct DeviceWatcher {
    root: Root,
    /// Open from a scan or a read until [`DeviceWatcher::release`].
    class: Option<Class>,
    entries: BTreeMap<DeviceId, Entry>,
    /// How many devices each parent has.
    children: HashMap<Text, usize>,
    inotify: Option<AsyncFd<Inotify>>,
    has_warned: bool,
}

impl DeviceWatcher {
    /// One that lists and reads, and notices no writer.
    pub fn new(root: Root) -> DeviceWatcher {
        let (entries, children) = Default::default();
        DeviceWatcher { root, class: None, entries, children, inotify: None, has_warned: false }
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

    pub fn is_watched(&self, id: DeviceId) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.watch.is_some())
    }

    /// What has changed since the last scan.
    pub fn scan(&mut self) -> Result<Vec<Change>, Fault> {
        self.class = Class::find(&self.root)?;
        let present = self.class.as_ref().map_or(Ok(Vec::new()), Class::list)?;
        // Both are in the order of the ids.
        let (mut gone, mut new, mut known) = (Vec::new(), Vec::new(), self.entries.iter().peekable());
        for (id, name) in present {
            gone.extend(std::iter::from_fn(|| known.next_if(|(known, _)| **known < id)).map(|(id, _)| *id));
            let entry = known.next_if(|(known, _)| **known == id);
            if entry.is_none_or(|(_, entry)| entry.identity.name != name || !entry.is_sure) {
                new.extend(self.class.as_ref().map(|class| class.identify(id, name)));
            }
        }
        gone.extend(known.map(|(id, _)| *id));

        let mut changes = Vec::with_capacity(gone.len() + new.len());
        for id in gone {
            // A watch outlives its sysfs file, and would hold the inode for good.
            if let (Some(watch), Some(inotify)) = (self.forget(id), &self.inotify) {
                inotify.get_ref().watches().remove(watch).ok();
            }
            changes.push(Change::Gone(id));
        }
        self.admit(new, &mut changes);
        Ok(changes)
    }

    fn admit(&mut self, new: Vec<Identity>, changes: &mut Vec<Change>) {
        let watches: Vec<_> = new.iter().map(|identity| self.forget(identity.id)).collect();
        let Some(class) = self.class.as_ref().filter(|_| !new.is_empty()) else { return };
        let texts: Vec<_> = new.iter().map(|identity| class.read_description(identity)).collect();
        // A name may have passed to another card meanwhile. One listing tells that of them all.
        let present = class.list().unwrap_or_default();
        self.children.reserve(new.len());
        new.iter().for_each(|identity| *self.children.entry(identity.parent.clone()).or_default() += 1);
        for ((mut identity, watch), text) in new.into_iter().zip(watches).zip(texts) {
            let is_alone = self.children.get(&identity.parent) == Some(&1);
            identity.shares_parent = identity.parent.as_bytes().is_empty() || !is_alone;
            let place = present.binary_search_by_key(&identity.id, |(id, _)| *id);
            let is_sure = place.is_ok_and(|index| present[index].1 == identity.name);
            self.entries.insert(identity.id, Entry { identity: identity.clone(), is_sure, watch });
            changes.push(Change::Seen(identity, if is_sure { text } else { Err(Fault::Unsettled) }));
        }
    }

    /// Gives the device's watch, which is still in force.
    fn forget(&mut self, id: DeviceId) -> Option<WatchDescriptor> {
        let Entry { identity, watch, .. } = self.entries.remove(&id)?;
        if let Some(count @ 2..) = self.children.remove(&identity.parent) {
            self.children.insert(identity.parent, count - 1);
        }
        watch
    }

    /// Watches the card from its first such read on, which keeps that work from delaying its first write.
    pub fn read(&mut self, id: DeviceId) -> Result<Text, Fault> {
        let entry = self.entries.get_mut(&id).filter(|entry| entry.is_sure).ok_or(Fault::Unsettled)?;
        let class = match &mut self.class {
            Some(class) => class,
            none => none.insert(Class::find(&self.root)?.ok_or(Fault::Unsettled)?),
        };
        let (Some(inotify), None) = (&self.inotify, &entry.watch) else {
            return read_current(class, &entry.identity);
        };
        // Watch first and read second, so that no write falls between.
        let mut watches = inotify.get_ref().watches();
        let path = sysfs::directory(&self.root, &entry.identity.name).join(DESCRIPTION);
        let added = watches.add(path, WatchMask::MODIFY);
        let text = read_current(class, &entry.identity);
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

    /// An open directory would keep sysfs from being unmounted.
    pub fn release(&mut self) {
        self.class = None;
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

fn read_current(class: &Class, device: &Identity) -> Result<Text, Fault> {
    let text = class.read_description(device);
    class.check_current(device)?;
    text
}
