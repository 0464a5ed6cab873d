//! Reads what one screen shows of the planner's places, controls and queries.

use std::collections::BTreeMap;
use std::sync::Arc;

use statewalk_ui::text::mask;
use statewalk_ui::{Handle, Role, Widget};

use super::{ControlLayout, HistoryCursor, MoveHistory, PlannerControl, option_key};
use crate::ObservedScreen;
use crate::queries::{Query, QueryTopic};

/// A list with more options has values only for those that were chosen.
pub(super) const FEW_OPTIONS: usize = 12;
const MOST_VALUES: usize = 24;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct VisibleState {
    pub page: usize,
    /// The open modal dialogs, with the top one last.
    pub dialogs: Vec<usize>,
    /// The controls whose menus are open. While there is one, anything that is not visible may only be covered.
    pub menus: Vec<usize>,
    pub controls: BTreeMap<usize, ControlReading>,
    /// For each query, its count, or 1 if it holds.
    pub readings: Vec<usize>,
}

/// The state of one control. Where several rows share the control, it has what holds of any of them.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct ControlReading {
    pub is_enabled: bool,
    pub is_checked: Option<bool>,
    pub is_empty: bool,
    /// Whether it holds a text that is not known to be wrong.
    pub is_filled: bool,
    /// An index into the control's values.
    pub value: Option<usize>,
    /// The queries that hold of it.
    pub meets: Vec<usize>,
}

impl VisibleState {
    /// Returns the page or dialog on top.
    pub fn place(&self) -> usize {
        self.dialogs.last().copied().unwrap_or(self.page)
    }
}

impl PlannerControl {
    fn value(&mut self, text: &str) -> Option<usize> {
        if self.values.len() < MOST_VALUES && !self.values.iter().any(|known| known == text) {
            self.values.push(text.to_owned());
        }
        self.values.iter().position(|known| known == text)
    }

    /// Adds one of its widgets to the reading. `odd` is the last invalid value that was typed there.
    fn read(&mut self, widget: &Widget, odd: Option<&String>, reading: &mut ControlReading) {
        let is_chosen =
            (widget.selected || matches!(widget.role, Role::Tab | Role::Option)).then_some(widget.selected);
        reading.is_enabled |= !widget.disabled;
        reading.is_checked = reading.is_checked.max(widget.checked.or(is_chosen));
        reading.is_empty |= widget.value.trim().is_empty();
        reading.is_filled |= !widget.value.trim().is_empty() && odd != Some(&widget.value);
        if widget.role == Role::Select {
            let lists = widget.field.iter().map(|field| &field.options);
            let options = lists.filter(|options| options.len() <= FEW_OPTIONS);
            options.flatten().for_each(|option| _ = self.value(&option_key(option)));
            reading.value = self.value(&option_key(&widget.value));
        }
    }
}

impl MoveHistory {
    pub(super) fn see(&mut self, cursor: &mut HistoryCursor, episode: usize, observed: Arc<ObservedScreen>) {
        let (page, layout) = (self.locate(cursor, &observed), self.layout(&observed));
        let (dialogs, menus) = (cursor.dialogs.clone(), layout.menus.clone());
        let mut visible = VisibleState { page, dialogs, menus, ..VisibleState::default() };
        let (place, snapshot) = (visible.place(), &observed.snapshot);
        for &(handle, control) in layout.widgets.iter().filter(|(handle, _)| !snapshot[*handle].covered) {
            self.controls[control].places.insert(place);
            let reading = visible.controls.entry(control).or_default();
            self.controls[control].read(&snapshot[handle], cursor.odd.get(&control), reading);
        }
        if !observed.is_noise(Handle::ROOT) && visible.dialogs.is_empty() {
            let title = self.title_of(page);
            let value = self.controls[title].value(&mask(snapshot.title()));
            visible.controls.insert(title, ControlReading { is_enabled: true, value, ..Default::default() });
        }
        for asked in 0..self.queries.len() {
            let reading = self.ask(asked, &observed, &layout, cursor, &mut visible);
            visible.readings.push(reading);
        }
        let (number, is_new) = self.states.insert_full(Arc::new(visible));
        if is_new {
            self.note_offers(&observed, &layout, place);
        }
        self.episodes[episode].results.last_mut().into_iter().for_each(|result| result.states.push(number));
        cursor.here = Some((episode, observed));
    }

    fn ask(
        &mut self,
        asked: usize,
        observed: &ObservedScreen,
        layout: &ControlLayout,
        cursor: &HistoryCursor,
        visible: &mut VisibleState,
    ) -> usize {
        let (snapshot, own) = (&observed.snapshot, self.queries[asked].query.clone());
        let substitutes = &cursor.substitutes;
        let supposed =
            substitutes.iter().fold(own.clone(), |query, (wanted, typed)| query.quoting(wanted, typed));
        let versions: Vec<&Query> = if supposed.asks_as(&own) { vec![&own] } else { vec![&own, &supposed] };
        versions.iter().for_each(|query| self.queries[asked].search.see(query, observed));
        let wanted = if let QueryTopic::Value(text) = own.topic() { Some(text) } else { None };
        for handle in versions.iter().flat_map(|query| query.named(snapshot)) {
            let Some(control) = layout.control(handle) else { continue };
            let Some(reading) = visible.controls.get_mut(&control) else { continue };
            let widget = &snapshot[handle];
            let is_substitute = |(text, typed): &(String, String)| {
                Some(text) == wanted.as_ref() && typed.trim() == widget.value.trim()
            };
            if own.holds_of(widget) || substitutes.iter().any(is_substitute) {
                reading.meets.push(asked);
            }
            self.queries[asked].controls.insert(control);
            let known = &mut self.controls[control].wanted;
            known.extend(wanted.clone().filter(|text| !text.is_empty() && !known.contains(text)));
        }
        let first = self.episodes.iter().find(|episode| episode.is_from_reset);
        let first = first.and_then(|first| first.results[0].states.last());
        let is_home =
            first.is_none_or(|&first| self.states[first].page == visible.page && visible.dialogs.is_empty());
        own.reading(&supposed, observed, is_home)
    }
}
