//! Management datagrams (MADs): the common header, and requests to the subnet administrator (SA).

use zerocopy::big_endian::{U16, U32, U64};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

pub const MAD_BYTES: usize = 256;
pub type Mad = [u8; MAD_BYTES];

/// A management class, and the queue pair (QP) that carries it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub id: u8,
    pub version: u8,
    pub queue_pair: u32,
    pub q_key: u32,
}

impl Class {
    /// Subnet management, routed by LID.
    pub const SUBNET: Class = Class { id: 0x01, version: 1, queue_pair: 0, q_key: 0 };
    pub const ADMINISTRATION: Class = Class { id: 0x03, version: 2, queue_pair: 1, q_key: 0x8001_0000 };
}

pub const METHOD_GET: u8 = 0x01;
pub const METHOD_TRAP: u8 = 0x05;
pub const METHOD_GET_TABLE: u8 = 0x12;
const METHOD_RESPONSE: u8 = 0x80;

pub const STATUS_BUSY: u16 = 0x0001;
/// What the kernel of an SM's host answers by itself, once the SM has gone.
pub const STATUS_UNSUPPORTED: u16 = 0x000c;
pub const STATUS_NO_RESOURCES: u16 = 0x0100;
pub const STATUS_NO_RECORDS: u16 = 0x0300;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Header {
    base_version: u8,
    class: u8,
    class_version: u8,
    method: u8,
    pub status: U16,
    class_specific: U16,
    /// The kernel puts the agent's number here.
    transaction_high: U32,
    transaction: U32,
    attribute: U16,
    reserved: U16,
    modifier: U32,
}

impl Header {
    pub fn new(class: Class, method: u8, attribute: u16, transaction: u32) -> Header {
        Header {
            base_version: 1,
            class: class.id,
            class_version: class.version,
            method,
            transaction: transaction.into(),
            attribute: attribute.into(),
            ..Header::new_zeroed()
        }
    }
}

/// Whether `reply` is the response to `request`.
pub fn answers(reply: &[u8], request: &[u8]) -> bool {
    let (Ok((reply, _)), Ok((request, _))) = (Header::ref_from_prefix(reply), Header::ref_from_prefix(request)) else {
        return false;
    };
    reply.method == request.method | METHOD_RESPONSE
        && (reply.class, reply.transaction, reply.attribute) == (request.class, request.transaction, request.attribute)
}

/// `parts` one after another, and then zeros.
pub fn assemble(parts: &[&[u8]]) -> Mad {
    let mut mad = [0; MAD_BYTES];
    mad.iter_mut().zip(parts.iter().copied().flatten()).for_each(|(slot, &byte)| *slot = byte);
    mad
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct SaHeader {
    pub common: Header,
    rmpp: [u8; 12],
    /// Always zero: an SM reports those who guess its key.
    key: U64,
    /// In a table, the distance between records, in units of 8 bytes.
    pub record_words: U16,
    reserved: U16,
    component_mask: U64,
}

/// A request for the records that are like `record` in the fields of `component_mask`.
pub fn sa_request(method: u8, attribute: u16, component_mask: u64, record: &[u8], transaction: u32) -> Mad {
    let header = SaHeader {
        common: Header::new(Class::ADMINISTRATION, method, attribute, transaction),
        component_mask: component_mask.into(),
        ..SaHeader::new_zeroed()
    };
    assemble(&[header.as_bytes(), record])
}

/// A query that costs the SA nothing, and that it answers even for hosts that it does not trust.
pub fn class_port_info_request(transaction: u32) -> Mad {
    const CLASS_PORT_INFO: u16 = 0x0001;
    sa_request(METHOD_GET, CLASS_PORT_INFO, 0, &[], transaction)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplyError {
    #[error("the SA's reply is cut short")]
    Truncated,
    #[error("the SA's reply has status {0:#06x}")]
    Status(u16),
}

/// The header and the records of an SA's reply. An error echoes the request, so it has no records.
pub fn sa_reply(reply: &[u8]) -> Result<(&SaHeader, &[u8]), ReplyError> {
    let (header, records) = SaHeader::ref_from_prefix(reply).or(Err(ReplyError::Truncated))?;
    match header.common.status.get() {
        0 => Ok((header, records)),
        status => Err(ReplyError::Status(status)),
    }
}

/// The record of a reply to a Get.
pub fn sa_record<Record: FromBytes>(reply: &[u8]) -> Result<Record, ReplyError> {
    first_record(sa_reply(reply)?.1)
}

/// The records of a reply to a GetTable, whose segments the kernel has joined.
pub fn sa_table<Record: FromBytes>(reply: &[u8]) -> Result<Vec<Record>, ReplyError> {
    let (header, records) = sa_reply(reply)?;
    // An empty table gives no distance.
    let distance = usize::from(header.record_words.get()).max(1) * 8;
    let is_padding = |bytes: &&[u8]| bytes.iter().all(|&byte| byte == 0);
    records.chunks(distance).filter(|bytes| !is_padding(bytes)).map(first_record).collect()
}

fn first_record<Record: FromBytes>(bytes: &[u8]) -> Result<Record, ReplyError> {
    Record::read_from_prefix(bytes).map(|(record, _)| record).or(Err(ReplyError::Truncated))
}
