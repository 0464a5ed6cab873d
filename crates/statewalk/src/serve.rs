//! Serves local files on loopback, so that they have an origin as a deployed site has.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use tiny_http::{Header, Request, Response};
use url::Url;

use crate::Error;

pub enum Site {
    Folder(PathBuf),
    /// Names and contents.
    Embedded(&'static [(&'static str, &'static str)]),
}

/// Serves until it is dropped.
pub struct Server(Arc<tiny_http::Server>);

impl Server {
    pub fn start(site: Site) -> Result<Self, Error> {
        let server = tiny_http::Server::http("127.0.0.1:0")
            .map_err(|error| Error::environment(format!("cannot serve on 127.0.0.1: {error}")))?;
        let server = Arc::new(server);
        let serving = Arc::clone(&server);
        std::thread::spawn(move || serving.incoming_requests().for_each(|request| site.answer(request)));
        Ok(Self(server))
    }

    pub fn url(&self) -> Url {
        Url::parse(&format!("http://{}/", self.0.server_addr()))
            .expect("a socket's address is a host and a port")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

impl Site {
    fn answer(&self, request: Request) {
        let header =
            |name: &str, value: &str| Header::from_bytes(name, value).expect("the request line is ASCII");
        let (address, query) = request.url().split_at(request.url().find('?').unwrap_or(request.url().len()));
        let mut name = percent_decode_str(address.trim_start_matches('/')).decode_utf8_lossy().into_owned();
        if name.is_empty() || name.ends_with('/') {
            name.push_str("index.html");
        }
        let response = match self.read(&name) {
            Some(bytes) => {
                let kind = mime_guess::from_path(&name).first_or_octet_stream();
                let is_utf8 = kind.type_() == "text" && str::from_utf8(&bytes).is_ok() && !bytes.contains(&0);
                let kind = format!("{kind}{}", if is_utf8 { "; charset=utf-8" } else { "" });
                Response::from_data(bytes).with_header(header("Content-Type", &kind))
            }
            None if self.read(&format!("{name}/index.html")).is_some() => {
                let folder = format!("/{}/{query}", address.trim_start_matches('/'));
                Response::from_string("").with_status_code(301).with_header(header("Location", &folder))
            }
            None => Response::from_string("Not found").with_status_code(404),
        };
        // The browser may have moved on.
        let _ = request.respond(response);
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
    fn only_what_is_plainly_in_the_folder_is_served() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("site")).unwrap();
        for name in ["outside", "site/.env", "site/page.html"] {
            fs::write(root.path().join(name), name).unwrap();
        }
        let site = Site::Folder(root.path().join("site"));
        assert_eq!(site.read("page.html").unwrap(), b"site/page.html");
        for name in ["../outside", ".env", root.path().join("outside").to_str().unwrap()] {
            assert_eq!(site.read(name), None, "{name}");
        }
    }
}
