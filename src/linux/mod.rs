//! Every system call, and the only `unsafe`.
//!
//! [`events`] never blocks, and so runs in the loop. [`calls`] may block for a minute, and each takes a
//! [`pool::Worker`], which only a forked process of the [`pool`] has. The rest serves all three.

pub mod calls;
pub mod clock;
pub mod events;
pub mod lock;
pub mod log_sink;
pub mod netlink;
pub mod notify;
pub mod pool;
pub mod process;
mod reactor;
pub mod root;
pub mod run_dir;
pub mod socket;
pub mod sysfs;
pub mod whole_file;
