//! The SA's PathRecord. Only whether it comes is of interest.

use zerocopy::big_endian::U16;
use zerocopy::{Immutable, IntoBytes};

use super::mad::{self, Mad};

const ATTRIBUTE: u16 = 0x0035;
const BY_BOTH_LIDS: u64 = 0x30;

/// The start of the record.
#[derive(IntoBytes, Immutable)]
#[repr(C)]
struct PathRecord {
    service_and_gids: [u8; 40],
    destination: U16,
    source: U16,
}

/// For the path from a port to itself, which OpenSM answers without a search.
pub fn request_to_self(lid: u16, transaction: u32) -> Mad {
    let record = PathRecord { service_and_gids: [0; 40], destination: lid.into(), source: lid.into() };
    mad::sa_request(mad::METHOD_GET, ATTRIBUTE, BY_BOTH_LIDS, record.as_bytes(), transaction)
}
