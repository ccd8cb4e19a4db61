//! Each target feeds bytes to some parsers, and checks what must hold of anything that they accept.

use std::time::Duration;

use nodedescd::app::protocol::{self, OtherSettings, Request};
use nodedescd::config::Sources;
use nodedescd::model::{DeviceId, Driver, Guid, Identity, Moment, Properties, Text};
use nodedescd::naming::{self, Candidate, Claimant, Format, Hostname, Numbering, Rules, Wanted, quality};
use nodedescd::wire::devlink::{self, Versions};
use nodedescd::wire::link_record::Cable;
use nodedescd::wire::node_record::{Node, NodeRecord};
use nodedescd::wire::port_info_record::PortInfoRecord;
use nodedescd::wire::{mad, netlink, nldev, node_description, route, sm_info_record, uevent};

use crate::fixtures::fixture;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 6] = [
    Target {
        name: "mads",
        run: mads,
        seeds: || {
            let names = ["sa-node-table-reply", "sa-link-table-reply", "sa-port-info-reply-card", "sa-sm-info-reply"];
            names.into_iter().chain(["smp-node-description-reply"]).map(fixture).collect()
        },
    },
    Target {
        name: "netlink",
        run: netlink_datagrams,
        seeds: || {
            let names = ["nldev-get-reply-smi", "nldev-port-get-reply", "nldev-monitor-register", "devlink-info-reply"];
            names.into_iter().chain(["route-newlink-ipoib-carrier"]).map(fixture).collect()
        },
    },
    Target { name: "uevents", run: uevents, seeds: || ["uevent-device-move", "uevent-umad-add"].map(fixture).into() },
    Target {
        name: "formats",
        run: formats,
        seeds: || {
            ["%h HCA-%n\nnode07.site\nmlx5_0\nnode07 HCA-2", "%H %d-%g%p\n192.0.2.5\nibp1s0\n"].map(Vec::from).into()
        },
    },
    Target {
        name: "settings",
        run: settings,
        seeds: || {
            let example = include_str!("../../packaging/nodedescd.toml").lines();
            let settings = example.filter(|line| !line.starts_with("# ") && !line.starts_with("#host_file"));
            vec![settings.map(|line| line.trim_start_matches('#')).collect::<Vec<_>>().join("\n").into()]
        },
    },
    Target {
        name: "requests",
        run: requests,
        seeds: || {
            let sources =
                Sources { file: "mend = false".to_owned(), format: Some("%h".to_owned()), ..Sources::default() };
            let other_settings = Some(OtherSettings { sources, insists: true });
            [Request::Snapshot, Request::Repair { other_settings, timeout: Duration::MAX }]
                .iter()
                .map(protocol::line)
                .collect()
        },
    },
];

fn check_text(text: &Text) {
    assert!(!text.to_string().contains(char::is_control));
    assert_eq!(serde_json::from_slice::<Text>(&serde_json::to_vec(text).unwrap()).unwrap(), *text);
}

fn mads(bytes: &[u8]) {
    let nodes = Node::from_table(bytes).unwrap_or_default();
    assert!(nodes.len() * size_of::<NodeRecord>() <= bytes.len());
    assert!(Cable::from_table(bytes).unwrap_or_default().len() * 6 <= bytes.len());
    let names = nodes.into_iter().chain(Node::from_reply(bytes)).map(|node| node.name);
    for name in names.chain(node_description::from_reply(bytes)) {
        assert!(name.as_bytes().len() <= 64);
        check_text(&name);
        quality::is_nameless(&name, &[]);
    }
    let _ = (mad::answers(bytes, bytes), Cable::from_reply(bytes), sm_info_record::from_reply(bytes));
    let _ = PortInfoRecord::from_reply(bytes).map(|record| record.rates(&record));
}

fn netlink_datagrams(bytes: &[u8]) {
    let _ = (nldev::tells_of_device(bytes), route::tells_of_ipoib(bytes));
    for message in netlink::messages(bytes) {
        assert!(netlink::attributes(message.payload).map(|(_, value)| value.len()).sum::<usize>() <= bytes.len());
        let _ = (nldev::PortInfo::parse(message.payload), devlink::parse_family(message.payload));
        nldev::DeviceInfo::parse(message.payload).inspect(|device| check_text(&device.name));
        Versions::parse(message.payload).inspect(|versions| check_text(&versions.stored));
    }
}

fn uevents(bytes: &[u8]) {
    let names_subsystem = bytes.windows(20).any(|window| window == b"SUBSYSTEM=infiniband");
    assert!(!uevent::tells_of_device(bytes) || names_subsystem);
}

/// Numbers and names one device that holds `text`.
fn name(rules: &Rules, host: Option<&Hostname>, device: &[u8], text: &Text) -> Wanted {
    let (name, pci_address) = (Text::new(device), Some("0000:3b:00.0".to_owned()));
    let identity = &Identity { id: DeviceId(1), name, parent: Text::default(), shares_parent: false, pci_address };
    let properties = Some(&Properties {
        guid: Guid(1),
        driver: Driver::Other,
        is_virtual: false,
        is_sub_device: false,
        is_board_internal: false,
        index: None,
        infiniband_ports: vec![1],
        ethernet_ports: Vec::new(),
    });
    let mut numbering = Numbering::default();
    let claimant = Claimant { identity, properties, text: Some(text), needs_number: true };
    numbering.update(vec![claimant], &rules.numbered_formats(), host, Moment(Duration::from_secs(1000)));
    let candidate = Candidate { identity, properties, number: numbering.number_of(identity.id) };
    naming::plan(rules, host, &[candidate]).wanted.remove(0)
}

/// Lines of a format, a hostname, a device's name and its card's text.
fn formats(bytes: &[u8]) {
    let mut lines = bytes.splitn(4, |&byte| byte == b'\n');
    let [format, host, device, text] = [(); 4].map(|()| lines.next().unwrap_or_default());
    let (format, flaw) = Format::lenient(&String::from_utf8_lossy(format));
    let host = Hostname::real(&String::from_utf8_lossy(host), &[]);
    match name(&Rules { format, devices: Vec::new() }, host.as_ref(), device, &Text::new(text)) {
        Wanted::Text(name) => assert!(name.as_str().len() <= 63 && !name.as_str().contains(char::is_control)),
        Wanted::AwaitingHost => assert!(host.is_none()),
        Wanted::Excluded => assert!(flaw.is_some() || Text::new(device).as_bytes().is_empty()),
        Wanted::AwaitingProperties => panic!("they are known"),
    }
}

fn settings(bytes: &[u8]) {
    match Sources::default().with_file(Ok(bytes.to_vec())).and_then(|sources| sources.settings()) {
        Ok((settings, _)) => {
            let host = Hostname::real("node07", &settings.placeholders);
            assert_ne!(name(&settings.rules, host.as_ref(), b"mlx5_0", &Text::default()), Wanted::AwaitingProperties);
        }
        Err(error) => {
            assert!(error.message.contains(", line ") && !error.message.contains(char::is_control), "{error}")
        }
    }
}

fn requests(bytes: &[u8]) {
    let Some(request) = protocol::parse_request(bytes) else { return };
    assert_eq!(protocol::parse_request(&protocol::line(&request)).as_ref(), Some(&request));
    if let Request::Repair { other_settings, timeout } = request {
        assert!(Moment(Duration::from_secs(1)) + timeout > Moment::BOOT);
        other_settings.map(|other| other.settings());
    }
}
