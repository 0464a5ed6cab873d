//! Serves local files on loopback, so that they have an origin as a deployed site has.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::thread;

use percent_encoding::percent_decode_str;
use statewalk_ui::Cancel;
use url::Url;

use crate::Result;

/// The length of the longest address that Chromium sends.
const LONGEST_LINE: u64 = 2 << 20;

pub enum StaticSite {
    Folder(PathBuf),
    /// The name and the content of each file.
    Embedded(&'static [(&'static str, &'static str)]),
}

/// Serves until it is dropped. It reads only the first line of a request, so no cookie that a page sets can break it.
pub struct FileServer {
    address: SocketAddr,
    stop: Cancel,
}

impl FileServer {
    pub fn start(site: StaticSite) -> Result<Self> {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) =
            bound.map_err(|error| environment!("cannot serve on 127.0.0.1: {error}"))?;
        let (site, stop) = (Arc::new(site), Cancel::default());
        let stopped = stop.clone();
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !stopped.is_set()).flatten() {
                let site = Arc::clone(&site);
                // The browser may have moved on, so an error is ignored.
                thread::spawn(move || site.serve(&stream));
            }
        });
        Ok(Self { address, stop })
    }

    pub fn url(&self) -> Url {
        Url::parse(&format!("http://{}/", self.address)).expect("a socket's address is a host and a port")
    }
}

impl Drop for FileServer {
    fn drop(&mut self) {
        self.stop.set();
        let _ = TcpStream::connect(self.address);
    }
}

impl StaticSite {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut line = String::new();
        BufReader::new(stream.take(LONGEST_LINE)).read_line(&mut line)?;
        let Some(target) = line.split_whitespace().nth(1) else { return Ok(()) };
        let (head, body) = self.answer(target);
        let head = format!("HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
        stream.write_all(&[head.as_bytes(), if line.starts_with("HEAD ") { &[] } else { &body }].concat())?;
        // Closing with the rest of the request unread would reset the connection.
        stream.shutdown(Shutdown::Write)?;
        io::copy(&mut stream, &mut io::sink()).map(drop)
    }

    /// The status with one header, and the body.
    fn answer(&self, target: &str) -> (String, Vec<u8>) {
        let (address, query) = target.split_at(target.find('?').unwrap_or(target.len()));
        let mut name = percent_decode_str(address.trim_start_matches('/')).decode_utf8_lossy().into_owned();
        if name.is_empty() || name.ends_with('/') {
            name.push_str("index.html");
        }
        match self.read(&name) {
            Some(bytes) => {
                let kind = mime_guess::from_path(&name).first_or_octet_stream();
                let is_utf8 = kind.type_() == "text" && str::from_utf8(&bytes).is_ok() && !bytes.contains(&0);
                let charset = if is_utf8 { "; charset=utf-8" } else { "" };
                (format!("200 OK\r\nContent-Type: {kind}{charset}"), bytes)
            }
            None if self.read(&format!("{name}/index.html")).is_some() => {
                (format!("301 Moved\r\nLocation: /{}/{query}", address.trim_start_matches('/')), Vec::new())
            }
            None => ("404 Not Found\r\nContent-Type: text/plain".to_owned(), b"Not found".into()),
        }
    }

    /// Nothing outside the folder is served, and nothing hidden in it.
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        let is_plain = |part: Component<'_>| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
        match self {
            Self::Folder(folder) => {
                Path::new(name).components().all(is_plain).then(|| fs::read(folder.join(name)).ok())?
            }
            Self::Embedded(files) => {
                files.iter().find(|(each, _)| *each == name).map(|(_, text)| text.as_bytes().to_vec())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_that_is_not_ascii_does_no_harm() {
        let server = FileServer::start(StaticSite::Embedded(&[("index.html", "Hello")])).unwrap();
        let mut stream = TcpStream::connect(server.address).unwrap();
        stream.write_all("GET /?a HTTP/1.1\r\nCookie: name=Zoë\r\n\r\n".as_bytes()).unwrap();
        let reply = io::read_to_string(stream).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200 ") && reply.ends_with("\r\n\r\nHello"), "{reply}");
    }

    #[test]
    fn only_what_is_plainly_in_the_folder_is_served() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("site")).unwrap();
        for name in ["outside", "site/.env", "site/page.html"] {
            fs::write(root.path().join(name), name).unwrap();
        }
        let site = StaticSite::Folder(root.path().join("site"));
        assert_eq!(site.read("page.html").unwrap(), b"site/page.html");
        for name in ["../outside", ".env", root.path().join("outside").to_str().unwrap()] {
            assert_eq!(site.read(name), None, "{name}");
        }
    }
}
