//! One thing on the screen, as a person or a screen reader would take it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Window,
    Frame,
    Dialog,
    Banner,
    Navigation,
    Main,
    Aside,
    Footer,
    Form,
    Region,
    Menu,
    Toolbar,
    TabList,
    List,
    /// One of several look-alikes: a list item, a table row, a card.
    Row,
    Alert,
    Heading,
    Text,
    Image,
    Canvas,
    /// What lies around a modal dialog and covers the rest.
    Backdrop,
    Button,
    Link,
    MenuItem,
    Tab,
    Option,
    Checkbox,
    Radio,
    Textbox,
    Combobox,
    Select,
    Slider,
    File,
    #[default]
    Element,
}

impl Role {
    /// The word for it in a sentence, and in hashes: a change here changes stored ids.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Window => "page",
            Self::Frame => "frame",
            Self::Dialog => "dialog",
            Self::Banner => "header",
            Self::Navigation => "navigation",
            Self::Main => "main area",
            Self::Aside => "sidebar",
            Self::Footer => "footer",
            Self::Form => "form",
            Self::Region => "area",
            Self::Menu => "menu",
            Self::Toolbar => "toolbar",
            Self::TabList => "tabs",
            Self::List => "list",
            Self::Row => "row",
            Self::Alert => "message",
            Self::Heading => "heading",
            Self::Text => "text",
            Self::Image => "image",
            Self::Canvas => "canvas",
            Self::Backdrop => "backdrop",
            Self::Button => "button",
            Self::Link => "link",
            Self::MenuItem => "menu item",
            Self::Tab => "tab",
            Self::Option => "option",
            Self::Checkbox => "checkbox",
            Self::Radio => "radio button",
            Self::Textbox => "field",
            Self::Combobox => "combo box",
            Self::Select => "drop-down list",
            Self::Slider => "slider",
            Self::File => "file field",
            Self::Element => "element",
        }
    }

    /// Whether it holds a value that a form sends.
    pub fn is_field(self) -> bool {
        use Role::{Checkbox, Combobox, File, Radio, Select, Slider, Textbox};
        matches!(self, Checkbox | Radio | Textbox | Combobox | Select | Slider | File)
    }

    /// Whether it surrounds an app's content and leads through it, rather than being content.
    pub fn is_furniture(self) -> bool {
        use Role::{Aside, Banner, Footer, Menu, Navigation, TabList, Toolbar};
        matches!(self, Banner | Navigation | Aside | Footer | Menu | Toolbar | TabList)
    }
}

bitflags::bitflags! {
    /// What can be done to a widget. The page script and stored runs use the same numbers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Abilities: u32 {
        const CLICK = 1;
        const DOUBLE_CLICK = 2;
        const RIGHT_CLICK = 4;
        const HOVER = 8;
        const TYPE = 16;
        const ENTER = 32;
        const SELECT = 64;
        const SLIDE = 128;
        const DRAG = 256;
        const DROP = 512;
        const SCROLL = 1024;
        const UPLOAD = 2048;
        const LONG_PRESS = 4096;
        const SCROLL_UP = 8192;
        /// A click with Control or Shift adds it to a selection.
        const MULTI_SELECT = 16384;
        const SELECT_TEXT = 32768;
        const DROP_FILE = 65536;
        /// The page itself handles the keys that edit its text. A plain box that listens for keys might.
        const EDITING_KEYS = 131072;
    }
}

impl Abilities {
    /// Those of an area, which make no control of it.
    const OF_AREA: Self = Self::DROP.union(Self::DROP_FILE).union(Self::SCROLL).union(Self::SCROLL_UP);
}

impl Serialize for Abilities {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bits().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Abilities {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::deserialize(deserializer).map(Self::from_bits_truncate)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Widget {
    /// How many ancestors it has. A snapshot lists widgets parents first, so this gives the tree.
    #[serde(skip_serializing)]
    pub depth: u16,
    pub role: Role,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// What its developer calls it: a test id, else an id or class. It may change with every load.
    #[serde(skip_serializing_if = "is_default")]
    pub hint: String,
    /// A heading's rank, from 1.
    #[serde(skip_serializing_if = "is_default")]
    pub level: u8,
    /// A field's content. That of a password field is a stand-in.
    #[serde(skip_serializing_if = "is_default")]
    pub value: String,
    #[serde(skip_serializing_if = "is_default")]
    pub link: String,
    /// That of a browser window's document, unless it is HTML.
    #[serde(skip_serializing_if = "is_default")]
    pub media_type: String,
    /// What the markup says that it does: the addresses that it sends to, which start with `/`, and its telling
    /// ids, classes, icons and handlers. They are for the account guard, and are no part of any identity.
    #[serde(skip_serializing_if = "is_default")]
    pub clues: Vec<String>,
    /// What the widget itself responds to.
    #[serde(skip_serializing_if = "is_default")]
    pub can: Abilities,
    /// What it may respond to, since something around it listens.
    #[serde(skip_serializing_if = "is_default")]
    pub might: Abilities,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    /// Under something else, inert, or behind a modal dialog.
    #[serde(skip_serializing_if = "is_default")]
    pub covered: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub checked: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub expanded: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub selected: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub modal: bool,
    /// Whether pressing it sends its form.
    #[serde(skip_serializing_if = "is_default")]
    pub submits: bool,
    /// Whether it stands in the header of a table's column.
    #[serde(skip_serializing_if = "is_default")]
    pub heads_column: bool,
    /// For a text that other elements break up, and that has a number in it: all of it, as in "Showing 1 to 10".
    #[serde(skip_serializing_if = "is_default")]
    pub sentence: String,
    /// Whether its text is marked up as code, and so is quoted and not said.
    #[serde(skip_serializing_if = "is_default")]
    pub is_code: bool,
    /// For a form or a dialog: the name of a button that is drawn below its edge, where no scrolling leads.
    #[serde(skip_serializing_if = "is_default")]
    pub cut_off: String,
    /// Whether it was seen to change with no action.
    #[serde(skip_serializing_if = "is_default")]
    pub volatile: bool,
    /// Declared shortcuts, such as `Control+K`.
    #[serde(skip_serializing_if = "is_default")]
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub field: Option<Box<Field>>,
    /// Left, top, width and height on its page, if the driver was asked for them.
    #[serde(skip_serializing_if = "is_default")]
    pub bounds: Option<[i32; 4]>,
    /// The ids of its element and of the wrappers around it, if the driver was asked for them.
    #[serde(skip_serializing_if = "is_default")]
    pub ids: Vec<String>,
}

impl Widget {
    pub fn new(depth: u16, role: Role, name: &str, can: Abilities) -> Self {
        Self { depth, role, name: name.to_owned(), can, ..Self::default() }
    }

    /// Each name that its developer has for it.
    pub fn given_ids(&self) -> impl Iterator<Item = &str> {
        let all = self.ids.iter().chain([&self.hint]);
        all.map(|id| id.trim_start_matches('#')).filter(|id| !id.is_empty())
    }

    /// Whether a person can work it, now or once it is enabled.
    pub fn is_control(&self) -> bool {
        self.role.is_field() || !(self.can - Abilities::OF_AREA).is_empty()
    }

    pub fn is_usable(&self) -> bool {
        !self.disabled && !self.covered
    }

    /// Whether its name or its value holds the word.
    pub fn says(&self, word: &str) -> bool {
        self.name.contains(word) || self.value.contains(word)
    }

    /// Its name without the colon or the star that follows a field's label.
    pub fn bare_name(&self) -> &str {
        self.name.trim_end_matches([':', '*', ' '])
    }

    pub fn is_password(&self) -> bool {
        self.field.as_ref().is_some_and(|field| field.kind == "password")
    }

    /// Whether its `autocomplete` attribute is this one.
    pub fn autocompletes(&self, purpose: &str) -> bool {
        self.field.as_ref().is_some_and(|field| field.autocomplete == purpose)
    }
}

/// What a field says about the values that it takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    /// An HTML input type, or `multiline`.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: String,
    /// The name under which it is sent. Radio buttons of one group share it.
    #[serde(skip_serializing_if = "is_default")]
    pub key: String,
    #[serde(skip_serializing_if = "is_default")]
    pub autocomplete: String,
    #[serde(skip_serializing_if = "is_default")]
    pub placeholder: String,
    /// Its help text.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    #[serde(skip_serializing_if = "is_default")]
    pub pattern: String,
    #[serde(skip_serializing_if = "is_default")]
    pub min: String,
    #[serde(skip_serializing_if = "is_default")]
    pub max: String,
    #[serde(skip_serializing_if = "is_default")]
    pub step: String,
    #[serde(skip_serializing_if = "is_default")]
    pub min_length: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_length: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    /// Whether the app or the browser rejects the present value.
    #[serde(skip_serializing_if = "is_default")]
    pub invalid: bool,
    /// The choices that are enabled, or the suggestions.
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
}
