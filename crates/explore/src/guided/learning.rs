//! Takes in what came of each choice.

use std::collections::HashSet;

use statewalk_model::Route;
use statewalk_ui::text::without_origin;
use statewalk_ui::{Digest, Gesture, WindowKind};

use super::archive::LONGEST_PATH;
use super::atlas::{DeedId, Edge, Leg};
use super::leads::clues;
use super::worth::contexts;
use super::{Guided, Here, Underway, Walker};
use crate::moves::{Kind, Move};
use crate::strategy::{Effect, Outlook};

// How likely each sign alone makes it that the app did something new.
const NEW_LOOKS: f32 = 0.4;
const NEW_SCREEN: f32 = 0.3;
const NEW_REQUEST: f32 = 0.4;
/// For each tag or class.
const NEW_MARKUP: f32 = 0.3;

// In steps.
const LOAD_COST: u32 = 2;
const RESET_COST: u32 = 10;

impl Guided {
    pub(super) fn locate(&mut self, now: Option<Outlook>, by: Option<DeedId>) -> Option<Here> {
        let Outlook { scene, moves, may_open, may_return, .. } = now?;
        let prior = |each: &Move| {
            let is_control = each.action.target.is_some_and(|target| scene.snapshot[target].is_control());
            each.prior * self.prior.as_mut().map_or(1.0, |prior| prior.factor(each, is_control))
        };
        Some(Here {
            position: self.atlas.locate(&scene, &moves, by, prior),
            scene,
            moves,
            may_open,
            may_return,
        })
    }

    pub(super) fn learn_reset(&mut self, effect: &Effect, now: Option<Outlook>) {
        let here = self.locate(now, None);
        let cost =
            (RESET_COST * (1 + u32::from(effect.seen.signed_in))).max(self.pace.in_steps(effect.time) as u32);
        self.atlas.start = here.as_ref().map(|here| Edge { to: here.position.place, cost, is_real: true });
        self.note_news(here.as_ref(), effect);
        let old = std::mem::take(&mut self.walker);
        let journey = if old.underway == Some(Underway::Reset) { old.journey } else { Default::default() };
        let bench = self.trials.begin_episode(&old.bench, here.as_ref());
        self.walker = Walker {
            here,
            journey,
            bench,
            reals: old.reals,
            errand_debt: old.errand_debt,
            ..Walker::default()
        };
        self.note_address();
    }

    /// Returns how likely it is that the app did something for the first time, from 0 to 1.
    fn note_news(&mut self, here: Option<&Here>, effect: &Effect) -> f32 {
        let has_news = here.is_some_and(|here| here.position.has_news);
        self.repeats_in_a_row = if has_news { 0 } else { self.repeats_in_a_row + 1 };
        let (seen, known_requests) = (&effect.seen, self.requests.len());
        self.requests.extend(&seen.requests);
        // A page that is only read shows what it brings, and its address may be new by its data alone.
        let asked_anew = self.requests.len() > known_requests && (seen.wrote || !seen.loaded);
        let signs = [
            (here.is_some_and(|here| here.position.looks_new), NEW_LOOKS),
            (seen.is_new_screen, NEW_SCREEN),
            (asked_anew, NEW_REQUEST),
            (seen.ran_new_code, 1.0),
        ];
        let doubt: f32 = signs.into_iter().filter(|(holds, _)| *holds).map(|(_, sign)| 1.0 - sign).product();
        1.0 - doubt * (1.0 - NEW_MARKUP).powi(seen.new_markup.min(20) as i32)
    }

    /// Its address is no longer new to any link.
    fn note_address(&mut self) {
        if let Some(here) = &self.walker.here {
            self.leads.visit(&clues(&here.scene.snapshot.url));
        }
    }

    pub(super) fn learn_move(&mut self, effect: &Effect, now: Option<Outlook>) {
        let (before, underway) = (self.walker.here.take(), self.walker.underway.take());
        let made = match underway {
            Some(Underway::Move(index)) => before.map(|before| (before, index)),
            _ => None,
        };
        let by = made.as_ref().map(|(before, index)| self.atlas.slot(before.position.slots[*index]).0.deed);
        let here = self.locate(now, by);
        let news = self.note_news(here.as_ref(), effect);
        // A script may take a link's click for something else, and then its page is still unseen.
        let has_left = |before: &Here| {
            effect.seen.loaded
                || here.as_ref().is_none_or(|here| here.scene.snapshot.url != before.scene.snapshot.url)
        };
        if let Some((before, index)) = &made {
            let clues = clues(before.moves[*index].link(&before.scene.snapshot));
            self.leads.follow(&clues, news);
            if has_left(before) {
                self.leads.visit(&clues);
            }
        }
        let leg = match (&made, underway) {
            (Some((before, index)), _) => Some(Leg::Move(before.position.slots[*index])),
            (_, Some(Underway::Open(address))) => Some(Leg::Open(address)),
            _ => None,
        };
        self.extend_path(
            leg,
            here.as_ref().filter(|here| {
                news > 0.0 && !(here.position.has_news || effect.seen.is_new_screen || effect.seen.loaded)
            }),
        );
        let dearness = self.pace.add(effect.time, effect.steps);
        let cost = (effect.steps.max(1) + LOAD_COST * u32::from(effect.seen.loaded)).max(dearness as u32);
        // Where a session ran out, the move did not lead there.
        let edge = here.as_ref().filter(|_| !effect.seen.signed_in).map(|here| Edge {
            to: here.position.place,
            cost,
            is_real: !effect.seen.only_reveals,
        });
        self.walker.here = here;
        self.note_address();
        let Some((before, index)) = made else {
            if let Some(Underway::Open(address)) = underway {
                self.atlas.connect_address(address, edge.filter(|_| effect.seen.failures.is_empty()));
            }
            (self.walker.last_real, self.walker.enabled, self.walker.revealed, self.walker.opened) =
                Default::default();
            return;
        };
        let id = before.position.slots[index];
        self.count(&before, index, effect, news);
        let widgets = before.scene.snapshot.widgets().len();
        self.walker.ballast.add(before.scene.screen, widgets, effect.steps, dearness);
        let (slot, deed, family) = self.atlas.slot_mut(id);
        deed.dearness = dearness / effect.steps.max(1) as f32;
        family.dearness = f32::midpoint(family.dearness, deed.dearness);
        let (deed, kind) = (slot.deed, deed.kind);
        let stopped =
            self.walker.here.is_none().then_some(Edge { to: before.position.place, cost, is_real: true });
        if let Some(edge) = edge.or(stopped) {
            self.atlas.connect(before.position.place, id, edge);
        }
        if let Some((address, edge)) = self.address_reached(&before, index, effect).zip(edge) {
            self.atlas.add_address(address, edge);
        }
        if !effect.seen.only_reveals || kind == Kind::Edit {
            if let Some(last) = self.walker.last_real {
                self.interplay.close((last, deed));
            }
            self.walker.reals += 1;
            (self.walker.last_real, self.walker.enabled, self.walker.opened) =
                (Some(deed), Vec::new(), Vec::new());
        }
        self.walker.enabled.extend(&effect.seen.enabled);
        let known: HashSet<Digest> = before.moves.iter().map(|each| each.id).collect();
        let shown = self.walker.here.iter().flat_map(|here| &here.moves).map(|each| each.id);
        self.walker.revealed = shown.filter(|id| !known.contains(id)).collect();
        self.walker.has_dragged = before.moves[index].action.gesture == Gesture::Drag;
        self.learn_effects(&before, index, effect);
        self.tick_off(deed);
        let Walker { bench, here, journey, .. } = &mut self.walker;
        self.trials.learn(bench, &before, &before.moves[index], here.as_ref(), journey.is_empty());
    }

    /// `hidden_news` is the scene, if the leg brought something new that it does not show.
    fn extend_path(&mut self, leg: Option<Leg>, hidden_news: Option<&Here>) {
        if self.walker.path.len() < LONGEST_PATH {
            self.walker.path.extend(leg);
            if let Some(here) = hidden_news {
                let mut next: Vec<_> = here.moves.iter().zip(&here.position.slots).collect();
                next.sort_by(|(a, _), (b, _)| b.prior.total_cmp(&a.prior));
                self.repeats_in_a_row = 0;
                self.archive.keep(&self.walker.path, next.into_iter().map(|(_, &slot)| slot));
            }
        }
    }

    /// The address, if a plain link has loaded it: opening it does the same. One with an id names data, which a
    /// fresh server may lack.
    fn address_reached(&self, before: &Here, index: usize, effect: &Effect) -> Option<String> {
        let (link, now) = (
            &before.scene.snapshot[before.moves[index].action.target?].link,
            &self.walker.here.as_ref().filter(|here| here.may_return)?.scene.snapshot,
        );
        let is_plain =
            effect.seen.loaded && !effect.seen.wrote && effect.seen.failures.is_empty() && *link == now.url;
        (is_plain && now.window == WindowKind::Main && !Route::of(link).has_id())
            .then(|| without_origin(link).to_owned())
    }

    fn count(&mut self, before: &Here, index: usize, effect: &Effect, news: f32) {
        let size = |here: &Here| here.scene.snapshot.widgets().len();
        let grew = self.walker.here.as_ref().is_some_and(|now| {
            now.scene.screen == before.scene.screen
                && size(now) > size(before) + 3
                && now.moves.iter().any(|each| each.id == before.moves[index].id)
        });
        self.contexts.extend(contexts(&before.scene, &before.moves[index]));
        self.atlas.reap(before.position.slots[index], news);
        let (slot, deed, _) = self.atlas.slot(before.position.slots[index]);
        let first_try = (deed.tries == 0).then_some((slot.deed, news));
        if let Some((shower, own_news)) = std::mem::replace(&mut self.walker.first_try, first_try)
            && self.walker.revealed.contains(&before.moves[index].id)
        {
            self.atlas.glean(shower, (news - own_news).max(0.0));
        }
        let (slot, deed, _) = self.atlas.slot_mut(before.position.slots[index]);
        let is_new_pair = self.walker.last_real.is_some_and(|last| slot.after.insert(last));
        if slot.tries == 0 || is_new_pair {
            self.repeats_in_a_row = 0;
        }
        deed.barren = if news > 0.0 { 0 } else { deed.barren + 1 };
        deed.growth = if grew
            && before.moves[index].action.gesture != Gesture::Drag
            && deed.kind != Kind::Send
            && deed.growth == deed.tries
        {
            deed.growth + 1
        } else {
            0
        };
        (slot.tries, deed.tries, slot.missed) = (slot.tries + 1, deed.tries + 1, 0);
        // A move that stops the app is dear, and has nothing more to show.
        if self.walker.here.is_none() {
            deed.prior *= 0.01;
        }
        for (each, &id) in before.moves.iter().zip(&before.position.slots) {
            if effect.events.contains(&each.id) {
                let (slot, deed, _) = self.atlas.slot_mut(id);
                (slot.tries, deed.tries) = (slot.tries.max(1), deed.tries.max(1));
            }
        }
    }
}
