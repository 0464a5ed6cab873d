//! The Notepad that `statewalk demo` explores. Its menus, dialogs and dependencies are those of the
//! feasibility study in the ReGUI paper, and it has one bug that only an order of actions shows.

pub const FILES: &[(&str, &str)] = &[
    ("index.html", include_str!("../../demo/index.html")),
    ("notepad.css", include_str!("../../demo/notepad.css")),
    ("notepad.js", include_str!("../../demo/notepad.js")),
];
