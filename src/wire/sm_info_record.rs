//! The SA's SMInfoRecord, which says who a fabric's SM is.

use zerocopy::big_endian::{U16, U64};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use super::mad::{self, Mad, ReplyError};
use crate::model::Guid;

const ATTRIBUTE: u16 = 0x0018;
const BY_LID: u64 = 0x1;

/// The part of the record that we read.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct SmInfoRecord {
    lid: U16,
    reserved: U16,
    guid: U64,
}

/// OpenSM answers this without a search.
pub fn request(sm_lid: u16, transaction: u32) -> Mad {
    let record = SmInfoRecord { lid: sm_lid.into(), ..SmInfoRecord::new_zeroed() };
    mad::sa_request(mad::METHOD_GET, ATTRIBUTE, BY_LID, record.as_bytes(), transaction)
}

/// The GUID of the SM's port.
pub fn from_reply(reply: &[u8]) -> Result<Guid, ReplyError> {
    mad::sa_record(reply).map(|record: SmInfoRecord| Guid(record.guid.get()))
}
