//! Reads JSON Lines, or one array. An object is an event, and its nested keys become columns such as `state.size`. An
//! array of events, bare or under `events`, is a whole trace.

use serde_json::{Deserializer, Map, Value};

use crate::{InputError, LogTable, Result};

const LISTS: [&str; 4] = ["events", "trace", "steps", "calls"];

pub fn read(text: &str) -> Result<LogTable> {
    let (mut rows, mut counted) = (JsonRows { table: LogTable::default(), line: 1, traces: 0 }, 0);
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        rows.line += text[counted..start].matches('\n').count();
        counted = start;
        let Some(value) = values.next() else { return Ok(rows.table) };
        let value = value.map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            let line = if error.is_eof() { rows.line } else { error.line() };
            InputError::at(line, format!("this is not JSON: {cause}"))
        })?;
        let is_whole_file = rows.table.len() == 0 && text[values.byte_offset()..].trim().is_empty();
        match &value {
            Value::Array(items) if is_whole_file && !items.iter().any(Value::is_string) => {
                items.iter().try_for_each(|item| rows.add(item))?;
            }
            _ => rows.add(&value)?,
        }
    }
}

struct JsonRows {
    table: LogTable,
    line: usize,
    traces: usize,
}

impl JsonRows {
    fn add(&mut self, value: &Value) -> Result<()> {
        let list = LISTS.into_iter().find_map(|key| Some((key, value.get(key)?.as_array()?)));
        match (value, list) {
            (Value::Object(shared), Some((key, events))) => {
                let shared = shared.iter().filter(|(field, _)| *field != key);
                self.add_trace(events, &shared.map(|(key, value)| (key.clone(), value.clone())).collect())
            }
            (Value::Array(events), _) => self.add_trace(events, &Map::new()),
            (Value::Object(_), None) => {
                self.table.push(self.line, []);
                self.fill("", value)
            }
            _ => Err(InputError::at(self.line, "expected an object for an event, or an array for a trace")),
        }
    }

    fn add_trace(&mut self, events: &[Value], shared: &Map<String, Value>) -> Result<()> {
        self.traces += 1;
        self.table.is_ordered = true;
        for event in [&Value::String(String::new())].into_iter().chain(events) {
            self.table.push(self.line, []);
            self.table.set_named("trace", &self.traces.to_string())?;
            shared.iter().try_for_each(|(key, value)| self.fill(key, value))?;
            match event {
                Value::String(name) if name.is_empty() => {}
                Value::Object(_) => self.fill("", event)?,
                _ => self.fill("event", event)?,
            }
        }
        Ok(())
    }

    fn fill(&mut self, key: &str, value: &Value) -> Result<()> {
        match value {
            Value::Null => self.table.set_named(key, ""),
            Value::String(text) => self.table.set_named(key, text),
            Value::Object(fields) => fields.iter().try_for_each(|(field, value)| match key {
                "" => self.fill(field, value),
                _ => self.fill(&format!("{key}.{field}"), value),
            }),
            Value::Array(items) if matches!(key, "args" | "arguments" | "params") => {
                (1..).zip(items).try_for_each(|(index, item)| self.fill(&format!("{key}.arg{index}"), item))
            }
            _ => self.table.set_named(key, &value.to_string()),
        }
    }
}
