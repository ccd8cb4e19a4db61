//! The hidden commands that the packages call, and through them the reading of the unit's files.
//!
//! `tests/packages/boots/service.sh` holds that reading to what a real systemd does.

#[allow(dead_code)]
#[path = "system/tree.rs"]
mod tree;

use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;
use tree::Files;

const DROP_INS: &str = "/etc/systemd/system/rdma-ndd.service.d";

/// A host with the package, whose site has added these lines to the unit. `VAR` stands for the format's variable.
fn host_with(lines: &str) -> Files {
    let host = Files(TempDir::new().unwrap());
    host.write("/proc/sys/kernel/hostname", "node07.example.org\n");
    host.path("/sys/class/infiniband/any");
    let ours = include_str!("../systemd/00-nodedescd.conf");
    host.write("/usr/lib/systemd/system/rdma-ndd.service.d/00-nodedescd.conf", ours);
    write(&host, &format!("{DROP_INS}/site.conf"), &format!("[Service]\n{lines}\n"));
    host
}

fn write(host: &Files, path: &str, text: &str) {
    host.write(path, text.replace("VAR", "RDMA_NDD_ND_FORMAT"));
}

/// What the program prints, or its complaint.
fn run(host: &Files, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nodedescd"));
    let output = command.args(arguments).env_clear().env("NODEDESCD_TEST_ROOT", host.0.path()).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(text) } else { Err(text) }
}

fn image_format(host: &Files) -> Result<String, String> {
    run(host, &["packaging", "image-format"])
}

#[test]
fn the_format_is_read_as_systemd_reads_it() {
    for (lines, format) in [
        ("", ""),
        ("Environment=A=1 \"VAR=%%h rack7-%%d\" VAR2=no", "%h rack7-%d"),
        ("Environment=VAR='%%h a' OTHER=%i", "%h a"),
        (r#"Environment=VAR=%%h\sa\x20\"b\"\040c"#, r#"%h a "b" c"#),
        ("Environment=VAR=old\r\n Environment = A=1 \\\r\n# a comment\r\n  VAR=new\r", "new"),
        ("Environment=VAR=a\n[Unit]\nEnvironment=VAR=b", "a"),
        ("Environment=VAR=a\nEnvironment=", ""),
        ("Environment=VAR=a\nUnsetEnvironment=B VAR", ""),
        ("Environment=VAR=%%h\nUnsetEnvironment=VAR=%%h", ""),
        ("Environment=VAR=a\nUnsetEnvironment=VAR=b", "a"),
        ("Environment=VAR=a\nUnsetEnvironment=VAR\nUnsetEnvironment=", "a"),
    ] {
        assert_eq!(image_format(&host_with(lines)).as_deref(), Ok(format), "{lines}");
    }
}

#[test]
fn environment_files_win_and_the_last_of_a_glob_wins_among_them() {
    let host = host_with("EnvironmentFile=/etc/default/rdma n*\nEnvironmentFile=-/missing\nEnvironment=VAR=inline");
    assert_eq!(image_format(&host).as_deref(), Ok("inline"));
    write(&host, "/etc/default/rdma n1", "VAR=%h without quotes \n");
    assert_eq!(image_format(&host).as_deref(), Ok("%h without quotes"));
    host.write("/etc/default/rdma n2", b"# caf\xe9\r\nRDMA_NDD_ND_FORMAT=old\r\n RDMA_NDD_ND_FORMAT=\"%h HCA-%n\"\r\n");
    assert_eq!(image_format(&host).as_deref(), Ok("%h HCA-%n"));
    write(&host, "/etc/default/rdma n3", "VAR=\"%h\n");
    assert!(image_format(&host).unwrap_err().contains("out of place in"));
}

#[test]
fn a_drop_in_hides_a_weaker_one_of_its_name() {
    let host = host_with("Environment=VAR=etc");
    write(&host, "/usr/lib/systemd/system/rdma-ndd.service.d/site.conf", "[Service]\nUnsetEnvironment=VAR\n");
    write(&host, &format!("{DROP_INS}/z.conf.orig"), "[Service]\nEnvironment=VAR=backup\n");
    assert_eq!(image_format(&host).as_deref(), Ok("etc"));
    write(&host, "/usr/lib/systemd/system/nodedescd.service.d/z.conf", "[Service]\nEnvironment=VAR=alias\n");
    assert_eq!(image_format(&host).as_deref(), Ok("alias"));
    symlink("/dev/null", host.path("/etc/systemd/system/nodedescd.service.d/z.conf")).unwrap();
    assert_eq!(image_format(&host).as_deref(), Ok("etc"));
}

#[test]
fn an_image_is_refused_what_could_differ_from_the_service() {
    for (lines, reason) in [
        ("Environment=\"VAR=%H %%d\"", "a single %, in %H"),
        ("EnvironmentFile=-/etc/names/%H", "may differ between machines"),
        ("Environment=VAR=a\\nb", "a line break"),
        ("ExecStart=\nExecStart=/usr/sbin/rdma-ndd --systemd", "does not run it"),
        ("ExecStart=\nExecStart=/usr/sbin/nodedescd --systemd $OPTIONS", "gives it $OPTIONS"),
    ] {
        assert!(image_format(&host_with(lines)).unwrap_err().contains(reason), "{lines}");
    }
    let host = host_with("");
    symlink("/dev/null", host.path("/etc/systemd/system/rdma-ndd.service")).unwrap();
    assert!(image_format(&host).unwrap_err().contains("is masked"));
}

#[test]
fn a_command_takes_the_format_of_this_boot_and_an_image_that_of_the_next() {
    let host = host_with("EnvironmentFile=/etc/default/n*");
    write(&host, "/etc/default/names", "VAR=%h lasting\n");
    let preview = || run(&host, &["preview", "--devices", "mlx5_0"]).unwrap();
    assert!(preview().contains("\"node07 lasting\""), "{}", preview());

    let passing = "[Service]\nEnvironmentFile=\nEnvironment=\"VAR=%l passing %%d\"\n";
    write(&host, "/run/systemd/system/rdma-ndd.service.d/z.conf", passing);
    assert!(preview().contains("\"node07 passing mlx5_0\""), "{}", preview());
    assert_eq!(image_format(&host).as_deref(), Ok("%h lasting"));
}

fn hint(host: &Files, card: &str) -> String {
    host.add_device("a", "mlx5_0", 1);
    host.write("/sys/class/infiniband/mlx5_0/node_desc", card);
    run(host, &["packaging", "openibd-hint"]).unwrap()
}

#[test]
fn the_hint_gives_the_format_that_keeps_openibds_names() {
    for (label, format) in [("node07", "%h"), ("ibnode07.example.org", "ib%H"), ("rack 7", "rack 7")] {
        let hint = hint(&host_with(""), &format!("{label} HCA-1\n"));
        assert!(hint.contains(&format!("    \"{label} HCA-1\" to \"node07 mlx5_0\"\n")), "{hint}");
        assert!(hint.ends_with(&format!("    format = \"{format} HCA-%n\"\n")), "{hint}");
    }
    assert!(hint(&host_with("Environment=VAR=%%h-%%d"), "node07 HCA-1\n").contains("would win over it"));
}

#[test]
fn there_is_no_hint_for_a_name_that_stays_or_is_not_worth_keeping() {
    for card in ["localhost HCA-1\n", "node07 HCA-\n", "a\"b HCA-1\n", "other mlx5_0\n"] {
        assert_eq!(hint(&host_with(""), card), "", "{card}");
    }
    for settings in ["mend = false", "format = '%h HCA-1'"] {
        let host = host_with("");
        host.write("/etc/nodedescd.toml", settings);
        assert_eq!(hint(&host, "node07 HCA-1\n"), "", "{settings}");
    }
}

#[test]
fn completions_leave_out_what_is_hidden() {
    for shell in ["bash", "fish", "zsh"] {
        let script = run(&host_with(""), &["packaging", "completions", shell]).unwrap();
        assert!(script.contains("preview") && script.contains("dry-run"), "{script}");
        assert!(!script.contains("packaging") && !script.contains("openibd-hint"), "{script}");
    }
}
