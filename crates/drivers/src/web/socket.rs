//! A WebSocket with a thread of its own, which listens while its owner waits for something else.

use std::io::ErrorKind;
use std::net::TcpStream;
use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::time::Duration;

use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message};
use url::Url;

/// One thread reads and writes, since a TLS stream cannot be split. It looks for something to write this often.
const TURN: Duration = Duration::from_millis(1);
const HANDSHAKE: Duration = Duration::from_secs(10);

/// Returns where to put what is to be sent; dropping that closes the socket. `hear` may answer, and is dropped when
/// the other side has gone.
pub fn connect(
    address: &str,
    mut hear: impl FnMut(&str) -> Option<String> + Send + 'static,
) -> Result<Sender<String>, String> {
    let places = Url::parse(address).map_err(said)?.socket_addrs(|| None).map_err(said)?;
    let mut attempts = places.iter().map(|place| TcpStream::connect_timeout(place, HANDSHAKE).map_err(said));
    let first = attempts.next().ok_or("there is no such host")?;
    let stream = first.or_else(|error| attempts.find(Result::is_ok).unwrap_or(Err(error)))?;
    let raw = stream.try_clone().map_err(said)?;
    raw.set_nodelay(true).and_then(|()| raw.set_read_timeout(Some(HANDSHAKE))).map_err(said)?;
    let config = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
    let (mut socket, _) =
        tungstenite::client_tls_with_config(address, stream, Some(config), None).map_err(said)?;
    raw.set_read_timeout(Some(TURN)).map_err(said)?;
    let (sender, outbox) = channel::<String>();
    std::thread::spawn(move || -> Option<()> {
        loop {
            let text = match outbox.try_recv() {
                Ok(text) => Some(text),
                Err(TryRecvError::Disconnected) => return socket.close(None).ok(),
                Err(TryRecvError::Empty) => match socket.read() {
                    Ok(Message::Text(text)) => hear(&text),
                    Err(Error::Io(error))
                        if matches!(
                            error.kind(),
                            ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                        ) =>
                    {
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

fn said(error: impl ToString) -> String {
    error.to_string()
}
