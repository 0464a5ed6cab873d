//! Extracts the few facts by which a person tells screens apart, and decides when two snapshots are one screen.

use std::collections::BTreeSet;

use itertools::Itertools;
use statewalk_ui::text::{mask, words};
use statewalk_ui::{Digest, Handle, Role, Snapshot, Widget, WindowKind};

use super::names::own_title;
use crate::observation::noise::NoiseFilter;
use crate::{Route, WidgetIdentity};

/// Text tells screens apart only where titles cannot, and the first few texts are enough for that.
const MOST_TEXTS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScreenSignature {
    is_dialog: bool,
    /// The titles are masked, and run from the most general to the most particular.
    titles: Vec<String>,
    route: Route,
    /// The content's controls. Each list adds each kind of control once, however many rows it has.
    controls: BTreeSet<Digest>,
    /// The same controls, with each link as the kind of page that it leads to. An author's name thus makes no screen.
    outline: BTreeSet<Digest>,
    texts: BTreeSet<Digest>,
    /// Whether the screen's own navigation names it. A page about one of many things is not named there.
    is_anchored: bool,
    /// Whether the screen links to itself in the words of its title. The title is then not the whole site's.
    owns_title: bool,
    has_data_title: bool,
    /// Whether one address has shown this layout under many titles.
    has_data_layout: bool,
    /// What its browser tab calls it, masked.
    page_title: Digest,
}

/// Returns the titles of what is on top: its dialog's name, its leading headings and its chosen tab.
pub fn titles(snapshot: &Snapshot, is_noise: impl Fn(Handle) -> bool) -> Vec<&str> {
    let top = snapshot.modal().unwrap_or(Handle::ROOT);
    let is_shown = |widget: &Widget| !widget.covered && !widget.name.is_empty();
    let shown = snapshot.subtree(top).filter(|(handle, widget)| is_shown(widget) && !is_noise(*handle));
    let is_apart = |role: Role| role.is_furniture() || matches!(role, Role::Row | Role::Alert | Role::Dialog);
    let is_title = |handle: Handle| {
        let mut around = snapshot.ancestors(handle).take_while(|&outer| outer != top);
        !around.any(|outer| is_apart(snapshot[outer].role))
    };
    let headings = shown.clone().filter(|(handle, widget)| widget.role == Role::Heading && is_title(*handle));
    let headings = headings.map(|(_, widget)| widget).sorted_by_key(|widget| widget.level);
    let tabs = shown.clone().filter(|(_, widget)| widget.role == Role::Tab && widget.selected);
    let is_aside = |handle| snapshot.enclosing(handle, Role::Aside).is_some();
    // A side panel's tab names the screen only where the content has no title of its own.
    let side_tab = tabs.clone().next().filter(|_| headings.len() == 0);
    let tab = tabs.clone().rfind(|(handle, _)| !is_aside(*handle)).or(side_tab);
    let floating = shown
        .clone()
        .rfind(|(handle, widget)| widget.role == Role::Dialog && *handle != top && !is_aside(*handle));
    let own = shown.clone().take(1).filter(|(_, widget)| widget.role == Role::Dialog);
    let leading = own.map(|(_, widget)| widget).chain(headings.take(2));
    let titles = leading.chain(tab.into_iter().chain(floating).map(|(_, widget)| widget));
    titles.map(|widget| widget.name.as_str()).dedup().collect()
}

impl ScreenSignature {
    pub fn of(
        snapshot: &Snapshot,
        identities: &[WidgetIdentity],
        noisy: &[bool],
        noise: &NoiseFilter,
    ) -> Self {
        let modal = snapshot.modal();
        let titles: Vec<String> = titles(snapshot, |handle| noisy[handle.0]).into_iter().map(mask).collect();
        let content = snapshot
            .subtree(modal.unwrap_or(Handle::ROOT))
            .filter(|(handle, widget)| !widget.covered && !snapshot.in_furniture(*handle));
        let control = |handle: Handle| {
            let name = mask(&snapshot[handle].name);
            // "Buy Teapot" and "Buy Kettle" are one control of one screen.
            match titles.last().filter(|title| name != **title && name.contains(*title)) {
                Some(title) => Digest::of(&name.replace(title, "*")),
                // An error message or an open panel changes how fields are grouped, and not what they are.
                None if matches!(snapshot[handle].role, Role::Button) || snapshot[handle].role.is_field() => {
                    identities[handle.0].label.text(snapshot[handle].role.noun())
                }
                None => identities[handle.0].pattern,
            }
        };
        let texts = content.clone().filter(|(handle, widget)| {
            widget.role == Role::Text && !noisy[handle.0] && !identities[handle.0].repeats
        });
        let controls = content.filter(|(_, widget)| widget.is_control());
        let outlined = |(handle, widget): (Handle, &Widget)| {
            Route::of(&widget.link).kind().map_or_else(|| control(handle), |kind| Digest::of(&kind))
        };
        let most_texts = if titles.len() < 2 { MOST_TEXTS } else { 0 };
        let title = titles.last().map_or("", String::as_str);
        Self {
            is_dialog: modal.is_some() || snapshot.window == WindowKind::Native,
            route: if modal.is_some() { Route::default() } else { Route::of(&snapshot.url) },
            controls: controls.clone().map(|(handle, _)| control(handle)).collect(),
            outline: controls.map(outlined).collect(),
            texts: texts.take(most_texts).map(|(handle, _)| identities[handle.0].label).collect(),
            is_anchored: noise.anchored_titles.contains(title),
            owns_title: owns_title(snapshot, title),
            has_data_title: noise.data_titles.contains(title),
            has_data_layout: noise.has_data_layout(snapshot),
            page_title: Digest::of(&mask(own_title(snapshot.title()))),
            titles,
        }
    }

    pub fn digest(&self) -> Digest {
        let start = self.route.digest().number(self.is_dialog.into());
        let titled = self.titles.iter().fold(start, |digest, title| digest.text(title));
        self.controls.iter().chain(&self.texts).fold(titled, |digest, &part| digest.and(part))
    }

    pub fn is_same_screen(&self, other: &Self) -> bool {
        if self.is_dialog != other.is_dialog || self.route.is_other_page_than(&other.route) {
            false
        } else if self.titles != other.titles {
            self.differ_in_data(other)
        } else if self.route.has_same_path(&other.route) || (self.owns_title && other.owns_title) {
            !self.is_replaced_by(other)
        } else {
            // Under one site-wide heading, the text and the page's title are all that tell two plain pages apart.
            let same_text = (self.texts.is_subset(&other.texts) || other.texts.is_subset(&self.texts))
                && self.page_title == other.page_title;
            self.has_controls_of(other) && (same_text || self.is_one_of_many_with(other))
        }
    }

    /// Whether the titles name two things that one screen shows.
    fn differ_in_data(&self, other: &Self) -> bool {
        if self.has_data_layout && other.has_data_layout && self.controls == other.controls {
            return true;
        }
        let differing = self.titles.iter().zip(&other.titles).filter(|(a, b)| a != b).count();
        if self.titles.len() != other.titles.len() || differing > 1 || !self.has_controls_of(other) {
            return false;
        }
        let by_title = self.has_data_title && other.has_data_title && !self.is_anchored && !other.is_anchored;
        let by_wording = || self.controls == other.controls && self.reads_like(other);
        by_title || if self.is_dialog { by_wording() } else { self.is_one_of_many_with(other) }
    }

    fn is_one_of_many_with(&self, other: &Self) -> bool {
        let by_route =
            (self.route == other.route && self.route.has_id()) || self.route.is_sibling_of(&other.route);
        by_route && !self.is_anchored && !other.is_anchored
    }

    /// Whether both have the same controls, apart from those that only some data brings.
    fn has_controls_of(&self, other: &Self) -> bool {
        let agree = |ours: &BTreeSet<Digest>, theirs: &BTreeSet<Digest>| {
            let shared = ours.intersection(theirs).count();
            let (fewer, more) = (ours.len().min(theirs.len()), ours.len().max(theirs.len()));
            (shared == fewer && more <= 2 * fewer + 1) || shared * 5 >= more * 4
        };
        agree(&self.controls, &other.controls)
            || (self.is_one_of_many_with(other) && self.outline == other.outline)
    }

    /// Whether most controls were replaced. Another state of one screen would add some, or change only a few.
    fn is_replaced_by(&self, other: &Self) -> bool {
        let shared = self.controls.intersection(&other.controls).count();
        let fewer = self.controls.len().min(other.controls.len());
        fewer - shared >= 2 && shared * 2 < fewer
    }

    /// Whether two titles are one sentence about two things, as "Delete Tea?" and "Delete Milk?" are.
    fn reads_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other]
            .map(|signature| signature.titles.iter().flat_map(|title| words(title)).collect::<Vec<_>>());
        let shared = ours.iter().filter(|word| theirs.contains(word)).count();
        ours.first() == theirs.first() && shared * 2 >= ours.len().max(theirs.len())
    }
}

/// Whether a menu on the screen has an entry for the screen itself. A page about one of many things may be shown beside
/// the list of those things, so rows that say more than a name, and routes with ids, do not count.
pub fn is_anchored(snapshot: &Snapshot, title: &str) -> bool {
    let has_id = Route::of(&snapshot.url).has_id();

    snapshot.usable().any(|(handle, widget)| {
        let names_it = !title.contains('*') && widget.name.eq_ignore_ascii_case(title);
        let in_navigation = || snapshot.enclosing(handle, Role::Navigation).is_some();
        let is_bare =
            || snapshot.enclosing(handle, Role::Row).is_none_or(|row| snapshot.span(row).len() <= 2);
        widget.role != Role::Heading
            && !has_id
            && (names_it && is_bare() || widget.link == snapshot.url && in_navigation())
    })
}

fn owns_title(snapshot: &Snapshot, title: &str) -> bool {
    let (route, title) = (Route::of(&snapshot.url), title.to_lowercase());
    let echoes = |name: &str| name.len() > 3 && words(&name.to_lowercase()).all(|word| title.contains(word));
    snapshot.usable().any(|(_, widget)| {
        !widget.link.is_empty() && echoes(&widget.name) && Route::of(&widget.link) == route
    })
}
