//! `report.html`: one file with no script, which asks nothing of the network.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use statewalk_model::{Screen, ScreenId};

use crate::Account;
use crate::map::{Map, Way};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    account: &'a Account,
    /// The map, in the order of its markup.
    pieces: Vec<Piece<'a>>,
}

enum Piece<'a> {
    /// Opens a screen that leads to others, and the list of those.
    Branch(Card<'a>),
    BranchEnd,
    /// Screens that lead to no new ones stand side by side.
    Leaves(Vec<Card<'a>>),
}

#[derive(Template)]
#[template(path = "card.html")]
struct Card<'a> {
    screen: &'a Screen,
    /// A JPEG in Base64.
    picture: Option<String>,
    way_in: String,
    ways_out: Vec<(&'a Screen, String)>,
}

impl askama::filters::HtmlSafe for Card<'_> {}

/// `shot` gives the screenshot of a name that the trace holds.
pub fn html(account: &Account, shot: impl Fn(&str) -> Option<Vec<u8>>) -> String {
    let map = Map::of(&account.model);
    let card = |id: ScreenId, way_in: Option<&Way<'_>>| {
        let screen = &account.model.screens[&id];
        Card {
            screen,
            picture: screen.shot.as_deref().and_then(&shot).map(|jpeg| BASE64_STANDARD.encode(jpeg)),
            way_in: way_in.map(Way::words).unwrap_or_default(),
            ways_out: map
                .ways_from(id)
                .iter()
                .map(|way| (&account.model.screens[&way.to], way.words()))
                .collect(),
        }
    };
    let mut pieces = Vec::new();
    // Nothing on the stack closes a branch.
    let mut open: Vec<Option<(ScreenId, Option<&Way<'_>>)>> =
        map.roots.iter().rev().map(|&root| Some((root, None))).collect();
    while let Some(next) = open.pop() {
        let Some((id, way_in)) = next else {
            pieces.push(Piece::BranchEnd);
            continue;
        };
        let (leaves, branches): (Vec<_>, Vec<_>) =
            map.children(id).partition(|way| map.children(way.to).next().is_none());
        pieces.push(Piece::Branch(card(id, way_in)));
        if !leaves.is_empty() {
            pieces.push(Piece::Leaves(leaves.into_iter().map(|way| card(way.to, Some(way))).collect()));
        }
        open.push(None);
        open.extend(branches.into_iter().rev().map(|way| Some((way.to, Some(way)))));
    }
    Page { account, pieces }.render().expect("writing to memory cannot fail")
}
