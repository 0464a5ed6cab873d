//! The one reader of files that people write: it takes them as editors and shells really save them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use flate2::bufread::MultiGzDecoder;

use crate::Error;

const MOST_BYTES: u64 = 64 << 20;
/// A log is written by a program, and may be far longer.
const MOST_LOG_BYTES: u64 = 1 << 30;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// UTF-8 or UTF-16, with or without a byte order mark, and else Windows-1252; gzipped or not. Line ends become `\n`.
pub fn read(path: &Path) -> Result<String, Error> {
    read_up_to(path, MOST_BYTES)
}

/// It counts in any letter case, and before a `.gz` too.
pub fn has_ending(file: &Path, ending: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !file.is_dir() && name.trim_end_matches(".gz").ends_with(&format!(".{ending}"))
}

pub fn read_log(path: &Path) -> Result<String, Error> {
    read_up_to(path, MOST_LOG_BYTES)
}

fn read_up_to(path: &Path, most: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).map(BufReader::new).and_then(|mut file| match file.fill_buf()?.starts_with(&GZIP) {
            true => MultiGzDecoder::new(file)
                .take(most + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| io::Error::other(format!("its gzip data is damaged or cut off ({error})"))),
            false => file.take(most + 1).read_to_end(&mut bytes),
        });
    read.map_err(|error| Error::usage(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > most {
        return Err(Error::usage(format!("{} is larger than {} MB", path.display(), most >> 20)));
    }
    // A large file is not copied unless it has to change.
    let encoding = unmarked_encoding(&bytes);
    let mut text = match encoding == UTF_8 {
        true => String::from_utf8(bytes).unwrap_or_default(),
        false => encoding.decode(&{ bytes }).0.into_owned(),
    };
    text.truncate(text.trim_end_matches('\x1a').len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\r') {
        let mut last = ' ';
        text.retain(|c| (std::mem::replace(&mut last, c), c) != ('\r', '\n'));
        text = text.replace('\r', "\n");
    }
    Ok(text)
}

fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_common_way_to_save_a_text_reads_the_same() {
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let saved = [
            "\u{feff}a = é\r\n".as_bytes().to_vec(),
            wide("\u{feff}a = é\r\n"),
            wide("a = é\n"),
            b"a = \xe9\r".to_vec(),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        for bytes in saved {
            std::fs::write(&file, &bytes).unwrap();
            assert_eq!(super::read(file.path()).unwrap(), "a = é\n", "{bytes:?}");
        }
    }
}
