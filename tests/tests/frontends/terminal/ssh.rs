//! A real `sshd` of our own on the loopback interface, and a relay that makes the way to it slow.

use std::{
    fs,
    io::{Read, Write},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    os::fd::OwnedFd,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use super::emulator::Emulator;

/// The way between `ssh` and `sshd`.
#[derive(Clone, Copy)]
pub struct Line {
    pub bits_per_second: f64,
    pub round_trip: Duration,
}

/// Serves one connection, with keys that last as long as it does.
pub struct Sshd {
    folder: TempDir,
    port: u16,
}

impl Sshd {
    pub fn start(line: Option<Line>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().display();
        for key in ["host", "user"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.path().join(key));
            assert!(keygen.status().expect("ssh-keygen, of openssh-client").success());
        }
        let host_key = fs::read_to_string(folder.path().join("host.pub")).unwrap();
        fs::write(folder.path().join("known_hosts"), format!("throwaway {host_key}")).unwrap();
        let settings = format!(
            "HostKey {path}/host\nAuthorizedKeysFile {path}/user.pub\nStrictModes no\nUsePAM no\nPrintMotd no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nDisableForwarding yes\nPermitUserRC no\n"
        );
        fs::write(folder.path().join("sshd_config"), settings).unwrap();
        if rustix::process::geteuid().is_root() {
            // sshd insists on this empty folder, which otherwise only its service makes.
            fs::create_dir_all("/run/sshd").unwrap();
        }

        // In inetd mode sshd is handed its connection and ends with it, so no port is guessed and no daemon left.
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.arg("-i").arg("-f").arg(folder.path().join("sshd_config")).arg("-E").arg(folder.path().join("log"));
        let direct = accept_one(move |stream| {
            sshd.stdin(OwnedFd::from(stream.try_clone().unwrap())).stdout(OwnedFd::from(stream)).stderr(Stdio::null());
            sshd.status().expect("sshd, of openssh-server");
        });
        let port = line.map_or(direct, |line| {
            accept_one(move |client| {
                let server = TcpStream::connect((Ipv4Addr::LOCALHOST, direct)).unwrap();
                server.set_nodelay(true).unwrap();
                carry(client.try_clone().unwrap(), server.try_clone().unwrap(), line);
                carry(server, client, line);
            })
        });
        Self { folder, port }
    }

    /// `ssh`, with a `-t` or `-T`, to run a command.
    pub fn ssh(&self, terminal_flag: &str, command: &str) -> pty_process::blocking::Command {
        let (path, port) = (self.folder.path().display(), self.port);
        let options = format!(
            "-F none -p {port} -i {path}/user -o UserKnownHostsFile={path}/known_hosts -o HostKeyAlias=throwaway \
             -o IdentitiesOnly=yes -o IdentityAgent=none -o BatchMode=yes {terminal_flag} 127.0.0.1"
        );
        Emulator::command("ssh").args(options.split_whitespace()).arg(command)
    }
}

/// Gives the port.
fn accept_one(serve: impl FnOnce(TcpStream) + Send + 'static) -> u16 {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        let (stream, _) = listener.accept().unwrap();
        stream.set_nodelay(true).unwrap();
        drop(listener);
        serve(stream);
    });
    port
}

/// One direction of the relay. Its queue has no limit, like the worst of real ones.
fn carry(mut from: TcpStream, mut to: TcpStream, line: Line) {
    let (queue, arrivals) = mpsc::channel::<(Instant, Vec<u8>)>();
    thread::spawn(move || {
        let (mut packet, mut free_at) = ([0; 1448], Instant::now());
        while let Ok(length @ 1..) = from.read(&mut packet) {
            free_at = free_at.max(Instant::now()) + Duration::from_secs_f64(length as f64 * 8.0 / line.bits_per_second);
            let _ = queue.send((free_at + line.round_trip / 2, packet[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        for (at, packet) in arrivals {
            thread::sleep(at.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&packet);
        }
        let _ = to.shutdown(Shutdown::Both);
    });
}
