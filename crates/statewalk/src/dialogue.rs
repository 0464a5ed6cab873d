//! A child process that is told lines and answers lines. Neither can block for longer than its caller likes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::Duration;

use statewalk_drivers::process::{Ending, Supervised};

const LONGEST_LINE: u64 = 1 << 20;

pub struct Dialogue {
    // It is closed first, so that the program can end by itself.
    input: Sender<String>,
    lines: Receiver<String>,
    process: Supervised,
}

/// A byte that is not UTF-8 is written as `\xe9`, so that lines which differ stay apart.
fn spelled(line: &[u8]) -> String {
    line.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

impl Dialogue {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut process =
            Supervised::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()), Ending::Ask)?;
        let (mut pipe, output) = process.pipes().ok_or_else(|| io::Error::other("it has no pipes"))?;
        let ((input, texts), (sender, lines)) = (channel::<String>(), sync_channel(64));
        std::thread::spawn(move || texts.iter().try_for_each(|text| pipe.write_all(text.as_bytes())));
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while output
                .by_ref()
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                .is_ok_and(|length| length > 0)
                && sender.send(spelled(&line)).is_ok()
            {
                line.clear();
            }
        });
        Ok(Self { input, lines, process })
    }

    /// If it has ended, its output says so.
    pub fn say(&self, text: &str) {
        let _ = self.input.send(format!("{text}\n"));
    }

    pub fn hear(&self, patience: Duration) -> Result<String, RecvTimeoutError> {
        self.lines.recv_timeout(patience)
    }

    /// Once its output has ended: its status in brackets after a space, if it soon has one.
    pub fn ending(&mut self) -> String {
        let status = (0..100).find_map(|_| {
            self.process.status().or_else(|| {
                std::thread::sleep(Duration::from_millis(5));
                None
            })
        });
        status.map(|status| format!(" ({status})")).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_that_differ_in_a_stray_byte_stay_apart() {
        assert_eq!(super::spelled(b"caf\xc3\xa9\tcaf\xe9\n"), "café\tcaf\\xe9\n");
    }
}
