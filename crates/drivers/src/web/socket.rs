//! A WebSocket with a thread of its own, which listens while its owner waits for something else.

use std::io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
use std::net::TcpStream;
use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::time::Duration;

use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message};
use url::Url;

/// One thread reads and writes, since a TLS stream cannot be split. It looks for something to write this often.
const POLL: Duration = Duration::from_millis(1);
const HANDSHAKE: Duration = Duration::from_secs(10);

/// Returns the sender of outgoing messages. Dropping it closes the socket. `on_message` may return an answer, and is
/// dropped when the other side has gone.
pub fn connect(
    address: &str,
    mut on_message: impl FnMut(&str) -> Option<String> + Send + 'static,
) -> Result<Sender<String>, Box<dyn std::error::Error>> {
    let places = Url::parse(address)?.socket_addrs(|| None)?;
    let mut attempts = places.iter().map(|place| TcpStream::connect_timeout(place, HANDSHAKE));
    let first = attempts.next().ok_or("there is no such host")?;
    let stream = first.or_else(|error| attempts.find(Result::is_ok).unwrap_or(Err(error)))?;
    let raw = stream.try_clone()?;
    raw.set_nodelay(true)?;
    raw.set_read_timeout(Some(HANDSHAKE))?;
    let config = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
    let (mut socket, _) = tungstenite::client_tls_with_config(address, stream, Some(config), None)?;
    raw.set_read_timeout(Some(POLL))?;
    let (sender, outbox) = channel::<String>();
    std::thread::spawn(move || -> Option<()> {
        loop {
            let text = match outbox.try_recv() {
                Ok(text) => Some(text),
                Err(TryRecvError::Disconnected) => return socket.close(None).ok(),
                Err(TryRecvError::Empty) => match socket.read() {
                    Ok(Message::Text(text)) => on_message(&text),
                    Err(Error::Io(error)) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {
                        None
                    }
                    other => other.ok().map(|_| None)?,
                },
            };
            text.map_or(Ok(()), |text| socket.send(Message::text(text))).ok()?;
        }
    });
    Ok(sender)
}
