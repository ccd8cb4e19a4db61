//! Formats, placeholders, and names that do not fit.

use std::collections::BTreeSet;

use nodedescd::config::{Settings, Sources};
use nodedescd::ids::{DeviceId, Guid, Identity};
use nodedescd::naming::{self, Format, Host, Plan, Wanted, Warning};
use nodedescd::text::Text;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn plan_with(settings: &Settings, host: &str, devices: &[&str]) -> Plan {
    let identity = |(number, name): (u64, &&str)| Identity {
        id: DeviceId(number),
        name: Text::new(name),
        guid: Guid(0x0002_c903_00a1_b200 + number),
        pci_address: name.starts_with("mlx").then(|| format!("0000:3b:00.{number}")),
    };
    let devices: Vec<Identity> = (0..).zip(devices).map(identity).collect();
    naming::plan(settings, Host::real(host, &[]).as_ref(), &devices.iter().collect::<Vec<_>>())
}

fn plan(format: &str, host: &str, devices: &[&str]) -> Plan {
    plan_with(&Settings { format: Format::lenient(format).0, ..Settings::default() }, host, devices)
}

fn texts(plan: &Plan) -> Vec<String> {
    let text = |wanted: &Wanted| match wanted {
        Wanted::Text(text) => text.as_str().to_owned(),
        other => format!("{other:?}"),
    };
    plan.wanted.iter().map(text).collect()
}

fn names(format: &str, host: &str, devices: &[&str]) -> Vec<String> {
    texts(&plan(format, host, devices))
}

#[test]
fn each_code_gives_its_field() {
    assert_eq!(
        names("%h %H %d %n %g %p", "n7.site", &["mlx5_0", "rxe0"]),
        ["n7 n7.site mlx5_0 1 0x0002c90300a1b200 0000:3b:00.0", "n7 n7.site rxe0 2 0x0002c90300a1b201 rxe0"]
    );
}

#[test]
fn numbers_follow_openibds_glob_order() {
    assert_eq!(names("%h HCA-%n", "n", &["mlx5_2", "mlx5_10", "mlx5_1"]), ["n HCA-3", "n HCA-2", "n HCA-1"]);
}

#[test]
fn the_lenient_reading_drops_what_rdma_ndd_drops() {
    assert_eq!(names("%h%% %x%d%", "n", &["d"]), ["n d"]);
    assert_eq!(names("%x", "n", &["d"]), ["Excluded"]);
}

#[test]
fn no_control_character_survives() {
    assert_eq!(names("%h\t%d\r\n", "a\x1b[2J\u{9b}\nb", &["d\x7f"]), ["a_[2J_ d_"]);
}

#[test]
fn placeholders_are_no_hostname() {
    for name in ["", " ", "(none)", "localhost", "LocalHost.localdomain", "localhost6.localdomain6", "localhost.", ".x"]
    {
        assert_eq!(names("%h %d", name, &["d"]), ["AwaitingHost"], "{name:?}");
    }
    assert_eq!(names("%h %d", "localhost-db1", &["d"]), ["localhost-db1 d"]);
    assert_eq!(names("rack7 %d", "localhost", &["d"]), ["rack7 d"]);
    assert_eq!(Host::real("Golden.example", &["golden".to_owned()]), None);
}

#[test]
fn a_name_of_63_bytes_is_left_whole() {
    let host = "h".repeat(56);
    let plan = plan("%h %d", &host, &["mlx5_0"]);
    assert_eq!((texts(&plan), plan.warnings), (vec![format!("{host} mlx5_0")], BTreeSet::new()));
}

#[test]
fn a_shortened_name_stays_the_same_from_release_to_release_and_as_cards_come() {
    let host = "gpu-worker-pool-eu-west-1a-training-cluster-0042-node-000017";
    let short = "gpu-worker-pool-eu-west-1a--511b2758aef7";
    assert_eq!(names("%h %d", host, &["mlx5_0"]), [format!("{short} mlx5_0")]);
    assert_eq!(names("%h %d", host, &["mlx5_0", "ibp175s0f1v12"])[0], format!("{short} mlx5_0"));
}

#[test]
fn hosts_that_are_spelt_out_in_their_formats_stay_distinct() {
    let name = |number| names(&format!("{}{number} %d", "h".repeat(70)), "n", &["mlx5_0"]).remove(0);
    assert!(name(1) != name(2) && name(1).ends_with(" mlx5_0"), "{}", name(1));
}

#[test]
fn one_devices_long_format_cuts_no_other_format() {
    let file =
        format!("format = '%h a-fixed-text-that-fits-%d'\n[[device]]\nname = 'b'\nformat = '%h {}'", "x".repeat(99));
    let (settings, _) = Sources { file, ..Sources::default() }.settings().unwrap();
    assert_eq!(texts(&plan_with(&settings, "n", &["a", "b"]))[0], "n a-fixed-text-that-fits-a");
}

#[test]
fn troublesome_names_are_warned_of() {
    let warnings = |format| Vec::from_iter(plan(format, "n", &["a", "b"]).warnings);
    assert_eq!(warnings("%h %d"), []);
    assert_eq!(warnings("%h-%d"), [Warning::NotTwoWords]);
    assert_eq!(warnings("\"%h %d\""), [Warning::Quotes]);
    assert_eq!(warnings("%h HCA-1"), [Warning::Duplicate]);
    assert_eq!(warnings(&format!("%h {}%d", "x".repeat(70))), [Warning::Shortened]);
}

#[test]
fn the_first_device_rule_that_matches_decides() {
    let file = r#"
        [[device]]
        guid = "0002:C903:00A1:B201"
        format = "%h storage"
        [[device]]
        name = "mlx5_0"
        [[device]]
        name = "MLX5_[0-2]"
        exclude = true
    "#;
    let (settings, _) = Sources { file: file.to_owned(), ..Sources::default() }.settings().unwrap();
    let plan = plan_with(&settings, "n", &["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]);
    assert_eq!(texts(&plan), ["n mlx5_0", "n storage", "Excluded", "n mlx5_3"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn long_names_stay_distinct_keep_the_device_and_share_a_first_word(
        stem in "[a-zé東]{1,60}",
        domain in "[a-z]{1,40}",
        format in prop::sample::select(vec!["%h %d", "%H %d", "%h-ib %d", "%h a-long-fixed-text-of-a-good-many-bytes-as-sites-have-%d"]),
        devices in prop::collection::btree_set("[a-z0-9_]{1,30}", 1..5),
    ) {
        let devices: Vec<&str> = devices.iter().map(String::as_str).collect();
        let mut all = BTreeSet::new();
        for host in [format!("{stem}1.{domain}"), format!("{stem}2.{domain}")] {
            let names = names(format, &host, &devices);
            for (name, device) in names.iter().zip(&devices) {
                prop_assert!(name.len() <= 63 && name.ends_with(device), "{name}");
                prop_assert_eq!(name.split(' ').next(), names[0].split(' ').next());
                prop_assert!(all.insert(name.clone()), "{name} comes twice");
            }
        }
    }

    #[test]
    fn any_format_host_and_device_give_a_valid_name(format in "(%[hHdngp]|.){0,80}", host in "n.{0,64}", device in ".{1,63}") {
        let plan = plan(&format!("x{format}"), &host, &[&device]);
        prop_assert!(matches!(plan.wanted[0], Wanted::Text(_)), "{:?}", plan.wanted);
    }
}
