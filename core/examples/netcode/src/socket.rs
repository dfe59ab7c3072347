//! Loopback UDP, made as bad as a poor line.

use std::{
    collections::VecDeque,
    io,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    time::{Duration, Instant},
};

use gardariki_core::math::Random;
use ggrs::Message;

/// One packet in so many is lost.
const LOSS: usize = 10;

pub struct PoorLine {
    socket: UdpSocket,
    delay: Duration,
    random: Random,
    /// Each with the time at which it leaves.
    waiting: VecDeque<(Instant, SocketAddr, Vec<u8>)>,
}

impl PoorLine {
    /// On any free port, which it also gives.
    pub fn open(delay: Duration) -> io::Result<(Self, SocketAddr)> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        Ok((Self { socket, delay, random: Random::new(address.port().into()), waiting: VecDeque::new() }, address))
    }
}

impl ggrs::NonBlockingSocket<SocketAddr> for PoorLine {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        let bytes = bincode::serialize(message).ok().filter(|_| self.random.below(LOSS) != 0);
        self.waiting.extend(bytes.map(|bytes| (Instant::now() + self.delay, *to, bytes)));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        while let Some((_, to, bytes)) = self.waiting.pop_front_if(|(leaves, ..)| *leaves <= Instant::now()) {
            // One that cannot be sent is one more that is lost.
            _ = self.socket.send_to(&bytes, to);
        }
        let (mut messages, mut buffer) = (Vec::new(), [0; 4096]);
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            messages.extend(bincode::deserialize(&buffer[..length]).map(|message| (from, message)));
        }
        messages
    }
}
