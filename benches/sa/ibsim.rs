//! A host on ibsim's fabric. It uses the simulator's own sockets, as `libumad2sim` does for OpenSM.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::time::Duration;

use nodedescd::model::Guid;
use nodedescd::wire::mad::{Class, Mad};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
enum Command {
    Connect = 1,
    Disconnect = 2,
    NodeInfo = 7,
    PortInfo = 8,
}

/// ibsim's `struct sim_ctl`.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Control {
    magic: u32,
    client: u32,
    /// Zero in the reply to a command that failed.
    command: u32,
    length: u32,
    data: [u8; 64],
}

/// ibsim's `struct sim_request`. Its numbers are big-endian, and a LID takes the first half of its field.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Packet {
    to_lid: [u8; 2],
    lid_padding: [u8; 2],
    /// Zero has ibsim fill it in.
    from_lid: [u8; 2],
    more_lid_padding: [u8; 2],
    to_queue_pair: [u8; 4],
    from_queue_pair: [u8; 4],
    status: [u8; 4],
    padding: [u8; 4],
    length: [u8; 8],
    mad: Mad,
}

pub struct Host {
    connection: Connection,
    packets: UnixDatagram,
    pub node_guid: Guid,
    pub port_guid: Guid,
    pub lid: u16,
    pub capability_mask: u32,
    pub sm_lid: u16,
}

impl Host {
    /// Acts as `node`, in the ibsim whose `IBSIM_SOCKNAME` is `simulator`. Each needs a `number` of its own.
    pub fn attach(simulator: &str, node: &str, number: u32) -> io::Result<Host> {
        // ibsim takes this for a process id, but only names sockets by it. Real ones end at 2^22.
        let pid = (1 << 22) + number;
        let packets = bind(&format!("{simulator}:in{pid}"))?;
        let mut connection = Connection { socket: bind(&format!("{simulator}:ctl{pid}"))?, client: u32::MAX };
        connection.socket.connect_addr(&address(&format!("{simulator}:ctl"))?)?;
        let (queue_pair, is_sm) = (0, 0);
        let request = [[pid, queue_pair, is_sm].as_bytes(), node.as_bytes()].concat();
        connection.client = u32::from_ne_bytes(field(&connection.ask(Command::Connect, &request)?, 0));
        packets.connect_addr(&address(&format!("{simulator}:out{}", connection.client))?)?;

        // The offsets are those of the InfiniBand attributes.
        let node_guid = u64::from_be_bytes(field(&connection.ask(Command::NodeInfo, &[])?, 12));
        let port_info = connection.ask(Command::PortInfo, &[])?;
        Ok(Host {
            connection,
            packets,
            node_guid: Guid(node_guid),
            // ibsim adds the port's number, and leaves the field out of this NodeInfo.
            port_guid: Guid(node_guid + 1),
            lid: u16::from_be_bytes(field(&port_info, 16)),
            sm_lid: u16::from_be_bytes(field(&port_info, 18)),
            capability_mask: u32::from_be_bytes(field(&port_info, 20)),
        })
    }

    pub fn send_to_sm(&self, class: Class, mad: &Mad) -> io::Result<()> {
        self.send_to_sm_as(0, class, mad)
    }

    /// A reply goes to the node with that LID.
    pub fn send_to_sm_as(&self, lid: u16, class: Class, mad: &Mad) -> io::Result<()> {
        let packet = Packet {
            from_lid: lid.to_be_bytes(),
            to_lid: self.sm_lid.to_be_bytes(),
            to_queue_pair: class.queue_pair.to_be_bytes(),
            from_queue_pair: class.queue_pair.to_be_bytes(),
            length: (mad.len() as u64).to_be_bytes(),
            mad: *mad,
            ..Packet::new_zeroed()
        };
        self.packets.send(packet.as_bytes()).map(drop)
    }

    pub fn receive(&self) -> io::Result<Mad> {
        let mut packet = Packet::new_zeroed();
        self.packets.recv(packet.as_mut_bytes())?;
        (packet.status == [0; 4]).then_some(packet.mad).ok_or(io::Error::other("ibsim dropped a MAD"))
    }
}

impl Drop for Host {
    /// ibsim has room for ten clients.
    fn drop(&mut self) {
        self.connection.ask(Command::Disconnect, &[]).ok();
    }
}

struct Connection {
    socket: UnixDatagram,
    client: u32,
}

impl Connection {
    fn ask(&self, command: Command, data: &[u8]) -> io::Result<[u8; 64]> {
        let mut control =
            Control { magic: 0xdead_beef, client: self.client, command: command as u32, length: 64, data: [0; 64] };
        control.data[..data.len()].copy_from_slice(data);
        self.socket.send(control.as_bytes())?;
        self.socket.recv(control.as_mut_bytes())?;
        (control.command != 0).then_some(control.data).ok_or(io::Error::other("ibsim refused a command"))
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[offset + index])
}

/// ibsim counts the final NUL as part of a name.
fn address(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("{name}\0"))
}

fn bind(name: &str) -> io::Result<UnixDatagram> {
    let socket = UnixDatagram::bind_addr(&address(name)?)?;
    socket.set_read_timeout(Some(TIMEOUT))?;
    Ok(socket)
}
