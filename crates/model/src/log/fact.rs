//! Describes what a screen says without its data and layout, such as "there is a Checkout button" or "it is disabled".

use std::fmt;

use statewalk_ui::text::{mask, one_line, tells_time};
use statewalk_ui::{Digest, Handle, Locator, Pattern, Role, Widget, WidgetFlag};

use crate::ObservedScreen;
use crate::observation::rows;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FactId(pub Digest);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WidgetFact {
    pub role: Role,
    /// The name is masked.
    pub name: String,
    /// The hint is masked too, and is kept only where there is no name.
    pub hint: String,
    /// With no flag, the fact is that the widget is there.
    pub flag: Option<WidgetFlag>,
    pub is_control: bool,
    /// Whether it is more likely data than wording. That is so for a text or link in a row of the content, and for
    /// anything in a row that is named after a typed text.
    pub is_data: bool,
    pub repeats: bool,
    /// Whether it was first seen in a header, menu, sidebar or the like.
    pub is_furniture: bool,
}

impl WidgetFact {
    /// Returns the fact that the widget is there, unless the widget is noise or only layout.
    pub fn of(observed: &ObservedScreen, handle: Handle) -> Option<Self> {
        let (widget, repeats) = (&observed.snapshot[handle], observed.identity(handle).repeats);
        let is_told = match widget.role {
            Role::Backdrop | Role::Window => false,
            Role::Text | Role::Heading | Role::Image if !widget.name.is_empty() => true,
            _ => widget.is_control(),
        };
        let has_hint = widget.name.is_empty() && observed.has_steady_hints;
        (is_told && !observed.is_noise(handle) && !tells_time(&widget.name)).then(|| Self {
            role: widget.role,
            name: rows::wording(&observed.snapshot, handle).unwrap_or_else(|| mask(&widget.name)),
            hint: if has_hint { mask(&widget.hint) } else { String::new() },
            flag: None,
            is_control: widget.is_control(),
            repeats,
            is_furniture: observed.snapshot.in_furniture(handle),
            is_data: repeats && widget.role != Role::Button && !widget.role.is_field(),
        })
    }

    /// Returns this fact, and one more for each of the widget's flags.
    pub fn with_flags(self, widget: &Widget) -> impl Iterator<Item = Self> + use<> {
        let flags =
            WidgetFlag::of(widget).into_iter().flatten().filter(|&flag| flag != WidgetFlag::Unselected);
        std::iter::once(None).chain(flags.map(Some)).map(move |flag| Self { flag, ..self.clone() })
    }

    /// Returns the fact that the same widget is there.
    pub fn presence(&self) -> Self {
        Self { flag: None, ..self.clone() }
    }

    pub fn id(&self) -> FactId {
        let flag = self.flag.map_or(0, |flag| flag as u64 + 1);
        FactId(Digest::of(self.role.noun()).text(&self.name).text(&self.hint).number(flag))
    }

    /// Returns a locator that matches every widget of which the fact speaks.
    pub fn locator(&self) -> Locator {
        let pattern = |masked: &String| match masked.contains('*') {
            true => Pattern::Like { like: masked.clone() },
            false => Pattern::Exact(masked.clone()),
        };
        Locator {
            hint: (!self.hint.is_empty()).then(|| pattern(&self.hint)),
            ..Locator::new(self.role, Some(pattern(&self.name)))
        }
    }
}

impl fmt::Display for WidgetFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.role {
            Role::Text => write!(f, "the text \"{}\"", one_line(&self.name, 100))?,
            _ => self.locator().fmt(f)?,
        }
        self.flag.iter().try_for_each(|flag| write!(f, " {flag}"))
    }
}
