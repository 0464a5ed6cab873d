//! Serves a folder of test pages on a free loopback port, and remembers what it was asked for.
//!
//! A query changes the answer to any path: `status=500`, `delay=MS`, `to=URL` (a redirect), `keeping=URL` (one that keeps
//! the method), `sandbox`. A PUT
//! replaces what a path answers, for as long as the site is served.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use url::Url;

use crate::{App, Reply, Request};

pub struct StaticSite(App);

impl StaticSite {
    pub fn serve(folder: impl Into<PathBuf>) -> Self {
        let (folder, kept) = (folder.into(), Mutex::new(HashMap::new()));
        Self(App::serve(move |request| {
            if request.method == "PUT" {
                kept.lock().unwrap().insert(request.address.clone(), request.body.clone().into_bytes());
            }
            let content = kept.lock().unwrap().get(&request.address).cloned();
            answer(&request.address, &folder, content)
        }))
    }

    pub fn url(&self, page: &str) -> String {
        self.0.url() + page
    }

    pub fn asked(&self) -> Vec<Request> {
        self.0.requests()
    }

    pub fn was_asked_for(&self, part: &str) -> bool {
        self.asked().iter().any(|asked| asked.address.contains(part))
    }
}

fn answer(address: &str, folder: &Path, kept: Option<Vec<u8>>) -> Reply {
    let url = Url::parse(&format!("http://site{address}")).unwrap();
    let file = folder.join(Some(&url.path()[1..]).filter(|path| !path.is_empty()).unwrap_or("index.html"));
    let content = kept.map_or_else(|| fs::read(&file), Ok);
    let status = if content.is_ok() || url.query().is_some() { 200 } else { 404 };
    let kind = mime_guess::from_path(&file).first_or_text_plain();
    let headers = vec![("Content-Type", format!("{kind}; charset=utf-8"))];
    let mut reply = Reply { status, body: content.unwrap_or(b"nothing".into()), headers };
    for (name, value) in url.query_pairs() {
        match &*name {
            "status" => reply.status = value.parse().unwrap(),
            "delay" => thread::sleep(Duration::from_millis(value.parse().unwrap())),
            "to" => reply = Reply { status: 302, ..reply }.with("Location", value),
            "keeping" => reply = Reply { status: 307, ..reply }.with("Location", value),
            "sandbox" => reply = reply.with("Content-Security-Policy", "sandbox"),
            _ => {}
        }
    }
    reply
}
