//! Formats, placeholders, and names that do not fit.

use std::collections::BTreeSet;

use nodedescd::config::Sources;
use nodedescd::model::{DeviceId, Driver, Guid, Identity, Properties, Text};
use nodedescd::naming::{self, Candidate, Format, HostWords, Hostname, NameWarning, Plan, Rules, Wanted, description};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Those called `mlx…` have a PCI address, `…vf` are virtual functions, and `rxe…` are Ethernet.
fn device(number: u64, name: &str) -> (Identity, Properties) {
    let pci_address = name.starts_with("mlx").then(|| format!("0000:3b:00.{number}"));
    let identity = Identity {
        id: DeviceId(number),
        name: Text::new(name),
        parent: Text::new(name),
        shares_parent: false,
        pci_address,
    };
    let (infiniband_ports, ethernet_ports) =
        if name.starts_with("rxe") { (vec![], vec![1]) } else { (vec![1], vec![]) };
    let (guid, is_virtual) = (Guid(0x0002_c903_00a1_b200 + number), name.ends_with("vf"));
    (
        identity,
        Properties {
            guid,
            driver: Driver::Other,
            is_virtual,
            is_sub_device: false,
            is_board_internal: false,
            index: None,
            infiniband_ports,
            ethernet_ports,
        },
    )
}

fn plan_with(rules: &Rules, host: &str, devices: &[&str]) -> Plan {
    let devices: Vec<(Identity, Properties)> = (0..).zip(devices).map(|(number, name)| device(number, name)).collect();
    let candidates = (1..).zip(&devices).map(|(number, (identity, properties))| Candidate {
        identity,
        properties: Some(properties),
        number: Some(number),
    });
    naming::plan(rules, Hostname::real(host, &[]).as_ref(), &candidates.collect::<Vec<_>>())
}

fn rules(file: &str) -> Rules {
    Sources { file: file.to_owned(), ..Sources::default() }.settings().unwrap().0.rules
}

fn plan(format: &str, host: &str, devices: &[&str]) -> Plan {
    plan_with(&Rules { format: Format::lenient(format).0, devices: Vec::new() }, host, devices)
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
fn an_address_keeps_what_tells_hosts_apart_and_digits_are_a_name() {
    for (host, short) in [
        ("192.0.2.5", "192.0.2.5"),
        ("192.0.2.5.dynamic.example", "192.0.2.5"),
        ("2001:db8::5", "2001:db8::5"),
        ("::ffff:192.0.2.5", "::ffff:192.0.2.5"),
        ("1042", "1042"),
        ("1042.cluster.example.org", "1042"),
    ] {
        assert_eq!(names("%h %d", host, &["d"]), [format!("{short} d")]);
    }
    assert!(Hostname::real("192.0.2.6", &["192.0.2.5".to_owned()]).is_some());
}

#[test]
fn a_variant_differs_fits_the_field_and_keeps_the_hosts_word() {
    for (text, variant) in [
        ("n d".to_owned(), "n d ".to_owned()),
        ("n".repeat(63), "n".repeat(63) + " "),
        ("n".repeat(64), "n".repeat(63)),
    ] {
        assert_eq!(description::harmless_variant(&Text::new(text)), Text::new(variant));
    }
}

#[test]
fn rules_match_virtual_functions_link_layers_and_pci_addresses() {
    let file = r#"
        device = [
            { virtual = true, exclude = true },
            { link_layer = "Ethernet", format = "%h roce" },
            { pci = "3B:00.2", link_layer = "infiniband", format = "%h short" },
            { pci = "0000:3b:*", virtual = false, format = "%h slot" },
        ]
    "#;
    let plan = plan_with(&rules(file), "n", &["mlx5_vf", "rxe0", "mlx5_2", "mlx5_3", "qib0"]);
    assert_eq!(texts(&plan), ["Excluded", "n roce", "n short", "n slot", "n qib0"]);
}

#[test]
fn a_name_waits_for_the_traits_only_if_it_depends_on_them() {
    let (identity, _) = device(0, "mlx5_0");
    for (file, name) in [
        ("", "n mlx5_0"),
        ("device = [{ name = 'qib*', virtual = true, exclude = true }]", "n mlx5_0"),
        ("device = [{ virtual = true, exclude = true }]", "AwaitingProperties"),
        ("format = '%h %g'", "AwaitingProperties"),
    ] {
        let candidate = Candidate { identity: &identity, properties: None, number: None };
        assert_eq!(texts(&naming::plan(&rules(file), Hostname::real("n", &[]).as_ref(), &[candidate])), [name]);
    }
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
    for name in [
        "",
        " ",
        "(none)",
        "localhost",
        "LocalHost.localdomain",
        "localhost6.localdomain6",
        "localhost.",
        ".x",
        "bogon",
        "127.0.1.1",
        "::1",
    ] {
        assert_eq!(names("%h %d", name, &["d"]), ["AwaitingHost"], "{name:?}");
    }
    assert_eq!(names("%h %d", "localhost-db1", &["d"]), ["localhost-db1 d"]);
    assert_eq!(names("rack7 %d", "localhost", &["d"]), ["rack7 d"]);
    assert_eq!(Hostname::real("Golden.example", &["golden".to_owned()]), None);
}

#[test]
fn a_placeholder_may_be_a_pattern_which_sees_the_domain_only_if_it_has_a_dot() {
    for (entry, listed, other) in [
        ("ip-*", "IP-10-1-4-22.ec2.internal", "zip-1"),
        (" dhcp-[0-9]? ", "dhcp-42", "dhcp-a2"),
        ("*cluster*", "newcluster1", "node07.cluster"),
        ("*.dhcp.example.org", "a1.dhcp.example.org", "node07.example.org"),
        ("10.1.*", "10.1.4.22", "10.2.4.22"),
        ("golden.example.org", "golden.other", "golden1"),
        ("odd[", "odd[", "odd"),
    ] {
        let is_real = |name| Hostname::real(name, &[entry.to_owned()]).is_some();
        assert_eq!((is_real(listed), is_real(other)), (false, true), "{entry}");
    }
}

#[test]
fn a_hosts_words_come_from_every_format_and_lead_back_to_it() {
    let file =
        "format = 'ib%h HCA-%n'\ndevice = [{ name = 'a', format = 'rack3 %H-%d' }, { name = 'b', format = 'x %d' }]";
    let words = HostWords::new(&rules(file));
    assert_eq!(Vec::from_iter(words.of(&Hostname::real("gpu-7.site", &[]).unwrap())), ["gpu-7.site", "ibgpu-7"]);
    for (name, host) in [
        ("ibgpu-7 HCA-1", Some("gpu-7")),
        ("rack3 gpu-7.site-mlx5_0", Some("gpu-7.site")),
        ("ibm1 mlx5_0", None),
        ("rack4 gpu7-mlx5_0", None),
        ("ib HCA-1", None),
        ("x mlx5_0", None),
    ] {
        assert_eq!(words.host_in(name), host, "{name}");
    }
}

#[test]
fn a_hosts_words_hold_each_shortened_form_that_is_published() {
    let host = format!("{}1.example.org", "h".repeat(60));
    for format in ["%h %d", "ib%H %d", "%h-ib%n %d"] {
        let host_words = HostWords::new(&rules(&format!("format = '{format}'")));
        let words = host_words.of(&Hostname::real(&host, &[]).unwrap());
        for length in 3..=44 {
            let name = names(format, &host, &[&"d".repeat(length)]).remove(0);
            assert!(words.contains(name.split(' ').next().unwrap()), "{name}");
            assert!(naming::looks_shortened(host_words.host_in(&name).unwrap()), "{name}");
        }
    }
    assert!(!naming::looks_shortened("node-0123456789ab") && !naming::looks_shortened("node07"));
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
fn a_device_whose_name_is_too_long_gets_no_other_cards_name_shortened() {
    let host = "h".repeat(54);
    let names = names("%h %d", &host, &["mlx5_0", "rxe-with-a-long-name"]);
    assert!(names[0] == format!("{host} mlx5_0") && names[1].len() <= 63, "{names:?}");
}

#[test]
fn sub_functions_do_not_share_their_cards_pci_address() {
    let devices = ["", "/mlx5_core.sf.2", "/mlx5_core.sf.3"].into_iter().zip(0..).map(|(below, number)| {
        let (identity, properties) = device(0, &format!("mlx5_{number}"));
        let parent = Text::new(format!("pci0000:3a/0000:3a:00.0/0000:3b:00.0{below}/infiniband"));
        (Identity { parent, ..identity }, properties)
    });
    let devices: Vec<(Identity, Properties)> = devices.collect();
    let candidates =
        devices.iter().map(|(identity, properties)| Candidate { identity, properties: Some(properties), number: None });
    let plan = naming::plan(&rules("format = '%h %p'"), Hostname::real("n", &[]).as_ref(), &Vec::from_iter(candidates));
    assert_eq!(texts(&plan), ["n 0000:3b:00.0", "n mlx5_1", "n mlx5_2"]);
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
    assert_eq!(texts(&plan_with(&rules(&file), "n", &["a", "b"]))[0], "n a-fixed-text-that-fits-a");
}

#[test]
fn troublesome_names_are_warned_of() {
    let warnings = |format| Vec::from_iter(plan(format, "n", &["a", "b"]).warnings);
    assert_eq!(warnings("%h %d"), []);
    assert_eq!(warnings("%h-%d"), [NameWarning::NotTwoWords]);
    assert_eq!(warnings("\"%h %d\""), [NameWarning::Quotes]);
    assert_eq!(warnings("localhost %d"), [NameWarning::Nameless]);
    assert_eq!(warnings("%h %d "), [NameWarning::StrayBlank]);
    assert_eq!(warnings("%h HCA-1"), [NameWarning::Duplicate]);
    assert_eq!(plan("%h HCA-1", "n", &["a", "rxe0"]).warnings, BTreeSet::new());
    assert_eq!(warnings(&format!("%h {}%d", "x".repeat(70))), [NameWarning::Shortened]);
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
    let plan = plan_with(&rules(file), "n", &["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]);
    assert_eq!(texts(&plan), ["n mlx5_0", "n storage", "Excluded", "n mlx5_3"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn long_names_stay_distinct_keep_the_device_and_depend_on_no_other_device(
        stem in "[a-zé東]{1,60}",
        domain in "[a-z]{1,40}",
        format in prop::sample::select(vec!["%h %d", "%H %d", "%h-ib %d", "%h a-long-fixed-text-of-a-good-many-bytes-as-sites-have-%d"]),
        devices in prop::collection::btree_set("[a-z0-9_]{1,30}", 1..5),
    ) {
        let devices: Vec<&str> = devices.iter().map(String::as_str).collect();
        let mut all = BTreeSet::new();
        for host in [format!("{stem}1.{domain}"), format!("{stem}2.{domain}")] {
            for (name, device) in names(format, &host, &devices).iter().zip(&devices) {
                prop_assert!(name.len() <= 63 && name.ends_with(device), "{name}");
                prop_assert_eq!(name, &names(format, &host, &[device])[0]);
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
