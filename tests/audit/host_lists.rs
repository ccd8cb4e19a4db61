//! Reading and writing host lists. tests/inventory holds both against the real `nodeset` and `scontrol`.

use std::collections::BTreeSet;

use assert_cmd::cargo::cargo_bin_cmd;
use nodedescd::analysis::host_list::{Flaw, HostList, ListError, fold};
use proptest::prelude::*;

fn expand(text: &str) -> Result<Vec<String>, ListError> {
    let mut list = HostList::default();
    list.add(text)?;
    Ok(list.into_names())
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for text in ["\u{feff}# racks\r\n\r\n gpu[08-10]\t# new\r\nlogin, gpu08\r\n", "# racks\rgpu[08-10]\rlogin"] {
        assert_eq!(expand(text).unwrap(), ["gpu08", "gpu09", "gpu10", "login"]);
    }
}

#[test]
fn a_malformed_or_absurd_list_is_refused() {
    let flaw = |text: &str| expand(text).unwrap_err().flaw;
    for range in ["", "3-1", "a-c", "1-", "-1", "+1", "1-9/0", "1[2", "99999999999999999999"] {
        assert_eq!(flaw(&format!("n[{range}]")), Flaw::Range(range.to_owned()));
    }
    for huge in ["n[0-100000]", "n[1-999999999999]", "a[1-999]b[1-999]", &"n[1-9999]!n[1-9999] ".repeat(9)] {
        assert_eq!(flaw(huge), Flaw::TooMany, "{huge}");
    }
    assert_eq!(expand("n[1-100000]").unwrap().len(), 100_000);
    assert_eq!([flaw("n[1-3"), flaw("n[1, 3]")], [Flaw::Unclosed, Flaw::Unclosed]);
    assert_eq!([flaw("n1]"), flaw("a;b")], [Flaw::Character(']'), Flaw::Character(';')]);
    assert_eq!([flaw("a!"), flaw("a & b")], [Flaw::NoOperand, Flaw::NoOperand]);
    assert_eq!(flaw(&"n[1]".repeat(127)), Flaw::TooLong);
}

#[test]
fn what_other_tools_mean_differently_is_refused() {
    let flaw = |text: &str| expand(text).unwrap_err().flaw;
    assert_eq!([flaw("cn[1-4],-cn4"), flaw("cn[1-4]\n-cn4")], [Flaw::Exclusion, Flaw::Exclusion]);
    assert_eq!([flaw("a\n#include more"), flaw("#include\"more\"")], [Flaw::Include, Flaw::Include]);
    for table in [
        "NODELIST\ngpu[1-4]",
        "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\nbatch up infinite 4 idle gpu[1-4]",
        "batch* up infinite 4 idle gpu[1-4]",
        "gpu1 1 batch unk",
        "gpu1 batch\ngpu2 batch",
        "NAME STATUS ROLES AGE VERSION\ngpu1 Ready worker 5d v1.34.1",
        "gpu1   Ready   control-plane   5d   v1.34.1",
        "gpu1 Ready,SchedulingDisabled worker 5d v1.34.1",
        "10.0.0.1 gpu1",
        "hostname,rack\ngpu1,r1",
    ] {
        assert_eq!(flaw(table), Flaw::Table, "{table}");
    }
    assert_eq!(expand("# include these\n#includes\na b\nc d\nidle\na\n10.0.0.1 10.0.0.2").unwrap().len(), 7);
}

#[test]
fn bad_usage_is_refused_before_any_fabric_is_asked() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "gpu01\ngpu[9-\x1b]\n").unwrap();
    let from_file = format!("--expect=@{}", file.path().display());
    for (argument, cause) in [
        ("--format=%h", "unexpected argument '--format'"),
        ("--host=n1", "unexpected argument '--host'"),
        ("--expect=hosts.txt", "write @hosts.txt"),
        ("--expect=Makefile", "write @Makefile"),
        ("--expect=lists/gpus", "write @FILE"),
        ("--expect=@-", "standard input, line 2: this looks like a table"),
        ("--expect=@/dev/zero", "larger than 16 MiB"),
        ("cn[1-4],-cn4", "write cn[1-4]!cn4"),
        ("--node-name-map=/no/such/file", "cannot read /no/such/file"),
        ("--node-name-map=Cargo.toml", r#"Cargo.toml, line 1: "[package]" is not a GUID"#),
        ("--device=mlx9_9", r#"no RDMA device "mlx9_9""#),
        ("--expect=", "the list has no hosts"),
        ("--expect=@/no/such/file", "cannot read /no/such/file"),
        ("--expect=a,@gpus", "expand them with nodeset -f"),
        (&from_file, r#", line 2: "9-\u{1b}" is not a rising range"#),
    ] {
        let run = cargo_bin_cmd!().args(["audit", argument]).write_stdin("a\nb idle\n").assert().code(2).stdout("");
        let said = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
        assert!(said.contains(cause), "{said}");
    }
    let before_command = cargo_bin_cmd!().args(["--host=n1", "audit"]).assert().code(2);
    before_command.stderr("nodedescd: audit names no device, so it takes neither --format nor --host\n");
}

#[test]
fn runs_of_numbers_are_folded() {
    let names = ["gpu007", "gpu004", "gpu005", "gpu004", "n9", "n10", "n", "m099", "m100", "k09", "k010", "ufm1"];
    assert_eq!(fold(&names, usize::MAX).join(","), "gpu[004-005,007],k[09,010],m[099-100],n,n[9-10],ufm1");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_folded_list_expands_to_its_names(
        names in prop::collection::btree_set("(a|b-|a1b)[019]{0,3}", 0..40),
        longest in 0..40_usize,
    ) {
        let folded = fold(&Vec::from_iter(names.iter().map(String::as_str)), longest).join(",");
        prop_assert_eq!(BTreeSet::from_iter(expand(&folded).unwrap()), names);
    }

    #[test]
    fn whatever_is_taken_holds_only_plain_names(text in r"[a1-3\[\],!&^/ é-]{0,12}") {
        for name in expand(&text).unwrap_or_default() {
            prop_assert!(!name.is_empty() && name.chars().all(|character| "a0123456789-".contains(character)));
        }
    }
}
