//! Wire formats, against datagrams captured in the lab from Linux 6.12, OpenSM 3.3.23 and saquery.
//!
//! The requests in `fixtures` are ones that the kernel and OpenSM accepted; the trap made OpenSM
//! read the name again with no heavy sweep.

mod fixtures;

use std::io::Cursor;
use std::time::Duration;

use neli::FromBytesWithInput;
use nodedescd::model::{Attachment, Guid, Lid, PortState, Text};
use nodedescd::wire::devlink::{self, Versions};
use nodedescd::wire::mad::{self, Class, ReplyError};
use nodedescd::wire::node_record::NodeRecord;
use nodedescd::wire::umad::{Address, Envelope, Registration};
use nodedescd::wire::{netlink, nldev, route, trap, uevent};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zerocopy::IntoBytes;

use crate::fixtures::fixture;

const GUID: Guid = Guid(0x0002_c903_0000_0300);
const CAPABILITY_MASK: u32 = 0x0640_4848;
const ENVELOPE: usize = 64;

fn mad_fixture(name: &str) -> Vec<u8> {
    fixture(name).split_off(ENVELOPE)
}

fn transaction(mad: &[u8]) -> u32 {
    u32::from_be_bytes(mad[12..16].try_into().unwrap())
}

fn first<T>(name: &str, parse: fn(&[u8]) -> Option<T>) -> T {
    parse(netlink::messages(&fixture(name)).next().unwrap().payload).unwrap()
}

#[test]
fn the_kernels_structures_have_their_sizes() {
    assert_eq!((size_of::<Envelope>(), size_of::<Registration>()), (ENVELOPE, 40));
}

#[test]
fn a_trap_is_the_one_that_opensm_took() {
    let sent = fixture("umad-trap144");
    let envelope = Envelope::new(0, Class::SUBNET, Address { lid: 1, ..Address::default() }, Duration::ZERO);
    let trap = trap::description_changed(3, CAPABILITY_MASK, transaction(&sent[ENVELOPE..]));
    assert_eq!([envelope.as_bytes(), &trap].concat(), sent);
}

#[test]
fn a_node_record_is_asked_for_and_read() {
    let (request, reply) = (mad_fixture("umad-node-record-request"), mad_fixture("umad-node-record-reply"));
    assert_eq!(NodeRecord::request(Some(GUID), GUID, transaction(&request)).as_slice(), request);
    assert!(mad::answers(&reply, &request));
    assert!(!mad::answers(&request, &request));
    assert!(!mad::answers(&reply, &NodeRecord::request(Some(GUID), GUID, transaction(&request) + 1)));

    let record = NodeRecord::from_reply(&reply).unwrap();
    assert_eq!((record.lid.get(), record.node_guid.get(), record.port_guid.get()), (3, GUID.0, GUID.0));
    assert_eq!(record.description(), Text::new("MT4119 ConnectX5   Mellanox Technologies"));
    let for_saquery = NodeRecord::from_reply(&mad_fixture("umad-saquery-reply")).unwrap();
    assert_eq!(for_saquery.description(), Text::new("node07 mlx5_0"));
}

#[test]
fn an_error_or_a_short_reply_yields_no_record() {
    let error = |reply: &[u8]| NodeRecord::from_reply(reply).err();
    assert_eq!(error(&mad_fixture("umad-no-records-reply")), Some(ReplyError::Status(mad::STATUS_NO_RECORDS)));
    assert_eq!(error(&mad_fixture("umad-node-record-reply")[..160]), Some(ReplyError::Truncated));
}

#[test]
fn devices_are_listed_with_their_kinds() {
    assert_eq!(nldev::devices_request(), fixture("nldev-get-request"));
    let device = |kind: &str| first(&format!("nldev-get-reply-{kind}"), nldev::DeviceInfo::parse);
    let plain = nldev::DeviceInfo { index: 1, name: Text::new("mlx5_0"), is_omni_path: false, is_sub_device: false };
    assert_eq!(device("mlx5"), plain);
    let kinds = ["opa", "multiplane", "smi"].map(device).map(|device| (device.is_omni_path, device.is_sub_device));
    assert_eq!(kinds, [(true, false), (false, false), (false, true)]);
}

#[test]
fn a_port_is_read() {
    assert_eq!(nldev::port_request(1, 1), fixture("nldev-port-get-request"));
    let port = nldev::PortInfo {
        state: PortState::Active(Attachment { lid: Lid(3), lmc: 0, sm_lid: Lid(1) }),
        capability_mask: CAPABILITY_MASK,
    };
    assert_eq!(first("nldev-port-get-reply", nldev::PortInfo::parse), port);
}

#[test]
fn only_events_that_matter_are_hints() {
    assert!(nldev::tells_of_device(&fixture("nldev-monitor-register")));
    assert!(!nldev::tells_of_device(&fixture("nldev-get-reply-mlx5")));

    for name in ["device-add", "device-move", "umad-add"] {
        assert!(uevent::tells_of_device(&fixture(&format!("uevent-{name}"))), "{name}");
    }
    assert!(!uevent::tells_of_device(b"add@/x\0ACTION=add\0SUBSYSTEM=infiniband_verbs\0"));

    let mut link = fixture("route-newlink-ipoib-carrier");
    assert!(route::tells_of_ipoib(&link));
    assert!(route::tells_of_ipoib(&fixture("route-newlink-ipoib-no-carrier")));
    link[18] = libc::ARPHRD_ETHER as u8;
    assert!(!route::tells_of_ipoib(&link));
}

/// The captured reply, with `stored` in place of the version that is flashed, and padded to its length.
fn versions_with(stored: &str) -> Option<Versions> {
    let mut reply = netlink::messages(&fixture("devlink-info-reply")).next().unwrap().payload.to_vec();
    let original = b"16.35.4030\0";
    let places: Vec<_> = (0..reply.len()).filter(|&at| reply[at..].starts_with(original)).collect();
    for at in places {
        reply[at..at + original.len()].copy_from_slice(format!("{stored:\0<11}").as_bytes());
    }
    Versions::from_reply(&devlink::Message::from_bytes_with_input(&mut Cursor::new(&reply), reply.len()).unwrap())
}

#[test]
fn devlink_gives_both_versions_unless_mlx5_says_that_it_cannot_tell() {
    let both = Versions { running: Text::new("16.35.2000"), stored: Text::new("16.35.4030") };
    assert_eq!([versions_with("16.35.4030"), versions_with("0.0.0000")], [Some(both), None]);
}

/// Real datagrams, damaged and cut, reach deeper into a parser than noise does.
fn datagram() -> impl Strategy<Value = Vec<u8>> {
    let names = [
        "nldev-get-reply-smi",
        "nldev-port-get-reply",
        "nldev-monitor-register",
        "route-newlink-ipoib-carrier",
        "uevent-issm-add",
        "umad-node-record-reply",
    ];
    let damage = prop::collection::vec((0..140_usize, prop_oneof![Just(0), any::<u8>()]), 0..6);
    let damaged = (prop::sample::select(names.map(fixture).to_vec()), damage, 0..2000_usize).prop_map(
        |(mut bytes, damage, length)| {
            let size = bytes.len();
            damage.into_iter().for_each(|(at, byte)| bytes[at % size] = byte);
            bytes.truncate(length);
            bytes
        },
    );
    prop_oneof![3 => damaged, 1 => prop::collection::vec(any::<u8>(), 0..400)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn parsers_survive_any_bytes_and_what_they_give_prints_safely(bytes in datagram()) {
        let _ = (uevent::tells_of_device(&bytes), nldev::tells_of_device(&bytes), route::tells_of_ipoib(&bytes), mad::answers(&bytes, &bytes));
        let mut texts = vec![Text::new(&bytes)];
        texts.extend(NodeRecord::from_reply(bytes.get(ENVELOPE..).unwrap_or(&bytes)).map(|record| record.description()));
        for message in netlink::messages(&bytes) {
            let _ = nldev::PortInfo::parse(message.payload);
            texts.extend(nldev::DeviceInfo::parse(message.payload).map(|device| device.name));
        }
        prop_assert!(texts.iter().all(|text| !text.to_string().contains(char::is_control)));
    }
}
