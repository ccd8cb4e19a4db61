//! Forking. The program has one thread, which is what makes that safe.

#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io;
use std::os::fd::RawFd;

use rustix::process::{self, Pid, Signal};

/// `Some` in the parent.
fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with no other thread, the child inherits no lock that is held and no half-done work.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

pub(super) fn exit_at_once() -> ! {
    // SAFETY: always sound. It skips destructors and buffers, which are the other process's.
    unsafe { libc::_exit(0) }
}

/// Runs `work` in a child that has only the descriptors in `keep`, and that dies with us.
///
/// A child that is stuck in the kernel thus holds neither our output, nor our lock, nor a socket.
pub(super) fn fork_worker(keep: [RawFd; 2], work: impl FnOnce()) -> io::Result<Pid> {
    // SAFETY: ignoring a signal installs no handler. The kernel then reaps children for us.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
    // Each child would otherwise draw the same transaction ids.
    let seed = fastrand::u64(..);
    let parent = process::getpid();
    if let Some(child) = fork()? {
        return Ok(child);
    }
    let is_tied =
        process::set_parent_process_death_signal(Some(Signal::KILL)).is_ok() && process::getppid() == Some(parent);
    block_signals();
    if is_tied && close_all_but(keep).is_ok() && plug_standard_streams().is_ok() {
        fastrand::seed(seed);
        // So that the daemon is the only process by its name.
        rustix::thread::set_name(c"nodedesc-worker").ok();
        work();
    }
    exit_at_once()
}

/// With these numbers free, a card's `node_desc` would become standard error, and a message its name.
/// Each becomes a pipe that has no writer, which reads as empty, cannot be written, and needs no `/dev`.
fn plug_standard_streams() -> io::Result<()> {
    // The lowest free numbers are 0 and 1, and the second end is replaced below.
    let (reader, writer) = rustix::pipe::pipe()?;
    rustix::stdio::dup2_stdout(&reader)?;
    rustix::stdio::dup2_stderr(&reader)?;
    std::mem::forget((reader, writer));
    Ok(())
}

/// The runtime's handler for these writes to a descriptor that a worker is about to close, and may open anew.
fn block_signals() {
    // SAFETY: the set is initialised before use, and each call gets valid pointers or null.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
    }
}

/// Ends this process after so many seconds, even out of a stalled mount. 0 calls that off.
pub(super) fn set_alarm(seconds: u32) {
    // SAFETY: always sound. Nothing here handles the signal, so it is fatal.
    unsafe { libc::alarm(seconds) };
}

fn close_all_but(mut keep: [RawFd; 2]) -> io::Result<()> {
    keep.sort_unstable();
    let gaps = [(0, keep[0] - 1), (keep[0] + 1, keep[1] - 1), (keep[1] + 1, RawFd::MAX)];
    let close_range = |(first, last): (RawFd, RawFd)| {
        // SAFETY: the values that own these are never used or dropped in the child, which exits first.
        first > last || unsafe { libc::syscall(libc::SYS_close_range, first, last, 0) } == 0
    };
    if gaps.into_iter().all(close_range) {
        return Ok(());
    }
    // The slow way, for kernels before 5.9.
    let entries = fs::read_dir("/proc/self/fd")?.flatten();
    let open: Vec<RawFd> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| !keep.contains(descriptor)) {
        // SAFETY: as above.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// Whether the process is at work or waiting for a CPU, and not asleep.
pub(super) fn is_runnable(pid: Pid) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()));
    stat.is_ok_and(|stat| stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('R')))
}

/// Goes on in the background, in a session of its own, with no terminal.
pub fn detach() -> io::Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    if fork()?.is_some() {
        exit_at_once();
    }
    process::setsid()?;
    process::chdir("/")?;
    rustix::stdio::dup2_stdin(&null)?;
    rustix::stdio::dup2_stdout(&null)?;
    Ok(rustix::stdio::dup2_stderr(&null)?)
}

/// Every process that is called `name`.
pub fn named(name: &str) -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|pid| fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|comm| comm.trim_end() == name))
        .collect()
}
