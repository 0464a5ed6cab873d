//! Checks the labels of a net's elements. Tools add their own to PNML, and ignoring one may change what fires. So a
//! label or an attribute is refused unless it is read, or is known to have no effect.
//!
//! In these lists an attribute has `@` before its name.

use statewalk_diagnostic::Result;

use super::xml::XmlElement;

/// What a reader reads of each kind of element.
pub struct SupportedLabels {
    pub place: &'static [&'static str],
    pub transition: &'static [&'static str],
    pub arc: &'static [&'static str],
}

/// These hold names, drawing, remarks, queries, and declarations that do nothing until a node uses them.
const IGNORED: &str = "@id @name name @label label labels @displayName description documentation comment \
    graphics arcpath orientation placeHolder @angle @x @y @positionX @positionY @nameOffsetX @nameOffsetY \
    @markingOffsetX @markingOffsetY @invisible infiniteServer @infiniteServer @active finalmarkings \
    query k-bound feature stategroup declaration definition constant variables token tokenclass \
    shared-place shared-transition";
/// These are ignored only with this value, which editors write as a default.
const NEUTRAL: [(&str, &str); 8] = [
    ("@invariant", "<inf"),
    ("@urgent", "false"),
    ("@player", "0"),
    ("player", "0"),
    ("tagged", "false"),
    ("capacity", "0"),
    ("@capacity", "0"),
    ("@guard", "true"),
];
const HIGH_LEVEL: &str =
    "type hlinitialMarking hlinscription condition guard uplink downlink action create expression";
/// The standard lets a reader pass over `<toolspecific>`, but some tools keep behaviour there.
const BEHAVIOUR: &str =
    "priorit capacit inhibit reset guard condition delay distribution interval urgent timed";

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

fn is_ignorable(name: &str, value: &str) -> bool {
    has(IGNORED, name) || NEUTRAL.contains(&(name, &value.replace(' ', "")))
}

/// Refuses the first attribute or child that is not `read` and may have an effect.
pub fn check(element: &XmlElement, read: &[&str]) -> Result<()> {
    let unsupported = |what: String| {
        format!("{what} is not supported in a <{}>, and it may change what fires", element.name)
    };
    for (key, value) in &element.attributes {
        let (name, is_of_xml) = (format!("@{key}"), key.starts_with("xml") || key.starts_with("xsi:"));
        if !(is_of_xml || read.contains(&name.as_str()) || is_ignorable(&name, value)) {
            return Err(element.error(unsupported(format!("{key}={value:?}"))));
        }
    }
    for child in element.children.iter().filter(|child| !read.contains(&child.name.as_str())) {
        let name = child.name.as_str();
        if name == "toolspecific" {
            if let Some((inner, word)) = behaviour_in(child, element.attribute("source").is_some()) {
                return Err(inner.error(unsupported(format!("the tool-specific {word:?}"))));
            }
        } else if has(HIGH_LEVEL, name) {
            return Err(
                child.error(format!("<{name}> belongs to a high-level net, and is not supported here"))
            );
        } else if name == "capacity" && !is_ignorable(name, child.text()) {
            return Err(
                child.error("a <capacity> is not supported; give the place a complement place instead")
            );
        } else if !is_ignorable(name, child.text()) {
            return Err(child.error(unsupported(format!("<{name}>"))));
        }
    }
    Ok(())
}

/// Checks a node or an arc, and that each label which is read holds nothing but its text.
pub fn check_with_labels(element: &XmlElement, read: &[&str]) -> Result<()> {
    check(element, read)?;
    for label in element.children.iter().filter(|child| read.contains(&child.name.as_str())) {
        let parts = ["text", "value", "graphics", "toolspecific"];
        if let Some(other) = label.children.iter().find(|child| !parts.contains(&child.name.as_str())) {
            return Err(other.error(format!("<{}> is not supported in a <{}>", other.name, label.name)));
        }
        check(label, &["text", "value", "@value"])?;
        let mut texts = label.all("text").chain(label.all("value"));
        if let Some(more) = texts.next().and_then(|first| first.children.first()).or(texts.next()) {
            return Err(more.error(format!("a <{}> holds one plain text", label.name)));
        }
    }
    Ok(())
}

/// Finds a word that hints at behaviour, with its element. Values are searched only on arcs and in keys.
fn behaviour_in(element: &XmlElement, is_of_arc: bool) -> Option<(&XmlElement, &str)> {
    let mut words = vec![element.name.as_str()];
    for (key, value) in &element.attributes {
        words.push(key);
        if is_of_arc || key == "key" {
            words.push(value);
        }
    }
    if is_of_arc {
        words.push(element.text());
    }
    let is_behavioural =
        |word: &&str| BEHAVIOUR.split(' ').any(|start| word.to_lowercase().starts_with(start));
    let found = words.into_iter().find(is_behavioural).map(|word| (element, word));
    found.or_else(|| element.children.iter().find_map(|child| behaviour_in(child, is_of_arc)))
}
