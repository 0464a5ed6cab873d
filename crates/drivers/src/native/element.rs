//! A node of a platform's accessibility tree, in the terms that Android, iOS and Windows share.

use statewalk_ui::Role;

pub use crate::area::Area;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// Its class or control type, such as `android.widget.EditText`, `XCUIElementTypeButton` or `MenuItem`.
    pub class: String,
    /// How its device finds it again.
    pub key: String,
    pub name: String,
    /// What its developer calls it.
    pub id: String,
    pub value: String,
    pub placeholder: String,
    pub area: Area,
    pub disabled: bool,
    pub hidden: bool,
    pub checked: Option<bool>,
    pub expanded: Option<bool>,
    pub selected: bool,
    pub is_password: bool,
    pub is_read_only: bool,
    pub is_modal: bool,
    /// Where the platform does not say, the class decides.
    pub takes_press: Option<bool>,
    pub takes_long_press: bool,
    pub scrolls: bool,
    pub children: Vec<Element>,
}

/// How the names of classes end. The first that fits counts.
const ROLES: [(&[&str], Role); 22] = [
    (&["EditText", "TextField", "SearchField", "InputField", "TypeTextView"], Role::Textbox),
    (&["AutoCompleteTextView", "SearchAutoComplete", "Edit", "Document"], Role::Textbox),
    (&["RadioButton"], Role::Radio),
    (&["CheckBox", "Switch", "SwitchCompat", "Toggle", "ToggleButton", "CheckedTextView"], Role::Checkbox),
    (&["SeekBar", "RatingBar", "Slider"], Role::Slider),
    (&["Button", "Spinner", "ComboBox", "HeaderItem"], Role::Button),
    (&["MenuItem", "MenuBarItem"], Role::MenuItem),
    (&["Link", "Hyperlink"], Role::Link),
    (&["TabItem", "$Tab", "TypeTab"], Role::Tab),
    (&["ListItem", "TreeItem", "DataItem", "Cell"], Role::Option),
    (&["TabBar", "TabWidget", "TabLayout", "Tab"], Role::TabList),
    (&["MenuBar", "Menu"], Role::Menu),
    (&["Toolbar", "ToolBar", "NavigationBar"], Role::Toolbar),
    (&["StatusBar"], Role::Footer),
    (
        &["ListView", "RecyclerView", "GridView", "CollectionView", "Table", "List", "Tree", "DataGrid"],
        Role::List,
    ),
    (&["Alert", "Sheet", "Dialog"], Role::Dialog),
    (&["Window"], Role::Window),
    (&["ScrollView"], Role::Region),
    (&["ImageView", "Image"], Role::Image),
    (&["TextView", "Text", "Label"], Role::Text),
    (&["ProgressBar", "ActivityIndicator"], Role::Alert),
    (&["TitleBar", "ScrollBar", "Keyboard"], Role::Backdrop),
];

impl Element {
    /// An alert is a sign of work in progress, and a backdrop is the system's part of a window.
    pub fn role(&self) -> Role {
        let fits =
            |(endings, _): &&(&[&str], Role)| endings.iter().any(|ending| self.class.ends_with(ending));
        ROLES.iter().find(fits).map_or(Role::Element, |(_, role)| *role)
    }

    /// It and all that it holds, parents first.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|element| open.extend(element.children.iter().rev())))
    }
}
