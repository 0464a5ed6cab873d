//! A failure that raises no error is at first only suspected. A second experiment, its *recheck*, must show it too.

use statewalk_model::ObservedScreen;
use statewalk_ui::text::one_line;
use statewalk_ui::{Action, Failure, Gesture, Handle, Widget};

use super::ProbedApp;
use crate::Result;

/// Takes further steps on the app, and returns whether they show the failure too.
pub type Recheck = Box<dyn FnOnce(&mut dyn ProbedApp) -> Result<bool>>;

pub struct Suspicion {
    pub failure: Failure,
    /// The widget that is at fault, for the picture.
    pub widget: Option<Handle>,
    /// Whether the oracle has yet to see the app do otherwise. It then counts only in a replay that seeks this very
    /// failure, since the run that found the failure has seen that.
    pub is_doubtful: bool,
    pub recheck: Recheck,
}

impl Suspicion {
    pub fn new(failure: Failure, recheck: impl FnOnce(&mut dyn ProbedApp) -> Result<bool> + 'static) -> Self {
        Self { failure, widget: None, is_doubtful: false, recheck: Box::new(recheck) }
    }

    /// The screen must still show it once the app's late work is done. If it `reloads`, so must the page when it has
    /// been loaded anew.
    pub fn lasting(
        failure: Failure,
        reloads: bool,
        shows: impl Fn(&ObservedScreen) -> bool + 'static,
    ) -> Self {
        Self::new(failure, move |app| {
            if !shows_after_wait(app, &shows)? {
                return Ok(false);
            }
            let is_page = app
                .observed()
                .is_some_and(|now| now.snapshot.has_browser() && now.snapshot.modal().is_none());
            if !reloads || !is_page {
                return Ok(true);
            }
            Ok(!app.act(&Action::global(Gesture::Reload))?.refused && shows_after_wait(app, &shows)?)
        })
    }

    pub fn at(self, widget: Handle) -> Self {
        Self { widget: Some(widget), ..self }
    }

    pub fn doubtful_if(self, is_doubtful: bool) -> Self {
        Self { is_doubtful, ..self }
    }
}

pub fn shows_after_wait(app: &mut dyn ProbedApp, shows: impl Fn(&ObservedScreen) -> bool) -> Result<bool> {
    app.wait()?;
    Ok(app.observed().is_some_and(|now| shows(&now)))
}

/// A text of the app as a message quotes it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text, 80))
}

/// Such as `"Notes" field`. One with no name goes by its key or its id.
pub fn called(widget: &Widget) -> String {
    let key = widget.field.as_ref().map_or("", |field| &field.key);
    let name = [widget.bare_name(), key, &widget.hint].into_iter().find(|name| !name.is_empty());
    name.map_or(widget.role.noun().to_owned(), |name| format!("{} {}", quoted(name), widget.role.noun()))
}
