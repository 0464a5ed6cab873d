//! Asks the X server which windows there are, and asks the window manager to act on them. [`input`] sends real input.

pub mod input;

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, GrabMode, ImageFormat,
    MapState, PropMode, Window,
};
use x11rb::rust_connection::{DefaultStream, RustConnection};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::area::{Area, Point};
use crate::{Result, failed};

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        AT_SPI_BUS,
        WM_PROTOCOLS,
        WM_DELETE_WINDOW,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_CLOSE_WINDOW,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_ACTION_CLOSE,
        _NET_WM_ALLOWED_ACTIONS,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_MODAL,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
    }
}

pub const SOCKETS: &str = "/tmp/.X11-unix";
/// A window manager obeys a pager, where it may ignore a program.
const AS_PAGER: u32 = 2;
/// Toolkits keep small windows for grabs and for the focus.
const SMALLEST_POPUP: i32 = 12;
const CROSSHAIR: u16 = 34;

/// A window that the window manager manages.
#[derive(Clone, Debug)]
pub struct X11Window {
    pub id: Window,
    pub title: String,
    pub area: Area,
    /// Qt says so only here.
    pub is_modal: bool,
    pub has_owner: bool,
    pub process: Option<u32>,
}

pub struct X11Display {
    pub connection: RustConnection,
    pub root: Window,
    pub area: Area,
    atoms: Atoms,
}

impl X11Display {
    pub fn on(socket: UnixStream) -> Result<Self> {
        let (stream, _) = DefaultStream::from_unix_stream(socket).map_err(failed)?;
        Self::new(RustConnection::connect_to_stream(stream, 0).map_err(failed)?, 0)
    }

    /// A server that has no socket file.
    pub fn on_abstract(display: &str) -> Result<Self> {
        let address = SocketAddr::from_abstract_name(format!("{SOCKETS}/{}", display.replace(':', "X")));
        Self::on(address.and_then(|address| UnixStream::connect_addr(&address)).map_err(failed)?)
    }

    pub fn of_user() -> Result<Self> {
        match RustConnection::connect(None) {
            Ok((connection, number)) => Self::new(connection, number),
            Err(error) => Self::on_abstract(&std::env::var("DISPLAY").unwrap_or_default()).map_err(|_| {
                failed(format!("--attach needs an X display, and $DISPLAY names none that answers: {error}"))
            }),
        }
    }

    fn new(connection: RustConnection, number: usize) -> Result<Self> {
        let atoms = Atoms::new(&connection).map_err(failed)?.reply().map_err(failed)?;
        let display = &connection.setup().roots[number];
        let area = Area::new((0, 0, display.width_in_pixels.into(), display.height_in_pixels.into()));
        Ok(Self { root: display.root, area, atoms, connection })
    }

    /// Returns once the server has taken all that was sent.
    pub fn sync(&self) -> Result<()> {
        self.connection.sync().map_err(|error| failed(format!("the display has gone: {error}")))?;
        // Requests about windows that had closed come back as errors.
        while let Ok(Some(_)) = self.connection.poll_for_event() {}
        Ok(())
    }

    fn bytes(&self, window: Window, name: impl Into<Atom>) -> Vec<u8> {
        let asked = self.connection.get_property(false, window, name.into(), AtomEnum::ANY, 0, 4096);
        asked.ok().and_then(|asked| asked.reply().ok()).map(|reply| reply.value).unwrap_or_default()
    }

    fn numbers(&self, window: Window, name: impl Into<Atom>) -> Vec<u32> {
        self.bytes(window, name).as_chunks().0.iter().map(|&number| u32::from_ne_bytes(number)).collect()
    }

    fn lists(&self, window: Window, name: Atom, item: Atom) -> bool {
        self.numbers(window, name).contains(&item)
    }

    fn text(&self, window: Window, name: impl Into<Atom>) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(window, name)).into_owned()).filter(|text| !text.is_empty())
    }

    pub fn announce_bus(&self, address: &str) -> Result<()> {
        let (name, kind) = (self.atoms.AT_SPI_BUS, AtomEnum::STRING);
        self.connection
            .change_property8(PropMode::REPLACE, self.root, name, kind, address.as_bytes())
            .map_err(failed)?;
        self.sync()
    }

    pub fn announced_bus(&self) -> Option<String> {
        self.text(self.root, self.atoms.AT_SPI_BUS)
    }

    pub fn has_manager(&self) -> bool {
        !self.numbers(self.root, self.atoms._NET_SUPPORTING_WM_CHECK).is_empty()
    }

    /// Returns the area of a window that is on the screen.
    fn shown(&self, window: Window) -> Option<Area> {
        if self.connection.get_window_attributes(window).ok()?.reply().ok()?.map_state != MapState::VIEWABLE {
            return None;
        }
        let size = self.connection.get_geometry(window).ok()?;
        let corner = self.connection.translate_coordinates(window, self.root, 0, 0).ok()?;
        let (size, corner) = (size.reply().ok()?, corner.reply().ok()?);
        Some(Area::new((corner.dst_x.into(), corner.dst_y.into(), size.width.into(), size.height.into())))
    }

    /// Returns the managed windows, from the bottom up.
    pub fn clients(&self) -> Vec<X11Window> {
        let client = |id: Window| {
            let area = self.shown(id)?;
            let title = self.text(id, self.atoms._NET_WM_NAME).or_else(|| self.text(id, AtomEnum::WM_NAME));
            let is_modal = self.lists(id, self.atoms._NET_WM_STATE, self.atoms._NET_WM_STATE_MODAL);
            let has_owner = !self.numbers(id, AtomEnum::WM_TRANSIENT_FOR).is_empty();
            let (title, process) = (title.unwrap_or_default(), self.process_of(id));
            Some(X11Window { id, area, title, is_modal, has_owner, process })
        };
        self.numbers(self.root, self.atoms._NET_CLIENT_LIST_STACKING).into_iter().filter_map(client).collect()
    }

    fn process_of(&self, window: Window) -> Option<u32> {
        self.numbers(window, self.atoms._NET_WM_PID).first().copied()
    }

    /// The open menus and drop-down lists, of one process if that is given, from the bottom up.
    pub fn popups(&self, process: Option<u32>) -> Vec<Area> {
        let tree = self.connection.query_tree(self.root).ok().and_then(|asked| asked.reply().ok());
        let windows = tree.map(|tree| tree.children).unwrap_or_default();
        let asked: Vec<_> =
            windows.iter().map(|&window| (window, self.connection.get_window_attributes(window))).collect();
        let popup = |window: Window| {
            let is_tooltip =
                self.lists(window, self.atoms._NET_WM_WINDOW_TYPE, self.atoms._NET_WM_WINDOW_TYPE_TOOLTIP);
            let area = self.shown(window)?.within(self.area);
            let is_ours = process.is_none() || self.process_of(window) == process;
            (area.width.min(area.height) >= SMALLEST_POPUP && is_ours && !is_tooltip).then_some(area)
        };
        let unmanaged = asked.into_iter().filter_map(|(window, asked)| {
            let attributes = asked.ok()?.reply().ok()?;
            (attributes.override_redirect && attributes.map_state == MapState::VIEWABLE).then_some(window)
        });
        unmanaged.filter_map(popup).collect()
    }

    /// The window manager's frame around it.
    pub fn frame_of(&self, mut window: Window) -> Option<Window> {
        loop {
            match self.connection.query_tree(window).ok()?.reply().ok()?.parent {
                parent if parent == self.root || parent == NONE => return Some(window),
                parent => window = parent,
            }
        }
    }

    /// The frame or popup that a press there would reach.
    pub fn frame_at(&self, (x, y): Point) -> Option<Window> {
        let asked = self.connection.translate_coordinates(self.root, self.root, x as i16, y as i16);
        Some(asked.ok()?.reply().ok()?.child)
    }

    pub fn active(&self) -> Option<Window> {
        self.numbers(self.root, self.atoms._NET_ACTIVE_WINDOW).first().copied()
    }

    fn ask(&self, window: Window, kind: Atom, data: [u32; 5]) -> Result<()> {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        let message = ClientMessageEvent::new(32, window, kind, data);
        self.connection.send_event(false, self.root, mask, message).map(drop).map_err(failed)
    }

    pub fn activate(&self, window: Window) -> Result<()> {
        self.ask(window, self.atoms._NET_ACTIVE_WINDOW, [AS_PAGER, CURRENT_TIME, 0, 0, 0])
    }

    /// Returns whether it has a close button. Without the protocol for that, the window manager would kill it.
    pub fn close(&self, window: Window) -> Result<bool> {
        let can = self.lists(window, self.atoms.WM_PROTOCOLS, self.atoms.WM_DELETE_WINDOW)
            && self.lists(window, self.atoms._NET_WM_ALLOWED_ACTIONS, self.atoms._NET_WM_ACTION_CLOSE);
        if can {
            self.ask(window, self.atoms._NET_CLOSE_WINDOW, [CURRENT_TIME, AS_PAGER, 0, 0, 0])?;
        }
        Ok(can)
    }

    pub fn put(&self, window: Window, (x, y): Point) -> Result<()> {
        let place = ConfigureWindowAux::new().x(x).y(y);
        self.connection.configure_window(window, &place).map(drop).map_err(failed)
    }

    /// Takes the pointer, as a crosshair, until the user has clicked. Returns the window that they clicked on.
    pub fn pointed_at(&self) -> Result<Option<X11Window>> {
        let connection = &self.connection;
        let (font, cursor) =
            (connection.generate_id().map_err(failed)?, connection.generate_id().map_err(failed)?);
        connection.open_font(font, b"cursor").map_err(failed)?;
        let white = u16::MAX;
        connection
            .create_glyph_cursor(cursor, font, font, CROSSHAIR, CROSSHAIR + 1, 0, 0, 0, white, white, white)
            .map_err(failed)?;
        let (mask, mode) = (EventMask::BUTTON_PRESS | EventMask::BUTTON_RELEASE, GrabMode::ASYNC);
        let grab = || connection.grab_pointer(false, self.root, mask, mode, mode, NONE, cursor, CURRENT_TIME);
        // A button that is down holds the pointer until it comes up.
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
        while u8::from(grab().map_err(failed)?.reply().map_err(failed)?.status) != 0 {
            if std::time::Instant::now() > deadline {
                return Err(failed("another program holds the pointer; give --attach the program's name"));
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        loop {
            if let Event::ButtonRelease(click) = connection.wait_for_event().map_err(failed)? {
                let is_clicked = |client: &X11Window| self.frame_of(client.id) == Some(click.child);
                return Ok(self.clients().into_iter().find(is_clicked));
            }
        }
    }

    pub fn jpeg(&self, area: Area) -> Option<Vec<u8>> {
        let Area { x, y, width, height } = area.within(self.area);
        let (x, y, width, height) = (x as i16, y as i16, width as u16, height as u16);
        let asked = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width, height, !0);
        let (pixels, mut jpeg) = (asked.ok()?.reply().ok()?.data, Vec::new());
        let encoder = jpeg_encoder::Encoder::new(&mut jpeg, 70);
        encoder.encode(&pixels, width, height, jpeg_encoder::ColorType::Bgra).ok()?;
        Some(jpeg)
    }
}
