//! The SA's PortInfoRecord, for the widths and speeds of one port.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use zerocopy::big_endian::{U16, U32};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use super::mad::{self, Mad, ReplyError};

const ATTRIBUTE: u16 = 0x0012;
const BY_LID_AND_PORT: u64 = 0x3;

const HAS_EXTENDED_SPEEDS: u32 = 1 << 14;
const HAS_CAPABILITY_MASK2: u32 = 1 << 15;
const HAS_EXTENDED_SPEEDS2: u16 = 1 << 11;
/// Not a mask, but the value that turns all extended speeds off.
const EXTENDED_SPEEDS_DISABLED: u8 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Width {
    #[serde(rename = "1x")]
    X1,
    #[serde(rename = "2x")]
    X2,
    #[serde(rename = "4x")]
    X4,
    #[serde(rename = "8x")]
    X8,
    #[serde(rename = "12x")]
    X12,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Speed {
    Sdr,
    Ddr,
    Qdr,
    /// Mellanox's own, which PortInfo gives as QDR.
    Fdr10,
    Fdr,
    Edr,
    Hdr,
    Ndr,
    Xdr,
}

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One port's widths, or its speeds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RateSet<T: Ord> {
    pub supported: BTreeSet<T>,
    pub enabled: BTreeSet<T>,
    /// `None` if it is one that we have no name for.
    pub active: Option<T>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rates {
    pub width: RateSet<Width>,
    pub speed: RateSet<Speed>,
}

/// The fields that we do not read are named by their offset in PortInfo.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct PortInfoRecord {
    lid: U16,
    port: u8,
    options: u8,
    from_0: [u8; 20],
    capability_mask: U32,
    from_24: [u8; 5],
    width_enabled: u8,
    width_supported: u8,
    width_active: u8,
    speed_supported_and_state: u8,
    from_33: [u8; 2],
    speed_active_and_enabled: u8,
    from_36: [u8; 20],
    /// A reserved bit, then two bits active, two supported and three enabled.
    extended2: u8,
    from_57: [u8; 3],
    capability_mask2: U16,
    extended_active_and_supported: u8,
    extended_enabled: u8,
}

impl PortInfoRecord {
    /// OpenSM answers this without a search.
    pub fn request(lid: u16, port: u8, transaction: u32) -> Mad {
        let record = PortInfoRecord { lid: lid.into(), port, ..PortInfoRecord::new_zeroed() };
        mad::sa_request(mad::METHOD_GET, ATTRIBUTE, BY_LID_AND_PORT, record.as_bytes(), transaction)
    }

    pub fn from_reply(reply: &[u8]) -> Result<PortInfoRecord, ReplyError> {
        mad::sa_record(reply)
    }

    /// The very mask that OpenSM compares a trap's with.
    pub fn capability_mask(&self) -> u32 {
        self.capability_mask.get()
    }

    /// The capabilities of `end_port` say which fields count. It is port 0 on a switch, and else this port.
    pub fn rates(&self, end_port: &PortInfoRecord) -> Rates {
        Rates { width: self.widths(), speed: self.speeds(end_port) }
    }

    fn widths(&self) -> RateSet<Width> {
        const BITS: [Width; 5] = [Width::X1, Width::X4, Width::X8, Width::X12, Width::X2];
        RateSet {
            supported: each(self.width_supported, &BITS).collect(),
            enabled: each(self.width_enabled, &BITS).collect(),
            active: only(self.width_active, &BITS),
        }
    }

    fn speeds(&self, end_port: &PortInfoRecord) -> RateSet<Speed> {
        use Speed::{Ddr, Edr, Fdr, Hdr, Ndr, Qdr, Sdr, Xdr};
        let has = |capability| end_port.capability_mask.get() & capability != 0;
        let mut speeds = RateSet { supported: BTreeSet::new(), enabled: BTreeSet::new(), active: None };
        // Each later set of fields overrides the active speed of those before it.
        let mut add = |bits: &[Speed], supported, enabled, active| {
            speeds.supported.extend(each(supported, bits));
            speeds.enabled.extend(each(enabled, bits));
            if active != 0 {
                speeds.active = only(active, bits);
            }
        };
        let base = self.speed_active_and_enabled;
        add(&[Sdr, Ddr, Qdr], self.speed_supported_and_state >> 4, base & 0xf, base >> 4);
        if has(HAS_EXTENDED_SPEEDS) {
            let extended = self.extended_active_and_supported;
            let enabled = Some(self.extended_enabled & 0x1f).filter(|&value| value != EXTENDED_SPEEDS_DISABLED);
            add(&[Fdr, Edr, Hdr, Ndr], extended & 0xf, enabled.unwrap_or(0), extended >> 4);
            if has(HAS_CAPABILITY_MASK2) && end_port.capability_mask2.get() & HAS_EXTENDED_SPEEDS2 != 0 {
                add(&[Xdr], self.extended2 >> 3 & 0x3, self.extended2 & 0x7, self.extended2 >> 5 & 0x3);
            }
        }
        speeds
    }
}

/// `bits` has the meaning of each bit of `mask`, from the lowest.
fn each<T: Copy>(mask: u8, bits: &[T]) -> impl Iterator<Item = T> {
    bits.iter().zip(0..).filter(move |(_, bit)| mask >> bit & 1 != 0).map(|(&meaning, _)| meaning)
}

fn only<T: Copy>(mask: u8, bits: &[T]) -> Option<T> {
    each(mask, bits).next().filter(|_| mask.is_power_of_two())
}
