//! Makes a move on the app, step by step.

use std::collections::HashSet;
use std::time::Instant;

use statewalk_ui::{Action, Gesture, ValueClass};

use crate::Result;
use crate::forms::Filling;
use crate::guard::Guard;
use crate::moves::Move;
use crate::session::Session;
use crate::strategy::Effect;
use crate::trail::{find, key};

const MOST_FIELDS: usize = 40;

impl Session<'_> {
    /// The move is one of the scene that is shown. It ends early at a failure, or if its form goes.
    pub fn make(&mut self, chosen: &Move) -> Result<Effect> {
        let (mut effect, began) = (Effect::default(), Instant::now());
        self.values.renew();
        let action = match chosen.filling {
            Some(class) => self.fill(&chosen.action, class, &mut effect)?,
            None => Some(chosen.action.clone()),
        };
        if let Some((mut action, scene)) = action.zip(self.scene.clone()) {
            if let (Gesture::Type { .. }, Some(field)) = (&action.gesture, action.target) {
                action.gesture = self.values.typing(&scene.snapshot, field, chosen.class);
            }
            self.take(&action, chosen.class, &mut effect)?;
        }
        Ok(Effect { time: began.elapsed(), ..effect })
    }

    /// Returns the sending action for the scene that is then shown, if it can still be taken.
    fn fill(&mut self, sending: &Action, class: ValueClass, effect: &mut Effect) -> Result<Option<Action>> {
        let Some((first, mut sender)) = self.scene.clone().zip(sending.target) else { return Ok(None) };
        let (wanted, mut filled) = (key(&first, sender), HashSet::new());
        let mut scene = first;
        loop {
            let guard = Guard::new(&scene.snapshot, self.settings);
            let is_open = |field| {
                filled.len() < MOST_FIELDS && !filled.contains(&key(&scene, field)) && guard.may_touch(field)
            };
            let filling = Filling { snapshot: &scene.snapshot, sender, class };
            let Some((action, class)) = filling.next(&mut self.values, is_open) else {
                let sending = Action::on(sender, sending.gesture.clone());
                return Ok((scene.snapshot[sender].is_usable() && guard.allows(&sending)).then_some(sending));
            };
            filled.extend(action.target.map(|field| key(&scene, field)));
            effect.events.push(scene.event(&action, class).0);
            let may_go_on = !self.is_out_of_steps() && {
                self.take(&action, class, effect)?;
                effect.seen.failures.is_empty() && !self.is_out_of_steps()
            };
            let next = self.scene.clone().filter(|_| may_go_on);
            let Some(found) = next.and_then(|next| Some((find(&next, wanted)?, next))) else {
                return Ok(None);
            };
            (sender, scene) = found;
        }
    }

    fn take(&mut self, action: &Action, class: ValueClass, effect: &mut Effect) -> Result<()> {
        let earlier = std::mem::replace(&mut effect.seen, self.act(action, class)?);
        effect.steps += 1;
        effect.seen.is_new_screen |= earlier.is_new_screen;
        effect.seen.requests.extend(earlier.requests);
        effect.seen.ran_new_code |= earlier.ran_new_code;
        effect.seen.new_markup += earlier.new_markup;
        effect.seen.signed_in |= earlier.signed_in;
        effect.seen.only_reveals &= effect.steps == 1;
        Ok(())
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.purpose == statewalk_ui::Purpose::Explore
            && self.settings.steps.is_some_and(|most| self.ledger().model.steps >= most)
    }
}
