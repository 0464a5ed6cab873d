//! What is known of one kind of record. The run tells the start of it, and drafts add to it.

use std::collections::HashSet;

use itertools::Itertools;
use statewalk_model::records::RecordKind;
use statewalk_model::words::{Meanings, PROFILE, SETTINGS, word_count};
use statewalk_model::{Model, Screen, ScreenId};
use statewalk_ui::Locator;
use statewalk_ui::text::{capitalised, one_line};

use super::finding::{Lead, Sought};
use super::listing::RecordControl;
use super::recipe::Recipe;
use super::ways::{ListView, Ways};

const MOST_LISTS: usize = 3;
const MOST_SETTINGS: usize = 4;

/// Which of a form's optional fields are filled in. If the app refuses the form, the next is tried.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OptionalFields {
    #[default]
    All,
    Prose,
    None,
}

/// A record of another kind that is needed to make one of this kind.
#[derive(Clone)]
pub struct Parent {
    pub kind: usize,
    /// The field in which it is chosen. With none, the form is reached through its page.
    pub field: Option<Locator>,
}

pub struct Kind {
    pub noun: String,
    /// Whether it is a form of settings. There is only one such record, which no test makes or removes.
    pub is_settings: bool,
    /// Whether an earlier kind has the same form, and so stands for this one.
    pub is_repeat: bool,
    /// The screen on which one is made, and the labels of the fields there.
    pub form: ScreenId,
    pub labels: Vec<String>,
    /// The screens that may list them. The first is used.
    pub lists: Vec<ScreenId>,
    /// The screens that are about one of them.
    pub pages: Vec<ScreenId>,
    pub parent: Option<Parent>,
    /// Whether no other kind is left to wait for, which could be its parent.
    pub is_last: bool,
    /// The ways to make one with only what is required. The first is used.
    pub recipes: Vec<Recipe>,
    /// The way to make one with its optional fields too.
    pub whole: Option<Recipe>,
    pub optional_fields: OptionalFields,
    /// Whether a name is typed only if all fields are filled in.
    pub needs_all_fields: bool,
    pub survives_reload: bool,
    pub has_search: bool,
    /// Whether a list has shown its row where other rows could push it out of sight.
    pub loses_rows: bool,
    pub has_edit_form: bool,
    /// Whether the screen that makes a record is also the one that changes it, so that only the list leads to a blank form.
    pub shares_form: bool,
    /// A switch in each row, by which a filter may tell the rows apart.
    pub switch: Option<RecordControl>,
    /// The order that a header of its list gives.
    pub column: Option<ListView>,
    /// What was tried on a screen in search of something, and led nowhere.
    pub dead_ends: HashSet<(Sought, Lead, ScreenId)>,
}

impl Kind {
    /// The kinds of the model, with their indices, and then the forms of settings.
    pub fn all(model: &Model, ways: &Ways) -> Vec<Self> {
        let kinds = &model.records.kinds;
        let mut all = kinds.iter().map(|(name, kind)| Self::of(name, kind, model, ways)).collect_vec();
        // A form that is sent by a button and by Enter has two names, and neither need be that of its record.
        let forms = all.iter().map(|kind| (kind.form, kind.labels.clone())).collect_vec();
        for (place, kind) in all.iter_mut().enumerate() {
            let alike = forms.iter().positions(|form| *form == forms[place]).collect_vec();
            kind.is_repeat = alike[0] < place;
            if let ([_, _, ..], [label]) = (&alike[..], &kind.labels[..])
                && word_count(label) <= 2
            {
                kind.noun = label.to_lowercase();
            }
        }
        let screens = model.screens.iter().sorted_by_key(|(_, screen)| screen.number);
        let settings = screens.filter(|&(id, screen)| {
            Meanings::of(&format!("{} {}", screen.name, screen.route)).intersects(SETTINGS | PROFILE)
                && ways.has_saved_form(*id)
                && ways.is_open(*id)
                && kinds.values().all(|kind| !kind.made_on.contains(id))
        });
        let named = settings.map(|(&id, screen)| Self::new(&one_line(&screen.name, 40), id));
        all.extend(named.take(MOST_SETTINGS).map(|form| Self { is_settings: true, ..form }));
        all
    }

    fn new(noun: &str, form: ScreenId) -> Self {
        Self {
            noun: noun.to_owned(),
            is_settings: false,
            is_repeat: false,
            form,
            labels: Vec::new(),
            lists: Vec::new(),
            pages: Vec::new(),
            parent: None,
            is_last: false,
            recipes: Vec::new(),
            whole: None,
            optional_fields: OptionalFields::All,
            needs_all_fields: false,
            survives_reload: true,
            has_search: true,
            loses_rows: false,
            has_edit_form: true,
            shares_form: false,
            switch: None,
            column: None,
            dead_ends: HashSet::new(),
        }
    }

    /// A kind's own list leads to its form, and `/posts` is that of `/posts/new`. A dashboard lists many kinds, and a page with one more id is about one record.
    fn of(name: &str, kind: &RecordKind, model: &Model, ways: &Ways) -> Self {
        let form = kind.made_on[0];
        let kinds_on =
            |screen| model.records.kinds.values().filter(|each| each.listed_on.contains(screen)).count();
        let ids = |screen: &ScreenId| model.screens[screen].route.to_string().matches('*').count();
        let lists = kind
            .listed_on
            .iter()
            .filter(|&list| *list == form || (!kind.shown_on.contains(list) && ids(list) <= ids(&form)));
        let lists = lists.sorted_by_key(|&list| {
            (*list == form, !ways.leads(*list, form), ids(list) != ids(&form), kinds_on(list))
        });
        let (path, fragment) = model.screens[&form].route.segments();
        let above = [path, fragment]
            .concat()
            .split_last()
            .map(|(_, above)| above.to_vec())
            .filter(|it| !it.is_empty());
        let is_above = |screen: &Screen| {
            let (path, fragment) = screen.route.segments();
            !screen.is_dialog
                && Some([path, fragment].concat()) == above
                && !screen.route.to_string().ends_with('*')
        };
        let pages_above = model.screens.iter().filter(|(_, screen)| is_above(screen));
        let by_address = pages_above
            .min_by_key(|(id, screen)| (!kind.listed_on.contains(*id), screen.route.query().len()));
        let lists = by_address.map(|(id, _)| id).into_iter().chain(lists).unique();
        Self {
            labels: kind.fields.iter().cloned().collect(),
            lists: lists.copied().take(MOST_LISTS).collect(),
            pages: kind.shown_on.iter().copied().collect(),
            ..Self::new(&singular(&one_line(name, 40)), form)
        }
    }

    /// Whether its records are within another, so that a test sees only its own in their list.
    pub fn is_nested(&self) -> bool {
        self.parent.as_ref().is_some_and(|parent| parent.field.is_none())
    }

    /// As in "an issue".
    pub fn one(&self) -> String {
        if self.is_settings {
            return format!("{:?}", self.noun);
        }
        let sounds_like_you = ["us", "uni", "ur"].iter().any(|start| self.noun.starts_with(start));
        let article =
            if self.noun.starts_with(['a', 'e', 'i', 'o', 'u']) && !sounds_like_you { "an" } else { "a" };
        format!("{article} {}", self.noun)
    }

    pub fn many(&self) -> String {
        plural(&self.noun)
    }

    pub fn area(&self) -> String {
        capitalised(&if self.is_settings { self.noun.clone() } else { self.many() })
    }
}

/// A kind may be named after its list, as "posts" is.
fn singular(name: &str) -> String {
    match (name.strip_suffix("ies"), name.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if !stem.is_empty() && !stem.ends_with(['s', 'u', 'i']) => stem.to_owned(),
        _ => name.to_owned(),
    }
}

fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_named_for_one_and_for_many() {
        assert_eq!(
            ["posts", "categories", "address", "status"].map(singular),
            ["post", "category", "address", "status"]
        );
        assert_eq!(["key", "repository", "branch"].map(plural), ["keys", "repositories", "branches"]);
    }
}
