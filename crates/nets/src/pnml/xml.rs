//! Reads XML into a tree of elements that know their span. Entities that a file declares are never expanded.

use std::ops::Range;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use statewalk_diagnostic::{Diagnostic, Result};

const MAX_DEPTH: usize = 200;

#[derive(Default)]
pub struct XmlElement {
    /// The name has no namespace prefix.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Self>,
    text: String,
    /// The span of the opening tag.
    span: Range<usize>,
}

impl XmlElement {
    /// Returns the document, whose only child is the root element.
    pub fn read(text: &str) -> Result<Self> {
        let (mut reader, mut open) = (Reader::from_str(text), vec![Self::default()]);
        reader.config_mut().expand_empty_elements = true;
        loop {
            let at = |reader: &Reader<&[u8]>| text.floor_char_boundary(reader.buffer_position() as usize);
            let (start, event) = (at(&reader), reader.read_event());
            let span = start..at(&reader);
            let wrong = |cause: &dyn std::fmt::Display| {
                Diagnostic::new(span.clone(), format!("this is not XML: {cause}"))
            };
            let depth = open.len() - 1;
            match event.map_err(|error| wrong(&error))? {
                Event::Start(_) if depth == MAX_DEPTH => {
                    let message = format!("elements are nested more than {MAX_DEPTH} deep");
                    return Err(Diagnostic::new(span, message));
                }
                Event::Start(_) if depth == 0 && !open[0].children.is_empty() => {
                    return Err(wrong(&"the document has ended before this element"));
                }
                Event::Start(tag) => {
                    open.push(Self::opened(&tag, span.clone()).map_err(|error| wrong(&error))?)
                }
                Event::End(_) if depth > 0 => {
                    let closed = open.remove(depth);
                    open[depth - 1].children.push(closed);
                }
                Event::Text(piece) => open[depth].text += &String::from_utf8_lossy(&piece),
                Event::CData(piece) => open[depth].text += &String::from_utf8_lossy(&piece),
                Event::GeneralRef(name) => {
                    let character = name.resolve_char_ref().map_err(|error| wrong(&error))?.map(String::from);
                    let meant =
                        character.or_else(|| resolve_xml_entity(&name.decode().ok()?).map(str::to_owned));
                    open[depth].text += &meant
                        .ok_or_else(|| Diagnostic::new(span, "a file's own entities are not expanded"))?;
                }
                Event::Eof if depth == 0 => return Ok(open.remove(0)),
                Event::Eof => {
                    return Err(open[depth].error("this is never closed, so the file may have been cut off"));
                }
                _ => {}
            }
        }
    }

    fn opened(tag: &BytesStart<'_>, span: Range<usize>) -> Result<Self, quick_xml::Error> {
        let (owned, mut attributes) = (|name: &[u8]| String::from_utf8_lossy(name).into_owned(), Vec::new());
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            attributes.push((owned(attribute.key.as_ref()), value.into_owned()));
        }
        Ok(Self { name: owned(tag.local_name().as_ref()), attributes, span, ..Self::default() })
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.attribute(name).ok_or_else(|| self.error(format!("this {} has no {name}", self.name)))
    }

    pub fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Returns the text of a label. Older tools write `value` in place of `text`.
    pub fn text(&self) -> &str {
        let inner = self.all("text").chain(self.all("value")).next().map(|inner| inner.text.as_str());
        inner.or(self.attribute("value")).unwrap_or(&self.text).trim()
    }

    pub fn label<'e>(&'e self, name: &'e str) -> Option<&'e str> {
        self.all(name).map(Self::text).find(|text| !text.is_empty())
    }
}
