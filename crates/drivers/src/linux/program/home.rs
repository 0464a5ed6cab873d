//! Prepares the throw-away home folder for one start of a program.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Nothing that moves by itself, and no button that hides the window.
const GTK: &str = "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\ngtk-decoration-layout=:close\n";
/// A link to a page, an address or a folder would else start a browser, which is not the program under test.
const OPENED_ELSEWHERE: &str = "x-scheme-handler/http;x-scheme-handler/https;x-scheme-handler/mailto;x-scheme-handler/help;text/html;inode/directory";

/// Each fixture, a file or a folder, is copied in under its own name.
pub fn prepare(home: &Path, fixtures: &[PathBuf]) -> io::Result<()> {
    let handlers = OPENED_ELSEWHERE.split(';').map(|kind| format!("{kind}=nothing.desktop\n"));
    let handler = format!(
        "[Desktop Entry]\nType=Application\nName=Nothing\nExec=true %u\nMimeType={OPENED_ELSEWHERE};\n"
    );
    for (name, text) in [
        (".config/gtk-3.0/settings.ini", GTK),
        (".config/gtk-4.0/settings.ini", GTK),
        (".config/mimeapps.list", &format!("[Default Applications]\n{}", handlers.collect::<String>())),
        (".local/share/applications/nothing.desktop", &handler),
    ] {
        let file = home.join(name);
        fs::create_dir_all(file.parent().unwrap_or(home))?;
        fs::write(file, text)?;
    }
    fixtures.iter().try_for_each(|fixture| {
        copy(fixture, &home.join(fixture.file_name().unwrap_or_default()))
            .map_err(|error| io::Error::other(format!("{}: {error}", fixture.display())))
    })
}

/// A link is followed, or the program would write through it to the original.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?
        .try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))))
}
