//! The settings file as people save it, and the command line around it.

use std::time::Duration;

use assert_cmd::cargo::cargo_bin_cmd;
use nodedescd::config::{HostSource, Settings, Sources, Verify};
use nodedescd::linux::calls::files;
use nodedescd::model::{Exit, Fatal};
use nodedescd::naming::Format;
use tempfile::NamedTempFile;

const CLEAN: &str =
    "format = \"%h HCA-%n\"\nmend = false\npoll_seconds = 0\n[[device]]\nname = \"rxe*\"\nexclude = true\n";

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

fn load(content: impl AsRef<[u8]>) -> Result<Settings, Fatal> {
    let file = file(content);
    Ok(Sources { path: Some(file.path().to_owned()), ..Sources::default() }
        .with_file(files::read_at_start(file.path()))?
        .settings()?
        .0)
}

fn format(text: &str) -> Format {
    Format::try_from(text.to_owned()).unwrap()
}

#[test]
fn an_empty_file_gives_the_defaults_and_a_key_changes_only_itself() {
    assert_eq!(load("").unwrap(), Settings::default());
    let expected =
        Settings { verify: Verify::Every(Duration::from_secs(60)), poll_interval: None, ..Settings::default() };
    assert_eq!(load("verify_seconds = 60\npoll_seconds = 0").unwrap(), expected);
}

#[test]
fn a_file_reads_the_same_however_an_editor_saves_it() {
    let clean = load(CLEAN).unwrap();
    assert_eq!((&clean.rules.format, clean.mend, clean.rules.devices.len()), (&format("%h HCA-%n"), false, 1));
    let saved = [
        CLEAN.replace('\n', "\r\n"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', " \t\n\n  "),
        CLEAN.trim_end().to_owned(),
    ];
    saved.iter().for_each(|text| assert_eq!(load(text).unwrap(), clean, "{text:?}"));
}

#[test]
fn a_fault_is_named_with_its_line() {
    let faults: [(&[u8], &str); 17] = [
        (b"\nfromat = \"%h\"", "line 2: unknown field `fromat`"),
        (b"Format = \"%h\"", "line 1: unknown field `Format`, expected one of `format`"),
        (b"\r\n\r\nmend = \"no\"", "line 3: invalid type"),
        (b"mend\xc2\xa0= true", "(in: mend\\u{a0}= true)"),
        (b"poll_seconds = -1", "line 1: invalid value: integer `-1`, expected a whole number of seconds"),
        (b"\nformat = \"%h %q\"", "line 2: %q is not a format code"),
        (b"format = \"%%h\"", "line 1: %% is not a format code"),
        (b"format = \"%h\\u001b\"", "line 1: the format holds the control character"),
        (b"format = \" \"", "line 1: the format is blank"),
        (b"\nhost = \"localhost\"", "line 2: host must be one word"),
        (b"host = \"a\"\nhost_file = \"/a\"", "line 2: set host or host_file, not both"),
        (b"host_file = \"name\"", "line 1: host_file must be an absolute path"),
        (b"\n[[device]]\nexclude = true", "line 2: a [[device]] needs something to match"),
        (b"[[device]]\nguid = \"0x12\"", "line 2: a GUID is 16 hexadecimal digits"),
        (b"[[device]]\nname = \"a\"\nmend = false", "line 3: unknown field `mend`"),
        (b"[[device]]\nlink_layer = \"roce\"", "line 2: link_layer is \"infiniband\" or \"ethernet\""),
        (b"#\n# caf\xe9\n", "line 2: this is not UTF-8 text"),
    ];
    for (content, expected) in faults {
        let error = load(content).unwrap_err();
        assert!(error.exit == Exit::Usage && error.message.contains(expected), "{error} lacks {expected}");
    }
}

#[test]
fn a_file_over_one_mebibyte_is_refused() {
    assert!(load("#".repeat(1 << 20)).is_ok());
    assert!(load("#".repeat((1 << 20) + 1)).unwrap_err().message.contains("larger than 1 MiB"));
}

#[test]
fn the_flag_beats_the_variable_and_that_beats_the_file() {
    let mut sources = Sources { file: "format = \"file %d\"".to_owned(), ..Sources::default() };
    assert_eq!(sources.settings().unwrap().0.rules.format, format("file %d"));
    sources.variable = Some("variable %d".to_owned());
    assert_eq!(sources.settings().unwrap().0.rules.format, format("variable %d"));
    sources.format = Some("flag %d".to_owned());
    assert_eq!(sources.settings().unwrap().0.rules.format, format("flag %d"));
}

#[test]
fn a_files_format_that_is_overridden_is_warned_of() {
    let warnings = |file: &str, variable: Option<&str>, format: Option<&str>| {
        let (variable, format) = (variable.map(str::to_owned), format.map(str::to_owned));
        Sources { file: file.to_owned(), variable, format, ..Sources::default() }.settings().unwrap().1.join("\n")
    };
    let overridden = r#"the format "%h HCA-%n" in /etc/nodedescd.toml is overridden by "%h %d" from "#;
    assert!(warnings(CLEAN, Some("%h %d"), None).starts_with(&format!("{overridden}RDMA_NDD_ND_FORMAT; ")));
    assert_eq!(warnings(CLEAN, Some("%H %d"), Some("%h %d")), format!("{overridden}--format"));
    assert!(warnings("format = '%h %d'", Some("%H %d"), None).contains("is overridden"));
    assert_eq!(warnings(CLEAN, Some("%h HCA-%n"), None) + &warnings("mend = false", Some("%H %d"), None), "");
    assert!(warnings("placeholders = ['ip-[']", None, None).starts_with(r#"placeholders: "ip-[" is not taken for a"#));
}

#[test]
fn a_doubtful_variable_is_taken_with_a_warning() {
    for (variable, warning) in [("/root %d", "write %%h"), ("%h %q%d", "%q is not a format code")] {
        let (_, warnings) = Sources { variable: Some(variable.to_owned()), ..Sources::default() }.settings().unwrap();
        assert!(warnings.len() == 1 && warnings[0].contains(warning), "{warnings:?}");
    }
}

#[test]
fn the_flag_beats_the_files_host() {
    let sources = Sources { file: "host_file = '/a'".to_owned(), host: Some("n7".to_owned()), ..Sources::default() };
    assert_eq!(sources.settings().unwrap().0.host, HostSource::Label("n7".to_owned()));
}

#[test]
fn what_is_past_a_limit_is_refused_in_a_short_message() {
    let huge = |text: &str| text.repeat(250_000);
    for (content, expected) in [
        (format!("host = '{}'\nformat = '{}'", huge("h"), huge("%h")), "line 2: the format is longer than 1024 bytes"),
        (format!("host = '{}'", huge("h")), "line 1: host must be at most 255 bytes"),
        (format!("[[device]]\nname = '{}'", huge("*a")), "line 2: the pattern is longer than 255 bytes"),
        (format!("{} = 1", huge("key")), "expected one of `format`"),
        (format!("mend = '{}'", huge("é")), "expected a boolean"),
        ("[[device]]\nname = 'a'\n".repeat(10_001), "line 20001: there are more than 10000 [[device]] rules"),
    ] {
        let message = load(content).unwrap_err().message;
        assert!(message.len() < 600 && message.contains(expected), "{message:.600} lacks {expected}");
    }
    let variable = Sources { variable: Some(huge("%h")), ..Sources::default() };
    assert!(variable.settings().unwrap_err().message.contains("longer than 1024"));
    let timeout = cargo_bin_cmd!().args(["--once", "--timeout", "1e300"]).assert().code(2);
    assert!(String::from_utf8_lossy(&timeout.get_output().stderr).contains("the most is 31536000 seconds"));
}

#[test]
fn a_file_with_every_key_of_the_first_release_keeps_its_meaning() {
    let file = "format = '%H %g'\nhost = 'n7'\nplaceholders = ['golden']\nmend = false\npoll_seconds = 5\n\
        verify_seconds = 21600\n[[device]]\nname = 'a*'\nexclude = true\n\
        [[device]]\nguid = '0002:c903:00a1:b2c0'\nformat = '%h %p'\n";
    let settings = load(file).unwrap();
    assert_eq!(settings.rules.formats().collect::<Vec<_>>(), [&format("%H %g"), &format("%h %p")]);
    let expected = Settings {
        rules: settings.rules.clone(),
        host: HostSource::Label("n7".to_owned()),
        placeholders: vec!["golden".to_owned()],
        mend: false,
        poll_interval: Some(Duration::from_secs(5)),
        verify: Verify::Every(Duration::from_secs(21600)),
        ..Settings::default()
    };
    assert_eq!(settings, expected);
}

#[test]
fn a_file_whose_placeholders_were_no_patterns_still_opens() {
    assert_eq!(load("placeholders = ['a[', '**x', '']").unwrap().placeholders.len(), 3);
    let settings = load("host = 'ip-7'\nplaceholders = ['ip-*', 'dhcp-*']").unwrap();
    assert_eq!((settings.host, settings.placeholders), (HostSource::Label("ip-7".into()), vec!["dhcp-*".into()]));
}

#[test]
fn every_command_exits_2_on_bad_settings_and_names_the_file() {
    let file = file("\nbogus = 1");
    for command in [&[][..], &["--once"], &["status"]] {
        let run = cargo_bin_cmd!().args(command).arg("--config").arg(file.path()).assert().code(2).stdout("");
        let said = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
        assert!(said.starts_with(&format!("nodedescd: {}, line 2: ", file.path().display())), "{said}");
    }
}

#[test]
fn bad_usage_exits_2() {
    let usages = [
        &["--timeout", "5"][..],
        &["--dry-run"],
        &["--once", "--timeout", "0"],
        &["--once", "--timeout", "nan"],
        &["--once", "status"],
        &["status", "--host", "two words"],
        &["status", "--host", "localhost"],
        &["status", "--format", "%q"],
        &["status", "--config", "/nonexistent.toml"],
        &["status", "--config", "/dev/zero"],
    ];
    for usage in usages {
        cargo_bin_cmd!().args(usage).assert().code(2).stdout("");
    }
}
