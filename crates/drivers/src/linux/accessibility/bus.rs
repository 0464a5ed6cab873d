//! Makes calls on the accessibility bus (AT-SPI), and counts its events.
//!
//! Properties are read one by one: asking for all of an interface's at once crashes Qt 5.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::connection::Builder;
use zbus::wire::{DynamicType, OwnedObjectPath, OwnedVariant, Type};
use zbus::{Connection, MessageStream, block_on};

use crate::{Result, failed};

const REGISTRY: &str = "org.a11y.atspi.Registry";
const BUS: &str = "org.freedesktop.DBus";
const EVENTS: [&str; 5] = [
    "object:state-changed",
    "object:children-changed",
    "object:text-changed",
    "object:property-change",
    "window:",
];

/// The connection that serves an object, and its path there.
pub type AccessibleRef = (String, OwnedObjectPath);

fn object(owner: &str, path: &str) -> AccessibleRef {
    (owner.to_owned(), path.try_into().expect("the path is fixed"))
}

pub struct AccessibilityBus {
    connection: Connection,
    timeout: Duration,
    /// Whether a call has gone unanswered. Further ones then fail at once.
    pub is_stuck: Cell<bool>,
}

async fn open(address: &str, timeout: Duration) -> Result<Connection> {
    let opened = Builder::address(address).method_timeout(timeout).build().await;
    opened.map_err(|error| failed(format!("cannot reach the accessibility bus: {error}")))
}

/// Where the user's session has its accessibility bus.
pub fn session_address() -> Option<String> {
    block_on(async {
        let session = Connection::session().await.ok()?;
        let name = Some("org.a11y.Bus");
        let reply = session.call_method(name, "/org/a11y/bus", name, "GetAddress", &());
        reply.await.ok()?.body().deserialize().ok()
    })
}

impl AccessibilityBus {
    pub fn connect(address: &str, timeout: Duration) -> Result<Self> {
        Ok(Self { connection: block_on(open(address, timeout))?, timeout, is_stuck: Cell::new(false) })
    }

    /// Returns `None` if the object has gone or lacks the method. A short name is that of an interface of AT-SPI.
    pub async fn call<R: DeserializeOwned + Type>(
        &self,
        (owner, path): &AccessibleRef,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Option<R> {
        if self.is_stuck.get() {
            return None;
        }
        let (began, interface) = (Instant::now(), full(interface));
        let reply = self.connection.call_method(Some(&**owner), path, Some(&*interface), method, body).await;
        self.is_stuck.set(self.is_stuck.get() || (reply.is_err() && began.elapsed() >= self.timeout));
        reply.ok()?.body().deserialize().ok()
    }

    pub async fn get<R: TryFrom<OwnedVariant>>(
        &self,
        object: &AccessibleRef,
        interface: &str,
        name: &str,
    ) -> Option<R> {
        let value: OwnedVariant =
            self.call(object, "org.freedesktop.DBus.Properties", "Get", &(full(interface), name)).await?;
        value.try_into().ok()
    }

    pub async fn children(&self, object: &AccessibleRef) -> Vec<AccessibleRef> {
        self.call(object, "Accessible", "GetChildren", &()).await.unwrap_or_default()
    }

    pub async fn name(&self, object: &AccessibleRef) -> String {
        self.get(object, "Accessible", "Name").await.unwrap_or_default()
    }

    pub async fn applications(&self) -> Vec<AccessibleRef> {
        self.children(&object(REGISTRY, "/org/a11y/atspi/accessible/root")).await
    }

    pub async fn process_of(&self, (owner, _): &AccessibleRef) -> Option<u32> {
        self.call(&object(BUS, "/org/freedesktop/DBus"), BUS, "GetConnectionUnixProcessID", owner).await
    }

    pub fn has_registry(&self) -> bool {
        block_on(self.process_of(&object(REGISTRY, "/"))).is_some()
    }
}

fn full(interface: &str) -> String {
    if interface.contains('.') { interface.to_owned() } else { format!("org.a11y.atspi.{interface}") }
}

/// How many events there have been.
pub struct EventCounter(Arc<AtomicUsize>);

impl EventCounter {
    /// Programs send events only once somebody has asked for them. `sender` narrows them to one program's.
    pub fn listen(address: &str, sender: Option<&AccessibleRef>, timeout: Duration) -> Result<Self> {
        let (count, (ready, readiness)) = (Arc::new(AtomicUsize::new(0)), mpsc::channel());
        let (address, counted) = (address.to_owned(), Arc::downgrade(&count));
        let sender = sender.map(|(owner, _)| format!(",sender='{owner}'")).unwrap_or_default();
        std::thread::spawn(move || {
            block_on(async {
                let mut events = match subscribe(&address, &sender, timeout).await {
                    Ok(events) => events,
                    Err(error) => return drop(ready.send(Err(error))),
                };
                let _ = ready.send(Ok(()));
                while let (Some(Ok(_)), Some(count)) = (events.next().await, counted.upgrade()) {
                    count.fetch_add(1, Ordering::Relaxed);
                }
            });
        });
        readiness.recv().map_err(failed)?.map(|()| Self(count))
    }

    pub fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

async fn subscribe(address: &str, sender: &str, timeout: Duration) -> Result<MessageStream> {
    let bus =
        AccessibilityBus { connection: open(address, timeout).await?, timeout, is_stuck: Cell::new(false) };
    let registry = object(REGISTRY, "/org/a11y/atspi/registry");
    for kind in EVENTS {
        bus.call::<()>(&registry, "Registry", "RegisterEvent", &(kind, Vec::<String>::new(), "")).await;
    }
    for kind in ["Object", "Window"] {
        let rule = format!("type='signal',interface='org.a11y.atspi.Event.{kind}'{sender}");
        bus.call::<()>(&object(BUS, "/org/freedesktop/DBus"), BUS, "AddMatch", &rule).await;
    }
    Ok(MessageStream::from(bus.connection))
}
