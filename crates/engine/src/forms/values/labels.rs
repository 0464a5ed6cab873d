//! What a person would type into a field, going by what it is called and by the example that it shows.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use statewalk_model::words::{EMAIL, Labels, Meanings, PASSWORD, USERNAME, word_count};
use statewalk_ui::{Field, Role, Widget};

use super::captured;
use super::limits::moment;
use crate::forms::label_of;
use crate::wording;

/// Labels, and a value for each in which `{}` is a fresh word. The first that fits is taken.
const BY_LABEL: [(&str, &str); 22] = [
    ("password|passphrase|passwort", "Correct-Horse-42!"),
    ("e-?mail", "{}@example.com"),
    (r"\burl\b|website|homepage|\blink\b", LINK),
    (r"domain|host ?name", "{}.example.com"),
    (r"phone|mobile|\btel\b|\bfax\b", "2025550143"),
    (r"\bzip|post ?code|postal", "12345"),
    ("cvc|cvv|security code|cc-csc", "123"),
    (r"expiry|expiration|cc-exp|mm ?/ ?yy\b", "12/39"),
    ("card ?number|credit card|cc-number", "4242424242424242"),
    (r"\biban\b", "DE89370400440532013000"),
    (r"\bpin\b|one-time", "123456"),
    (r"\bip\b", "192.0.2.1"),
    (r"\byear\b", "2024"),
    (r"\bage\b", "34"),
    (r"price|amount|cost|total|salary|budget", "25"),
    (r"quantity|\bqty\b|\bcount\b|\bnumber\b|how many|width|height|\bsize\b|\bline\b", "2"),
    (r"colou?r", "#3366cc"),
    (r"\bjson\b", r#"{"note": "{}"}"#),
    (r"user|login|slug|handle|nickname|\bid\b|\bkey\b|\bcode\b|file ?name|\btags?\b", "{}"),
    (r"(first|given|last|family|sur|full|your).?name", "Tester"),
    (r"\bcity\b|\btown\b", "Lisbon"),
    (r"street|address", "12 Main Street"),
];

const IN_ENGLISH: [(Labels, &str); 12] = [
    (Labels::URL, "url"),
    (Labels::PHONE, "phone"),
    (Labels::POSTCODE, "postcode"),
    (Labels::DATE, "date"),
    (Labels::YEAR, "year"),
    (Labels::AGE, "age"),
    (Labels::PRICE, "price"),
    (Labels::QUANTITY, "quantity"),
    (Labels::COLOUR, "colour"),
    (Labels::PERSON_NAME, "surname"),
    (Labels::CITY, "city"),
    (Labels::STREET, "street"),
];

static LABELS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let compiled =
        |(label, value)| (Regex::new(&format!("(?i){label}")).expect("the pattern is fixed"), value);
    BY_LABEL.map(compiled).into()
});

wording!(DICTATED = r#"\b(?:type|enter)\s+(?:["“'‘]([^"”'’]+)["”'’]|(?-i:([A-Z]{3,}))\s+to\b)"#);
wording!(EXAMPLE = r"(?:\be\.?g\.?|for example|example:|\bex:|such as)[\s,:]+([^,()]+?)(?:[,()]|\.\s|$)");
const LINK: &str = "https://example.com/{}";
const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
wording!(DATE_FORMAT = r"\b(yyyy|mm|dd)([-/. ](yyyy|mm|dd)){2}\b");
wording!(DATE = r"\bdate\b|\bday\b|birth|deadline");
wording!(DIGITS = r"\b(\d\d?|four|five|six|eight)[ -]digits?\b");
wording!(PIN = r"\bpin\b|passcode");
wording!(TIME = r"\btime\b|hh:mm");

/// From the likeliest to the plainest. There is always one.
pub fn guesses(widget: &Widget, field: &Field, token: &str) -> Vec<String> {
    let told = format!("{} {} {}", widget.name, field.placeholder, field.description);
    let label = format!("{} {}", field.kind, english_label(widget));
    let is_line_or_json = field.kind != "multiline" || label.to_lowercase().contains("json");
    let date_format = DATE_FORMAT.find(&told).map(|found| {
        found.as_str().to_lowercase().replace("yyyy", "%Y").replace("mm", "%m").replace("dd", "%d")
    });
    let by_kind = |text: &str| by_label(text).map(|value| value.replace("{}", token));
    let guesses = [
        DICTATED.captures(&told).and_then(captured).map(str::to_owned),
        DIGITS.captures(&told).and_then(|found| digits(&found[1])),
        (field.kind == "password" && PIN.is_match(&label)).then(|| "135790".to_owned()),
        date_format.map(|format| moment(&widget.name, &format)),
        by_kind(&field.kind),
        example(field).map(|text| if text.starts_with('/') { own_path(&text, token) } else { text }),
        TIME.is_match(&widget.name).then(|| "10:30".to_owned()),
        DATE.is_match(&label).then(|| moment(&widget.name, "%Y-%m-%d")),
        if is_line_or_json { by_kind(&label) } else { None },
        Some(format!("Note {token}")),
        Some(token.to_owned()),
        Some(format!("note{}", token.replace(char::is_numeric, ""))),
        Some("42".to_owned()),
    ];
    guesses.into_iter().flatten().unique().collect()
}

/// A path mostly names its record, and so must be new each time.
fn own_path(example: &str, token: &str) -> String {
    if example.ends_with('/') { format!("{example}{token}/") } else { format!("{example}/{token}") }
}

fn by_label(label: &str) -> Option<&'static str> {
    LABELS.iter().find(|(pattern, _)| pattern.is_match(label)).map(|(_, value)| *value)
}

/// A short label that tells what to type. Else all that the field is called, and the English for its label if that is a few
/// words of another language.
fn english_label(widget: &Widget) -> String {
    let own = label_of(widget).replace('_', " ");
    if word_count(&widget.name) > 3 {
        return own;
    }
    // A key may begin with the name of its section, as `contact_email-first_name` does.
    if by_label(&widget.name).is_some() {
        return widget.name.clone();
    }
    let (meanings, labels) = (Meanings::of(&widget.name), Labels::of(&widget.name));
    let of_account = [(PASSWORD, "password"), (EMAIL, "email"), (USERNAME, "user")];
    let first = of_account.into_iter().find(|(meaning, _)| meanings.contains(*meaning)).map(|(_, word)| word);
    let english =
        first.or(IN_ENGLISH.into_iter().find(|(label, _)| labels.contains(*label)).map(|(_, word)| word));
    format!("{own} {}", english.unwrap_or_default())
}

pub fn asks_for_link(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| field.kind == "url")
        || by_label(&english_label(widget)) == Some(LINK)
}

/// Whether nothing about the field asks for a particular kind of text.
pub fn takes_any_text(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| match field.kind.as_str() {
        "multiline" | "search" => true,
        "" | "text" => {
            let is_free =
                || by_label(&english_label(widget)).is_none_or(|value| ["{}", "Tester"].contains(&value));
            let has_format = (!widget.value.is_empty() && !widget.value.contains(char::is_alphabetic))
                || DATE.is_match(&widget.name)
                || TIME.is_match(&widget.name);
            !has_format
                && field.pattern.is_empty()
                && field.max_length.is_none_or(|most| most > 10)
                && is_free()
        }
        _ => false,
    })
}

/// Whether a person might type quotes and accents into it, as into a title, a name or a street, and not into a slug.
pub fn takes_prose(widget: &Widget) -> bool {
    let Some(field) = widget.field.as_deref().filter(|_| widget.role == Role::Textbox) else { return false };
    match by_label(&english_label(widget)) {
        Some("Lisbon" | "12 Main Street") => field.kind == "text" && field.pattern.is_empty(),
        None | Some("Tester") => takes_any_text(widget),
        Some(_) => false,
    }
}

/// As many digits as `count` says, with no run in them. One alone is a rule for a password, and no length.
fn digits(count: &str) -> Option<String> {
    let words = [("four", 4), ("five", 5), ("six", 6), ("eight", 8)];
    let spelled = words.into_iter().find(|(word, _)| count.eq_ignore_ascii_case(word));
    let count = count.parse().ok().or(spelled.map(|(_, count)| count)).filter(|&count| count > 2)?;
    Some("2751938046".chars().cycle().take(count).collect())
}

/// A value that the field shows as an example, and not as a request.
pub fn example(field: &Field) -> Option<String> {
    let named = [&field.placeholder, &field.description].into_iter().find_map(|text| EXAMPLE.captures(text));
    let shown = &field.placeholder;
    let is_data = shown.contains(|c: char| c.is_ascii_digit())
        && !shown.split(' ').any(|word| word.len() > 2 && word.chars().all(char::is_lowercase));
    named
        .map(|found| found[1].trim().trim_end_matches(['.', '…']).trim_matches(QUOTES).to_owned())
        .or_else(|| is_data.then(|| shown.clone()))
}
