//! A simulated Android device behind the real `adb`. It speaks the protocol of a device on the network, and gives each
//! command line to a real shell, so that a fault in quoting shows.

mod system;

use std::fs;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use crate::BackgroundService;
use system::PhoneSystem;

pub const PACKAGE: &str = "org.example.guestbook";
const VERSION: u32 = 0x0100_0001;
const LONGEST_MESSAGE: u32 = 1 << 20;
const BANNER: &[u8] = b"device::ro.product.model=simulated;";

pub struct SimulatedPhone {
    /// An `adb` server of its own, which looks for no other device.
    pub server: BackgroundService,
    system: Arc<Mutex<PhoneSystem>>,
}

impl SimulatedPhone {
    pub fn start() -> Self {
        let mut adb = Command::new("adb");
        let searches = ["ADB_LOCAL_TRANSPORT_MAX_PORT", "ADB_EMU", "ADB_MDNS", "ADB_USB"];
        adb.envs(searches.map(|search| (search, "0")));
        let server = BackgroundService::start(adb, &["-P", "PORT", "nodaemon", "server"]);
        let (listener, system) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<PhoneSystem>>::default());
        let (address, shared) = (listener.local_addr().unwrap().to_string(), Arc::clone(&system));
        std::thread::spawn(move || serve(listener.accept()?.0, &shared));
        for command in [&["connect", &address][..], &["-s", &address, "wait-for-device"]] {
            let output =
                Command::new("adb").args(["-P", &server.port.to_string()]).args(command).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        Self { server, system }
    }

    /// What has happened to it, such as `rotated` or `held`.
    pub fn has_been(&self, what: &str) -> bool {
        self.system.lock().unwrap().history.contains(what)
    }
}

fn send(stream: &mut TcpStream, command: &[u8; 4], arguments: [u32; 2], data: &[u8]) -> io::Result<()> {
    let (command, sum) = (u32::from_le_bytes(*command), data.iter().map(|&byte| u32::from(byte)).sum());
    let head = [command, arguments[0], arguments[1], data.len() as u32, sum, !command];
    stream.write_all(&[&head.map(u32::to_le_bytes).concat(), data].concat())
}

fn serve(mut stream: TcpStream, system: &Mutex<PhoneSystem>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut script = String::new();
    loop {
        let mut head = [0; 24];
        stream.read_exact(&mut head)?;
        let word = |place: usize| u32::from_le_bytes(head[place * 4..][..4].try_into().unwrap());
        let (mut data, ids) = (vec![0; word(3) as usize], [word(1); 2]);
        stream.read_exact(&mut data)?;
        match (&head[..4], String::from_utf8_lossy(&data).trim_end_matches('\0').strip_prefix("exec:")) {
            (b"CNXN", _) => send(&mut stream, b"CNXN", [VERSION, LONGEST_MESSAGE], BANNER)?,
            (b"OPEN", Some(line)) => {
                if line.contains("input text") {
                    system.lock().unwrap().history.insert("told a text in arguments");
                }
                let output = run(line, &mut system.lock().unwrap())?;
                send(&mut stream, b"OKAY", ids, &[])?;
                (!output.is_empty()).then(|| send(&mut stream, b"WRTE", ids, &output)).transpose()?;
                send(&mut stream, b"CLSE", ids, &[])?;
            }
            (b"OPEN", None) if data.starts_with(b"shell:sh") => send(&mut stream, b"OKAY", ids, &[])?,
            // Only a shell is ever written to.
            (b"WRTE", _) => {
                send(&mut stream, b"OKAY", ids, &[])?;
                script.push_str(&String::from_utf8_lossy(&data));
                if script.ends_with("exit\n") {
                    run(&std::mem::take(&mut script), &mut system.lock().unwrap())?;
                    send(&mut stream, b"CLSE", ids, &[])?;
                }
            }
            (b"OPEN", None) => send(&mut stream, b"CLSE", [0, ids[1]], &[])?,
            _ => {}
        }
    }
}

fn run(line: &str, system: &mut PhoneSystem) -> io::Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    system.files().iter().try_for_each(|(name, content)| fs::write(folder.path().join(name), content))?;
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{}\n{line}", include_str!("commands.sh"))]).current_dir(folder.path());
    let output = shell.env("PHONE", folder.path()).env("PACKAGE", PACKAGE).output()?;
    let calls = fs::read_to_string(folder.path().join("calls")).unwrap_or_default();
    for call in calls.split_terminator("\u{1}\0") {
        system.obey(&call.split_terminator('\0').collect::<Vec<_>>());
    }
    Ok([output.stdout, output.stderr].concat())
}
