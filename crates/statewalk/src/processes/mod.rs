//! Child processes that read lines and answer in lines: an SMT solver, and a program that is being learned.

pub mod solver;
pub mod stdio;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::Duration;

use statewalk_drivers::process::{Ending, Supervised};

const LONGEST_LINE: u64 = 1 << 20;

/// Neither sending nor receiving can block for longer than the caller allows.
pub struct LineProcess {
    // It is closed first, so that the program can end by itself.
    input: Sender<String>,
    lines: Receiver<String>,
    process: Supervised,
}

/// A byte that is not UTF-8 is written as `\xe9`, so that lines which differ stay apart.
fn escaped(line: &[u8]) -> String {
    line.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

impl LineProcess {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut process =
            Supervised::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()), Ending::Ask)?;
        let (mut pipe, output) = process.pipes().ok_or_else(|| io::Error::other("it has no pipes"))?;
        let ((input, texts), (sender, lines)) = (channel::<String>(), sync_channel(64));
        std::thread::spawn(move || texts.iter().try_for_each(|text| pipe.write_all(text.as_bytes())));
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while let Ok(1..) = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)
                && sender.send(escaped(&line)).is_ok()
            {
                line.clear();
            }
        });
        Ok(Self { input, lines, process })
    }

    /// Sending never fails. If the process has ended, the next `receive` says so.
    pub fn send(&self, text: &str) {
        let _ = self.input.send(format!("{text}\n"));
    }

    pub fn receive(&self, timeout: Duration) -> Result<String, RecvTimeoutError> {
        self.lines.recv_timeout(timeout)
    }

    /// Waits briefly for the process to end, and gives its status for a message, as in ` (exit status: 1)`.
    pub fn exit_status(&mut self) -> String {
        for _ in 0..100 {
            match self.process.status() {
                Some(status) => return format!(" ({status})"),
                None => std::thread::sleep(Duration::from_millis(5)),
            }
        }
        String::new()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_that_differ_in_a_stray_byte_stay_apart() {
        assert_eq!(super::escaped(b"caf\xc3\xa9\tcaf\xe9\n"), "café\tcaf\\xe9\n");
    }
}
