//! The devices of phones: Android through `adb`, and whatever Appium reaches.

mod adb;
mod android;
mod appium;
mod logcat;

use statewalk_ui::{Snapshot, WindowKind};

pub use adb::Adb;
pub use android::{Android, is_package};
pub use appium::Appium;

use crate::area::Point;
use crate::native::source::PageSource;
use crate::native::{AppWindow, Area, Element};

const LONG_PRESS_MS: u32 = 800;
const SWIPE_MS: u32 = 300;
/// The share of the screen, in percent, below which a window is a dialog or a menu.
const LARGEST_DIALOG: i64 = 85;

/// The finger's path that scrolls an area down. It keeps clear of the system's gestures at the edges.
fn swipe(area: Area) -> [Point; 2] {
    [area.at(50, 80), area.at(50, 20)]
}

/// The same packages ask whether to uninstall an app or to make it a default, which no reset would undo.
fn is_permission_prompt(PageSource { root, package }: &PageSource) -> bool {
    let is_answer = |id: &str| id.starts_with("permission_deny") || id.starts_with("permission_allow");
    [".permissioncontroller", ".packageinstaller"].iter().any(|end| package.ends_with(end))
        && root.all().any(|element| is_answer(&element.id))
}

/// Android gives only the window in front. One that leaves much of the screen free lies over another.
pub fn android_view(source: PageSource, app: &str, activity: &str, screen: Area) -> AppWindow {
    let (is_prompt, root) = (is_permission_prompt(&source), source.root);
    let size = |area: Area| i64::from(area.width) * i64::from(area.height);
    let shown = root.children.iter().map(|window| size(window.area)).max().unwrap_or(0);
    let is_modal = is_prompt || shown * 100 < size(screen) * LARGEST_DIALOG;
    let root = Element { children: vec![Element { is_modal, ..root }], ..Element::default() };
    let name = if is_prompt { "Permission" } else { activity.rsplit(['.', '/']).next().unwrap_or_default() };
    AppWindow {
        url: Snapshot::mobile_url(app, name),
        title: name.strip_suffix("Activity").filter(|name| !name.is_empty()).unwrap_or(name).to_owned(),
        kind: if is_prompt { WindowKind::Native } else { WindowKind::Main },
        root,
    }
}
