//! `audit`, `status --verbose` and `status --prometheus`, short of the system calls, which the lab covers.

mod asking;
mod cards;
mod fabrics;
#[path = "../fixtures/mod.rs"]
mod fixtures;
mod host_lists;
mod inventory;
mod links;
mod machines;
mod metrics;
mod names;
mod records;
mod support;

use nodedescd::model::{Guid, Text};
use nodedescd::wire::node_record::{Node, NodeKind};

/// An escape sequence, a newline, a quote, a backslash, a C1 control, a direction mark, DEL and invalid UTF-8.
const HOSTILE: &[u8] = b"\x1b[2J\n\"\\\xc2\x9b\xe2\x80\xae\x7f\xff";

fn node(kind: NodeKind, lid: u16, name: impl AsRef<[u8]>) -> Node {
    let guid = Guid(lid.into());
    Node { kind, guid, system_guid: guid, port_guid: guid, port: 1, lid, name: Text::new(name) }
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases: 2000, rng_seed, failure_persistence: None, ..Default::default() }
}
