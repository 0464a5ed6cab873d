//! A form is turned down, and comes back without the entries that were fine.

use statewalk_model::ObservedScreen;
use statewalk_model::records::{own_words, refusals};
use statewalk_ui::{Action, Gesture, Role, Snapshot, ValueClass};

use super::KIND;
use crate::forms::{FieldValue, SentField, SentForm, field_key};
use crate::oracles::suspicion::{called, quoted, shows_after_wait};
use crate::oracles::{CompletedStep, ProbedApp, Suspicion, failure};

const OTHER_TEXT: &str = "a2new";

/// The recheck types another text into the one field, and sends the form again.
pub fn emptied(step: &CompletedStep<'_>, form: &SentForm<'_>) -> Option<Suspicion> {
    let (sent, snapshot) = (&form.sending.before.snapshot, &step.after.snapshot);
    // A form that signs in may forget the name on purpose.
    if !form.later.is_empty()
        || form.is_cancelled()
        || sent.widgets().iter().any(|widget| widget.is_password())
    {
        return None;
    }
    let mut texts = form.fields_on(step.after);
    texts.retain(|(field, _)| field.widget.role == Role::Textbox);
    let is_typed = |field: &SentField| field.entered == Some(ValueClass::Valid) && field.is_changed();
    let typed = texts.iter().filter(|(field, _)| is_typed(field));
    let &(lost, shown) = typed.clone().rfind(|(field, _)| own_words(&field.widget.value).next().is_some())?;
    let has_fallen_back = snapshot[shown].value.is_empty() || FieldValue::of(&snapshot[shown]) == lost.old;
    let has_other_cause = typed.clone().count() > 1 || form.name_field()?.widget.value.is_empty();
    let is_anywhere = |word: &str| says_in_any_case(snapshot, word);
    if !has_fallen_back || !has_other_cause || form.new_words().any(is_anywhere) || !form.is_refused() {
        return None;
    }
    let message = format!(
        "A refused form comes back emptied: expected {} in the {}, and got {}",
        quoted(&lost.widget.value),
        called(lost.widget),
        if snapshot[shown].value.is_empty() { "nothing".to_owned() } else { quoted(&snapshot[shown].value) }
    );
    let (key, sending, unsent) = (field_key(lost.widget), form.sending.step(), form.opened.snapshot.clone());
    let name_key =
        form.name_field().filter(|name| name.widget.value.is_empty()).map(|name| field_key(name.widget));
    let find = |now: &ObservedScreen, key| {
        now.snapshot.usable().find(|(_, field)| field_key(field) == key).map(|(handle, _)| handle)
    };
    let recheck = move |app: &mut dyn ProbedApp| {
        for (key, text) in name_key.map(|name| (name, "")).into_iter().chain([(key, OTHER_TEXT)]) {
            let Some(field) = app.observed().and_then(|now| find(&now, key)) else { return Ok(false) };
            app.act(&Action::on(field, Gesture::typing(text)))?;
        }
        let Some(sending) = app.observed().and_then(|now| sending.resolve(&now.snapshot)) else {
            return Ok(false);
        };
        app.act(&sending)?;
        shows_after_wait(app, |now| {
            let is_gone = !says_in_any_case(&now.snapshot, OTHER_TEXT);
            is_gone && find(now, key).is_some() && !refusals(&unsent, &now.snapshot).is_empty()
        })
    };
    Some(Suspicion::new(failure(KIND, message, &format!("refused {}", step.place())), recheck).at(shown))
}

fn says_in_any_case(snapshot: &Snapshot, word: &str) -> bool {
    let mut texts = snapshot.widgets().iter().flat_map(|widget| [&widget.name, &widget.value]);
    texts.any(|text| text.to_lowercase().contains(word))
}
