//! The one reader of files that people write: it takes them as editors and shells really save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::Error;

const MOST_BYTES: u64 = 64 << 20;

/// UTF-8 or UTF-16, with or without a byte order mark, and else Windows-1252. Line ends become `\n`.
pub fn read(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::usage(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Error::usage(format!("{} is larger than {} MB", path.display(), MOST_BYTES >> 20)));
    }
    let (text, ..) = unmarked_encoding(&bytes).decode(&bytes);
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n"))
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
