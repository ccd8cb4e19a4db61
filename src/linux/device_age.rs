//! For how long a device has been there.

use std::time::Duration;

use super::root::Root;
use super::sysfs;
use crate::model::Text;

/// It can be too short, since sysfs dates an entry anew whenever that has left the kernel's cache.
pub fn device_age(root: &Root, device: &Text) -> Option<Duration> {
    sysfs::directory(root, device).symlink_metadata().ok()?.modified().ok()?.elapsed().ok()
}
