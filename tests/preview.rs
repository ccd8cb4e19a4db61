//! `preview`, as Ansible and an initramfs generator run it.

#[allow(dead_code)]
#[path = "system/tree.rs"]
mod tree;

use std::io::Write;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::{NamedTempFile, TempDir};
use tree::Files;

/// The exit code, and all that is printed, with `FILE` for the file's path.
fn preview(file: &str, variable: &str, arguments: &[&str]) -> (i32, String) {
    let mut settings = NamedTempFile::new().unwrap();
    settings.write_all(file.as_bytes()).unwrap();
    let path = settings.path().to_str().unwrap();
    let mut command = cargo_bin_cmd!("nodedescd");
    let output = command.env("RDMA_NDD_ND_FORMAT", variable).args(["preview", "--config", path]).args(arguments);
    let output = output.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text.replace(path, "FILE"))
}

fn host_with_two_cards(settings: &str) -> Files {
    let files = Files(TempDir::new().unwrap());
    files.write("/proc/sys/kernel/hostname", "node07\n");
    files.write("/etc/nodedescd.toml", settings);
    files.add_device("pci0000:3a/0000:3b:00.0", "mlx5_0", 1);
    files.add_device("pci0000:5d/0000:5e:00.0", "mlx5_1", 2);
    files
}

fn preview_on(host: &Files, variable: Option<&str>, arguments: &[&str]) -> String {
    let mut command = cargo_bin_cmd!("nodedescd");
    command.env_clear().env("NODEDESCD_TEST_ROOT", host.0.path()).envs(variable.map(|it| ("RDMA_NDD_ND_FORMAT", it)));
    String::from_utf8(command.arg("preview").args(arguments).assert().success().get_output().stdout.clone()).unwrap()
}

fn names(file: &str, devices: &str) -> (i32, String) {
    preview(file, "", &["--host", "gpu1.example.org", "--devices", devices])
}

#[test]
fn it_applies_rules_and_numbers_as_openibd_does() {
    let file = "format = '%h HCA-%n'\r\n[[device]]\r\nname = 'MLX5_BOND*'\r\nexclude = true\r\n";
    insta::assert_snapshot!(names(file, "mlx5_2,mlx5_10,mlx5_bond_0,mlx5_2").1, @r#"
    DEVICE       NAME
    mlx5_2       "gpu1 HCA-2"
    mlx5_10      "gpu1 HCA-1"
    mlx5_bond_0  excluded

    format: "%h HCA-%n", from FILE
    rule 1 (name = "MLX5_BOND*", exclude = true): mlx5_bond_0
    no rule: mlx5_2, mlx5_10
    note: these devices are examples, with made-up GUIDs and PCI addresses
    "#);
}

#[test]
fn a_rule_that_can_match_nothing_is_warned_of_whatever_the_devices() {
    for (key, why) in [
        ("name = ''", "its pattern is empty"),
        ("pci = ' '", "its pattern is empty"),
        ("name = 'mlx5_0,mlx5_1'", "a pattern is not a list"),
        ("name = 'mlx5_0 mlx5_1'", "a pattern is not a list"),
        ("name = 'mlx5_{0,1}'", "a pattern is not a list"),
        ("name = '^mlx5_.*'", "name takes a shell pattern"),
        ("name = 'mlx5_0:1'", "name takes a device's name"),
        ("pci = 'pci/0000:3b:00.0'", "pci takes an address"),
    ] {
        let (code, text) = preview(&format!("[[device]]\n{key}\nexclude = true"), "", &[]);
        let text = text.replace("\n  ", " ");
        assert!(code == 0 && text.contains(&format!("exclude = true) can match nothing: {why}")), "{text}");
    }
    let (_, text) = preview("device = [{ name = 'qib[0,1]' }, { pci = '3B:0?.[0-3]' }]", "", &[]);
    assert!(!text.contains("warning"), "{text}");
}

#[test]
fn it_shows_each_devices_rule_and_the_rules_that_this_host_has_no_use_for() {
    let host = host_with_two_cards(
        "device = [{ pci = '3b:*', format = '%h %p' }, { name = 'mlx5_0', exclude = true }, { virtual = true }]",
    );
    insta::assert_snapshot!(preview_on(&host, None, &[]), @r#"
    DEVICE  NAME
    mlx5_0  "node07 0000:3b:00.0"
    mlx5_1  "node07 mlx5_1"

    format: "%h %d", the default
    rule 1 (pci = "3b:*", format = "%h %p"): mlx5_0
    no rule: mlx5_1
    warning: rule 2 (name = "mlx5_0", exclude = true) matches only devices that an earlier rule takes
    warning: rule 3 (virtual = true) matches none of this host's devices
    "#);
    let text = preview_on(&host, None, &["--devices", "ib0"]);
    assert!(text.contains("true) matches none of these devices") && text.matches("warning").count() == 1, "{text}");
}

#[test]
fn it_says_where_the_format_comes_from_and_when_the_files_is_overridden() {
    let host = host_with_two_cards("format = '%h HCA-%n'");
    for (variable, arguments, line) in [
        (None, &[][..], r#"format: "%h HCA-%n", from /etc/nodedescd.toml"#),
        (Some("%h %d"), &[], r#"format: "%h %d", from RDMA_NDD_ND_FORMAT"#),
        (Some("%h %d"), &["--format", "%H %g"], r#"format: "%H %g", from --format"#),
    ] {
        let text = preview_on(&host, variable, arguments);
        assert!(text.contains(line) && text.contains("is overridden by") == variable.is_some(), "{text}");
    }
}

#[test]
fn two_cards_with_one_name_fail_and_one_card_only_warns() {
    let (code, text) = names("format = 'node01'", "mlx5_0,mlx5_1");
    assert!(code == 1 && text.contains("error: mlx5_0 and mlx5_1: two cards get the same name"), "{text}");
    let (code, text) = names("format = 'node01'", "mlx5_0");
    assert!(code == 0 && text.contains("warning: a format has neither %h nor %H"), "{text}");
}

#[test]
fn a_format_with_no_host_is_warned_of_though_no_device_here_gets_it() {
    let (code, text) = names("[[device]]\nname = 'qib0'\nformat = 'node01 %d'", "mlx5_0");
    assert!(code == 0 && text.contains("neither %h nor %H"), "{text}");
}

#[test]
fn a_given_file_is_judged_alone() {
    assert_eq!(preview("format = 'node01'", "%h %d", &["--devices", "a,b"]).0, 1);
    assert_eq!(preview("", "node01", &["--devices", "a,b"]).0, 0);
}

#[test]
fn bad_settings_and_usage_exit_2() {
    let (code, text) = names("\nformat = '%q'", "mlx5_0");
    assert!(code == 2 && text.contains("FILE, line 2: %q is not a format code"), "{text}");
    assert_eq!(names("", "mlx5_0,,mlx5_1").0, 2);
    assert_eq!(preview("mend = 3", "", &["--shared-image"]).0, 2);
}

#[test]
fn an_example_stands_in_for_a_host_that_has_no_name_yet() {
    let (code, text) = preview("host_file = '/nonexistent/name'", "", &["--devices", "mlx5_0"]);
    assert!(code == 0 && text.contains("\"node07 mlx5_0\"") && text.contains("so node07 stands in"), "{text}");
}

#[test]
fn an_image_can_be_shared_only_if_every_name_comes_from_the_hostname() {
    let own = "FILE sets host or host_file, which name this very host\n";
    let in_file = "a format in FILE has no %h, so it may name this very host\n";
    for (file, variable, reason) in [
        ("", "", ""),
        ("# host = 'a'\nformat = '%H %g'", "", ""),
        ("format = 'a %d'", "%h %d", ""),
        ("[[device]]\nname = 'a'\nexclude = true", "", ""),
        ("'host' = 'a'", "", own),
        ("host_file = '/etc/name'", "", own),
        ("format = 'a %d' # %h", "", in_file),
        ("device = [{ name = 'a', format = 'a %d' }]", "%h %d", in_file),
        ("", "%%h %d", "RDMA_NDD_ND_FORMAT has no %h, so it may name this very host\n"),
    ] {
        let expected = (i32::from(!reason.is_empty()), reason.to_owned());
        assert_eq!(preview(file, variable, &["--shared-image"]), expected, "{file}");
    }
}
