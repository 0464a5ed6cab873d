//! Serves a folder of test pages on a free loopback port, and remembers what it was asked for.
//!
//! A query changes the answer to any path: `status=500`, `delay=MS`, `to=URL` (a redirect), `keeping=URL` (one that keeps
//! the method), `sandbox`. A PUT
//! replaces what a path answers, for as long as the site is served.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tiny_http::{Header, Method, Request, Response, Server};
use url::Url;

#[derive(Clone, Debug)]
pub struct ReceivedRequest {
    /// The path and the query.
    pub address: String,
    /// Each as `name: value`, with the name in lower case.
    pub headers: Vec<String>,
}

pub struct StaticSite {
    server: Arc<Server>,
    asked: Arc<Mutex<Vec<ReceivedRequest>>>,
}

impl StaticSite {
    pub fn serve(folder: impl Into<PathBuf>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a loopback port is free"));
        let site = Self { server: Arc::clone(&server), asked: Arc::default() };
        let (folder, asked) = (folder.into(), Arc::clone(&site.asked));
        thread::spawn(move || {
            let mut kept = HashMap::new();
            for mut request in server.incoming_requests() {
                if *request.method() == Method::Put {
                    let content = std::io::read_to_string(request.as_reader()).unwrap_or_default();
                    kept.insert(request.url().to_owned(), content.into_bytes());
                }
                let headers = request.headers().iter();
                let headers =
                    headers.map(|each| format!("{}: {}", each.field.to_string().to_lowercase(), each.value));
                asked
                    .lock()
                    .unwrap()
                    .push(ReceivedRequest { address: request.url().to_owned(), headers: headers.collect() });
                let (folder, content) = (folder.clone(), kept.get(request.url()).cloned());
                thread::spawn(move || answer(request, &folder, content));
            }
        });
        site
    }

    pub fn url(&self, page: &str) -> String {
        format!("http://{}/{page}", self.server.server_addr())
    }

    pub fn asked(&self) -> Vec<ReceivedRequest> {
        self.asked.lock().unwrap().clone()
    }

    pub fn was_asked_for(&self, part: &str) -> bool {
        self.asked().iter().any(|asked| asked.address.contains(part))
    }
}

impl Drop for StaticSite {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(request: Request, folder: &Path, kept: Option<Vec<u8>>) {
    let url = Url::parse(&format!("http://site{}", request.url())).unwrap();
    let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
    let file = folder.join(Some(&url.path()[1..]).filter(|path| !path.is_empty()).unwrap_or("index.html"));
    let content = kept.map_or_else(|| fs::read(&file), Ok);
    let status = if content.is_ok() || url.query().is_some() { 200 } else { 404 };
    let kind = mime_guess::from_path(&file).first_or_text_plain();
    let mut response = Response::from_data(content.unwrap_or(b"nothing".into()))
        .with_status_code(status)
        .with_header(header("Content-Type", &format!("{kind}; charset=utf-8")));
    for (name, value) in url.query_pairs() {
        match &*name {
            "status" => response = response.with_status_code(value.parse::<u16>().unwrap()),
            "delay" => thread::sleep(Duration::from_millis(value.parse().unwrap())),
            "to" => response = response.with_status_code(302).with_header(header("Location", &value)),
            "keeping" => response = response.with_status_code(307).with_header(header("Location", &value)),
            "sandbox" => response.add_header(header("Content-Security-Policy", "sandbox")),
            _ => {}
        }
    }
    // The browser may have gone.
    let _ = request.respond(response);
}
