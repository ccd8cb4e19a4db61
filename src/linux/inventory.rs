//! The devices that exist, and a watch on each one's `node_desc`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};

use super::{clock, sysfs};
use crate::engine::Event;
use crate::ids::{DeviceId, Identity};
use crate::text::Text;
use crate::time::Moment;

/// A change costs work for every device. A rest that grows likewise takes a burst in groups, and so
/// keeps its cost linear. A lone change never waits, and with eight cards none waits 2 ms.
const REST_PER_DEVICE: Duration = Duration::from_micros(200);

struct Entry {
    identity: Identity,
    watch: Option<WatchDescriptor>,
    /// Its index in RDMA netlink, once a worker has found that.
    index: Option<u32>,
}

#[derive(Default)]
pub struct Inventory {
    entries: BTreeMap<DeviceId, Entry>,
    inotify: Option<Inotify>,
    rest_until: Option<Moment>,
    /// The kernel gives each new device the next index.
    next_index: u32,
}

impl Inventory {
    /// One that notices other writers. If the host is out of watches, the slow poll still does.
    pub fn watching() -> Inventory {
        let inotify = Inotify::init().inspect_err(|error| tracing::warn!("cannot watch for other writers: {error}"));
        Inventory { inotify: inotify.ok(), ..Inventory::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.inotify.as_ref().map(AsFd::as_fd)
    }

    /// What has changed since the last scan. Straight after a change, it rests first.
    pub fn scan(&mut self) -> io::Result<Vec<Event>> {
        if let Some(rest_until) = self.rest_until.take().filter(|&at| at > clock::now()) {
            clock::sleep(&mut [], Some(rest_until))?;
        }
        let present = sysfs::list()?;
        let mut events = Vec::new();
        for (id, entry) in self.entries.extract_if(.., |id, _| !present.contains_key(id)) {
            // A watch outlives its sysfs file, and would hold the inode for good.
            if let Some((inotify, watch)) = self.inotify.as_ref().zip(entry.watch) {
                inotify.watches().remove(watch).ok();
            }
            events.push(Event::Gone(id));
        }
        for (id, name) in present {
            if self.entries.get(&id).is_none_or(|entry| entry.identity.name != name) {
                events.extend(self.admit(id, name));
            }
        }
        self.rest_until = (!events.is_empty()).then(|| clock::now() + REST_PER_DEVICE * self.entries.len() as u32);
        Ok(events)
    }

    fn admit(&mut self, id: DeviceId, name: Text) -> Option<Event> {
        let identity = sysfs::identify(id, name)?;
        // Watch first and read second, so that no write falls between.
        let path = sysfs::description_path(&identity);
        let watch = self.inotify.as_ref().and_then(|inotify| inotify.watches().add(path, WatchMask::MODIFY).ok());
        let Some(text) = sysfs::read_description(&identity) else {
            let is_unused =
                |watch: &WatchDescriptor| self.entries.values().all(|entry| entry.watch.as_ref() != Some(watch));
            if let Some((inotify, watch)) = self.inotify.as_ref().zip(watch.filter(is_unused)) {
                inotify.watches().remove(watch).ok();
            }
            return None;
        };
        self.entries.insert(id, Entry { identity: identity.clone(), watch, index: None });
        Some(Event::Seen(identity, text))
    }

    pub fn likely_index(&self, id: DeviceId) -> u32 {
        self.entries.get(&id).and_then(|entry| entry.index).unwrap_or(self.next_index)
    }

    pub fn found_at(&mut self, id: DeviceId, index: u32) {
        if self.entries.get_mut(&id).is_some_and(|entry| entry.index.replace(index).is_none()) {
            self.next_index = index.wrapping_add(1);
        }
    }

    pub fn read_description(&self, id: DeviceId) -> Option<Text> {
        sysfs::read_description(&self.entries.get(&id)?.identity)
    }

    /// The cards that have been written since the last call.
    pub fn touched(&mut self) -> Vec<Event> {
        let mut watches = BTreeSet::new();
        let mut overflowed = false;
        let mut buffer = [0; 4096];
        while let Some(events) = self.inotify.as_mut().and_then(|inotify| inotify.read_events(&mut buffer).ok()) {
            for event in events {
                overflowed |= event.mask.contains(EventMask::Q_OVERFLOW);
                watches.insert(event.wd);
            }
        }
        let is_touched =
            |entry: &&Entry| overflowed || entry.watch.as_ref().is_some_and(|watch| watches.contains(watch));
        let read = |entry: &Entry| Some(Event::Touched(entry.identity.id, sysfs::read_description(&entry.identity)?));
        self.entries.values().filter(is_touched).filter_map(read).collect()
    }
}
