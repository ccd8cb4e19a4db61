//! The structures of the kernel's `ib_user_mad.h`.

use std::time::Duration;

use zerocopy::big_endian::{U16, U32};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

use super::mad::Class;

/// `struct ib_user_mad_reg_req2`
#[derive(FromZeros)]
#[repr(C, align(8))]
pub struct Registration {
    /// Set by the kernel.
    pub agent: u32,
    queue_pair: u32,
    class: u8,
    class_version: u8,
    reserved: u16,
    flags: u32,
    /// Empty: we take only replies, and so never clash with an SM on the same port.
    method_mask: [u64; 2],
    oui: u32,
    rmpp_version: u8,
    padding: [u8; 3],
}

impl Registration {
    pub fn new(class: Class) -> Registration {
        Registration {
            queue_pair: class.queue_pair,
            class: class.id,
            class_version: class.version,
            // The kernel then joins the segments of a table.
            rmpp_version: (class == Class::ADMINISTRATION).into(),
            ..Registration::new_zeroed()
        }
    }
}

/// Where a MAD goes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Address {
    pub lid: u16,
    pub service_level: u8,
    pub p_key_index: u16,
    /// Adds a global route header (GRH).
    pub gid: Option<[u8; 16]>,
}

/// `struct ib_user_mad_hdr`, which comes before each MAD that is written or read.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Envelope {
    agent: u32,
    /// An errno, if this is our own request come back unanswered.
    pub status: u32,
    timeout_ms: u32,
    retries: u32,
    /// Of the envelope and the whole MAD.
    pub length: u32,
    queue_pair: U32,
    q_key: U32,
    lid: U16,
    service_level: u8,
    path_bits: u8,
    has_grh: u8,
    gid_index: u8,
    hop_limit: u8,
    traffic_class: u8,
    gid: [u8; 16],
    flow_label: U32,
    p_key_index: u16,
    reserved: [u8; 6],
}

impl Envelope {
    /// With a zero `timeout` the kernel expects no reply. It never sends a MAD twice.
    pub fn new(agent: u32, class: Class, to: Address, timeout: Duration) -> Envelope {
        Envelope {
            agent,
            timeout_ms: timeout.as_millis().try_into().unwrap_or(u32::MAX),
            queue_pair: class.queue_pair.into(),
            q_key: class.q_key.into(),
            lid: to.lid.into(),
            service_level: to.service_level,
            has_grh: to.gid.is_some().into(),
            gid: to.gid.unwrap_or_default(),
            p_key_index: to.p_key_index,
            ..Envelope::new_zeroed()
        }
    }
}
