//! An app on Android, with nothing but the commands of the device's shell.

use statewalk_ui::text::one_line;
use statewalk_ui::{Gesture, Signal, Snapshot, SystemEvent};

use super::adb::{Adb, quoted};
use super::{LONG_PRESS_MS, SWIPE_MS, android_view, is_permission_prompt, logcat, swipe};
use crate::area::Point;
use crate::native::{AppWindow, Area, Device, Element, source};
use crate::{Result, failed, picture};

/// Stands between the outputs of commands that are sent as one.
const BREAK: &str = "--statewalk--";
const LOG: &str =
    "logcat -d -v threadtime -b crash -b system -b main AndroidRuntime:E ActivityManager:E DEBUG:F '*:S'";
const ROTATION: [&str; 2] = ["accelerometer_rotation", "user_rotation"];
const KEYS: [(&str, &str); 5] =
    [("Back", "BACK"), ("Escape", "BACK"), ("Enter", "ENTER"), ("Tab", "TAB"), ("Backspace", "DEL")];

pub struct Android {
    adb: Adb,
    package: String,
    /// The area of the screen when the device is upright.
    screen: Area,
    is_turned: bool,
    /// The device's settings of rotation, once they have been changed.
    rotation: Option<Vec<String>>,
    /// How many reads in a row have shown another app.
    absences: usize,
}

pub fn is_package(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
}

impl Android {
    pub fn connect(adb: Adb, package: &str) -> Result<Self> {
        let serial = adb.serial()?;
        if !adb.shell(&format!("pm path {}", quoted(package)))?.starts_with("package:") {
            let advice = "install it with `adb install`";
            return Err(failed(format!("{package} is not installed on {serial}; {advice}")));
        }
        // The last size is the one in force.
        let sizes = adb.shell("wm size")?;
        let size = sizes.split_whitespace().rev().find_map(|word| {
            let (width, height) = word.split_once('x')?;
            Some(Area::new((0, 0, width.parse().ok()?, height.parse().ok()?)))
        });
        let (package, screen) = (package.to_owned(), size.unwrap_or_default());
        Ok(Self { adb, package, screen, is_turned: false, rotation: None, absences: 0 })
    }

    /// Brings the app back as it was left, as a tap on its icon does.
    fn open(&self) -> Result<()> {
        let (package, own) = (&self.package, format!("{}/", self.package));
        let resolve = "cmd package resolve-activity --brief -c android.intent.category.LAUNCHER";
        let output = self.adb.shell(&format!("{resolve} {package}"))?;
        let Some(activity) = output.lines().map(str::trim).rfind(|line| line.starts_with(&own)) else {
            return Err(failed(format!("{package} has no activity to launch: {}", one_line(&output, 200))));
        };
        let intent = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER -f 0x10200000";
        self.adb.shell(&format!("am start -W {intent} -n {}", quoted(activity))).map(drop)
    }

    fn press(&self, key: &str) -> Result<()> {
        self.adb.shell(&format!("input keyevent KEYCODE_{key}")).map(drop)
    }

    /// The keyboard is in no dump. It would take the taps that are meant for what lies under it, and it moves the rest.
    fn hide_keyboard(&self) -> Result<()> {
        let is_shown =
            self.adb.shell("dumpsys input_method | grep mInputShown")?.contains("mInputShown=true");
        if is_shown { self.press("BACK") } else { Ok(()) }
    }

    fn turn(&mut self, is_turned: bool) -> Result<()> {
        if self.rotation.is_none() {
            let values = ROTATION.iter().map(|name| self.adb.shell(&format!("settings get system {name}")));
            self.rotation = Some(values.collect::<Result<_>>()?);
        }
        self.is_turned = is_turned;
        self.put_rotation(["0", if is_turned { "1" } else { "0" }])
    }

    fn put_rotation(&self, values: [&str; 2]) -> Result<()> {
        let put = |(name, value): (&str, &str)| {
            format!("settings put system {name} {}", value.trim().parse().unwrap_or(0))
        };
        self.adb.shell(&ROTATION.into_iter().zip(values).map(put).collect::<Vec<_>>().join("; ")).map(drop)
    }

    /// Back is tried first, so that the app hears how the other one ended.
    fn come_back(&mut self, other: &str, signals: &mut Vec<Signal>) -> Result<()> {
        self.absences += 1;
        let is_home = other.contains("launcher") || other == "com.android.systemui";
        if self.absences == 1 && !is_home {
            signals.push(Signal::Left { to: other.to_owned() });
        }
        if !self.absences.is_multiple_of(3) && !is_home { self.press("BACK") } else { self.open() }
    }
}

impl Device for Android {
    fn restart(&mut self) -> Result<()> {
        if self.is_turned {
            self.turn(false)?;
        }
        let (package, clear_log) = (&self.package, "logcat -b crash -b system -b main -c");
        let output =
            self.adb.shell(&format!("input keyevent KEYCODE_WAKEUP; pm clear {package}; {clear_log}"))?;
        if !output.contains("Success") {
            let said = one_line(&output, 200);
            return Err(failed(format!("the device does not let the data of {package} be cleared: {said}")));
        }
        self.open()
    }

    fn read(&mut self, signals: &mut Vec<Signal>) -> Result<Option<AppWindow>> {
        self.hide_keyboard()?;
        let line = format!(
            "uiautomator dump /dev/tty; echo {BREAK}; dumpsys activity activities | grep ResumedActivity; echo {BREAK}; {LOG}"
        );
        let output = self.adb.shell(&line)?;
        let mut parts = output.rsplitn(3, BREAK);
        let [log, activities, dump] = [(); 3].map(|()| parts.next().unwrap_or_default());
        logcat::check_for_crash(log, &self.package, signals)?;
        if dump.contains("could not get idle state") {
            let what =
                "UI Automator reads no screen that never stops moving; turn the device's animations off";
            signals.push(Signal::Limit { what: what.to_owned() });
            let url = Snapshot::mobile_url(&self.package, "unread");
            return Ok(Some(AppWindow::main(url, "A screen that cannot be read", Element::default())));
        }
        let Some(source) = source::read(dump).ok().filter(|source| !source.package.is_empty()) else {
            return Ok(None);
        };
        if source.package != self.package && !is_permission_prompt(&source) {
            return self.come_back(&source.package, signals).map(|()| None);
        }
        self.absences = 0;
        if dump.contains("EditText\"") && !dump.contains(" hint=") {
            let what = "This version of Android gives an empty field's hint as its text, so it may pass for a value; Appium tells them apart";
            signals.push(Signal::Limit { what: what.to_owned() });
        }
        let own = format!("{}/", self.package);
        let activity = activities.split([' ', '}']).find(|word| word.starts_with(&own)).unwrap_or_default();
        Ok(Some(android_view(source, &self.package, activity, self.screen)))
    }

    /// A dump waits for a second in which nothing happens.
    fn may_have_changed(&mut self) -> bool {
        false
    }

    fn act(
        &mut self,
        gesture: &Gesture,
        target: Option<&Element>,
        signals: &mut Vec<Signal>,
    ) -> Result<bool> {
        let area = target.map_or(self.extent(), |target| target.area);
        let tap = |(x, y): Point| format!("input tap {x} {y}");
        let slide =
            |[(x, y), (to_x, to_y)]: [Point; 2], time| format!("input swipe {x} {y} {to_x} {to_y} {time}");
        let needs_focus = target.is_some() && matches!(gesture, Gesture::Type { .. } | Gesture::Key { .. });
        let mut lines = if needs_focus { vec![tap(area.centre())] } else { Vec::new() };
        match gesture {
            _ if area.is_empty() && target.is_some() => return Ok(false),
            Gesture::Click => lines.push(tap(area.centre())),
            Gesture::Slide { percent } => lines.push(tap(area.at((*percent).min(100).into(), 50))),
            Gesture::LongPress => lines.push(slide([area.centre(); 2], LONG_PRESS_MS)),
            Gesture::Scroll => lines.push(slide(swipe(area), SWIPE_MS)),
            Gesture::Type { text, .. } if text.chars().any(|c| c != ' ' && !c.is_ascii_graphic()) => {
                let what = "adb types only ASCII on one line; Appium types any text";
                signals.push(Signal::Limit { what: what.to_owned() });
                return Ok(false);
            }
            Gesture::Type { text, .. } => {
                let held = target.map_or(0, |target| target.value.chars().count()).min(2000);
                // That end is only the line's, and Ctrl+A does not reach every field. 67 deletes backward, and 112 forward.
                lines.push(format!(
                    "input keyevent KEYCODE_MOVE_END{}{}",
                    " 67".repeat(held),
                    " 112".repeat(held)
                ));
                // `input text` reads `%s` as a space, and has no way to say those two characters but one after the other.
                let pieces = text.split_inclusive('%').map(|piece| quoted(&piece.replace(' ', "%s")));
                lines.extend(pieces.map(|piece| format!("input text {piece}")));
                return self.adb.shell_privately(&lines.join("; ")).map(|()| true);
            }
            Gesture::Key { key } => match KEYS.iter().find(|(name, _)| name == key) {
                Some((_, code)) => lines.push(format!("input keyevent KEYCODE_{code}")),
                None => return Ok(false),
            },
            Gesture::System { event: SystemEvent::Landscape } => return self.turn(true).map(|()| true),
            Gesture::System { event: SystemEvent::Portrait } => return self.turn(false).map(|()| true),
            Gesture::System { event: SystemEvent::Hide } => {
                self.press("HOME")?;
                return self.open().map(|()| true);
            }
            _ => return Ok(false),
        }
        self.adb.shell(&lines.join("; ")).map(|_| true)
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(picture::of_png(&self.adb.bytes("screencap -p 2>/dev/null")?))
    }

    fn extent(&mut self) -> Area {
        let Area { width, height, .. } = self.screen;
        if self.is_turned { Area::new((0, 0, height, width)) } else { self.screen }
    }
}

impl Drop for Android {
    fn drop(&mut self) {
        self.adb.cancel = Default::default();
        if let Some([automatic, angle]) = self.rotation.as_deref() {
            let _ = self.put_rotation([automatic, angle]);
        }
    }
}
