//! What one scene shows of places, parts and the goals' queries.

use std::collections::BTreeMap;
use std::sync::Arc;

use statewalk_ui::text::mask;
use statewalk_ui::{Handle, Role, Widget};

use super::{Chronicle, Layout, Pen};
use crate::Scene;
use crate::asking::{Query, Topic};

/// A list with more options has a value only for those that were chosen, and a part has no more values than this.
pub(super) const FEW_OPTIONS: usize = 12;
const MOST_VALUES: usize = 24;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Sight {
    pub page: usize,
    /// The modal ones, the top one last.
    pub dialogs: Vec<usize>,
    /// The parts whose menus are open. While there is one, what is not in sight may only be covered.
    pub menus: Vec<usize>,
    pub parts: BTreeMap<usize, Sighting>,
    /// By query: its count, or 1 where it holds.
    pub readings: Vec<usize>,
}

/// Where several rows share a part, what holds of any.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Sighting {
    pub is_enabled: bool,
    pub is_checked: Option<bool>,
    pub is_empty: bool,
    /// Whether it holds a text that is not known to be wrong.
    pub is_filled: bool,
    /// Among the part's values.
    pub value: Option<usize>,
    /// The queries that hold of it.
    pub meets: Vec<usize>,
}

impl Sight {
    /// The place on top.
    pub fn place(&self) -> usize {
        self.dialogs.last().copied().unwrap_or(self.page)
    }
}

impl Chronicle {
    pub(super) fn see(&mut self, pen: &mut Pen, chapter: usize, scene: Arc<Scene>) {
        let (page, layout) = (self.locate(pen, &scene), self.layout(&scene));
        let mut sight = Sight {
            page,
            dialogs: pen.dialogs.clone(),
            menus: layout.menus.clone(),
            parts: BTreeMap::new(),
            readings: Vec::new(),
        };
        let place = sight.place();
        for &(handle, part) in layout.widgets.iter().filter(|(handle, _)| !scene.snapshot[*handle].covered) {
            self.parts[part].places.insert(place);
            self.take_in(sight.parts.entry(part).or_default(), part, &scene.snapshot[handle], pen);
        }
        if !scene.is_noise(Handle::ROOT) && sight.dialogs.is_empty() {
            let title = self.title_of(page);
            let value = self.value(title, &mask(scene.snapshot.title()));
            sight.parts.insert(title, Sighting { is_enabled: true, value, ..Sighting::default() });
        }
        for asked in 0..self.asked.len() {
            let reading = self.ask(asked, &scene, &layout, pen, &mut sight);
            sight.readings.push(reading);
        }
        let number = self.sight_numbers.get(&sight).copied().unwrap_or_else(|| {
            self.note_offers(&scene, &layout, place);
            self.sights.push(Arc::new(sight));
            self.sight_numbers.insert(Arc::clone(&self.sights[self.sights.len() - 1]), self.sights.len() - 1);
            self.sights.len() - 1
        });
        self.chapters[chapter].moments.last_mut().into_iter().for_each(|moment| moment.sights.push(number));
        pen.here = Some((chapter, scene));
    }

    fn value(&mut self, part: usize, text: &str) -> Option<usize> {
        let values = &mut self.parts[part].values;
        if values.len() < MOST_VALUES && !values.iter().any(|known| known == text) {
            values.push(text.to_owned());
        }
        values.iter().position(|known| known == text)
    }

    fn take_in(&mut self, sighting: &mut Sighting, part: usize, widget: &Widget, pen: &Pen) {
        let is_chosen =
            (widget.selected || matches!(widget.role, Role::Tab | Role::Option)).then_some(widget.selected);
        sighting.is_enabled |= !widget.disabled;
        sighting.is_checked = sighting.is_checked.max(widget.checked.or(is_chosen));
        sighting.is_empty |= widget.value.trim().is_empty();
        sighting.is_filled |= !widget.value.trim().is_empty() && pen.odd.get(&part) != Some(&widget.value);
        if widget.role == Role::Select {
            let options = widget
                .field
                .iter()
                .map(|field| &field.options)
                .filter(|options| options.len() <= FEW_OPTIONS);
            options.flatten().for_each(|option| _ = self.value(part, &super::moves::option_key(option)));
            sighting.value = self.value(part, &super::moves::option_key(&widget.value));
        }
    }

    fn ask(&mut self, asked: usize, scene: &Scene, layout: &Layout, pen: &Pen, sight: &mut Sight) -> usize {
        let (snapshot, own) = (&scene.snapshot, self.asked[asked].query.clone());
        let supposed =
            pen.stand_ins.iter().fold(own.clone(), |query, (wanted, typed)| query.quoting(wanted, typed));
        let versions: Vec<&Query> = if supposed.asks_as(&own) { vec![&own] } else { vec![&own, &supposed] };
        versions.iter().for_each(|query| self.asked[asked].search.see(query, scene));
        let wanted = if let Topic::Value(text) = own.topic() { Some(text) } else { None };
        for handle in versions.iter().flat_map(|query| query.named(snapshot)) {
            let Some((part, sighting)) =
                layout.part(handle).and_then(|part| Some((part, sight.parts.get_mut(&part)?)))
            else {
                continue;
            };
            let widget = &snapshot[handle];
            let stands_in = |(text, typed): &(String, String)| {
                Some(text) == wanted.as_ref() && typed.trim() == widget.value.trim()
            };
            sighting
                .meets
                .extend((own.holds_of(widget) || pen.stand_ins.iter().any(stands_in)).then_some(asked));
            self.asked[asked].parts.insert(part);
            let known = &mut self.parts[part].wanted;
            known.extend(wanted.clone().filter(|text| !text.is_empty() && !known.contains(text)));
        }
        let first = self
            .chapters
            .iter()
            .find(|chapter| chapter.is_from_reset)
            .and_then(|first| first.moments[0].sights.last());
        let is_home =
            first.is_none_or(|&first| self.sights[first].page == sight.page && sight.dialogs.is_empty());
        own.reading(&supposed, scene, is_home)
    }
}
