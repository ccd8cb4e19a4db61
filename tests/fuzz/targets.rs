//! Each target feeds bytes to some parsers, and checks what must hold of anything that they accept.

use std::time::Duration;

use nodedescd::analysis::host_list::{self, HostList};
use nodedescd::analysis::node_name_map::NodeNameMap;
use nodedescd::app::protocol::{self, Order, Request};
use nodedescd::config::Sources;
use nodedescd::model::{DeviceId, Driver, Guid, Identity, Moment, Properties, Text};
use nodedescd::naming::{self, Candidate, Claimant, Format, Hostname, Numbering, Rules, Wanted, quality};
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

pub const TARGETS: [Target; 7] = [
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
            let names = ["nldev-get-reply-smi", "nldev-port-get-reply", "nldev-monitor-register"];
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
            let orders = [Order::Repair(Duration::MAX), Order::Pause, Order::Reload].map(Request::Order);
            orders.iter().chain([&Request::Snapshot]).map(protocol::line).collect()
        },
    },
    Target {
        name: "host-lists",
        run: host_lists,
        seeds: || ["gpu[001-012,20],login[1-2].site", "a\r\n# b\nc[1-2]x[3-4]"].map(Vec::from).into(),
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
        let _ = nldev::PortInfo::parse(message.payload);
        nldev::DeviceInfo::parse(message.payload).inspect(|device| check_text(&device.name));
    }
}

fn uevents(bytes: &[u8]) {
    // Any other subsystem's event is of no interest, whatever else it holds.
    let fields: Vec<&[u8]> = bytes.split(|&byte| byte == 0).filter(|field| !field.starts_with(b"SUBSYSTEM=")).collect();
    let of = |subsystem: &str| {
        let field = format!("SUBSYSTEM={subsystem}");
        uevent::tells_of_device(&[b"add@/devices/a", &fields.join(&0)[..], field.as_bytes(), b""].join(&0))
    };
    assert_eq!(
        ["infiniband", "infiniband_mad", "infiniband_verbs", "net"].map(of),
        [true, fields.contains(&&b"ACTION=add"[..]), false, false]
    );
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
    let claimant = Claimant::new(rules, identity, properties, Some(text));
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
    if let Request::Order(Order::Repair(timeout)) = request {
        // The daemon adds it to the time, which must not overflow.
        assert_eq!((Moment(Duration::MAX) + timeout).0, Duration::MAX);
    }
}

/// What a list gives means nothing to a shell and is no option, and its folded form gives it again.
fn host_lists(bytes: &[u8]) {
    let expand = |text: &str| {
        let mut list = HostList::default();
        list.add(text).ok().map(|()| list.into_names())
    };
    let text = String::from_utf8_lossy(bytes);
    let _ = NodeNameMap::parse(&text);
    let Some(names) = expand(&text) else { return };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    assert!(names.iter().all(|name| name.bytes().all(is_plain) && !name.is_empty() && !name.starts_with('-')));
    let folded = host_list::fold(&names.iter().map(String::as_str).collect::<Vec<_>>(), 1000);
    assert_eq!(expand(&folded.join("\n")), Some(names));
}
