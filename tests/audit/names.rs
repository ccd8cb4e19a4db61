//! Judging one name.

use nodedescd::model::Text;
use nodedescd::naming::quality::Problem::{
    self, Empty, Factory, NotTwoWords, Placeholder, Quotes, TooLong, Unprintable,
};
use nodedescd::naming::quality::problems;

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
        ],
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
    check(&[NotTwoWords], &["node07", "rack 3 node07", "node07  mlx5_0", " node07 mlx5_0", "node07 mlx5_0 "]);
    check(&[Quotes], &["\"node07\" mlx5_0", "node07's mlx5_0"]);
    check(&[Unprintable], &[&b"node\xff mlx5_0"[..], b"node\x1b mlx5_0", b"node\xc2\x9b mlx5_0"]);
    check(&[Unprintable, NotTwoWords], &["node07 mlx5_0\n"]);
    check(&[TooLong], &[format!("{:057} mlx5_0", 7)]);
}
