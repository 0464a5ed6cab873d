//! Reads a list of words by language, and finds its entries in a text. The top of `words.txt` describes the format.

use aho_corasick::AhoCorasick;
use bitflags::Flags;
use icu_normalizer::DecomposingNormalizerBorrowed;

/// Each section of the list stands for one flag of `F`.
pub struct Vocabulary<F> {
    entries: AhoCorasick,
    /// By the number of the entry.
    flags: Vec<F>,
}

impl<F: Flags + Copy> Vocabulary<F> {
    pub fn read(list: &'static str) -> Self {
        let (flags, patterns): (Vec<F>, Vec<String>) =
            entries::<F>(list).into_iter().map(|(flag, _, entry)| (flag, pattern(entry))).unzip();
        Self { entries: AhoCorasick::new(patterns).expect("the words are fixed"), flags }
    }

    pub fn find(&self, text: &str) -> F {
        if text.is_empty() {
            return F::empty();
        }
        let marked = format!("^ {} $", fold(text));
        let found = self.entries.find_overlapping_iter(&marked);
        found.fold(F::empty(), |all, found| all.union(self.flags[found.pattern()]))
    }
}

/// Each entry, after its flag and its language.
pub fn entries<F: Flags + Copy>(list: &'static str) -> Vec<(F, &'static str, &'static str)> {
    let (mut flag, mut all) = (F::empty(), Vec::new());
    for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some((language, words)) = line.split_once(": ") {
            all.extend(words.split(", ").map(|entry| (flag, language, entry)));
        } else {
            let name = line.trim_matches(['[', ']']).replace('-', "_").to_uppercase();
            flag = F::from_name(&name).expect("each section is named after a flag");
        }
    }
    all
}

/// What the entry looks like inside a text that [`Vocabulary::find`] has folded and marked the ends of.
fn pattern(entry: &str) -> String {
    let folded = fold(entry);
    if entry.starts_with('=') {
        return format!("^ {folded} $");
    }
    let before = if entry.starts_with('*') || folded.starts_with(is_spaceless) { "" } else { " " };
    let after = if entry.ends_with('*') || folded.ends_with(is_spaceless) { "" } else { " " };
    format!("{before}{folded}{after}")
}

/// Whether its script puts no space between words, or none before their endings: Thai, Korean, Japanese, Chinese.
pub fn is_spaceless(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1100}'..='\u{11ff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// The words and pictographs of a text in lower case, with no accents, and with one space between them.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(text.chars()).filter(|&c| !is_mark(c)) {
        let is_pictograph = |c: char| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}');
        if !c.is_alphanumeric() && !is_pictograph(c) {
            previous = ' ';
            continue;
        }
        let starts_word = previous == ' '
            || (previous.is_lowercase() && c.is_uppercase())
            || (previous.is_ascii_lowercase() && c.is_ascii_digit())
            || is_spaceless(previous) != is_spaceless(c)
            || is_pictograph(previous) != is_pictograph(c);
        if starts_word && !folded.is_empty() {
            folded.push(' ');
        }
        folded.extend(c.to_lowercase().map(plain_letter));
        previous = c;
    }
    folded
}

/// An accent, a vowel point of Hebrew or Arabic, a voicing mark of kana, a soft hyphen, or an Arabic filler.
fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{3099}' | '\u{309a}' | '\u{ad}' | '\u{640}')
}

/// Letters that Unicode does not take apart, and those that Persian and Arabic keyboards give differently.
fn plain_letter(c: char) -> char {
    match c {
        'ı' => 'i',
        'ł' => 'l',
        'đ' => 'd',
        'ø' => 'o',
        'ς' => 'σ',
        'ی' | 'ى' => 'ي',
        'ک' => 'ك',
        _ => c,
    }
}
