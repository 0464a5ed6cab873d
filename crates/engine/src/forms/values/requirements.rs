//! What an app's words ask of a field: its help, or a message after a value was turned down.

use itertools::Itertools;
use regex::{Captures, Regex};
use statewalk_model::words::mentions;
use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Handle, Role, Snapshot, Widget};

use super::captured;
use crate::wording;

wording! {
    DEMANDS = r"\b(must|should|needs? to|has to|ensure|at least|at most|too (short|long)|invalid|not (a )?valid|enter a|only)\b";
    AT_LEAST = r"(?:at least|minimum(?: of| is)?|no (?:less|fewer) than|(?:more|greater) than or equal to) (\d+)|(?:be|is) (?:more|greater|longer) than (\d+)|(\d+)(?: \w+)? or more";
    AT_MOST = r"(?:at most|maximum(?: of| is)?|no more than|not exceed|up to|less than or equal to) (\d+)|(?:be|is) (?:less|fewer|shorter) than (\d+)|(\d+)(?: \w+)? or (?:less|fewer)";
    BETWEEN = r"(?:between|from|range|be|have) (\d+) ?(?:and|to|-|–) ?(\d+)";
    FORBIDS = r"(?:\bnot|n['’]t|cannot|never) (?:be|contain|include|start|begin|end|have|use)\b[^.;]*";
    COUNTS = r"\b(\d+)( or \w+)? (\w+)";
    MEASURES = r"^(char|digit|letter|and$|to$|or$|inclusive)";
    EXACTLY = r"(?:exactly|be|of) (\d+) (?:char|digit|letter)";
    OF_LENGTH = r"\d+ (?:\w+ )?(?:char|digit|letter)|length|long\b";
    STARTS = r#"(?:start|begin)s? with:? (?:["“'‘]([^"”'’]+)["”'’]|(?-i:([^a-z\s][^\s,]*[^\s,.]|[^a-z\s]|https?://)))"#;
    ENDS = r#"ends? (?:with|in):? (?:["“'‘]([^"”'’]+)["”'’]|(?-i:([^a-z\s][^\s,]*[^\s,.]|[^a-z\s])))"#;
    CONTAINS = r#"(?:contain|include)s?(?: the \w+)? ["“'‘]([^"”'’]+)["”'’]"#;
    NUMERIC = r"\d\d+ digits|[2-9] digits|only (?:contain )?(?:digits|numbers)|(?:digits|numbers) only|\bnumeric|(?:be|enter) an? (?:whole |valid )?(?:number|integer)";
    LETTERS = r"only (?:contain )?(?:\w+ )?letters\b(?:\.|$)|letters only";
    CAPITALS = r"\b(?:be|in|all) (?:in )?(?:upper.?case|capitals)";
    MIXED = r"(?:contain|include|least|needs?)\b.*\b(?:upper.?case|capital|special|symbol|(?:a|one|1) (?:digit|number))";
    EMAIL = r"valid e-?mail";
    URL = r"valid (?:url|web|link)";
}

/// No app needs more to tell that a text is long enough.
const LONGEST: u64 = 5000;

/// The words about one field.
pub struct FieldRequirements(String);

impl FieldRequirements {
    /// Its description, the texts right beside it, and the messages anywhere that name it.
    pub fn of(snapshot: &Snapshot, field: Handle) -> Self {
        let widget = &snapshot[field];
        let is_border = |other: &Widget| other.is_control() || other.role == Role::Heading;
        let after = snapshot.widgets()[field.0 + 1..].iter().take(4).take_while(|other| !is_border(other));
        // A message that stands before a field which is marked as wrong is about that one.
        let is_wrong = |other: &Widget| {
            other.field.as_ref().is_some_and(|field| field.invalid && !field.description.is_empty())
        };
        let next = snapshot.widgets().get(field.0 + 1 + after.clone().count());
        let is_about_next = !is_wrong(widget) && next.is_some_and(is_wrong);
        let after = after.take(if is_about_next { 0 } else { usize::MAX });
        let label = widget.bare_name().to_lowercase();
        let top = snapshot.enclosing(field, Role::Form).or(snapshot.modal()).unwrap_or(Handle::ROOT);
        // What stands before the first field is about no field before it.
        let is_first = !snapshot.subtree(top).any(|(other, widget)| other < field && widget.role.is_field());
        let before = snapshot.widgets()[..field.0].iter().rev().take(3);
        let before = before.take_while(|other| is_first && !is_border(other));
        let around = &snapshot.widgets()[snapshot.span(snapshot.parent(top).unwrap_or(top))];
        let naming = around.iter().filter(|other| {
            other.name.len() > label.len() + 8
                && label.len() > 1
                && mentions(&other.name.to_lowercase(), &label)
        });
        let texts =
            after.chain(before).chain(naming).filter(|other| other.role == Role::Text && !other.covered);
        let said = texts.map(|other| &other.name).chain(widget.field.iter().map(|field| &field.description));
        Self::in_words(&said.filter(|text| DEMANDS.is_match(text)).join(". "))
    }

    /// Those of a field whose value does not meet them. A password's value cannot be read.
    pub fn unmet(snapshot: &Snapshot, field: Handle) -> Option<Self> {
        let widget = &snapshot[field];
        if widget.is_password() {
            return None;
        }
        let requirements = Self::of(snapshot, field);
        (requirements.fit(widget.value.clone()) != widget.value).then_some(requirements)
    }

    /// What is forbidden is left out, and so is a count of anything but the text's characters: "1 digit", "5 tags".
    fn in_words(words: &str) -> Self {
        let counted = |found: &Captures<'_>| match (&found[1], MEASURES.is_match(&found[3])) {
            (count, true) if count != "1" || found[3].len() <= 3 => found[0].to_owned(),
            _ => format!("one {}", &found[3]),
        };
        Self(COUNTS.replace_all(&FORBIDS.replace_all(words, ""), counted).into_owned())
    }

    /// Equal for the same complaint.
    pub fn digest(&self) -> Digest {
        Digest::of(&mask(&self.0))
    }

    /// The text, changed no more than the requirements need.
    pub fn fit(&self, mut text: String) -> String {
        let says = |wording: &Regex| wording.is_match(&self.0);
        let quoted = |wording: &Regex| wording.captures(&self.0).and_then(captured).unwrap_or_default();
        let (least, most) = self.limits();
        let is_length = says(&OF_LENGTH);
        if !is_length && (least.is_some() || most.is_some()) {
            let range = least.unwrap_or(0) as f64..=most.map_or(f64::MAX, |most| most as f64);
            // A date, an address or a password is no number, whatever numbers stand near it.
            let fits = text
                .parse()
                .map_or(text.contains(|c: char| c.is_ascii_punctuation()), |number| range.contains(&number));
            return if fits { text } else { least.or(most).unwrap_or_default().to_string() };
        }
        let is_numeric = says(&NUMERIC);
        let word: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
        if is_numeric && text.parse::<f64>().is_err() {
            "42".clone_into(&mut text);
        } else if says(&EMAIL) && !text.contains('@') {
            text = format!("{word}@example.com");
        } else if says(&URL) && !text.contains("://") {
            text = format!("https://example.com/{word}");
        } else if says(&LETTERS) {
            text.retain(char::is_alphabetic);
        } else if says(&MIXED) && !is_mixed(&text) {
            text.insert_str(0, "Q7!a");
        }
        let is_in_capitals = says(&CAPITALS);
        if is_in_capitals {
            text = text.to_uppercase();
        }
        let (start, end, inner) = (quoted(&STARTS), quoted(&ENDS), quoted(&CONTAINS));
        let core = text.strip_prefix(start).unwrap_or(&text);
        let mut core = core.strip_suffix(end).unwrap_or(core).to_owned();
        if !text.contains(inner) {
            core.insert_str(0, inner);
        }
        let room = |limit: u64| {
            (limit.min(LONGEST) as usize).saturating_sub(start.chars().count() + end.chars().count())
        };
        let letter = if is_in_capitals { 'X' } else { 'x' };
        let lacking = least.map_or(0, room).saturating_sub(core.chars().count());
        let padded = core.chars().chain(std::iter::repeat_n(if is_numeric { '7' } else { letter }, lacking));
        let core: String = padded.take(most.map_or(usize::MAX, room)).collect();
        format!("{start}{core}{end}")
    }

    /// Of a number, or of a length.
    fn limits(&self) -> (Option<u64>, Option<u64>) {
        let number =
            |wording: &Regex, group| wording.captures(&self.0)?.get(group)?.as_str().parse::<u64>().ok();
        let exact = number(&EXACTLY, 1);
        let more_than = || number(&AT_LEAST, 2).map(|bound| bound.saturating_add(1));
        let less_than = || number(&AT_MOST, 2).map(|bound| bound.saturating_sub(1));
        let least = number(&AT_LEAST, 1).or_else(more_than).or_else(|| number(&AT_LEAST, 3));
        let most = number(&AT_MOST, 1).or_else(less_than).or_else(|| number(&AT_MOST, 3));
        let range = number(&BETWEEN, 1).zip(number(&BETWEEN, 2)).filter(|(low, high)| low < high);
        (least.or(range.map(|range| range.0)).or(exact), most.or(range.map(|range| range.1)).or(exact))
    }
}

fn is_mixed(text: &str) -> bool {
    let kinds: [fn(char) -> bool; 4] =
        [char::is_uppercase, char::is_lowercase, char::is_numeric, |c| c.is_ascii_punctuation()];
    kinds.into_iter().all(|kind| text.contains(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_changed_to_what_the_message_asks_for_and_then_left_alone() {
        for (message, expected) in [
            ("Must be at least 14 characters", "Note a1bcdxxxx"),
            ("Ensure this value has at most 4 characters (it has 10).", "Note"),
            ("The code must start with INV-", "INV-Note a1bcd"),
            ("It must end with \"@corp.test\"", "Note a1bcd@corp.test"),
            ("Must be exactly 6 digits", "427777"),
            ("Seats must be between 12 and 20", "12"),
            ("It must be greater than 99", "100"),
            ("Enter a whole number.", "42"),
            ("Enter a valid email address.", "Notea1bcd@example.com"),
            ("It must contain an uppercase letter and a symbol", "Q7!aNote a1bcd"),
            ("Letters only", "Noteabcd"),
            ("Must contain at least 1 number", "Q7!aNote a1bcd"),
            ("It must contain uppercase and lowercase letters", "Q7!aNote a1bcd"),
            ("It must be between 1 and 4 characters", "Note"),
            ("It must start with a letter", "Note a1bcd"),
            ("You must be at least 18 years old", "Note a1bcd"),
            ("You can only add up to 5 tags", "Note a1bcd"),
            ("It must look like 555-1234", "Note a1bcd"),
            ("It must be alphanumeric", "Note a1bcd"),
            ("It must not start with 0, and must not contain special characters", "Note a1bcd"),
            ("It must contain at least 8 characters. It can’t be entirely numeric.", "Note a1bcd"),
        ] {
            let requirements = FieldRequirements::in_words(message);
            assert_eq!(requirements.fit("Note a1bcd".to_owned()), expected, "{message}");
            assert_eq!(requirements.fit(expected.to_owned()), expected, "{message}");
        }
    }
}
