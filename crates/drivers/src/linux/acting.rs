//! Gestures, made as a person makes them. AT-SPI's own actions are never used: they work on what is disabled or behind
//! a modal dialog, and may hang the program when they open one.

use statewalk_ui::{Action, Gesture, Handle, Performed, Role, WAYS_OUT, Widget};

use super::input::{LEFT, RIGHT, WHEEL_DOWN, chord, keysym_of};
use super::sight::{Sight, Spot};
use super::waiting::{FRAME, MOMENT};
use super::{Linux, Result};
use crate::area::Point;

/// In percent of a widget's width and height.
const AIMS: [(i32, i32); 7] = [(50, 50), (25, 50), (75, 50), (10, 15), (90, 85), (10, 85), (90, 15)];
/// GTK draws them itself. They would take an attached program's window away.
const TITLE_BUTTONS: [&str; 2] = ["close", "minimize"];
const DEEPEST_MENU: usize = 6;
const WHEEL_TURNS: usize = 30;
const DRAG_STEPS: i32 = 6;

impl Linux {
    /// Returns whether it could be done.
    pub(super) fn act(&mut self, sight: &Sight, action: &Action) -> Result<Performed> {
        let is_done = match (action.target, &action.gesture) {
            (Some(target), _) if sight.snapshot.widgets().get(target.0).is_some_and(Widget::is_usable) => {
                self.act_on(sight, target, action)?
            }
            (None, Gesture::Key { key }) => {
                let is_ours = |window| sight.spots.iter().any(|spot| spot.window == window);
                (self.screen.active().is_some_and(is_ours) || self.bring_up(sight.top)?) && self.press(key)?
            }
            (None, Gesture::CloseWindow) => self.close_top(sight)?,
            _ => false,
        };
        Ok(if is_done { Performed::Done } else { Performed::Refused })
    }

    fn act_on(&mut self, sight: &Sight, target: Handle, action: &Action) -> Result<bool> {
        let (widget, mut spot) = (&sight.snapshot[target], sight.spots[target.0]);
        let is_in_title = widget.role == Role::Button
            && spot.window == sight.spots[0].window
            && TITLE_BUTTONS.iter().any(|name| widget.name.eq_ignore_ascii_case(name));
        if is_in_title && self.subject.shared_process().is_some() {
            return Ok(false);
        }
        // A checkbox has its box at its start, and a field may have buttons at its end.
        if matches!(widget.role, Role::Checkbox | Role::Radio)
            || widget.field.as_ref().is_some_and(|field| field.kind == "number")
        {
            spot.area.width = spot.area.width.min(spot.area.height.max(24));
        }
        if !spot.is_in_popup {
            self.close_popups(sight)?;
            // A second click on a menu's opener closes it, which has now been done.
            if widget.expanded == Some(true) {
                return Ok(true);
            }
        }
        let Some(at) = self.reach(spot)? else { return Ok(false) };
        self.input.point(&self.screen, at)?;
        if spot.is_in_popup {
            self.settle(MOMENT)?;
        }
        self.opening = (widget.expanded == Some(false)).then(|| widget.name.clone());
        match &action.gesture {
            Gesture::Hover => {}
            Gesture::Click => self.input.click(&self.screen, LEFT, at)?,
            Gesture::RightClick => self.input.click(&self.screen, RIGHT, at)?,
            Gesture::DoubleClick => (0..2).try_for_each(|_| self.input.click(&self.screen, LEFT, at))?,
            Gesture::Scroll => {
                (0..WHEEL_TURNS).try_for_each(|_| self.input.click(&self.screen, WHEEL_DOWN, at))?
            }
            Gesture::Key { key } => return self.focus(spot, at).and_then(|()| self.press(key)),
            Gesture::Type { text, .. } => self.focus(spot, at).and_then(|()| self.replace_text(text))?,
            Gesture::Select { option } => return self.choose(widget, option, at),
            Gesture::Slide { percent } => return self.slide(spot, *percent),
            Gesture::Drag => {
                let onto = action.onto.and_then(|onto| sight.spots.get(onto.0));
                let to = onto.map_or(spot.area.at(80, 80), |onto| onto.area.centre());
                return if self.is_ours(to) { self.drag(at, to).map(|()| true) } else { Ok(false) };
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Escape closes a dialog too, so it is pressed only while a menu is known to be open.
    pub(super) fn close_popups(&mut self, sight: &Sight) -> Result<()> {
        let owner = self.subject.shared_process();
        // Swing draws a small menu inside its window.
        let mut is_drawn_inside = sight.has_open_menu() && self.screen.popups(owner).is_empty();
        for _ in 0..DEEPEST_MENU {
            if !is_drawn_inside && self.screen.popups(owner).is_empty() {
                break;
            }
            self.press("Escape")?;
            self.settle(if is_drawn_inside { FRAME } else { MOMENT })?;
            is_drawn_inside = is_drawn_inside && self.look()?.0.is_some_and(|now| now.has_open_menu());
        }
        Ok(())
    }

    fn bring_up(&mut self, window: u32) -> Result<bool> {
        if self.screen.active() != Some(window) {
            self.screen.activate(window)?;
            self.settle(FRAME)?;
        }
        Ok(self.screen.active() == Some(window))
    }

    /// A point of the spot that no other window covers. One of the program's own is moved aside if it must be.
    fn reach(&mut self, spot: Spot) -> Result<Option<Point>> {
        if spot.area.is_empty() || !(spot.is_in_popup || self.bring_up(spot.window)?) {
            return Ok(None);
        }
        let frame = self.screen.frame_of(spot.window);
        for _ in 0..3 {
            let aims = AIMS.iter().map(|&(across, down)| spot.area.at(across, down));
            let free = aims.filter(|&at| {
                if spot.is_in_popup { self.is_ours(at) } else { self.screen.frame_at(at) == frame }
            });
            if let Some(at) = free.min_by_key(|&at| self.input.pause_before(at)) {
                return self.pause(self.input.pause_before(at)).map(|()| Some(at));
            }
            let (covering, (x, y)) = (self.screen.frame_at(spot.area.centre()), spot.area.centre());
            let Some(client) =
                self.clients().into_iter().find(|client| self.screen.frame_of(client.id) == covering)
            else {
                break;
            };
            let (screen, window) = (self.screen.area, client.area);
            let away = |at: i32, whole: i32, size: i32| if 2 * at < whole { whole - size } else { 0 };
            self.screen.put(
                client.id,
                (away(x, screen.width, window.width), away(y, screen.height, window.height)),
            )?;
            self.settle(FRAME)?;
        }
        Ok(None)
    }

    /// Whether a press there reaches the program, on a desktop that it may share with others.
    fn is_ours(&self, at: Point) -> bool {
        let Some(process) = self.subject.shared_process() else { return true };
        let frame = self.screen.frame_at(at);
        self.screen.popups(Some(process)).iter().any(|popup| popup.holds(at))
            || self.clients().iter().any(|client| self.screen.frame_of(client.id) == frame)
    }

    /// Likewise for keys. Returns whether they were struck.
    fn strike(&mut self, keys: &[u32]) -> Result<bool> {
        let has_focus = self.subject.shared_process().is_none()
            || self.clients().iter().any(|client| Some(client.id) == self.screen.active());
        if has_focus { self.input.strike(&self.screen, keys).map(|()| true) } else { Ok(false) }
    }

    fn focus(&mut self, spot: Spot, at: Point) -> Result<()> {
        if !spot.has_focus {
            self.input.click(&self.screen, LEFT, at)?;
            self.settle(MOMENT)?;
        }
        Ok(())
    }

    fn press(&mut self, keys: &str) -> Result<bool> {
        chord(keys).map_or(Ok(false), |keys| self.strike(&keys))
    }

    fn replace_text(&mut self, text: &str) -> Result<()> {
        self.press("Control+A")?;
        if text.is_empty() {
            self.press("Backspace")?;
        }
        for symbol in text.chars().map(keysym_of) {
            if !self.input.can_type(symbol) {
                self.settle(FRAME)?;
                self.input.take_keys_back(&self.screen)?;
            }
            self.strike(&[symbol])?;
        }
        Ok(())
    }

    /// By keys, which reach an option that the list has no room to show.
    fn choose(&mut self, widget: &Widget, option: &str, at: Point) -> Result<bool> {
        let Some(place) =
            widget.field.iter().flat_map(|field| &field.options).position(|each| each == option)
        else {
            return Ok(false);
        };
        self.input.click(&self.screen, LEFT, at)?;
        self.settle(FRAME)?;
        for key in ["Home"].into_iter().chain(std::iter::repeat_n("ArrowDown", place)).chain(["Enter"]) {
            self.press(key)?;
        }
        Ok(true)
    }

    fn slide(&mut self, spot: Spot, percent: u8) -> Result<bool> {
        let is_upright = spot.area.height > spot.area.width;
        let at = if is_upright {
            spot.area.at(50, 100 - i32::from(percent))
        } else {
            spot.area.at(percent.into(), 50)
        };
        let at = if percent.is_multiple_of(100) { spot.area.centre() } else { at };
        if !self.is_ours(at) {
            return Ok(false);
        }
        self.input.point(&self.screen, at)?;
        self.input.click(&self.screen, LEFT, at)?;
        match percent {
            0 => self.press("Home"),
            100 => self.press("End"),
            _ => Ok(true),
        }
    }

    fn drag(&mut self, from: Point, to: Point) -> Result<()> {
        self.input.hold(&self.screen, LEFT, true)?;
        let moved = (1..=DRAG_STEPS).try_for_each(|step| {
            let along = |from: i32, to: i32| from + (to - from) * step / DRAG_STEPS;
            self.input.point(&self.screen, (along(from.0, to.0), along(from.1, to.1)))?;
            self.settle(MOMENT)
        });
        self.input.hold(&self.screen, LEFT, false).and(moved)
    }

    pub(super) fn close_top(&mut self, sight: &Sight) -> Result<bool> {
        // Nobody could start an attached program again.
        if self.subject.shared_process().is_some() && self.clients().len() <= 1 {
            return Ok(false);
        }
        self.close_popups(sight)?;
        if self.screen.close(sight.top)? {
            return Ok(true);
        }
        let way_out = WAYS_OUT.iter().find_map(|name| {
            sight.snapshot.usable().find(|(handle, widget)| {
                sight.spots[handle.0].window == sight.top
                    && widget.role == Role::Button
                    && widget.name.eq_ignore_ascii_case(name)
            })
        });
        way_out
            .map_or(Ok(false), |(button, _)| self.act_on(sight, button, &Action::on(button, Gesture::Click)))
    }
}
