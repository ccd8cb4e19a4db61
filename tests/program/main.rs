//! The real program, without root, on a tree that stands for the host's files.
//!
//! These are apart from `tests/system`, whose workers make the kernel reap every child of that process.

mod commands;
mod daemon;
mod health;
mod once;
#[path = "../system/tree.rs"]
mod tree;

use std::collections::BTreeSet;
use std::fs;
use std::ops::Deref;
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::{NamedTempFile, TempDir};
use tree::Files;

/// Far beyond what anything here needs.
const DEADLINE: Duration = Duration::from_secs(90);
const CARD: &str = "/sys/class/infiniband/a/node_desc";

#[track_caller]
fn eventually(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < DEADLINE, "it never came to be so");
        std::thread::sleep(Duration::from_millis(20));
    }
}

struct Machine {
    files: Files,
}

impl Deref for Machine {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}

impl Machine {
    /// It is called node07, and has no devices yet.
    fn new() -> Machine {
        let files = Files(TempDir::new().unwrap());
        files.write("/proc/sys/kernel/hostname", "node07\n");
        files.path("/sys/class/infiniband/any");
        Machine { files }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nodedescd"));
        command.args(arguments).env_clear().env("NODEDESCD_TEST_ROOT", self.files.0.path());
        command
    }

    /// With one device, `a`. Its `node_desc` is a plain file, so a write leaves the end of a longer text behind.
    fn with_card(text: &str) -> Machine {
        let machine = Machine::new();
        machine.add_device("a", "a", 1);
        machine.write(CARD, text);
        machine
    }

    fn card(&self) -> String {
        fs::read_to_string(self.path(CARD)).unwrap().trim_end_matches('\0').to_owned()
    }

    /// In one call, as sysfs takes it.
    fn write_card(&self, text: &str) {
        let file = fs::File::options().write(true).open(self.path(CARD)).unwrap();
        file.write_all_at(format!("{text:\0<64}").as_bytes(), 0).unwrap();
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Output { code: output.status.code(), text }
    }

    fn start(&self, command: &mut Command) -> Process {
        let log = NamedTempFile::new().unwrap();
        Process { child: command.stdout(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap(), log }
    }

    /// Returns once it answers.
    fn start_daemon(&self, arguments: &[&str]) -> Process {
        let daemon = self.start(&mut self.command(arguments));
        eventually(|| daemon.log().lines().any(|line| line.contains("INFO")) && self.is_daemon_running());
        daemon
    }

    fn is_daemon_running(&self) -> bool {
        self.run(&["status", "--prometheus"]).text.contains("nodedescd_daemon_running 1\n")
    }
}

struct Output {
    code: Option<i32>,
    text: String,
}

impl Output {
    /// The words may be wrapped over several lines.
    #[track_caller]
    fn expect(&self, code: i32, words: &str) {
        let unwrapped = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(self.code == Some(code) && unwrapped.contains(words), "exit {:?}:\n{}", self.code, self.text);
    }
}

/// It is killed when this is dropped.
struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn exit_code(mut self) -> Option<i32> {
        eventually(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    fn stop(self) -> Option<i32> {
        self.signal(Signal::TERM);
        self.exit_code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        eprint!("{}", self.log());
    }
}
