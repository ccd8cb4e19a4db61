//! Replies captured in the lab from OpenSM 3.3.23 and Linux 6.1. The values are those that `saquery`,
//! `sminfo` and `iblinkinfo` gave for the same fabric: an EDR card, with a QDR cable, on an XDR switch.

use nodedescd::model::{Guid, Text};
use nodedescd::wire::link_record::Cable;
use nodedescd::wire::mad::ReplyError;
use nodedescd::wire::node_record::{Node, NodeKind};
use nodedescd::wire::port_info_record::Speed::{Ddr, Edr, Fdr, Hdr, Ndr, Qdr, Sdr, Xdr};
use nodedescd::wire::port_info_record::{PortInfoRecord, Rates, Width};
use nodedescd::wire::{node_description, sm_info_record};
use proptest::prelude::*;

use crate::fixtures::fixture;

const SA_HEADER: usize = 56;
const PORT_INFO: usize = SA_HEADER + 4;

/// Of a captured port with some bytes of its PortInfo changed, given the captured `end_port`.
fn rates(port: &str, changes: &[(usize, u8)], end_port: &str) -> Rates {
    let reply = |name| fixture(&format!("sa-port-info-reply-{name}"));
    let mut changed = reply(port);
    changes.iter().for_each(|&(offset, byte)| changed[PORT_INFO + offset] = byte);
    PortInfoRecord::from_reply(&changed).unwrap().rates(&PortInfoRecord::from_reply(&reply(end_port)).unwrap())
}

#[test]
fn the_node_table_is_what_saquery_lists() {
    let nodes = Node::from_table(&fixture("sa-node-table-reply")).unwrap();
    let lines: Vec<String> = nodes
        .iter()
        .map(|Node { kind, guid, port, lid, name, .. }| format!("{lid} {kind:?} {guid}/{port} {name}"))
        .collect();
    insta::assert_snapshot!(lines.join("\n"), @r"
    2 Switch 0x0002c90300000100/0 leaf01
    1 Adapter 0x0002c90300000200/1 sm-A mlx5_0
    3 Adapter 0x0002c90300000300/1 MT4119 ConnectX5   Mellanox Technologies
    4 Adapter 0x0002c90300000400/1 localhost HCA-1
    5 Adapter 0x0002c90300000500/1 node02 mlx5_0
    6 Adapter 0x0002c90300000600/1 node02 mlx5_0
    7 Adapter 0x0002c90300000700/1 node07 mlx5_0
    ");
    assert_eq!((nodes[1].system_guid, nodes[1].port_guid), (nodes[1].guid, Guid(0x0002_c903_0000_0200)));
    assert_eq!(Node::from_reply(&fixture("sa-node-table-reply")).unwrap().kind, NodeKind::Switch);
}

#[test]
fn a_table_may_be_empty_or_padded_but_not_cut_short() {
    let table = fixture("sa-node-table-reply");
    assert_eq!(Node::from_table(&table[..SA_HEADER]), Ok(Vec::new()));
    assert_eq!(Node::from_table(&[&table[..], &[0; 200]].concat()), Node::from_table(&table));
    assert_eq!(Node::from_table(&table[..table.len() - 20]), Err(ReplyError::Truncated));
    let mut refused = table;
    refused[4] = 0x01;
    assert_eq!(Node::from_table(&refused), Err(ReplyError::Status(0x0100)));
}

#[test]
fn a_cable_is_the_same_alone_and_in_the_table() {
    let cable = Cable { from_lid: 7, from_port: 1, to_lid: 2, to_port: 6 };
    assert_eq!(Cable::from_reply(&fixture("sa-link-reply")), Ok(cable));
    let table = Cable::from_table(&fixture("sa-link-table-reply")).unwrap();
    assert_eq!((table.len(), table.last()), (12, Some(&cable)));
}

#[test]
fn the_sm_is_the_one_that_sminfo_names() {
    assert_eq!(sm_info_record::from_reply(&fixture("sa-sm-info-reply")), Ok(Guid(0x0002_c903_0000_0200)));
}

#[test]
fn a_node_gives_its_name_unless_it_refuses() {
    let mut reply = fixture("smp-node-description-reply");
    assert_eq!(node_description::from_reply(&reply), Some(Text::new("node01 mlx5_0")));
    reply[5] = 0x0c;
    assert_eq!(node_description::from_reply(&reply), None);
}

#[test]
fn a_cards_port_has_its_widths_and_speeds() {
    let Rates { width, speed } = rates("card", &[], "card");
    assert_eq!((width.active, width.supported), (Some(Width::X4), [Width::X1, Width::X4].into()));
    assert_eq!((speed.active, &speed.supported), (Some(Qdr), &[Sdr, Ddr, Qdr, Fdr, Edr].into()));
    assert_eq!(speed.enabled, speed.supported);
}

#[test]
fn extended_speeds_count_only_with_the_capabilities_of_port_0() {
    let all = [Sdr, Ddr, Qdr, Fdr, Edr, Hdr, Ndr, Xdr];
    assert_eq!(rates("switch", &[], "switch-port0").speed.supported, all.into());
    assert_eq!(rates("switch", &[], "switch").speed.supported, [Sdr, Ddr, Qdr].into());
    assert_eq!(rates("switch", &[], "card").speed.supported.last(), Some(&Ndr));
}

#[test]
fn each_active_value_has_its_name_and_any_other_is_unknown() {
    let active = |offset, byte| rates("switch", &[(offset, byte)], "switch-port0");
    let base = [0x17, 0x27, 0x47, 0x87, 0x37, 0x07].map(|byte| active(35, byte).speed.active);
    assert_eq!(base, [Some(Sdr), Some(Ddr), Some(Qdr), None, None, None]);
    assert_eq!([0x1f, 0x2f, 0x4f, 0x8f].map(|byte| active(62, byte).speed.active), [Fdr, Edr, Hdr, Ndr].map(Some));
    assert_eq!([0x29, 0x49].map(|byte| active(56, byte).speed.active), [Some(Xdr), None]);
    let widths = [1, 16, 2, 4, 8].map(|byte| active(31, byte).width.active.unwrap().to_string());
    assert_eq!(widths, ["1x", "2x", "4x", "8x", "12x"]);
}

#[test]
fn thirty_turns_the_extended_speeds_off() {
    assert_eq!(rates("card", &[(63, 30)], "card").speed.enabled.last(), Some(&Qdr));
}

/// Mostly real replies with a few bytes changed, since random bytes seldom get past a header.
fn reply() -> impl Strategy<Value = Vec<u8>> {
    let names = ["sa-node-table-reply", "sa-link-table-reply", "sa-port-info-reply-switch-port0"];
    let changes = prop::collection::vec((0..150_usize, prop_oneof![Just(0), any::<u8>()]), 0..8);
    let changed = (prop::sample::select(names.map(fixture).to_vec()), changes, 0..1200_usize);
    let changed = changed.prop_map(|(mut reply, changes, length)| {
        changes.into_iter().for_each(|(offset, byte)| reply[offset] = byte);
        reply.into_iter().take(length).collect()
    });
    prop_oneof![3 => changed, 1 => prop::collection::vec(any::<u8>(), 0..400)]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn parsers_survive_any_bytes_and_find_no_more_than_is_there(reply in reply()) {
        prop_assert!(Node::from_table(&reply).map_or(0, |nodes| nodes.len()) * 108 <= reply.len());
        prop_assert!(Cable::from_table(&reply).map_or(0, |cables| cables.len()) * 6 <= reply.len());
        prop_assert!(node_description::from_reply(&reply).is_none_or(|name| name.as_bytes().len() <= 64));
        let _ = (Node::from_reply(&reply), Cable::from_reply(&reply), sm_info_record::from_reply(&reply));
        let _ = PortInfoRecord::from_reply(&reply).map(|record| record.rates(&record));
    }
}
