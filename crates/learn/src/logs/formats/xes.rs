//! Reads XES, the format of process mining (IEEE 1849). Entities that a file declares are never expanded.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::{ColumnRole, InputError, LogTable, Result};

const NAME: &str = "concept:name";

#[derive(Default)]
struct XesRows {
    table: LogTable,
    traces: usize,
    /// Traces may share a name, so each is known by its number too.
    name: String,
    /// The attributes of the current trace.
    attributes: Vec<(String, String)>,
    /// Whether the trace has a row yet.
    has_begun: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum XesElement {
    Log,
    Trace,
    Event,
    Other,
}

pub fn read(text: &str) -> Result<LogTable> {
    let table = LogTable::with_columns(&[("trace", ColumnRole::Case), (NAME, ColumnRole::Event)]);
    let (mut reader, mut rows) = (Reader::from_str(text), XesRows { table, ..XesRows::default() });
    let (mut open, mut line, mut counted) = (Vec::new(), 1, 0);
    loop {
        let event = reader.read_event();
        let end = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..end].iter().filter(|&&byte| byte == b'\n').count();
        counted = end;
        let wrong = |cause: &dyn std::fmt::Display| InputError::at(line, format!("this is not XES: {cause}"));
        match &event.map_err(|error| wrong(&error))? {
            event @ (Event::Start(tag) | Event::Empty(tag)) => {
                let within = match (open.last(), tag.local_name().as_ref()) {
                    (None, b"log") => XesElement::Log,
                    (None, _) => return Err(wrong(&"it does not start with <log>")),
                    (Some(XesElement::Log), b"trace") => rows.open_trace(),
                    (Some(XesElement::Log), b"event") => {
                        return Err(InputError::at(line, "this event belongs to no <trace>"));
                    }
                    (Some(XesElement::Trace), b"event") => rows.open_event(line)?,
                    (Some(&owner @ (XesElement::Trace | XesElement::Event)), _) => {
                        let (key, value) = attribute(tag).map_err(|error| wrong(&error))?;
                        rows.add(owner, key, value)?
                    }
                    _ => XesElement::Other,
                };
                if matches!(event, Event::Start(_)) {
                    open.push(within);
                } else if within == XesElement::Trace {
                    rows.begin(line)?;
                }
            }
            Event::End(_) if open.pop() == Some(XesElement::Trace) => rows.begin(line)?,
            Event::Eof if open.is_empty() => return Ok(rows.table),
            Event::Eof => return Err(wrong(&"it ends before </log>, so it may have been cut off")),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart<'_>) -> Result<(String, String), quick_xml::Error> {
    let (mut key, mut value) = (String::new(), String::new());
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        match attribute.key.as_ref() {
            b"key" => key = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned(),
            b"value" => value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned(),
            _ => {}
        }
    }
    Ok((key, value))
}

impl XesRows {
    fn open_trace(&mut self) -> XesElement {
        self.traces += 1;
        (self.name, self.has_begun) = (self.traces.to_string(), false);
        self.attributes.clear();
        XesElement::Trace
    }

    /// A row without an event holds the trace's own attributes.
    fn begin(&mut self, line: usize) -> Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            return Ok(());
        }
        self.table.push(line, [self.name.as_str()]);
        let set = |(key, value): &(String, String)| self.table.set_named(&format!("case:{key}"), value);
        self.attributes.iter().try_for_each(set)
    }

    fn open_event(&mut self, line: usize) -> Result<XesElement> {
        self.begin(line)?;
        self.table.push(line, [self.name.as_str()]);
        Ok(XesElement::Event)
    }

    fn add(&mut self, owner: XesElement, key: String, value: String) -> Result<XesElement> {
        match owner {
            XesElement::Event if key != "trace" => self.table.set_named(&key, &value)?,
            XesElement::Trace if key != NAME => self.attributes.push((key, value)),
            XesElement::Trace if !self.has_begun && value != self.name => self.name += &format!(" ({value})"),
            _ => {}
        }
        Ok(XesElement::Other)
    }
}
