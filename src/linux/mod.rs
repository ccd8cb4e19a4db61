//! Every system call, and the only `unsafe`.

pub mod card;
pub mod clock;
pub mod fabric;
pub mod files;
pub mod hints;
pub mod hostname;
pub mod inventory;
pub mod jobs;
pub mod netlink;
pub mod process;
pub mod run_dir;
pub mod signals;
pub mod sysfs;
pub mod systemd;
pub mod umad;
pub mod workers;
