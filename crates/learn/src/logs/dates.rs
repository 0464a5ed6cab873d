//! Reads a time in any usual spelling, only so far as to put events in order.
//!
//! The text is split into numbers and words, and `jiff` then checks the date and counts its days. The caller decides
//! for a whole column whether the day or the month comes first.
//!
//! The splitting is our own. Of the 15 spellings in the test below, the ISO and RFC 2822 parsers of `jiff` read 2.
//! Its `strptime` needs a pattern for each spelling, and refuses `März`, `CET` and `24:00` under any pattern.

use std::borrow::Cow;

use jiff::civil::Date;
use strum::{Display, EnumString, VariantNames};

/// A time counts from an arbitrary start, so only differences within one column have a meaning.
pub type Nanoseconds = i128;

const SECOND: Nanoseconds = 1_000_000_000;
const DAY: Nanoseconds = 24 * 3600 * SECOND;
/// How the names of the months start in English, German, French and Spanish.
const MONTHS: [&[&str]; 12] = [
    &["jan", "ene"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz"],
    &["apr", "avr", "abr"],
    &["may", "mai"],
    &["jun", "juin"],
    &["jul", "juil"],
    &["aug", "aoû", "aou", "ago"],
    &["sep"],
    &["oct", "okt"],
    &["nov"],
    &["dec", "dez", "déc", "dic"],
];
/// The hours ahead of UTC, for the zones whose name changes within one log when the clocks change.
const ZONES: [(&str, i32); 13] = [
    ("cet", 1),
    ("cest", 2),
    ("bst", 1),
    ("eet", 2),
    ("eest", 3),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    /// The year comes first even if it has two digits. With four digits it is known to be the year anyway.
    YearFirst,
}

/// What a time is counted within. Only times of one scale can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeScale {
    Number,
    /// The time has no date.
    Day,
    /// The date has no year.
    Year,
    Calendar,
}

impl TimeScale {
    /// After how long the times of this scale repeat.
    pub fn period(self) -> Option<Nanoseconds> {
        match self {
            Self::Day => Some(DAY),
            Self::Year => Some(366 * DAY),
            Self::Number | Self::Calendar => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    pub instant: Nanoseconds,
    pub scale: TimeScale,
}

/// Reads a number, which may have a decimal point or a decimal comma.
pub fn number(text: &str) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "-+.".contains(c)) {
        return None;
    }
    let value = if text.contains(',') { text.replace(',', ".").parse() } else { text.parse() };
    value.ok().filter(|value: &f64| value.is_finite())
}

pub fn scale(text: &str) -> Option<TimeScale> {
    time(text, DateOrder::DayFirst).or_else(|| time(text, DateOrder::MonthFirst)).map(|time| time.scale)
}

pub fn is_date(text: &str) -> bool {
    scale(text).is_some_and(|scale| scale != TimeScale::Number)
}

/// Reads a time. A bare number counts as itself, whether it is seconds since 1970, a day or a sequence number.
pub fn time(text: &str, order: DateOrder) -> Option<Timestamp> {
    let text = &*to_half_width(text);
    let whole = text.parse::<i64>().ok().map(|whole| Nanoseconds::from(whole) * SECOND);
    match whole.or_else(|| number(text).map(|value| (value * 1e9) as Nanoseconds)) {
        Some(instant) => Some(Timestamp { instant, scale: TimeScale::Number }),
        None => DateParts::of(text)?.time(order),
    }
}

/// Replaces the full-width digits, letters and marks of East Asian keyboards by ASCII.
pub fn to_half_width(text: &str) -> Cow<'_, str> {
    let ascii = |c: char| ('！'..='～').contains(&c).then(|| char::from((c as u32 - 0xfee0) as u8));
    if text.is_ascii() { text.into() } else { text.chars().map(|c| ascii(c).unwrap_or(c)).collect() }
}

#[derive(Default)]
struct DateParts<'t> {
    /// The numbers of the date, as they are written.
    numbers: Vec<&'t str>,
    month: Option<i8>,
    clock: Option<Nanoseconds>,
    starts_with_clock: bool,
    is_after_noon: Option<bool>,
    minutes_ahead: i32,
}

fn take<'t>(rest: &mut &'t str, fits: impl Fn(char) -> bool) -> &'t str {
    let (taken, left) = rest.split_at(rest.find(|c| !fits(c)).unwrap_or(rest.len()));
    *rest = left;
    taken
}

fn digits<'t>(rest: &mut &'t str) -> &'t str {
    take(rest, |c| c.is_ascii_digit())
}

/// Steps over one of these marks, if a digit follows it.
fn skip(rest: &mut &str, marks: &[char]) -> bool {
    let after = rest.strip_prefix(marks).filter(|after| after.starts_with(|c: char| c.is_ascii_digit()));
    after.inspect(|after| *rest = after).is_some()
}

impl<'t> DateParts<'t> {
    fn of(text: &'t str) -> Option<Self> {
        let (mut parts, mut rest) = (Self::default(), text);
        while let Some(first) = rest.chars().next() {
            if first.is_ascii_digit() {
                parts.read_number(&mut rest)?;
            } else if first.is_alphabetic() {
                parts.read_word(&take(&mut rest, char::is_alphabetic).to_lowercase());
            } else if parts.may_name_zone() && skip(&mut rest, &['+', '-']) {
                let (hours, minutes) = match digits(&mut rest) {
                    both if both.len() == 4 => both.split_at(2),
                    hours => (hours, if skip(&mut rest, &[':']) { digits(&mut rest) } else { "0" }),
                };
                let ahead =
                    i32::from(hours.parse::<u8>().ok()?) * 60 + i32::from(minutes.parse::<u8>().ok()?);
                parts.minutes_ahead = if first == '-' { -ahead } else { ahead };
            } else {
                rest = &rest[first.len_utf8()..];
            }
        }
        Some(parts)
    }

    fn has_date(&self) -> bool {
        self.numbers.len() + usize::from(self.month.is_some()) == 3
    }

    /// In a date that follows its time, a hyphen does not start an offset.
    fn may_name_zone(&self) -> bool {
        self.clock.is_some() && (self.has_date() || !self.starts_with_clock)
    }

    fn read_number(&mut self, rest: &mut &'t str) -> Option<()> {
        let first = digits(rest);
        let has_date = self.has_date();
        let marks: &[char] = if has_date { &[':', '.', '-', 'h'] } else { &[':'] };
        let clock = match first.len() {
            8 if self.numbers.is_empty() => {
                self.numbers.extend([&first[..4], &first[4..6], &first[6..]]);
                return Some(());
            }
            6 if has_date => [&first[..2], &first[2..4], &first[4..]],
            1 | 2 if self.clock.is_none() && skip(rest, marks) => {
                [first, digits(rest), if skip(rest, marks) { digits(rest) } else { "0" }]
            }
            1 | 2 if self.clock.is_none() && has_date => [first, "0", "0"],
            _ => {
                self.numbers.push(first);
                return Some(());
            }
        };
        let [hour, minute, second] = clock.map(|part| part.parse::<u8>().ok().map(Nanoseconds::from));
        let (hour, minute, second) = (hour?, minute?, second?);
        let fraction = if skip(rest, &['.', ',', ':']) { digits(rest) } else { "" };
        let nanoseconds = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
        let nanoseconds = nanoseconds.fold(0, |sum, digit| sum * 10 + Nanoseconds::from(digit - b'0'));
        self.starts_with_clock = self.numbers.is_empty();
        self.clock = Some(((hour * 60 + minute) * 60 + second) * SECOND + nanoseconds);
        (hour <= 24 && minute < 60 && second <= 60).then_some(())
    }

    fn read_word(&mut self, word: &str) {
        let ends_with = |ends: [&str; 3]| ends.iter().any(|end| word.ends_with(end));
        match word {
            "am" | "a" if self.clock.is_some() => self.is_after_noon = Some(false),
            "pm" | "p" if self.clock.is_some() => self.is_after_noon = Some(true),
            _ if ends_with(["午前", "上午", "오전"]) => self.is_after_noon = Some(false),
            _ if ends_with(["午後", "下午", "오후"]) => self.is_after_noon = Some(true),
            _ => {
                let month =
                    MONTHS.iter().position(|starts| starts.iter().any(|start| word.starts_with(start)));
                self.month = month.map(|month| month as i8 + 1).or(self.month);
                let zone = ZONES.iter().find(|(name, _)| *name == word && self.minutes_ahead == 0);
                self.minutes_ahead = zone.map_or(self.minutes_ahead, |(_, hours)| hours * 60);
            }
        }
    }

    fn time(&self, order: DateOrder) -> Option<Timestamp> {
        let value = |text: &str| text.parse::<i8>().ok();
        let is_year = |first: &str| first.len() == 4 || order == DateOrder::YearFirst;
        // A date without a year, as in a system log, may be the 29th of February.
        let (year, month, day) = match (self.month, &self.numbers[..]) {
            (None, []) if self.clock.is_some() => ("2000", 1, "1"),
            (Some(month), &[day]) => ("2000", month, day),
            (Some(month), &[year, day]) if is_year(year) => (year, month, day),
            (Some(month), &[day, year]) => (year, month, day),
            (None, &[year, month, day]) if is_year(year) => (year, value(month)?, day),
            (None, &[day, month, year]) if order == DateOrder::DayFirst => (year, value(month)?, day),
            (None, &[month, day, year]) => (year, value(month)?, day),
            _ => return None,
        };
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (2, short) => short + if short < 69 { 2000 } else { 1900 },
            (4, year) => year,
            _ => return None,
        };
        let midnight = Date::new(year, month, value(day)?).ok()?.duration_since(Date::ZERO).as_nanos();
        let (clock, half) = (self.clock.unwrap_or(0), 12 * 3600 * SECOND);
        let clock =
            self.is_after_noon.map_or(clock, |is_after| clock % half + Nanoseconds::from(is_after) * half);
        let instant = midnight - Nanoseconds::from(self.minutes_ahead) * 60 * SECOND + clock;
        let scale = match self.numbers.len() {
            0 => TimeScale::Day,
            1 => TimeScale::Year,
            _ => TimeScale::Calendar,
        };
        Some(Timestamp { instant, scale })
    }
}

#[cfg(test)]
mod tests {
    use super::{DateOrder, Nanoseconds, is_date, time};

    fn instant(text: &str, order: DateOrder) -> Option<Nanoseconds> {
        time(text, order).map(|time| time.instant)
    }

    #[test]
    fn every_spelling_of_a_moment_reads_the_same() {
        let clean = instant("2024-03-05T14:07:00Z", DateOrder::DayFirst).unwrap();
        for text in [
            "2024-03-05 14:07",
            "2024/3/5 2:07:00 PM",
            "05.03.2024 14:07:00,000",
            "5/3/24 14.07",
            "05/Mar/2024:15:07:00 +0100",
            "Tue, 5 Mar 2024 09:07:00 -05:00",
            "March 5th, 2024 at 2:07 p.m.",
            "Tue Mar  5 15:07:00 CET 2024",
            "5. März 2024 14:07 Uhr",
            "20240305T140700Z",
            "14:07 05-03-2024",
            "15:07 05-Mar-2024 +01:00",
            "2024年3月5日 14:07",
            "２０２４／３／５ １４：０７",
            "2024/03/05 午後 2:07",
        ] {
            assert_eq!(instant(text, DateOrder::DayFirst), Some(clean), "{text}");
        }
        assert_eq!(instant("3/5/2024 14:07", DateOrder::MonthFirst), Some(clean));
    }

    #[test]
    fn midnight_comes_before_one_in_the_morning() {
        let at = |text| instant(text, DateOrder::DayFirst).unwrap();
        assert!(at("12:30 AM") < at("1:00 AM") && at("11:59 AM") < at("12:00 PM"));
    }

    #[test]
    fn addresses_versions_and_impossible_days_are_no_dates() {
        for text in ["74.15.155.103", "1.2.3", "2024-02-30", "25:61", "open", "12.5", "order 12"] {
            assert!(!is_date(text), "{text}");
        }
    }
}
