//! A finding's steps as they looked in one replay.

use serde::{Deserialize, Serialize};

use crate::{TranscribedStep, WindowKind, is_default};

/// Left, top, width and height, as shares of a screenshot's width and height.
pub type WidgetOutline = [f32; 4];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filmstrip {
    /// The finding's.
    pub id: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sign_in: Vec<TranscribedStep>,
    /// One before each step, and one after the last.
    pub stills: Vec<FilmstripFrame>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FilmstripFrame {
    /// The name of a screenshot in the run folder. A long path has them only near its end.
    #[serde(skip_serializing_if = "is_default")]
    pub shot: Option<String>,
    /// That of the step's control.
    #[serde(skip_serializing_if = "is_default")]
    pub outline: Option<WidgetOutline>,
    #[serde(skip_serializing_if = "is_default")]
    pub window: WindowKind,
    /// The title of a native dialog.
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    /// The step that was then taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<TranscribedStep>,
}
