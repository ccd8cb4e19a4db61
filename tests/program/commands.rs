//! The commands, with no daemon.

use crate::*;

#[test]
fn the_program_reads_its_hostname_settings_and_devices_under_the_root() {
    let machine = Machine::new();
    machine.write("/proc/sys/kernel/hostname", "node08\n");
    machine.write("/etc/nodedescd.toml", "format = '%h card-%d'");
    machine.add_device("a", "a", 1);
    let preview = machine.command(&["preview"]).output().unwrap();
    assert!(String::from_utf8_lossy(&preview.stdout).contains("node08 card-a"), "{preview:?}");
}

#[test]
fn a_command_lists_only_the_options_that_it_takes() {
    let machine = Machine::with_card("node07 a");
    for (command, takes_them) in [("audit", false), ("health", false), ("status", true), ("preview", true)] {
        let help = machine.run(&[command, "--help"]).text;
        assert_eq!([help.contains("--format "), help.contains("--host ")], [takes_them; 2], "{help}");
        for arguments in [[command, "--host", "node07"], ["--host", "node07", command]] {
            assert_eq!(machine.run(&arguments).code, Some(if takes_them { 0 } else { 2 }), "{arguments:?}");
        }
    }
    machine.run(&["--host", "early", "preview", "--host", "late"]).expect(0, "\"late a\"");
}

#[test]
fn a_textfile_is_replaced_whole_whatever_the_verdicts_and_again_until_stopped() {
    let machine = Machine::with_card("x");
    let file = machine.write("/metrics/nodedescd.prom", "old");
    let arguments = ["status", "--prometheus", "--textfile", file.to_str().unwrap(), "--interval", "1"];
    let has = |verdict: &str| fs::read_to_string(&file).unwrap().contains(&format!("verdict=\"{verdict}\""));
    assert_eq!(machine.run(&arguments[..4]).code, Some(0));
    assert!(has("wrong-card") && fs::read_dir(file.parent().unwrap()).unwrap().count() == 1);
    machine.run(&["status", "--prometheus", "--textfile", "/missing/file"]).expect(1, "cannot write /missing/file");

    fs::write(&file, "old").unwrap();
    let repeating = machine.start(&mut machine.command(&arguments));
    eventually(|| has("wrong-card"));
    machine.write_card("node07 a");
    eventually(|| has("ethernet"));
    assert_eq!(repeating.stop(), Some(0));
}
