//! The SA's LinkRecord: where the cable of one port leads.

use serde::{Deserialize, Serialize};
use zerocopy::big_endian::U16;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use super::mad::{self, Mad, ReplyError};

const ATTRIBUTE: u16 = 0x0020;
const BY_FROM_LID: u64 = 0x1;

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct LinkRecord {
    from_lid: U16,
    from_port: u8,
    to_port: u8,
    to_lid: U16,
}

/// All the ports of a switch go by its one LID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cable {
    pub from_lid: u16,
    pub from_port: u8,
    pub to_lid: u16,
    pub to_port: u8,
}

impl Cable {
    /// For the LID of an adapter's port, which OpenSM looks up without a search.
    pub fn request(lid: u16, transaction: u32) -> Mad {
        let record = LinkRecord { from_lid: lid.into(), ..LinkRecord::new_zeroed() };
        mad::sa_request(mad::METHOD_GET, ATTRIBUTE, BY_FROM_LID, record.as_bytes(), transaction)
    }

    /// For every cable of the fabric, once in each direction.
    pub fn table_request(transaction: u32) -> Mad {
        mad::sa_request(mad::METHOD_GET_TABLE, ATTRIBUTE, 0, &[], transaction)
    }

    pub fn from_reply(reply: &[u8]) -> Result<Cable, ReplyError> {
        mad::sa_record(reply).map(Cable::of)
    }

    pub fn from_table(reply: &[u8]) -> Result<Vec<Cable>, ReplyError> {
        Ok(mad::sa_table(reply)?.into_iter().map(Cable::of).collect())
    }

    fn of(LinkRecord { from_lid, from_port, to_port, to_lid }: LinkRecord) -> Cable {
        Cable { from_lid: from_lid.get(), from_port, to_lid: to_lid.get(), to_port }
    }
}
