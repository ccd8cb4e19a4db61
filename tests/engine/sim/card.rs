//! A card, with a switch for each way that firmware and cables can misbehave.

use std::time::Duration;

use nodedescd::model::{
    Attachment, DeviceId, Driver, Fault, Guid, Identity, Lid, Moment, PortState, Properties, Text, WriteError,
};

use super::Sm;

pub const FACTORY_NAME: &str = "MT4119 ConnectX5   Mellanox Technologies";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traps {
    OnEachWrite,
    OnChange,
    Never,
}

pub struct Card {
    pub identity: Identity,
    pub guid: Guid,
    pub driver: Driver,
    pub is_virtual: bool,
    pub is_board_internal: bool,
    /// For an SMI sub-device, the card whose firmware it shares.
    pub smi_of: Option<usize>,
    pub is_attached: bool,
    /// The kernel's copy.
    pub text: Text,
    /// What an SM reads.
    pub firmware: Text,
    pub ports: Vec<Port>,
    /// When a write raises a trap on each Active port.
    pub traps: Traps,
    /// What every write gets.
    pub write_error: Option<WriteError>,
    pub failing_writes: u32,
    pub failing_port_reads: u32,
    pub failing_text_reads: u32,
    pub failing_guid_reads: u32,
    /// Added to every call that reaches firmware.
    pub hang: Duration,
    /// Added to every call that goes through RDMA netlink, as when another card blocks that.
    pub netlink_hang: Duration,

    pub writes: Vec<Moment>,
    pub port_reads: u32,
}

impl Card {
    pub fn new(index: usize, name: &str, ports: Vec<Port>) -> Card {
        let parent = Text::new(format!("card{index}"));
        Card {
            identity: Identity {
                id: DeviceId(0),
                name: Text::new(name),
                parent,
                shares_parent: false,
                pci_address: None,
            },
            guid: Guid(index as u64),
            driver: Driver::Other,
            is_virtual: false,
            is_board_internal: false,
            smi_of: None,
            is_attached: false,
            text: Text::new(FACTORY_NAME),
            firmware: Text::new(FACTORY_NAME),
            ports,
            traps: Traps::OnEachWrite,
            write_error: None,
            failing_writes: 0,
            failing_port_reads: 0,
            failing_text_reads: 0,
            failing_guid_reads: 0,
            hang: Duration::ZERO,
            netlink_hang: Duration::ZERO,
            writes: Vec::new(),
            port_reads: 0,
        }
    }

    /// As if an earlier boot had written it, with no trap.
    pub fn hold(&mut self, text: &str) {
        (self.text, self.firmware) = (Text::new(text), Text::new(text));
    }

    pub fn read_text(&mut self) -> Result<Text, Fault> {
        if use_up(&mut self.failing_text_reads) { Err(io_error("node_desc")) } else { Ok(self.text.clone()) }
    }

    pub fn identify(&mut self) -> Result<Properties, Fault> {
        if use_up(&mut self.failing_guid_reads) {
            return Err(io_error("node_guid"));
        }
        let numbers = |is_ethernet| {
            let numbered = (1..).zip(&self.ports);
            numbered
                .filter(|(_, port)| (port.cable == Cable::Ethernet) == is_ethernet)
                .map(|(number, _)| number)
                .collect()
        };
        Ok(Properties {
            guid: self.guid,
            driver: self.driver,
            is_virtual: self.is_virtual,
            is_sub_device: self.smi_of.is_some(),
            is_board_internal: self.is_board_internal,
            index: None,
            infiniband_ports: numbers(false),
            ethernet_ports: numbers(true),
        })
    }
}

pub fn io_error(path: &str) -> Fault {
    Fault::System(format!("cannot read {path}: I/O error"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cable {
    None,
    Ethernet,
    /// To this fabric, whose SM has read the name and not made the port Active yet.
    Init(usize),
    Active(usize),
}

pub struct Port {
    pub cable: Cable,
    pub lid: Lid,
    pub has_qp0: bool,
    pub lose_traps: u32,
    pub lose_queries: u32,

    /// The host's own traps, lost and refused ones included.
    pub traps: Vec<Moment>,
    pub queries: Vec<Moment>,
    pub probes: usize,
}

impl Port {
    pub fn new(lid: Lid) -> Port {
        Port {
            cable: Cable::None,
            lid,
            has_qp0: true,
            lose_traps: 0,
            lose_queries: 0,
            traps: Vec::new(),
            queries: Vec::new(),
            probes: 0,
        }
    }

    pub fn state(&self, fabrics: &[Sm]) -> PortState {
        match self.cable {
            Cable::None | Cable::Ethernet => PortState::Down,
            Cable::Init(_) => PortState::Init,
            Cable::Active(fabric) => {
                PortState::Active(Attachment { lid: self.lid, lmc: 0, sm_lid: Lid(fabrics[fabric].lid) })
            }
        }
    }
}

/// Takes one from a count of things to lose, and says whether there was one.
pub fn use_up(count: &mut u32) -> bool {
    let had = *count > 0;
    *count = count.saturating_sub(1);
    had
}
