//! Reads the XML of a UI Automator dump, and that of Appium's page source for Android, iOS and Windows.

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::element::{Area, Element};

const MOST_DEPTH: usize = 400;

#[derive(Debug, Default)]
pub struct PageSource {
    /// Each element's key is the XPath that finds it.
    pub root: Element,
    /// On Android, the app whose window it shows.
    pub package: String,
}

/// Text around the XML is passed over.
pub fn read(text: &str) -> Result<PageSource, String> {
    let mut reader = Reader::from_str(&text[text.find('<').ok_or("it is no XML")?..]);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut package, mut counts) =
        (Vec::<Element>::new(), String::new(), HashMap::<String, usize>::new());
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(_) if open.len() >= MOST_DEPTH => {
                return Err(format!("it is nested over {MOST_DEPTH} deep"));
            }
            Event::Start(tag) => {
                let (name, attributes) =
                    (String::from_utf8_lossy(tag.name().as_ref()).into_owned(), XmlAttributes::of(&tag));
                if package.is_empty() {
                    attributes.text(&["package"]).clone_into(&mut package);
                }
                let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                open.push(Element { key: format!("(//{name})[{count}]"), ..attributes.element(&name) });
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some(element), Some(parent)) => parent.children.push(element),
                (root, _) => return Ok(PageSource { root: root.unwrap_or_default(), package }),
            },
            Event::Eof => return Err("it ends before its last element does".to_owned()),
            _ => {}
        }
    }
}

/// An element's attributes, by their names in lower case.
struct XmlAttributes(HashMap<String, String>);

impl XmlAttributes {
    /// Android writes characters that XML does not allow, and such a value is kept as it stands.
    fn of(tag: &BytesStart<'_>) -> Self {
        let mut all = tag.attributes();
        let pairs = all.with_checks(false).flatten().map(|each| {
            let raw = |_| String::from_utf8_lossy(&each.value).into_owned().into();
            let value = each.normalized_value(XmlVersion::Implicit1_0).unwrap_or_else(raw);
            (String::from_utf8_lossy(each.key.as_ref()).to_lowercase(), value.into_owned())
        });
        Self(pairs.collect())
    }

    /// Returns the first of these attributes that is not empty.
    fn text(&self, names: &[&str]) -> &str {
        let mut values = names.iter().filter_map(|name| self.0.get(*name));
        values.find(|value| !value.is_empty()).map_or("", String::as_str)
    }

    fn flag(&self, names: &[&str]) -> Option<bool> {
        self.text(names).to_lowercase().parse().ok()
    }

    fn area(&self) -> Option<Area> {
        let corners: Vec<i32> =
            self.text(&["bounds"]).split(['[', ']', ',']).filter_map(|number| number.parse().ok()).collect();
        if let [left, top, right, bottom] = corners[..] {
            return Some(Area::new((left, top, right.saturating_sub(left), bottom.saturating_sub(top))));
        }
        let number = |names: &[&str]| self.text(names).parse::<f64>().ok().map(|number| number as i32);
        let (x, y) = (number(&["x", "left"])?, number(&["y", "top"])?);
        Some(Area::new((x, y, number(&["width"])?, number(&["height"])?)))
    }

    fn element(&self, tag: &str) -> Element {
        let own = |names: &[&str]| self.text(names).to_owned();
        let is = |names: &[&str]| self.flag(names) == Some(true);
        let (area, id) = (self.area(), self.text(&["resource-id", "automationid", "id"]).rsplit('/').next());
        let checked = if is(&["checkable"]) { self.flag(&["checked"]) } else { None };
        let expansion = self.0.get("expandcollapsestate").filter(|state| *state != "LeafNode");
        let mut element = Element {
            class: Some(own(&["class"])).filter(|class| class.contains('.')).unwrap_or(tag.to_owned()),
            name: own(&["content-desc", "label", "name"]),
            id: id.unwrap_or_default().to_owned(),
            value: own(&["text", "value", "value.value"]),
            placeholder: own(&["hint", "placeholdervalue"]),
            area: area.unwrap_or_default(),
            disabled: self.flag(&["enabled", "isenabled"]) == Some(false),
            hidden: self.flag(&["displayed", "visible"]) == Some(false)
                || is(&["isoffscreen"])
                || area.is_some_and(Area::is_empty),
            checked: checked.or(self.0.get("togglestate").map(|state| state == "On")),
            expanded: expansion.map(|state| state != "Collapsed"),
            selected: is(&["selected", "isselected"]),
            is_password: is(&["password", "ispassword"]) || tag.ends_with("SecureTextField"),
            is_modal: is(&["ismodal"]),
            takes_press: self.flag(&["clickable"]),
            takes_long_press: is(&["long-clickable"]),
            scrolls: is(&["scrollable"])
                || ["TypeScrollView", "TypeTable", "TypeCollectionView"].iter().any(|end| tag.ends_with(end)),
            ..Element::default()
        };
        // On iOS the name is the developer's, where it differs from the label.
        if tag.starts_with("XCUI") && element.name != self.text(&["name"]) {
            element.id = own(&["name"]);
        }
        if tag.ends_with("TypeSwitch") || tag.ends_with("TypeToggle") {
            element.checked = Some(std::mem::take(&mut element.value) == "1");
        }
        if element.value == element.placeholder || is(&["showing-hint"]) {
            element.value.clear();
        }
        element
    }
}
