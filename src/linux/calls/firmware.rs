//! What a card says of its firmware.

use neli::consts::genl::{Cmd, NlAttrType};
use neli::consts::nl::{GenlId, NlmF};
use neli::consts::socket::NlFamily;
use neli::genl::Genlmsghdr;
use neli::nl::{NlPayload, NlmsghdrBuilder};
use neli::socket::synchronous::NlSocketHandle;
use neli::utils::Groups;

use super::device::DeviceHandle;
use crate::wire::devlink::{self, Versions};

/// `None` unless devlink knows both the running and the stored one.
pub fn versions(device: &DeviceHandle<'_>) -> Option<Versions> {
    let pci_address = device.identity.pci_address.as_deref()?;
    // neli's router would start a thread, and this program forks.
    let socket = NlSocketHandle::connect(NlFamily::Generic, None, Groups::empty()).ok()?;
    let family = devlink::family(&ask(&socket, GenlId::Ctrl.into(), devlink::family_request()?)?)?;
    Versions::from_reply(&ask(&socket, family, devlink::info_request(pci_address)?)?)
}

/// `None` if the kernel refuses.
fn ask<Command: Cmd + Clone, Attribute: NlAttrType + Clone>(
    socket: &NlSocketHandle,
    family: u16,
    request: Genlmsghdr<Command, Attribute>,
) -> Option<Genlmsghdr<Command, Attribute>> {
    let header = NlmsghdrBuilder::default().nl_type(family).nl_flags(NlmF::REQUEST);
    socket.send(&header.nl_payload(NlPayload::Payload(request)).build().ok()?).ok()?;
    let (mut replies, _) = socket.recv::<u16, Genlmsghdr<Command, Attribute>>().ok()?;
    replies.next()?.ok()?.get_payload().cloned()
}
