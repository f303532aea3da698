//! Asks the OS which user holds the other end of a TCP connection.

use std::net::SocketAddr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PeerUser {
    Same,
    Other,
    Unknown,
}

pub async fn peer_user(ours: SocketAddr, theirs: SocketAddr) -> PeerUser {
    let plain = |address: SocketAddr| SocketAddr::new(address.ip().to_canonical(), address.port());
    match os::is_same_user(plain(ours), plain(theirs)).await {
        Some(true) => PeerUser::Same,
        Some(false) => PeerUser::Other,
        None => PeerUser::Unknown,
    }
}

/// One exact `sock_diag(7)` lookup: microseconds, however many sockets are open.
#[cfg(target_os = "linux")]
mod os {
    use std::net::{IpAddr, SocketAddr};

    use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

    const SOCK_DIAG_BY_FAMILY: u16 = 20;
    const NLM_F_REQUEST: u16 = 1;
    const IPPROTO_TCP: u8 = 6;
    const TCP_LISTEN: u8 = 10;
    const REQUEST_BYTES: u32 = 72;
    // Offsets in the answer: `nlmsghdr`, then `inet_diag_msg`.
    const TYPE: usize = 4;
    const STATE: usize = 17;
    const UID: usize = 80;
    const INODE: usize = 84;

    pub async fn is_same_user(ours: SocketAddr, theirs: SocketAddr) -> Option<bool> {
        let protocol = Some(netlink::SOCK_DIAG);
        let kernel =
            net::socket_with(AddressFamily::NETLINK, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol).ok()?;
        net::send(&kernel, &request(theirs, ours), SendFlags::empty()).ok()?;
        let mut answer = [0; 512];
        // The kernel answers within `send`, so this does not wait.
        net::recv(&kernel, &mut answer, RecvFlags::DONTWAIT).ok()?;
        let word = |at: usize| u32::from_ne_bytes(std::array::from_fn(|i| answer[at + i]));
        // A socket that its owner has closed has no inode, and passes for root's.
        let found = answer[TYPE..TYPE + 2] == SOCK_DIAG_BY_FAMILY.to_ne_bytes() && word(INODE) != 0;
        (found && answer[STATE] != TCP_LISTEN).then(|| word(UID) == rustix::process::geteuid().as_raw())
    }

    fn request(source: SocketAddr, destination: SocketAddr) -> Vec<u8> {
        let family = if source.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
        let padded = |address: SocketAddr| match address.ip() {
            IpAddr::V4(ip) => [&ip.octets()[..], &[0; 12]].concat(),
            IpAddr::V6(ip) => ip.octets().to_vec(),
        };
        let (sequence_and_pid, all_states, any_interface, no_cookie) = ([0; 8], [0xff; 4], [0; 4], [0xff; 8]);
        [
            &REQUEST_BYTES.to_ne_bytes()[..],
            &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
            &NLM_F_REQUEST.to_ne_bytes(),
            &sequence_and_pid,
            &[family.as_raw() as u8, IPPROTO_TCP, 0, 0],
            &all_states,
            &source.port().to_be_bytes(),
            &destination.port().to_be_bytes(),
            &padded(source),
            &padded(destination),
            &any_interface,
            &no_cookie,
        ]
        .concat()
    }
}

#[cfg(not(target_os = "linux"))]
mod os {
    use std::net::SocketAddr;

    use netstat2::{AddressFamilyFlags, ProtocolFlags, ProtocolSocketInfo};
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    pub async fn is_same_user(ours: SocketAddr, theirs: SocketAddr) -> Option<bool> {
        tokio::task::spawn_blocking(move || compare_owners(ours, theirs)).await.ok()?
    }

    fn compare_owners(ours: SocketAddr, theirs: SocketAddr) -> Option<bool> {
        let families = AddressFamilyFlags::IPV4 | AddressFamilyFlags::IPV6;
        let socket = netstat2::iterate_sockets_info(families, ProtocolFlags::TCP).ok()?.flatten().find(|socket| {
            matches!(&socket.protocol_socket_info, ProtocolSocketInfo::Tcp(tcp)
                if SocketAddr::new(tcp.local_addr.to_canonical(), tcp.local_port) == theirs
                    && SocketAddr::new(tcp.remote_addr.to_canonical(), tcp.remote_port) == ours)
        })?;
        let pids = [*socket.associated_pids.first()?, std::process::id()].map(Pid::from_u32);
        let mut system = System::new().ok()?;
        let users = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), false, users);
        Some(system.process(pids[0])?.user_id()? == system.process(pids[1])?.user_id()?)
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[tokio::test]
    async fn our_own_connection_is_ours_until_it_closes() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let ours = listener.local_addr().unwrap();
        let caller = TcpStream::connect(ours).unwrap();
        let (_accepted, theirs) = listener.accept().unwrap();
        assert_eq!(peer_user(ours, theirs).await, PeerUser::Same);
        drop(caller);
        assert_eq!(peer_user(ours, theirs).await, PeerUser::Unknown);
    }
}
