//! Trap 144, by which a port tells its SM that the node description has changed.

use zerocopy::big_endian::{U16, U32};
use zerocopy::{FromZeros, Immutable, IntoBytes};

use super::mad::{self, Class, Header, Mad};

const NOTICE: u16 = 0x0002;
const GENERIC_INFORMATION: u8 = 0x84;
const FROM_CHANNEL_ADAPTER: [u8; 3] = [0, 0, 1];
const LOCAL_CHANGE_TRAP: u16 = 144;
const OTHER_LOCAL_CHANGES: u8 = 0x01;
const DESCRIPTION_CHANGED: u16 = 0x0001;

#[derive(FromZeros, IntoBytes, Immutable)]
#[repr(C)]
struct Notice {
    kind: u8,
    producer: [u8; 3],
    number: U16,
    issuer_lid: U16,
    toggle_and_count: U16,
    reserved: U16,
    lid: U16,
    padding: u8,
    local_changes: u8,
    capability_mask: U32,
    change_flags: U16,
}

/// `capability_mask` must be the port's own, to the bit: any other makes OpenSM sweep the fabric.
pub fn description_changed(lid: u16, capability_mask: u32, transaction: u32) -> Mad {
    let header = Header::new(Class::SUBNET, mad::METHOD_TRAP, NOTICE, transaction);
    let key_and_reserved = [0; 40];
    let notice = Notice {
        kind: GENERIC_INFORMATION,
        producer: FROM_CHANNEL_ADAPTER,
        number: LOCAL_CHANGE_TRAP.into(),
        issuer_lid: lid.into(),
        lid: lid.into(),
        local_changes: OTHER_LOCAL_CHANGES,
        capability_mask: capability_mask.into(),
        change_flags: DESCRIPTION_CHANGED.into(),
        ..Notice::new_zeroed()
    };
    mad::assemble(&[header.as_bytes(), &key_and_reserved, notice.as_bytes()])
}
