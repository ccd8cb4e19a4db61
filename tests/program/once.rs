//! `--once`, and that it is never a second writer.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use crate::*;

#[test]
fn by_itself_it_writes_the_name_and_says_so() {
    let machine = Machine::with_card("x");
    machine.run(&["--once", "--dry-run"]).expect(1, "would write \"node07 a\"");
    assert_eq!(machine.card(), "x");
    machine.run(&["--once"]).expect(0, "wrote the name");
    assert_eq!(machine.card(), "node07 a");
}

#[test]
fn a_name_that_the_daemon_would_take_back_is_not_written() {
    let machine = Machine::with_card("x");
    let other = machine.write("/other.toml", "format = '%h other-%d'");
    let _daemon = machine.start_daemon(&[]);
    eventually(|| machine.card() == "node07 a");
    for options in [["--format", "%h other-%d"], ["--host", "tmp1"], ["--config", other.to_str().unwrap()]] {
        let output = machine.run(&[&["--once"], &options[..]].concat());
        output.expect(2, "nothing was written");
        output.expect(2, "systemctl stop");
    }
    let metrics = machine.run(&["status", "--prometheus"]).text;
    assert!(metrics.contains("nodedescd_writes_total 1\n") && metrics.contains("nodedescd_overwrites_total 0\n"));

    for same_names in [["--format", "%h %d"], ["--host", "node07"], ["--format", "node07 %d"]] {
        machine.run(&[&["--once"], &same_names[..]].concat()).expect(0, "\"node07 a\"");
    }
    machine.write_card("rival");
    eventually(|| machine.card() == "node07 a");
}

#[test]
fn a_daemon_that_has_lost_its_hostname_still_keeps_the_last_one() {
    let machine = Machine::with_card("x");
    let label = machine.write("/label", "node07");
    machine.write("/etc/nodedescd.toml", format!("host_file = {label:?}\npoll_seconds = 1"));
    let daemon = machine.start_daemon(&[]);
    eventually(|| machine.card() == "node07 a");
    machine.write("/label", "localhost");
    eventually(|| daemon.log().contains("only a placeholder for a name now"));
    machine.run(&["--once", "--host", "tmp1"]).expect(2, "nothing was written");
    assert_eq!(machine.card(), "node07 a");
}

#[test]
fn a_name_that_the_daemon_leaves_alone_is_written_and_stays() {
    let cases = [("mend = false", "node07\n", "node07 a"), ("", "localhost\n", "")];
    for (settings, hostname, before) in cases {
        let machine = Machine::with_card("");
        machine.write("/etc/nodedescd.toml", settings);
        machine.write("/proc/sys/kernel/hostname", hostname);
        let daemon = machine.start_daemon(&[]);
        eventually(|| machine.card() == before);
        machine.run(&["--once", "--host", "by-hand"]).expect(0, "wrote the name");
        assert!(daemon.log().contains("pausing"));
        // The daemon's own repair ends only once it has nothing more to write.
        machine.run(&["--once", "--timeout", "1"]);
        assert_eq!(machine.card(), "by-hand a");
    }
}

#[test]
fn it_gives_way_to_a_daemon_that_starts_meanwhile() {
    let machine = Machine::with_card("x");
    // A card that cannot be read keeps the command at work.
    machine.add_device("b", "b", 1);
    fs::remove_file(machine.path("/sys/class/infiniband/b/node_guid")).unwrap();
    let once = machine.start(&mut machine.command(&["--once", "--host", "tmp001", "--timeout", "600"]));
    eventually(|| machine.card() == "tmp001 a");
    machine.run(&["--once", "--timeout", "0.1"]).expect(1, "another nodedescd --once is at work");

    let _daemon = machine.start_daemon(&[]);
    eventually(|| once.log().contains("nothing was written"));
    assert_eq!(once.exit_code(), Some(2));
    eventually(|| machine.card() == "node07 a");
    assert!(machine.run(&["status", "--prometheus"]).text.contains("nodedescd_overwrites_total 0\n"));
}

#[test]
fn a_daemon_of_another_release_is_named_as_such_and_not_fought() {
    for answer in [r#"{"pid":7,"sources":{}}"#, r#"{"release":"99.0.0"}"#] {
        let machine = Machine::with_card("x");
        let listener = UnixListener::bind(machine.path("/run/nodedescd/socket")).unwrap();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let request = BufReader::new(&client).lines().next();
                assert_eq!(request.unwrap().unwrap(), "\"snapshot\"");
                writeln!(client, "{answer}").unwrap();
            }
        });
        for (command, code) in [("--once", 1), ("status", 1), ("reload", 1)] {
            machine.run(&[command]).expect(code, "another release of nodedescd; restart it");
        }
        assert!(machine.run(&["status", "--prometheus"]).text.contains("nodedescd_daemon_hung 0\n"));
        assert_eq!(machine.card(), "x");
    }
}

#[test]
fn a_daemon_that_has_only_a_lock_is_not_fought_either() {
    let machine = Machine::with_card("x");
    let lock = fs::File::create(machine.path("/run/nodedescd/daemon.lock")).unwrap();
    rustix::fs::flock(&lock, rustix::fs::FlockOperation::LockExclusive).unwrap();
    machine.run(&["--once"]).expect(1, "another release");
    assert_eq!(machine.card(), "x");
}

#[test]
fn beside_a_hung_daemon_it_writes_only_the_services_names() {
    let machine = Machine::with_card("x");
    let daemon = machine.start_daemon(&[]);
    eventually(|| machine.card() == "node07 a");
    daemon.signal(Signal::STOP);
    machine.write_card("rival");
    machine.run(&["--once", "--host", "tmp1"]).expect(2, "daemon does not answer");
    assert_eq!(machine.card(), "rival");
    machine.run(&["--once"]).expect(0, "daemon does not answer");
    assert_eq!(machine.card(), "node07 a");
}
