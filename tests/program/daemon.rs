//! The daemon's loop, its files under `/run`, its reloads, and who may be the daemon.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixDatagram;

use crate::*;

#[test]
fn it_names_a_card_puts_the_name_back_and_ends_on_sigterm() {
    let machine = Machine::with_card("x");
    let daemon = machine.start_daemon(&[]);
    eventually(|| machine.card() == "node07 a");
    machine.write_card("rival");
    eventually(|| machine.card() == "node07 a");
    assert!(machine.run(&["status", "--prometheus"]).text.contains("nodedescd_overwrites_total 1\n"));
    assert_eq!(daemon.stop(), Some(0));
}

#[test]
fn a_second_daemon_exits() {
    let machine = Machine::with_card("x");
    let _first = machine.start_daemon(&[]);
    machine.run(&["--format", "%h second"]).expect(1, "already running");
    assert_eq!(machine.card(), "node07 a");
}

#[test]
fn all_that_was_under_run_is_put_back() {
    let machine = Machine::with_card("x");
    machine.write("/etc/nodedescd.toml", "poll_seconds = 1\nformat = '%h HCA-%n'");
    let _daemon = machine.start_daemon(&[]);
    eventually(|| machine.card() == "node07 HCA-1");
    let directory = machine.path("/run/nodedescd");
    let files = || {
        let names = fs::read_dir(&directory).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter(|name| name != "remade" && !name.as_bytes().ends_with(b".tmp")).collect::<BTreeSet<_>>()
    };
    let before = files();
    assert!(before.contains(OsStr::new("memory")), "{before:?}");
    fs::rename(&directory, machine.path("/removed")).unwrap();
    eventually(|| files().is_superset(&before));
    assert!(machine.is_daemon_running());
    fs::remove_file(directory.join("memory")).unwrap();
    eventually(|| files().is_superset(&before));
}

#[test]
fn a_daemon_that_finds_its_lock_taken_exits_without_a_fight() {
    let machine = Machine::with_card("x");
    machine.write("/etc/nodedescd.toml", "poll_seconds = 0");
    let first = machine.start_daemon(&[]);
    eventually(|| machine.card() == "node07 a");
    first.signal(Signal::STOP);
    fs::rename(machine.path("/run/nodedescd"), machine.path("/removed")).unwrap();
    let _second = machine.start_daemon(&["--format", "%h second"]);
    eventually(|| machine.card() == "node07 second");
    first.signal(Signal::CONT);
    assert_eq!(first.exit_code(), Some(1));
    assert!(machine.run(&["status", "--prometheus"]).text.contains("nodedescd_overwrites_total 0\n"));
}

#[test]
fn a_standby_daemon_gives_way_and_takes_over() {
    let machine = Machine::with_card("x");
    let standby = machine.start_daemon(&["--standby", "--host", "pod007"]);
    eventually(|| machine.card() == "pod007 a");
    let own = machine.start_daemon(&[]);
    eventually(|| machine.card() == "node07 a" && standby.log().contains("standing by"));
    assert!(machine.run(&["status", "--prometheus"]).text.contains("nodedescd_overwrites_total 0\n"));
    assert_eq!(own.stop(), Some(0));
    eventually(|| machine.card() == "pod007 a");
    assert_eq!(standby.stop(), Some(0));
}

#[test]
fn a_refused_reload_fails_with_its_reason_and_shows_in_the_status_line() {
    let machine = Machine::with_card("x");
    let systemd = UnixDatagram::bind(machine.path("/notify")).unwrap();
    systemd.set_read_timeout(Some(DEADLINE)).unwrap();
    let await_status = |wanted: &str| {
        let mut message = [0; 256];
        eventually(|| systemd.recv(&mut message).is_ok_and(|length| message[..length].ends_with(wanted.as_bytes())));
    };
    let _daemon = machine.start(machine.command(&[]).env("NOTIFY_SOCKET", machine.path("/notify")));
    await_status("READY=1\nSTATUS=1 port: 1 ethernet\n");

    machine.write("/etc/nodedescd.toml", "fromat = '%h new-%d'");
    machine.run(&["reload"]).expect(2, "line 1: unknown field `fromat`");
    await_status("STATUS=new settings refused, see the journal; 1 port: 1 ethernet\n");
    for command in ["status", "--once"] {
        let output = machine.run(&[command]);
        output.expect(0, "\"node07 a\"");
        output.expect(0, "note: /etc/nodedescd.toml, line 1: unknown field");
    }

    machine.write("/etc/nodedescd.toml", "format = '%h new-%d'");
    assert_eq!(machine.run(&["reload"]).code, Some(0));
    await_status("STATUS=1 port: 1 ethernet\n");
    eventually(|| machine.card() == "node07 new-a");
}

#[test]
fn a_reload_with_no_daemon_fails() {
    Machine::new().run(&["reload"]).expect(1, "daemon is not running");
}

#[test]
fn a_settings_path_need_not_be_utf_8() {
    let machine = Machine::with_card("x");
    let path = machine.path("/etc/any").with_file_name(OsStr::from_bytes(b"caf\xe9.toml"));
    fs::write(&path, "format = '%h latin-%d'").unwrap();
    let _daemon = machine.start(machine.command(&["--config"]).arg(&path));
    eventually(|| machine.is_daemon_running() && machine.card() == "node07 latin-a");
    assert!(!machine.run(&["status"]).text.contains("note:"));
}

#[test]
fn the_note_on_a_bad_name_goes_with_its_cause() {
    let machine = Machine::with_card("x");
    let label = machine.write("/label", "debian");
    machine.write("/etc/nodedescd.toml", format!("host_file = {label:?}\npoll_seconds = 1"));
    let _daemon = machine.start_daemon(&[]);
    eventually(|| machine.card() == "debian a");
    machine.run(&["--once"]).expect(0, "does not identify the host");
    machine.write("/label", "node07");
    eventually(|| machine.card() == "node07 a");
    assert!(!machine.run(&["--once"]).text.contains("note:"));
}
