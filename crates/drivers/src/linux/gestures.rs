//! Performs gestures with real input, as a person would. AT-SPI's own actions are never used: they work on controls
//! that are disabled or behind a modal dialog, and may hang the program when they open one.

use statewalk_ui::{Action, ActionResult, Gesture, Handle, Role, WAYS_OUT, Widget};

use super::Linux;
use super::accessibility::snapshot::{DesktopSnapshot, WidgetPlacement};
use super::waiting::{FRAME, MOMENT};
use super::x11::X11Window;
use super::x11::input::{LEFT, RIGHT, WHEEL_DOWN, chord, keysym_of};
use crate::Result;
use crate::area::Point;

/// The points that are tried, in percent of a widget's width and height.
const CLICK_POINTS: [(i32, i32); 7] = [(50, 50), (25, 50), (75, 50), (10, 15), (90, 85), (10, 85), (90, 15)];
/// GTK draws these title bar buttons itself. They would take an attached program's window away.
const TITLE_BUTTONS: [&str; 2] = ["close", "minimize"];
const DEEPEST_MENU: usize = 6;
const WHEEL_TURNS: usize = 30;
const DRAG_STEPS: i32 = 6;
const MOST_DIALOGS: usize = 5;

impl Linux {
    /// Closes the menus and dialogs of a program that cannot be started anew.
    pub(super) fn close_dialogs(&mut self) -> Result<()> {
        for _ in 0..MOST_DIALOGS {
            let Some(shown) = self.observer.read()?.0 else { break };
            self.close_popups(&shown)?;
            if shown.top == shown.placements[0].window || !self.close_top(&shown)? {
                break;
            }
            self.observer.settle(FRAME)?;
        }
        Ok(())
    }

    pub(super) fn act(&mut self, shown: &DesktopSnapshot, action: &Action) -> Result<ActionResult> {
        let is_done = match (action.target, &action.gesture) {
            (Some(target), _) if shown.snapshot.widgets().get(target.0).is_some_and(Widget::is_usable) => {
                self.act_on(shown, target, action)?
            }
            (None, Gesture::Key { key }) => {
                let is_ours = |window| shown.placements.iter().any(|placement| placement.window == window);
                (self.display.active().is_some_and(is_ours) || self.bring_up(shown.top)?)
                    && self.press(key)?
            }
            (None, Gesture::CloseWindow) => self.close_top(shown)?,
            _ => false,
        };
        Ok(if is_done { ActionResult::Done } else { ActionResult::Refused })
    }

    fn act_on(&mut self, shown: &DesktopSnapshot, target: Handle, action: &Action) -> Result<bool> {
        let (widget, mut placement) = (&shown.snapshot[target], shown.placements[target.0]);
        let is_in_title = widget.role == Role::Button
            && placement.window == shown.placements[0].window
            && TITLE_BUTTONS.iter().any(|name| widget.name.eq_ignore_ascii_case(name));
        if is_in_title && self.observer.shared_process().is_some() {
            return Ok(false);
        }
        // A checkbox has its box at its start, and a field may have buttons at its end.
        if matches!(widget.role, Role::Checkbox | Role::Radio)
            || widget.field.as_ref().is_some_and(|field| field.kind == "number")
        {
            placement.area.width = placement.area.width.min(placement.area.height.max(24));
        }
        if !placement.is_in_popup {
            self.close_popups(shown)?;
            // A second click on a menu's opener closes it, which has now been done.
            if widget.expanded == Some(true) {
                return Ok(true);
            }
        }
        let Some(at) = self.reach(placement)? else { return Ok(false) };
        self.input.point(at)?;
        if placement.is_in_popup {
            self.observer.settle(MOMENT)?;
        }
        self.observer.expect_menu((widget.expanded == Some(false)).then(|| widget.name.clone()));
        match &action.gesture {
            Gesture::Hover => {}
            Gesture::Click => self.input.click(LEFT, at)?,
            Gesture::RightClick => self.input.click(RIGHT, at)?,
            Gesture::DoubleClick => (0..2).try_for_each(|_| self.input.click(LEFT, at))?,
            Gesture::Scroll => (0..WHEEL_TURNS).try_for_each(|_| self.input.click(WHEEL_DOWN, at))?,
            Gesture::Key { key } => return self.focus(placement, at).and_then(|()| self.press(key)),
            Gesture::Type { text, .. } => self.focus(placement, at).and_then(|()| self.replace_text(text))?,
            Gesture::Select { option } => return self.choose(widget, option, at),
            Gesture::Slide { percent } => return self.slide(placement, *percent),
            Gesture::Drag => {
                let onto = action.onto.and_then(|onto| shown.placements.get(onto.0));
                let to = onto.map_or(placement.area.at(80, 80), |onto| onto.area.centre());
                return if self.is_ours(to) { self.drag(at, to).map(|()| true) } else { Ok(false) };
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Escape closes a dialog too, so it is pressed only while a menu is known to be open.
    fn close_popups(&mut self, shown: &DesktopSnapshot) -> Result<()> {
        let owner = self.observer.shared_process();
        // Swing draws a small menu inside its window.
        let mut is_drawn_inside = shown.has_open_menu() && self.display.popups(owner).is_empty();
        for _ in 0..DEEPEST_MENU {
            if !is_drawn_inside && self.display.popups(owner).is_empty() {
                break;
            }
            self.press("Escape")?;
            self.observer.settle(if is_drawn_inside { FRAME } else { MOMENT })?;
            is_drawn_inside =
                is_drawn_inside && self.observer.read()?.0.is_some_and(|now| now.has_open_menu());
        }
        Ok(())
    }

    fn bring_up(&mut self, window: u32) -> Result<bool> {
        if self.display.active() != Some(window) {
            self.display.activate(window)?;
            self.observer.settle(FRAME)?;
        }
        Ok(self.display.active() == Some(window))
    }

    /// Finds a point of the widget that no other window covers. A window of the program's own is moved aside if needed.
    fn reach(&mut self, placement: WidgetPlacement) -> Result<Option<Point>> {
        if placement.area.is_empty() || !(placement.is_in_popup || self.bring_up(placement.window)?) {
            return Ok(None);
        }
        let frame = self.display.frame_of(placement.window);
        for _ in 0..3 {
            let points = CLICK_POINTS.iter().map(|&(across, down)| placement.area.at(across, down));
            let free = points.filter(|&at| {
                if placement.is_in_popup { self.is_ours(at) } else { self.display.frame_at(at) == frame }
            });
            if let Some(at) = free.min_by_key(|&at| self.input.pause_before(at)) {
                return self.observer.waiter.pause(self.input.pause_before(at)).map(|()| Some(at));
            }
            let (x, y) = placement.area.centre();
            let Some(client) = self.client_at((x, y)) else { break };
            let (screen, window) = (self.display.area, client.area);
            let away = |at: i32, whole: i32, size: i32| if 2 * at < whole { whole - size } else { 0 };
            let corner = (away(x, screen.width, window.width), away(y, screen.height, window.height));
            self.display.put(client.id, corner)?;
            self.observer.settle(FRAME)?;
        }
        Ok(None)
    }

    /// The program's own window that a press there would reach.
    fn client_at(&self, at: Point) -> Option<X11Window> {
        let frame = self.display.frame_at(at);
        self.observer.clients().into_iter().find(|client| self.display.frame_of(client.id) == frame)
    }

    /// Whether a press there reaches the program, on a desktop that it may share with others.
    fn is_ours(&self, at: Point) -> bool {
        let Some(process) = self.observer.shared_process() else { return true };
        self.display.popups(Some(process)).iter().any(|popup| popup.holds(at)) || self.client_at(at).is_some()
    }

    /// Presses keys only if they would reach the program. Returns whether they were pressed.
    fn press_keys(&mut self, keys: &[u32]) -> Result<bool> {
        let has_focus = self.observer.shared_process().is_none()
            || self.observer.clients().iter().any(|client| Some(client.id) == self.display.active());
        if has_focus { self.input.press_keys(keys).map(|()| true) } else { Ok(false) }
    }

    fn focus(&mut self, placement: WidgetPlacement, at: Point) -> Result<()> {
        if !placement.has_focus {
            self.input.click(LEFT, at)?;
            self.observer.settle(MOMENT)?;
        }
        Ok(())
    }

    fn press(&mut self, keys: &str) -> Result<bool> {
        chord(keys).map_or(Ok(false), |keys| self.press_keys(&keys))
    }

    fn replace_text(&mut self, text: &str) -> Result<()> {
        self.press("Control+A")?;
        if text.is_empty() {
            self.press("Backspace")?;
        }
        for symbol in text.chars().map(keysym_of) {
            if !self.input.can_type(symbol) {
                self.observer.settle(FRAME)?;
                self.input.take_keys_back()?;
            }
            self.press_keys(&[symbol])?;
        }
        Ok(())
    }

    /// Chooses by keys, which reach an option that the list has no room to show.
    fn choose(&mut self, widget: &Widget, option: &str, at: Point) -> Result<bool> {
        let mut options = widget.field.iter().flat_map(|field| &field.options);
        let Some(place) = options.position(|each| each == option) else { return Ok(false) };
        self.input.click(LEFT, at)?;
        self.observer.settle(FRAME)?;
        for key in ["Home"].into_iter().chain(std::iter::repeat_n("ArrowDown", place)).chain(["Enter"]) {
            self.press(key)?;
        }
        Ok(true)
    }

    fn slide(&mut self, placement: WidgetPlacement, percent: u8) -> Result<bool> {
        let is_upright = placement.area.height > placement.area.width;
        let at = match i32::from(percent) {
            share if share % 100 == 0 => placement.area.centre(),
            share if is_upright => placement.area.at(50, 100 - share),
            share => placement.area.at(share, 50),
        };
        if !self.is_ours(at) {
            return Ok(false);
        }
        self.input.point(at)?;
        self.input.click(LEFT, at)?;
        match percent {
            0 => self.press("Home"),
            100 => self.press("End"),
            _ => Ok(true),
        }
    }

    fn drag(&mut self, from: Point, to: Point) -> Result<()> {
        self.input.hold(LEFT, true)?;
        let moved = (1..=DRAG_STEPS).try_for_each(|step| {
            let along = |from: i32, to: i32| from + (to - from) * step / DRAG_STEPS;
            self.input.point((along(from.0, to.0), along(from.1, to.1)))?;
            self.observer.settle(MOMENT)
        });
        self.input.hold(LEFT, false).and(moved)
    }

    fn close_top(&mut self, shown: &DesktopSnapshot) -> Result<bool> {
        // Nobody could start an attached program again.
        if self.observer.shared_process().is_some() && self.observer.clients().len() <= 1 {
            return Ok(false);
        }
        self.close_popups(shown)?;
        if self.display.close(shown.top)? {
            return Ok(true);
        }
        let in_top =
            shown.snapshot.usable().filter(|(handle, _)| shown.placements[handle.0].window == shown.top);
        let buttons = in_top.filter(|(_, widget)| widget.role == Role::Button);
        let named = |name| buttons.clone().find(|(_, widget)| widget.name.eq_ignore_ascii_case(name));
        let Some((way_out, _)) = WAYS_OUT.into_iter().find_map(named) else { return Ok(false) };
        self.act_on(shown, way_out, &Action::on(way_out, Gesture::Click))
    }
}
