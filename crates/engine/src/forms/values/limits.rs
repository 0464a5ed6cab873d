//! Values inside and outside the limits that a field declares.

use jiff::{Timestamp, ToSpan, tz::TimeZone};
use rand::RngExt;
use regex::Regex;
use statewalk_model::words::Labels;
use statewalk_ui::{Field, Widget};

use crate::{Random, wording};

wording!(BIRTH = r"birth|\bdob\b|\bborn\b|bday");
wording!(LATER = r"\b(end|to|until|return|check.?out|expir\w*|due)\b");
wording!(RANGE = r"(\d+)\s*(?:to|and|–|\.\.)\s*(\d+)");

/// A field may ask for any length. Typing this much is enough to tell.
const LONGEST: usize = 5000;

/// For a number, a date, a time or a colour.
pub fn within(widget: &Widget, field: &Field, random: &mut Random) -> Option<String> {
    let said =
        RANGE.captures(&widget.name).and_then(|range| Some((range[1].parse().ok()?, range[2].parse().ok()?)));
    let is_about_length = widget.name.contains("character") || widget.name.contains("digit");
    let said = if is_about_length || !field.pattern.is_empty() { None } else { said };
    let format = match field.kind.as_str() {
        "color" => return Some("#3366cc".to_owned()),
        "number" if is_year(widget, field) => return Some(moment(&widget.name, "%Y")),
        "number" => return Some(number(field, said, random)),
        "" | "text" if said.is_some() => return Some(number(field, said, random)),
        kind => time_format(kind)?,
    };
    // These formats sort as text.
    let wanted = moment(&widget.name, format);
    let at_least = wanted.max(field.min.clone());
    Some(if field.max.is_empty() { at_least } else { at_least.min(field.max.clone()) })
}

/// Whether it asks for a year, and its limits allow those around the present.
fn is_year(widget: &Widget, field: &Field) -> bool {
    let year: f64 = moment(&widget.name, "%Y").parse().unwrap_or_default();
    let allows =
        field.min.parse().unwrap_or(f64::MIN) <= year && year <= field.max.parse().unwrap_or(f64::MAX);
    allows && Labels::YEAR.are_in(&widget.name)
}

fn time_format(kind: &str) -> Option<&'static str> {
    match kind {
        "date" => Some("%Y-%m-%d"),
        "time" => Some("%H:%M"),
        "datetime-local" => Some("%Y-%m-%dT%H:%M"),
        "month" => Some("%Y-%m"),
        "week" => Some("%G-W%V"),
        _ => None,
    }
}

/// A morning that suits the label: long ago for a birth, and else soon, with an end after a start.
pub fn moment(label: &str, format: &str) -> String {
    let days_ahead = if LATER.is_match(label) { 21 } else { 14 };
    let days = if BIRTH.is_match(label) { -12_000 } else { days_ahead };
    let today = Timestamp::now().to_zoned(TimeZone::UTC).date();
    today.saturating_add(days.days()).at(10, 30, 0, 0).strftime(format).to_string()
}

fn number(field: &Field, said: Option<(f64, f64)>, random: &mut Random) -> String {
    let read = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let (min, max) =
        (read(&field.min).or(said.map(|range| range.0)), read(&field.max).or(said.map(|range| range.1)));
    let step = read(&field.step).filter(|&step| step > 0.0).unwrap_or(1.0);
    let low = min.unwrap_or_else(|| max.filter(|&max| max < step).map_or(step, |max| max - 3.0 * step));
    let steps = max.map_or(3.0, |max| ((max - low) / step + 1e-9).clamp(0.0, 3.0)) as u8;
    // Zero is allowed more often than it is meant.
    let least = u8::from(low == 0.0).min(steps);
    let value = low + step * f64::from(random.random_range(least..=steps));
    format!("{}", (value * 1e9).round() / 1e9)
}

/// Something that the field should turn down, where it has limits that typing can pass.
pub fn beyond(field: &Field) -> Option<String> {
    if field.kind == "number" {
        let past =
            field.max.parse::<f64>().map(|max| max + 1.0).or(field.min.parse::<f64>().map(|min| min - 1.0));
        return Some(past.unwrap_or(-1.0).to_string());
    }
    if field.kind == "color" {
        return Some("#000000".to_owned());
    }
    if let Some(format) = time_format(&field.kind) {
        let year = if field.min.is_empty() { 9999 } else { 1900 };
        return Some(jiff::civil::date(year, 1, 1).at(0, 0, 0, 0).strftime(format).to_string());
    }
    (field.min_length > Some(1) || field.kind == "password").then(|| "x".to_owned())
}

/// A text that the field should turn down, if it asks for a particular kind.
pub fn wrong_value(widget: &Widget) -> Option<String> {
    let field = widget.field.as_deref()?;
    let has_range = !field.min.is_empty() || !field.max.is_empty();
    match field.kind.as_str() {
        "number" => beyond(field).filter(|_| has_range),
        "" | "text" | "email" | "url" | "tel" if !super::takes_prose(widget) => Some("not valid!".to_owned()),
        _ => beyond(field).filter(|_| field.kind == "password" || field.min_length > Some(1)),
    }
}

pub fn has_limits(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| boundary(field, String::new(), true).is_some())
}

/// The highest or the lowest value that the field allows, or `text` at its greatest length.
pub fn boundary(field: &Field, text: String, is_high: bool) -> Option<String> {
    let ends = if is_high { [&field.max, &field.min] } else { [&field.min, &field.max] };
    let longest = if field.pattern.is_empty() { field.max_length } else { None };
    let stretched = || Some(to_length(text, &Field { min_length: Some(longest?), ..field.clone() }));
    ends.into_iter().find(|end| !end.is_empty()).cloned().or_else(stretched)
}

pub fn to_length(text: String, field: &Field) -> String {
    let filler = if text.chars().all(|c| c.is_ascii_digit()) { '0' } else { 'x' };
    let lacking = field.min_length.unwrap_or(0).min(LONGEST).saturating_sub(text.chars().count());
    let padded = std::iter::repeat_n(filler, lacking).chain(text.chars());
    padded.take(field.max_length.unwrap_or(usize::MAX)).collect()
}

/// A field's `pattern`. One that needs look-around has none here, and the label decides alone.
pub struct FieldPattern {
    whole: Regex,
    source: String,
}

impl FieldPattern {
    pub fn of(field: &Field) -> Option<Self> {
        let source = field.pattern.trim_start_matches('^').trim_end_matches('$').to_owned();
        if source.is_empty() {
            return None;
        }
        let whole = Regex::new(&format!("^(?:{source})$")).ok()?;
        Some(Self { whole, source })
    }

    pub fn fits(&self, text: &str) -> bool {
        self.whole.is_match(text)
    }

    /// A text of the pattern, in plain characters and of an allowed length if one can be had.
    pub fn sample(&self, field: &Field, random: &mut Random) -> String {
        // As in JavaScript, `\d` and `\w` are ASCII.
        let parsed =
            regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(&self.source);
        let repeats = field.min_length.unwrap_or(0).clamp(4, 200) as u32 * 2;
        let parsed = parsed.ok().or_else(|| regex_syntax::parse(&self.source).ok());
        let maker = parsed.and_then(|hir| rand_regex::Regex::with_hir(hir, repeats).ok());
        let Some(maker) = maker.filter(|maker| maker.capacity() <= LONGEST) else { return String::new() };
        let lengths = field.min_length.unwrap_or(1)..=field.max_length.unwrap_or(usize::MAX);
        let samples = (0..200).map(|_| {
            let bytes: Vec<u8> = random.sample(&maker);
            // What a negated class or a dot gave is mostly unprintable, and a letter mostly does as well.
            let plain = |byte: &u8| match byte {
                b'!'..=b'~' => char::from(*byte),
                _ if byte.is_ascii_whitespace() => ' ',
                _ => 'a',
            };
            let text: String = bytes.iter().map(plain).collect();
            if self.fits(&text) { text } else { String::from_utf8_lossy(&bytes).into_owned() }
        });
        let merit = |text: &String| {
            (self.fits(text), lengths.contains(&text.chars().count()), !text.contains(char::is_control))
        };
        samples.max_by_key(merit).unwrap_or_default()
    }
}
