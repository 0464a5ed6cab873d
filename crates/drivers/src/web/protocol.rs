//! The two traits that a browser protocol implements: one to read pages, and one to send them input.

use serde::de::DeserializeOwned;
use serde_json::Value;
use statewalk_ui::{Signal, SystemEvent};
use url::Url;

use super::dialog::NativeDialog;
use super::settings::Settings;
use crate::Result;
use crate::http::DownloadedFile;
use crate::page::TargetPoint;

/// The method and the parameters of a DevTools or BiDi command.
pub type ProtocolCommand = (&'static str, Value);

/// A browser's windows and frames. Each frame has an id, and a window has the id of its main frame.
pub trait BrowserPages {
    fn settings(&self) -> &Settings;

    fn signals(&mut self) -> &mut Vec<Signal>;

    /// The id of the window that is in front.
    fn top(&self) -> Option<String>;

    fn popups(&self) -> usize;

    fn dialog(&self) -> Option<&NativeDialog>;

    /// Calls a function of the page script, and returns the JSON of its answer. There is no answer if the frame has
    /// gone, or a dialog has opened.
    fn call_page(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<String>>;

    /// Whether the frame's document belongs to the app, and not to a third party.
    fn is_own(&mut self, frame: &str, parent: &str) -> Result<bool>;

    /// Returns true the first time that it is called for each document.
    fn is_new_document(&mut self, frame: &str) -> bool;

    /// Waits until the windows, documents and code that are loading have arrived, or a dialog has opened.
    fn await_loading(&mut self) -> Result<()>;

    /// Tells each page script the ids of its frames, unless the script makes them up.
    fn name_frames(&mut self) -> Result<()> {
        Ok(())
    }

    /// A count that rises whenever a window, a document or code comes or goes.
    fn changes(&self) -> u64;

    /// Whether a snapshot that began at this count of changes still shows the page.
    fn is_at_rest(&mut self, changes: u64, saw_page: bool) -> Result<bool>;

    /// Whether Back leads to a page of the app.
    fn can_go_back(&mut self) -> Result<bool>;

    /// Fetches one of the app's own files.
    fn download(&mut self, url: &str) -> Option<DownloadedFile>;

    /// Calls a function of the page script, and parses its answer. `null` is no answer.
    fn ask<T: DeserializeOwned>(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<T>> {
        let Some(answer) = self.call_page(frame, name, arguments)? else { return Ok(None) };
        Ok(serde_json::from_str(&answer).unwrap_or_else(|error| {
            tracing::warn!(%error, name, "the page script's answer is malformed");
            None
        }))
    }
}

/// What a person can do to the top window. A method that returns `false` has refused the input.
pub trait BrowserInput: BrowserPages {
    /// Handles what has happened since the last snapshot, and marks the page as having had input.
    fn begin_step(&mut self) -> Result<()>;

    fn point(&mut self, at: TargetPoint, action: PointerAction) -> Result<bool>;

    /// Presses a key or a chord.
    fn press(&mut self, key: &str) -> Result<bool>;

    /// Replaces the text of the focused field. `pasted` goes in at once, and then each of `keys` is pressed.
    fn replace_text(&mut self, frame: &str, pasted: &str, keys: &str) -> Result<bool>;

    /// Drops a sample file of a kind that `accept` lists.
    fn drop_file(&mut self, at: TargetPoint, zone: &WidgetLocation, accept: &str) -> Result<bool>;

    fn drag(&mut self, from: TargetPoint, to: TargetPoint, dragged: &WidgetLocation) -> Result<bool>;

    /// Gives a file chooser a moment to open.
    fn await_chooser(&mut self) -> Result<()> {
        Ok(())
    }

    fn go(&mut self, navigation: Navigation) -> Result<bool>;

    fn emulate(&mut self, event: SystemEvent) -> Result<bool>;

    fn close_top(&mut self) -> Result<bool>;

    fn answer_dialog(&mut self, accepts: bool, answer: &str) -> Result<bool>;
}

/// The frame that a widget of the last snapshot is in, and its index there.
#[derive(Clone)]
pub struct WidgetLocation {
    /// The widget's frame, followed by the frames around that one, out to the window's main frame.
    pub frames: Vec<String>,
    pub index: usize,
}

#[derive(Clone, Copy)]
pub enum PointerAction {
    /// This many clicks with the left button. Zero clicks are a hover.
    Clicks(u8),
    RightClick,
    /// A click with Control held, or Command on macOS.
    ControlClick,
    ShiftClick,
    /// The left button goes down, and stays down.
    Press,
    Release,
    Wheel,
}

pub enum Navigation {
    To(Url),
    Back,
    Reload,
}
