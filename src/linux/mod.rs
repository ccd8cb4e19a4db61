//! Every system call, and the only `unsafe`.

pub mod card;
pub mod clock;
pub mod errand;
pub mod fabric;
pub mod files;
pub mod firmware;
pub mod hints;
pub mod hostname;
pub mod inventory;
pub mod jobs;
pub mod netlink;
pub mod process;
pub mod queries;
pub mod registry;
pub mod run_dir;
pub mod signals;
pub mod survey;
pub mod sysfs;
pub mod systemd;
pub mod umad;
pub mod workers;
