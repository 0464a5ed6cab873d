//! Gives each screen a name that no other has, from its titles and, where those do not tell, from its route.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::{Screen, ScreenId};

pub fn name_screens(screens: &mut BTreeMap<ScreenId, Screen>) {
    name_by_titles(screens);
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
    if words.is_empty() {
        return;
    }
    let thing = if screen.route.to_string().ends_with('*') { "/*" } else { "" };
    screen.name = if screen.titles.is_empty() && !screen.is_dialog {
        format!("{words}{thing}")
    } else {
        format!("{} ({words}{thing})", screen.name)
    };
}
