//! An X screen of the test's own, on which it can act as a person.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::program::eventually;

pub struct VirtualDisplay {
    server: Child,
    manager: Child,
    pub display: String,
}

impl VirtualDisplay {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1400x1000x24"])
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let manager = Command::new("openbox").env("DISPLAY", &display).stderr(Stdio::null()).spawn();
        Self { server, manager: manager.expect("Openbox is installed"), display }
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap()
    }

    #[track_caller]
    pub fn await_title(&self, title: &str) {
        eventually(title, || self.xdotool(&["getactivewindow", "getwindowname"]).starts_with(title));
    }

    /// At a point of the active window.
    pub fn click(&self, x: u32, y: u32) {
        let (x, y) = (x.to_string(), y.to_string());
        self.xdotool(&["getactivewindow", "mousemove", "--window", "%1", &x, &y, "click", "1"]);
    }
}

impl Drop for VirtualDisplay {
    fn drop(&mut self) {
        for child in [&mut self.manager, &mut self.server] {
            let _ = (child.kill(), child.wait());
        }
    }
}
