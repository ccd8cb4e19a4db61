//! Judging one name.

use nodedescd::model::Text;
use nodedescd::naming::quality::Problem::{
    self, Empty, Factory, Placeholder, Quotes, StrayBlank, TooLong, Unprintable,
};
use nodedescd::naming::quality::{Style, host_words, is_two_words, problems};

#[track_caller]
fn check(expected: &[Problem], names: &[impl AsRef<[u8]>]) {
    for name in names.iter().map(Text::new) {
        assert_eq!(problems(&name, &["golden".to_owned()]), expected, "{name:?}");
    }
}

#[test]
fn names_that_hosts_write_are_good() {
    check(&[], &["node07 mlx5_0", "node07.example.org HCA-1", "nœud07 ibp59s0", &format!("{:056} mlx5_0", 7)]);
}

#[test]
fn a_host_may_be_named_after_a_product_or_a_distribution() {
    check(&[], &["BlueField-03 mlx5_0", "connectx5-test HCA-1", "MT4119 mlx5_0", "nvidia mlx5_0", "ubuntu-07 mlx5_0"]);
}

#[test]
fn factory_text_is_known_by_its_maker_or_its_product() {
    check(
        &[Factory],
        &[
            "MT4129 ConnectX7   Mellanox Technologies",
            "MT25218 InfiniHostEx Mellanox Technologies",
            "MT41686 BlueField2",
            "BlueField-3",
            "NVIDIA ConnectX-8",
            "QLogic Infiniband HCA",
            "Intel Infiniband HCA",
            "ConnectX6Dx",
            "GB100 Nvidia Technologies",
        ],
    );
    check(
        &[Factory],
        &[&b"OpenIB Windows\xae Host"[..], b"Mellanox Windows\xae Host", "OpenIB Windows® Host".as_bytes()],
    );
}

#[test]
fn placeholders_are_the_well_known_ones_and_the_sites() {
    let names = ["localhost HCA-1", "localhost.localdomain mlx5_0", "(none) mlx5_0", "localhost", " HCA-1"];
    check(&[Placeholder], &names);
    check(&[Placeholder], &["ubuntu mlx5_0", "Debian.lan mlx5_0", "golden mlx5_0"]);
}

#[test]
fn blanks_and_opensms_own_marker_are_no_names() {
    check(&[Empty], &["", " \n", "\0node07 mlx5_0", "<unknown>"]);
}

#[test]
fn each_way_to_break_a_tool_is_named() {
    check(&[StrayBlank], &[" node07 mlx5_0", "node01 mlx5_1 ", " node07", "node07 mlx5_0\u{a0}"]);
    check(&[Quotes], &["\"node07\" mlx5_0", "node07's mlx5_0"]);
    check(&[Unprintable], &[&b"node\xff mlx5_0"[..], b"node\x1b mlx5_0", b"node\xc2\x9b mlx5_0"]);
    check(&[Unprintable], &["node07 mlx5_0\n"]);
    check(&[TooLong], &[format!("{:057} mlx5_0", 7)]);
}

#[test]
fn no_name_is_bad_for_its_shape() {
    let names = ["WINHOST01", "ufm01", "rack1cel01 C 192.0.2.17,192.0.2.18 HCA-1", "node07  mlx5_0", "node07-mlx5_0"];
    check(&[], &names);
    assert!(!names.iter().any(|name| is_two_words(&Text::new(name))));
    assert!(is_two_words(&Text::new("node07 mlx5_0")));
}

#[test]
fn a_host_that_looks_a_little_like_a_card_is_still_a_host() {
    check(
        &[],
        &[
            "ibs1",
            "ibo1",
            "qib1",
            "ibp1",
            "ibp01s02",
            "ibsen",
            "mlx5",
            "mlx01",
            "hca-1",
            "root",
            "opal1",
            "BlueField-03",
        ],
    );
}

#[test]
fn a_name_with_no_host_in_it_is_a_placeholder() {
    check(&[Placeholder], &["HCA-1", "mlx5_0", "hfi1_0", "ibP2p3s0", "mlx5_0 HCA-1", " ibs1", "mlx5_0 localhost"]);
    check(&[Placeholder], &["0x0002c90300a1b2c3", "0000:3b:00.0 mlx5_0", "localhost:mlx5_0", "-HCA-1"]);
    check(&[Placeholder], &["/root", "/root mlx5_0", "/root /run/credentials/rdma-ndd.service"]);
    check(&[Placeholder], &["%h mlx5_0", "$HOSTNAME HCA-1", "$(hostname -s) HCA-1", "`hostname` HCA-1"]);
}

#[test]
fn a_device_is_not_taken_for_the_host_whatever_a_site_calls_it() {
    check(&[Placeholder], &["/root roce_rail0", "/root compute0", "%h rail1", "$(hostname -s) storage", "${HOST} ib0"]);
    check(&[Placeholder], &[" roce_rail0", " ib0", "mlx5_0 /root rail0", "rocep193s0f0S88", "bnxt_re0"]);
    check(&[], &["gpu7 roce_rail0", "gpu7 /run/credentials/a.service", "/run/credentials/a.service gpu7"]);
}

#[test]
fn the_host_is_found_wherever_a_format_puts_it() {
    for name in ["gpu-7 mlx5_0", "gpu-7", "mlx5_0 gpu-7", "gpu-7-HCA-1", "gpu-7_mlx5_0", "gpu-7:0000:3b:00.0"] {
        assert_eq!(host_words(name).collect::<Vec<_>>(), ["gpu-7"], "{name}");
    }
}

#[test]
fn every_form_of_a_device_name_has_that_style() {
    let style = |card: &str| Style::of(&Text::new(format!("tray01 {card}")));
    let of_udev =
        ["ibP2p3s0", "ibp59s0f1", "ibp0s12f4v3", "ibs2", "ibP1s5f0", "ibo1", "ibx0002c90300a1b2c3", "opap24s0"];
    for card in of_udev.into_iter().chain(["mlx5_10", "mlx4_0", "mlx5_bond_0", "mthca0", "qib0", "hfi1_0"]) {
        assert_eq!(style(card), Some(Style::Device), "{card}");
    }
    assert_eq!([style("HCA-12"), style("ibsen"), style("HCA-")], [Some(Style::Openibd), None, None]);
}
