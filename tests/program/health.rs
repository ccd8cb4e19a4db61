//! `health`, row by row of its table in docs/monitoring.md. The lab's scenario has what takes firmware or an SM.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::process::Command;

use rustix::process::Signal;

use crate::{Machine, Process, eventually};

const FACTORY: &str = "MT4129 ConnectX7   Mellanox Technologies";
const SETTINGS: &str = "/etc/nodedescd.toml";
const HOSTNAME: &str = "/proc/sys/kernel/hostname";
const TYPO: &str = "format = '%q'";

type Outcome = (i32, String);

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap().trim_end().to_owned())
}

fn health(machine: &Machine, grace: u32) -> Outcome {
    outcome(&mut machine.command(&["health", "--grace", &grace.to_string()]))
}

/// Waits for the line to start so.
#[track_caller]
fn comes_to(machine: &Machine, grace: u32, code: i32, start: &str) -> String {
    let mut last = Outcome::default();
    eventually(|| {
        last = health(machine, grace);
        println!("{last:?}");
        last.0 == code && last.1.starts_with(start)
    });
    last.1
}

/// A nameless card would be "within the grace", so a warning shows that no length of time drains the node.
#[track_caller]
fn only_warns(machine: &Machine, warning: &str) {
    assert_eq!(health(machine, 900), (0, format!("warning: {warning}")));
}

/// The time in a line about a nameless card.
fn seconds(line: &str) -> u32 {
    line.split(" for ").nth(1).and_then(|rest| rest.split_once(" s")?.0.parse().ok()).expect(line)
}

fn card_file(name: &str, file: &str) -> String {
    format!("/sys/class/infiniband/{name}/{file}")
}

fn set_text(machine: &Machine, name: &str, text: &str) {
    machine.write(&card_file(name, "node_desc"), format!("{text}\n"));
}

fn add_card(machine: &Machine, name: &str, text: &str) {
    machine.add_device(name, name, 1);
    machine.write(&card_file(name, "ports/1/link_layer"), "InfiniBand\n");
    set_text(machine, name, text);
}

fn with_card(text: &str) -> Machine {
    let machine = Machine::new();
    add_card(&machine, "mlx5_0", text);
    machine
}

/// Returns once the daemon has recorded a wanted name that starts so.
fn start_daemon(machine: &Machine, arguments: &[&str], wanted: &str) -> Process {
    let daemon = machine.start_daemon(arguments);
    wait_for_record(machine, &format!("\"Name\":\"{wanted}"));
    daemon
}

#[track_caller]
fn wait_for_record(machine: &Machine, part: &str) {
    eventually(|| fs::read_to_string(machine.root().run_file("nameless")).is_ok_and(|record| record.contains(part)));
}

#[test]
fn a_host_with_no_device_is_healthy() {
    assert_eq!(health(&Machine::new(), 0), (0, String::new()));
}

#[test]
fn a_card_that_does_not_identify_the_host_is_nameless() {
    let machine = with_card("");
    for text in [FACTORY, "", "localhost mlx5_0", "ubuntu HCA-1", "node08 mlx5_0", "node070 mlx5_0", " mlx5_0"] {
        set_text(&machine, "mlx5_0", text);
        let (code, line) = health(&machine, 900);
        assert!(code == 0 && line.starts_with("within the grace: wrong name on mlx5_0 for "), "{text}: {line}");
    }
    let line = comes_to(&machine, 1, 1, "wrong name on mlx5_0 for ");
    assert!(line.ends_with(" s; daemon not running"), "{line}");
    assert_eq!(health(&machine, 0).0, 1);
    set_text(&machine, "mlx5_0", "node07 mlx5_0");
    assert_eq!(health(&machine, 1), (0, "warning: daemon not running".to_owned()));
}

#[test]
fn a_name_that_identifies_the_host_is_only_a_warning() {
    let machine = with_card("");
    for text in ["node07 HCA-1", "NODE07.example.org HCA-1", "rack3-node07 mlx5_0", "node07_mlx5_0", "HCA-1 node07"] {
        set_text(&machine, "mlx5_0", text);
        only_warns(&machine, "unexpected name on mlx5_0; daemon not running");
    }
    assert_eq!(health(&machine, 0), (1, "unexpected name on mlx5_0; daemon not running".to_owned()));
}

#[test]
fn a_wrong_name_on_an_ethernet_device_or_a_virtual_function_is_only_a_warning() {
    let machine = with_card(FACTORY);
    symlink("../pf", machine.path("/sys/devices/mlx5_0/physfn")).unwrap();
    machine.add_device("roce", "roce0", 1);
    set_text(&machine, "roce0", "localhost HCA-2");
    only_warns(&machine, "wrong name on roce0 (Ethernet); wrong name on mlx5_0 (virtual function); daemon not running");
}

#[test]
fn a_wrong_name_on_a_gpu_boards_own_port_is_only_a_warning() {
    let machine = with_card(FACTORY);
    machine.write(&card_file("mlx5_0", "hca_type"), "MT4129\n");
    machine.write(&card_file("mlx5_0", "board_id"), "MT_0000001121\n");
    only_warns(&machine, "wrong name on mlx5_0 (internal port); daemon not running");
}

#[test]
fn no_settings_that_reach_every_host_drain_a_node_that_has_its_name() {
    let machine = with_card("node07 mlx5_0");
    let pushes = [TYPO, "format = 'x %g'", "host = 'other'", "host_file = '/missing'", "placeholders = ['node07']"];
    for settings in pushes {
        machine.write(SETTINGS, settings);
        let (code, line) = health(&machine, 900);
        assert!(code == 0 && line.starts_with("warning: "), "{settings}: {line}");
    }
}

#[test]
fn a_name_that_the_settings_give_or_keep_is_right_without_the_hostname_in_it() {
    let cases = [
        ("host = 'rack3-u12'", "rack3-u12 mlx5_0"),
        ("format = 'ib%h %d'", "ibnode07 mlx5_0"),
        ("format = 'ib%h HCA-%n'", "ibnode07 HCA-1"),
        ("format = '%g'", "0x0002c90300a1b2c3"),
        ("format = 'rack3-u12 HCA-%n'", "rack3-u12 HCA-1"),
        ("mend = false", "rack3-u12 left"),
        ("[[device]]\nlink_layer = 'infiniband'\nexclude = true", FACTORY),
    ];
    for (settings, text) in cases {
        let machine = with_card(text);
        machine.write(SETTINGS, settings);
        assert_eq!(health(&machine, 900), (0, "warning: daemon not running".to_owned()), "{settings}");
    }
}

#[test]
fn where_our_own_name_is_unknown_only_factory_text_and_placeholders_count() {
    let machine = with_card("rack3-u12 mlx5_0");
    machine.write(SETTINGS, TYPO);
    only_warns(&machine, "settings refused; daemon not running");
    fs::remove_file(machine.path(SETTINGS)).unwrap();
    machine.write(HOSTNAME, "localhost\n");
    only_warns(&machine, "unexpected name on mlx5_0; no hostname; daemon not running");
    set_text(&machine, "mlx5_0", FACTORY);
    assert!(comes_to(&machine, 1, 1, "wrong name on mlx5_0").ends_with("; no hostname; daemon not running"));
    machine.write(SETTINGS, TYPO);
    assert!(comes_to(&machine, 1, 1, "wrong name on mlx5_0").ends_with("; settings refused; daemon not running"));
}

#[test]
fn the_time_of_an_exclusion_does_not_count() {
    let machine = with_card(FACTORY);
    comes_to(&machine, 1, 1, "wrong name");
    machine.write(SETTINGS, "[[device]]\nname = 'mlx5_0'\nexclude = true");
    only_warns(&machine, "daemon not running");
    machine.write(SETTINGS, "");
    comes_to(&machine, 1, 0, "within the grace: wrong name on mlx5_0 for an unknown time");
}

#[test]
fn a_time_that_is_unknown_fails_nothing() {
    let machine = with_card(FACTORY);
    // No record can be kept, as for a user who is not root.
    machine.write("/run/nodedescd", "");
    for _ in 0..2 {
        let line = "within the grace: wrong name on mlx5_0 for an unknown time; daemon not running";
        assert_eq!(health(&machine, 1), (0, line.to_owned()));
    }
    fs::remove_file(machine.root().join("/run/nodedescd")).unwrap();
    machine.write("/run/nodedescd/nameless", "{\"of\": \"another release\"}");
    comes_to(&machine, 1, 1, "wrong name on mlx5_0");
}

#[test]
fn the_exit_code_is_right_when_the_line_cannot_be_written() {
    let machine = with_card("node07 HCA-1");
    for (grace, code) in [("900", 0), ("0", 1)] {
        let full = File::create("/dev/full").unwrap();
        assert_eq!(outcome(machine.command(&["health", "--grace", grace]).stdout(full)).0, code);
    }
}

#[test]
fn many_cards_and_odd_names_make_one_plain_line() {
    let machine = Machine::new();
    add_card(&machine, "it's`x`", FACTORY);
    comes_to(&machine, 1, 1, "wrong name on it?s?x? for");
    (0..7).for_each(|number| add_card(&machine, &format!("m{number}"), FACTORY));
    assert_eq!(comes_to(&machine, 1, 1, "wrong name on it?s?x? and 7 more for").lines().count(), 1);
}

#[test]
fn a_card_that_never_answers_hides_no_other() {
    let machine = with_card(FACTORY);
    comes_to(&machine, 1, 1, "wrong name on mlx5_0 for");
    add_card(&machine, "mlx5_1", FACTORY);
    let guid = machine.path(&card_file("mlx5_1", "node_guid"));
    fs::remove_file(&guid).unwrap();
    assert!(Command::new("mkfifo").arg(&guid).status().unwrap().success());
    let (code, line) = health(&machine, 1);
    assert!(code == 1 && line.ends_with("; wrong name on mlx5_1 (not identified); daemon not running"), "{line}");
}

#[test]
fn a_refused_reload_and_a_hung_or_dead_daemon_are_only_warnings() {
    let machine = Machine::new();
    machine.add_device("roce", "roce0", 1);
    let daemon = start_daemon(&machine, &[], "node07");
    assert_eq!(health(&machine, 0), (0, String::new()));
    machine.write(SETTINGS, TYPO);
    only_warns(&machine, "settings refused");
    daemon.signal(Signal::HUP);
    comes_to(&machine, 900, 0, "warning: new settings refused");
    assert_eq!(health(&machine, 0), (1, "new settings refused".to_owned()));
    machine.write(SETTINGS, "");
    daemon.signal(Signal::STOP);
    only_warns(&machine, "daemon not answering");
    drop(daemon);
    comes_to(&machine, 900, 0, "warning: daemon not running");
    assert_eq!(health(&machine, 0), (1, "daemon not running".to_owned()));
}

#[test]
fn a_daemon_of_another_release_is_only_a_warning() {
    let machine = with_card("node07 mlx5_0");
    let listener = UnixListener::bind(machine.path("/run/nodedescd/socket")).unwrap();
    let daemon = std::thread::spawn(move || {
        let (client, _) = listener.accept().unwrap();
        BufReader::new(&client).read_line(&mut String::new()).unwrap();
        writeln!(&client, "{{\"pid\": 1}}").unwrap();
    });
    only_warns(&machine, "daemon of another release");
    daemon.join().unwrap();
}

#[test]
fn a_name_from_the_daemons_command_line_stays_right_when_it_cannot_be_asked() {
    let machine = with_card("");
    let daemon = start_daemon(&machine, &["--host", "rack3-u12"], "rack3-u12");
    wait_for_record(&machine, "\"has_taken_write\":true");
    daemon.signal(Signal::STOP);
    only_warns(&machine, "daemon not answering");
    drop(daemon);
    machine.write(SETTINGS, TYPO);
    comes_to(&machine, 900, 0, "warning: settings refused; daemon not running");
}

#[test]
fn a_hostname_that_a_dead_daemon_has_missed_leaves_another_hosts_name() {
    let machine = with_card("node07 mlx5_0");
    drop(start_daemon(&machine, &[], "node07"));
    machine.write(HOSTNAME, "node08\n");
    comes_to(&machine, 1, 1, "wrong name on mlx5_0 for");
}

#[test]
fn the_time_outlasts_a_crash_loop_and_the_removal_of_the_record() {
    let machine = with_card(FACTORY);
    machine.write(HOSTNAME, "localhost\n");
    machine.write(SETTINGS, "poll_seconds = 1");
    let mut daemon = machine.start_daemon(&[]);
    // Only the daemon has looked so far.
    wait_for_record(&machine, "\"since\"");
    let mut age = seconds(&comes_to(&machine, 3, 1, "wrong name on mlx5_0"));
    for removes_record in [false, false, true] {
        if removes_record {
            fs::remove_dir_all(machine.path("/run/nodedescd")).unwrap();
            wait_for_record(&machine, "\"since\"");
        } else {
            drop(daemon);
            daemon = machine.start_daemon(&[]);
        }
        let later = seconds(&health(&machine, 3).1);
        assert!(later >= age, "{later} s after {age} s");
        age = later;
    }
}

#[test]
fn a_name_that_is_right_for_a_moment_in_a_fight_is_not_taken_for_health() {
    let machine = with_card("localhost HCA-1");
    let age = seconds(&comes_to(&machine, 2, 1, "wrong name on mlx5_0"));
    for text in ["node07 mlx5_0", "localhost HCA-1"].repeat(2) {
        set_text(&machine, "mlx5_0", text);
        health(&machine, 2);
    }
    set_text(&machine, "mlx5_0", "node07 mlx5_0");
    let (code, line) = health(&machine, 2);
    assert!(code == 1 && seconds(&line) >= age, "{line}");
}
