//! Gives each screen a name that no other has, from its titles and, where those do not tell, from the title of its page
//! and from its route.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::records::own_words;
use crate::{Screen, ScreenId};

/// These part the title of a page from that of its site.
const SEPARATORS: [&str; 6] = [" - ", " | ", " — ", " – ", " · ", " ["];
/// A heading that begins like this says only that a list is empty.
const EMPTY_LIST: [&str; 4] = ["No ", "Nothing ", "There are no ", "There is no "];
/// A longer heading has run into the line below it.
const LONGEST_HEADING: usize = 50;

/// What a page calls itself: `Issues` of `Issues - Shop - Tracker`. A part that names a record of the run is passed over.
pub fn own_title(page_title: &str) -> &str {
    let mut parts = vec![page_title];
    for separator in SEPARATORS {
        parts = parts.into_iter().flat_map(|part| part.split(separator)).collect();
    }
    // The last part is the site's.
    parts.truncate(parts.len().max(2) - 1);
    parts
        .into_iter()
        .find(|part| !names_own_record(part) && part.contains(char::is_alphabetic))
        .unwrap_or_default()
}

fn names_own_record(title: &str) -> bool {
    own_words(title).next().is_some()
}

pub fn name_screens(screens: &mut BTreeMap<ScreenId, Screen>) {
    name_by_titles(screens);
    name_by_page_titles(screens);
    for_namesakes(screens, |namesakes| {
        if !namesakes.iter().map(|screen| screen.route.last_words()).all_equal() {
            namesakes.iter_mut().for_each(|screen| add_route(screen));
        }
    });
    for_namesakes(screens, |namesakes| {
        for (index, screen) in namesakes.iter_mut().enumerate().skip(1) {
            screen.name = format!("{} ({})", screen.name, index + 1).trim_start().to_owned();
        }
    });
}

/// Takes the first title that is not the site's own, and the title that tells the screen from others.
fn name_by_titles(screens: &mut BTreeMap<ScreenId, Screen>) {
    let uses = screens.values().flat_map(|screen| screen.titles.clone()).counts();
    let site_wide = (screens.len() / 3).max(1);
    for screen in screens.values_mut() {
        let Some(telling) = screen.titles.iter().min_by_key(|title| uses[*title]) else { continue };
        screen.name = match screen.titles.iter().find(|title| uses[*title] <= site_wide) {
            Some(first) if first != telling => format!("{first} › {telling}"),
            _ => telling.clone(),
        };
    }
}

/// Renames the screens whose headings do not say what they are.
fn name_by_page_titles(screens: &mut BTreeMap<ScreenId, Screen>) {
    let uses = screens.values().map(|screen| own_title(&screen.page_title).to_owned()).counts();
    let site_wide = (screens.len() / 3).max(1);
    for screen in screens.values_mut().filter(|screen| !screen.is_dialog) {
        let (name, title) = (&screen.name, own_title(&screen.page_title));
        let is_data = names_own_record(name);
        let is_poor = screen.titles.is_empty()
            || name.starts_with(|first: char| first.is_ascii_digit())
            || EMPTY_LIST.iter().any(|start| name.starts_with(start))
            || (name.len() > LONGEST_HEADING && name.starts_with(title));
        if (is_poor || is_data) && !title.is_empty() && uses[title] <= site_wide {
            screen.name = title.to_owned();
        } else if let Some((action, _)) =
            name.split_once(": ").filter(|(action, _)| is_data && !names_own_record(action))
        {
            screen.name = action.to_owned();
        } else if is_data {
            screen.titles.clear();
            screen.name = screen.route.to_string();
            add_route(screen);
        }
    }
}

/// Each group is in the order in which its screens were seen.
fn for_namesakes(screens: &mut BTreeMap<ScreenId, Screen>, rename: impl Fn(&mut [&mut Screen])) {
    let by_name = screens
        .values_mut()
        .sorted_by_key(|screen| screen.number)
        .into_group_map_by(|screen| screen.name.clone());
    by_name.into_values().filter(|group| group.len() > 1).for_each(|mut group| rename(&mut group));
}

/// A screen with no title has only the name of the site, which the route then replaces.
fn add_route(screen: &mut Screen) {
    let words = screen.route.last_words().join("/");
    if words.is_empty() || screen.name.trim_end_matches("/*") == words {
        return;
    }
    let thing = if screen.route.to_string().ends_with('*') { "/*" } else { "" };
    screen.name = if screen.titles.is_empty() && !screen.is_dialog {
        format!("{words}{thing}")
    } else {
        format!("{} ({words}{thing})", screen.name)
    };
}
