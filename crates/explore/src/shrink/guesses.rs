//! Paths that may show a failure in fewer steps, and which no cutting of steps would give.

use statewalk_model::Scene;
use statewalk_ui::{Abilities, Action, Gesture, Path, Step};

use super::{Candidate, SHORT, Shrinker};
use crate::moves::drop_zones;
use crate::trail::{Edits, Proposal, Trail};

/// The shortest way to a control may rest on state that does not show, so this many are tried.
const OTHER_WAYS: usize = 3;

impl Shrinker<'_, '_> {
    /// Bold guesses, shortest first: the causes of the last step, the trail without its loops, and the
    /// model's way to each of its last stretches.
    pub(super) fn short_cuts(&self, trail: &Trail) -> Vec<Candidate> {
        let Some(last) = trail.len().checked_sub(1) else { return Vec::new() };
        let exactly = |scene: &Scene| scene.state.0.and(scene.wording);
        let picks = [
            trail.causes(last, Edits::None),
            trail.causes(last, Edits::ThisVisit),
            trail.causes(last, Edits::Ever),
            trail.without_loops(|scene| scene.state.0),
            trail.without_loops(exactly),
            trail.without_glances(),
        ];
        let mut cuts: Vec<Candidate> = picks.into_iter().map(|indices| trail.proposals(indices)).collect();
        for from in (0..).map(|power| 1 << power).map_while(|stretch| trail.len().checked_sub(stretch)) {
            let way = self.way(&trail.0[0].before, &trail.0[from].before).unwrap_or_else(|| {
                trail.proposals(trail.causes(from, Edits::Ever).into_iter().filter(|&index| index < from))
            });
            cuts.push([way, trail.proposals(from..trail.len())].concat());
            // What was done on one page of many may do as well on the first.
            if trail.len() - from <= SHORT && trail.0[from].is_possible_on(&trail.0[0].before) {
                cuts.push(trail.proposals(from..trail.len()));
            }
        }
        cuts.extend(aimed_drags(trail));
        cuts.sort_by_key(Vec::len);
        cuts
    }

    /// The trail with one stretch replaced by a shorter way that the model knows: to the same state, or from
    /// the start to any state that allows the next step.
    pub(super) fn detours(&self, trail: &Trail, all: &[Proposal]) -> Vec<Candidate> {
        let ends = if all.len() <= SHORT { all.len() } else { 0 };
        let stretches = (0..ends).flat_map(|from| (from + 2..ends).rev().map(move |to| (from, to)));
        let replaced = stretches.filter_map(|(from, to)| {
            let way = self.way(&trail.0[from].before, &trail.0[to].before)?;
            (way.len() < to - from).then(|| [&all[..from], &way, &all[to..]].concat())
        });
        let controls = (2..ends).rev().filter_map(|to| Some((to, trail.0[to].control()?)));
        let prepared_otherwise = controls.flat_map(|(to, control)| {
            let ways: Vec<Path> = self
                .session
                .ledger()
                .model
                .ways_to_control(trail.0[0].before.state, control)
                .take(OTHER_WAYS)
                .collect();
            ways.into_iter()
                .filter(move |way| way.len() < to)
                .map(move |way| [&self.proposed(way), &all[to..]].concat())
        });
        replaced
            .chain(prepared_otherwise)
            .chain(self.typed_instead(trail, all).into_iter().flatten())
            .collect()
    }

    /// The trail with typing in place of a visit to a dialog, which may only have filled the screen's one field.
    fn typed_instead(&self, trail: &Trail, all: &[Proposal]) -> Option<Vec<Candidate>> {
        let trips = (all.len() <= SHORT).then(|| trail.round_trips())?;
        let typed = trips.into_iter().filter_map(|trip| {
            let scene = &trail.0[trip.start].before;
            let visits_dialog =
                trail.0[trip.clone()].iter().any(|taken| taken.before.snapshot.modal().is_some());
            let mut fields =
                scene.snapshot.usable().filter(|(_, widget)| widget.can.contains(Abilities::TYPE));
            let (field, _) = fields.next().filter(|_| visits_dialog && fields.next().is_none())?;
            let typing = Action::on(field, Gesture::typing("Text")).located(&scene.snapshot);
            Some([&all[..trip.start], &[typing.into()], &all[trip.end..]].concat())
        });
        Some(typed.collect())
    }

    fn way(&self, from: &Scene, to: &Scene) -> Option<Candidate> {
        let path = self.session.ledger().model.shortest_path(from.state, to.state)?;
        Some(self.proposed(path))
    }

    fn proposed(&self, path: Path) -> Candidate {
        let proposal = |exact: Step| {
            let mut loose = exact.clone();
            self.session.ledger().model.generalise(&mut loose);
            Proposal { exact, loose: Some(loose) }
        };
        path.into_iter().map(proposal).collect()
    }
}

/// A last drag may have reached the place that matters by chance, from wherever earlier steps had left it.
fn aimed_drags(trail: &Trail) -> Vec<Candidate> {
    let Some(last) = trail.0.last().filter(|last| last.action.gesture == Gesture::Drag) else {
        return Vec::new();
    };
    let mut before = trail.proposals(trail.causes(trail.len() - 1, Edits::None));
    before.pop();
    let aimed =
        drop_zones(&last.before).into_iter().map(|zone| Action { onto: Some(zone), ..last.action.clone() });
    aimed.map(|drag| [&before[..], &[drag.located(&last.before.snapshot).into()]].concat()).collect()
}
