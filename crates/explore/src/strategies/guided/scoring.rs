//! Scores a move. Traps need no rule of their own: the moves of an endless list share a family, whose
//! score falls with each try that brings nothing new.

use statewalk_engine::{Move, MoveIntent, MoveKind};
use statewalk_model::ObservedScreen;
use statewalk_ui::{Digest, Gesture};

use super::addresses::FAMILIAR;
use super::graph::{MoveId, MoveStats, ScreenMoveId, ScreenMoveStats};
use super::{CurrentScreen, GuidedStrategy};

// Before its prior.
pub const UNTRIED: f32 = 100.0;
const UNTRIED_ON_SCREEN: f32 = 30.0;
/// Right after an edit that it would send, or after the move that enabled it.
pub const AFFECTED: f32 = 25.0;
/// It made the screen longer last time.
const GROWING: f32 = 35.0;
const NEW_PAIR: f32 = 5.0;
const NEW_STATE: f32 = 4.0;
const NEW_INSTANCE: f32 = 4.0;

/// An untried drag from a palette is worth this many ordinary moves.
const FROM_PALETTE: f32 = 2.0;
/// Signing out is the last job of a run.
const SIGN_OUT: f32 = 3.0;
const IN_FOCUS: f32 = 4.0;
const OUT_OF_FOCUS: f32 = 0.1;

/// What is left of an untried move's score with each level that it lies deeper.
const DEEPER: [f32; 5] = [1.0, 0.8, 0.64, 0.51, 0.41];
/// What is left of it when one that looks like it has been tried.
const SEEN_BEFORE: f32 = 0.35;
/// The same, where none of its family has: every form has a "Save".
const FIRST_OF_FAMILY: f32 = 0.7;
/// The least that is left of it where its sort of move brings less than others do. That halves after so many tries.
const POOREST_SORT: f32 = 0.4;
const HALVING_SORT: f32 = 25.0;
/// A known link is worth this many untried moves on a screen where it leads to an unseen page.
const LINK_ELSEWHERE: f32 = 1.5;
/// So is a known menu on the screen that is shown, if it has not been opened there.
const MENU_ELSEWHERE: f32 = 2.2;
/// A family with more members than this is a list of data rather than a menu.
const LARGE_FAMILY: u32 = 16;
/// A step that takes this share of the usual time is quick, as one is that loads no page.
const QUICK: f32 = 0.6;
const MOST_QUICK_BONUS: f32 = 2.2;
/// A feed is followed this far.
const MOST_GROWTH: u32 = 8;

impl GuidedStrategy {
    /// What a move is worth on the screen that is shown, of which more is known than of any other.
    pub(super) fn score_here(&self, here: &CurrentScreen, index: usize) -> f32 {
        let (each, id) = (&here.moves[index], here.position.screen_moves[index]);
        let [in_state, as_instance] =
            contexts(&here.observed, each).map(|context| !self.contexts.contains(&context));
        let (screen_move, stats) = self.graph.screen_move(id);
        let is_new_pair = self.current.last_real.is_some_and(|last| !screen_move.after.contains(&last));
        let context = f32::from(in_state) * NEW_STATE + f32::from(as_instance) * NEW_INSTANCE;
        let mut score = self.score(id, self.current.last_real, context);
        score =
            (score / missed_factor(screen_move, stats)).max(self.score_for_known_menu(screen_move, stats));
        let is_revealed = self.current.revealed.contains(&each.id);
        // Any other control would close a menu that has just been opened.
        if is_revealed || !self.current.has_opened_menu {
            score *= self.bonus_for_quick_try(screen_move, stats);
        }
        if is_new_pair && self.current.enabled.contains(&each.control) && each.kind != MoveKind::SignOut {
            score = score.max(AFFECTED * stats.prior);
        }
        score =
            score.max(self.score_for_reading_menu(here, index)).max(self.score_for_menu_items(here, index));
        let leads_back = self.graph.has_visited(each.link(&here.observed.snapshot));
        let of_address = (!leads_back).then(|| self.address_stats.promise(&screen_move.address_parts));
        let continuation = self.jobs.continuation(&self.current.job, here, index, is_revealed, of_address);
        score = score.max(UNTRIED * continuation * self.focus_factor(screen_move));
        // What has just appeared may be gone after any other move.
        let is_menu_item =
            stats.tries == 0 && stats.shown_by.is_some() && each.action.gesture == Gesture::Click;
        let is_made_by_drag = self.current.has_dragged && id.move_id >= here.position.first_unseen;
        match is_revealed {
            true if is_menu_item => score * 2.0,
            // What a drag has just made is there to be opened.
            true if is_made_by_drag && each.action.gesture == Gesture::DoubleClick => {
                score.max(UNTRIED * FROM_PALETTE)
            }
            true => score * 1.3,
            false => score,
        }
    }

    pub(super) fn score(&self, id: ScreenMoveId, last_real: Option<MoveId>, context: f32) -> f32 {
        let (screen_move, stats) = self.graph.screen_move(id);
        let weight = stats.prior * self.jobs.restraint(stats) * self.focus_factor(screen_move);
        if weight == 0.0 || self.claims.contains(&id.move_id) {
            return 0.0;
        }
        // A link, or the search box in a header, does the same on every screen.
        let is_everywhere = !stats.address_parts.is_empty() || stats.is_in_frame;
        let tries_without_novelty = stats.tries_without_novelty as f32;
        let tries = if is_everywhere { stats.tries } else { screen_move.tries } as f32;
        let new_pair =
            last_real.filter(|last| !screen_move.after.contains(last)).map(|last| self.graph.stats(last));
        let is_own_edit =
            |last: &MoveStats| last.kind == MoveKind::Edit && (last.is_in_frame || !stats.is_in_frame);
        let for_novelty = match stats.kind {
            MoveKind::SignOut if stats.tries > 0 => return 0.0,
            MoveKind::SignOut if self.jobs.is_ending() && self.is_in_browser() => {
                return UNTRIED * SIGN_OUT * self.focus_factor(screen_move);
            }
            _ if stats.tries == 0 && self.graph.family(stats).makes_by_drag => {
                UNTRIED * FROM_PALETTE * self.promise(id)
            }
            // What lies near the start opens up most, and would else wait until every corner had been tried.
            _ if stats.tries == 0 => {
                let is_one_of_many =
                    stats.kind == MoveKind::Sample && self.graph.family(stats).first_tries.tries > 0;
                let nearness = (nearness(stats) * self.quickness(stats)).min(1.0);
                UNTRIED * self.jobs.urgency(stats, nearness, self.promise(id), is_one_of_many)
            }
            _ if self.jobs.retry(stats) > 0.0 => UNTRIED * self.jobs.retry(stats),
            _ if (1..=MOST_GROWTH).contains(&stats.growth) => GROWING,
            _ if screen_move.tries == 0 => self.score_on_new_screen(screen_move, stats, is_everywhere),
            MoveKind::Send if new_pair.is_some_and(is_own_edit) => {
                AFFECTED / (1.0 + tries_without_novelty / 30.0)
            }
            _ => 0.0,
        };
        let wear = 1.0 + tries + tries_without_novelty / 4.0;
        let in_context = (context + f32::from(new_pair.is_some()) * NEW_PAIR) / wear.sqrt() + 2.0 / wear;
        // A move that takes longer than a quick one has to be worth more.
        let relative_cost = self.timing.in_steps(self.graph.expected_step_time(stats));
        let cost_factor = (relative_cost / QUICK).max(1.0).sqrt().recip();
        weight * cost_factor * for_novelty.max(in_context) * missed_factor(screen_move, stats)
    }

    /// For a move that has been tried only on other screens. Each page may have its own address behind a link
    /// called "History".
    fn score_on_new_screen(
        &self,
        screen_move: &ScreenMoveStats,
        stats: &MoveStats,
        is_everywhere: bool,
    ) -> f32 {
        let wear = 1.0 + stats.tries_without_novelty as f32;
        let of_address = self.address_stats.promise(&screen_move.address_parts);
        if of_address > FAMILIAR {
            UNTRIED * LINK_ELSEWHERE * nearness(stats).sqrt() * of_address / wear
        } else {
            UNTRIED_ON_SCREEN * if is_everywhere { FAMILIAR } else { 1.0 } / wear.powi(2)
        }
    }

    /// Each page may have its own items in a menu called "Actions". That is worth a step, but no trip.
    fn score_for_known_menu(&self, screen_move: &ScreenMoveStats, stats: &MoveStats) -> f32 {
        let Some(fruitless) = stats.fruitless_openings.filter(|_| screen_move.tries == 0) else { return 0.0 };
        let weight = stats.prior * self.jobs.restraint(stats) * self.focus_factor(screen_move);
        UNTRIED * MENU_ELSEWHERE * weight / (1 + fruitless).pow(2) as f32
    }

    /// From 1 to [`MOST_QUICK_BONUS`]: how much quicker than most steps an ordinary control or a menu is.
    fn quickness(&self, stats: &MoveStats) -> f32 {
        let relative_cost = self.timing.in_steps(self.graph.expected_step_time(stats));
        if relative_cost == 0.0 || (stats.intent != MoveIntent::Other && !stats.opens_menu()) {
            return 1.0;
        }
        (QUICK / relative_cost).clamp(1.0, MOST_QUICK_BONUS)
    }

    /// Coming back to a page costs loads, so its quick controls are best tried while it is there.
    fn bonus_for_quick_try(&self, screen_move: &ScreenMoveStats, stats: &MoveStats) -> f32 {
        let tries = if stats.opens_menu() { screen_move.tries } else { stats.tries };
        let quickness = if tries == 0 { self.quickness(stats) } else { 1.0 };
        // It counts twice until such tries have taken as long as the page's load.
        if self.current.load_time_left.is_zero() { quickness } else { quickness * quickness }
    }

    /// There the next reset signs in as the first did. The guard keeps a session that it would not bring back.
    fn is_in_browser(&self) -> bool {
        self.current.here.as_ref().is_some_and(|here| here.observed.snapshot.has_browser())
    }

    /// Until the focus has been found, the rest of the app is the way there.
    fn focus_factor(&self, screen_move: &ScreenMoveStats) -> f32 {
        match screen_move.is_in_focus {
            true => IN_FOCUS,
            false if self.has_found_focus => OUT_OF_FOCUS,
            false => 1.0,
        }
    }

    /// The highest score that any move may have.
    pub(super) fn highest_score(&self) -> f32 {
        self.urgent.iter().map(|&id| self.score(id, None, 0.0)).fold(UNTRIED, f32::max)
    }

    /// How likely an untried move is to bring novelty, by what those like it have brought.
    fn promise(&self, id: ScreenMoveId) -> f32 {
        let (screen_move, stats) = self.graph.screen_move(id);
        let family = self.graph.family(stats);
        let of_family = family.first_tries.rate(1.0, 1.0).max(match stats.kind {
            MoveKind::Sample | MoveKind::Return => 0.08,
            _ if family.first_tries.tries < LARGE_FAMILY => 0.5,
            _ => 0.25,
        });
        let (tries_here, alike) = self.graph.look_alikes(screen_move);
        let of_looks = match alike.tries {
            0 => 1.0,
            tries => {
                let anywhere = (alike.novelty + SEEN_BEFORE) / tries as f32;
                let is_first = family.first_tries.tries == 0;
                let here = 1.0 / (1.0 + tries_here as f32);
                anywhere.max(if is_first { FIRST_OF_FAMILY } else { 0.0 }).min(here).max(FAMILIAR)
            }
        };
        if stats.address_parts.is_empty() {
            let (standing, tries) = self.graph.standing_of_sort(stats);
            let (standing, least) = (standing.min(1.0), POOREST_SORT / (1.0 + tries as f32 / HALVING_SORT));
            // An app that has ignored a few right-clicks has no use for that gesture.
            let of_sort = if stats.is_rare_gesture { standing.powi(2) } else { standing.max(least) };
            of_family * of_looks * of_sort
        } else {
            // An address says more than a name or a place does.
            let of_address = self.address_stats.promise(&stats.address_parts)
                * of_family.sqrt()
                * of_looks.max(FIRST_OF_FAMILY);
            of_address.max(self.address_stats.least_promise(&stats.address_parts))
        }
    }
}

fn nearness(stats: &MoveStats) -> f32 {
    DEEPER[stats.depth.min(4) as usize]
}

/// What was missing on one screen, such as a link of a sidebar that has been folded, may well be on the others.
fn missed_factor(screen_move: &ScreenMoveStats, stats: &MoveStats) -> f32 {
    if stats.missed == 0 && screen_move.missed == 0 {
        return 1.0;
    }
    0.5f32.powi((screen_move.missed + stats.missed).min(20) as i32)
}

/// A move in this state, and on this one of its look-alikes.
pub fn contexts(observed: &ObservedScreen, each: &Move) -> [Digest; 2] {
    [each.id.and(observed.part.0).and(observed.wording), each.id.and(each.instance)]
}
