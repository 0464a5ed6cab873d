//! Serves an app whose answers a test decides, on a free loopback port.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::{io, thread};

use tiny_http::{Header, Method, Response, Server};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and the query.
    pub address: String,
    /// Each as `name: value`, with the name in lower case.
    pub headers: Vec<String>,
    /// It is empty unless it is text.
    pub body: String,
    /// What the test has last given to [`App::set_mode`].
    pub mode: usize,
}

pub struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
    pub(crate) headers: Vec<(&'static str, String)>,
}

impl Reply {
    /// An HTML page, which any origin may ask for.
    pub fn new(status: u16, body: impl Into<String>) -> Self {
        Self { status, body: body.into().into_bytes(), headers: Vec::new() }
            .with("Content-Type", "text/html; charset=utf-8")
            .with("Cache-Control", "no-store")
            .with("Access-Control-Allow-Origin", "*")
            .with("Access-Control-Allow-Methods", "*")
    }

    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.retain(|(other, _)| *other != name);
        self.headers.push((name, value.into()));
        self
    }
}

pub struct App {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
    mode: Arc<AtomicUsize>,
}

impl App {
    /// Each request has a thread, so an answer may take its time.
    pub fn serve(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a loopback port is free"));
        let app = Self { server: Arc::clone(&server), requests: Arc::default(), mode: Arc::default() };
        let (answer, requests, mode) = (Arc::new(answer), Arc::clone(&app.requests), Arc::clone(&app.mode));
        thread::spawn(move || {
            for mut incoming in server.incoming_requests() {
                let header =
                    |each: &Header| format!("{}: {}", each.field.to_string().to_lowercase(), each.value);
                // The rest of an upgraded connection would never end.
                let has_body = matches!(incoming.method(), Method::Put | Method::Post);
                let request = Request {
                    body: has_body
                        .then(|| io::read_to_string(incoming.as_reader()).ok())
                        .flatten()
                        .unwrap_or_default(),
                    method: incoming.method().to_string(),
                    address: incoming.url().to_owned(),
                    headers: incoming.headers().iter().map(header).collect(),
                    mode: mode.load(Ordering::SeqCst),
                };
                requests.lock().unwrap().push(request.clone());
                let answer = Arc::clone(&answer);
                thread::spawn(move || {
                    let Reply { status, body, headers } = answer(&request);
                    let mut response = Response::from_data(body).with_status_code(status);
                    for (name, value) in headers {
                        response.add_header(Header::from_bytes(name, value).unwrap());
                    }
                    // The browser may have gone.
                    let _ = incoming.respond(response);
                });
            }
        });
        app
    }

    /// Answers every address with this page.
    pub fn of(page: impl Into<String>) -> Self {
        let page = page.into();
        Self::serve(move |_| Reply::new(200, &page))
    }

    pub fn port(&self) -> u16 {
        self.server.server_addr().to_ip().expect("it listens on a port").port()
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.server.server_addr())
    }

    /// It is 0 at first.
    pub fn set_mode(&self, mode: usize) {
        self.mode.store(mode, Ordering::SeqCst);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
