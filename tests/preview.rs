//! `preview`, as Ansible and an initramfs generator run it.

use std::io::Write;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::NamedTempFile;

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

    note: these devices are examples, with made-up GUIDs and PCI addresses
    "#);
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
