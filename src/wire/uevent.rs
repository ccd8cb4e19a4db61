//! The kernel's device events.

/// The kernel's own group. udevd repeats its events, later, on another.
pub const KERNEL_GROUP: u32 = 1;

/// Whether an RDMA device came, went, or changed its name or its namespace; or a umad device came.
pub fn tells_of_device(datagram: &[u8]) -> bool {
    let has = |wanted: &[u8]| datagram.split(|&byte| byte == 0).any(|field| field == wanted);
    has(b"SUBSYSTEM=infiniband") || has(b"SUBSYSTEM=infiniband_mad") && has(b"ACTION=add")
}
