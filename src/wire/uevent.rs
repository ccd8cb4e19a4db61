//! The kernel's device events.

/// The kernel's own group. udevd repeats its events, later, on another.
pub const KERNEL_GROUP: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uevent {
    /// An RDMA device came, went, or changed its name or its namespace.
    Device,
    UmadAdded,
}

impl Uevent {
    /// `None` for the events of other subsystems.
    pub fn parse(datagram: &[u8]) -> Option<Uevent> {
        let has = |wanted: &[u8]| datagram.split(|&byte| byte == 0).any(|field| field == wanted);
        if has(b"SUBSYSTEM=infiniband") {
            Some(Uevent::Device)
        } else {
            (has(b"SUBSYSTEM=infiniband_mad") && has(b"ACTION=add")).then_some(Uevent::UmadAdded)
        }
    }
}
