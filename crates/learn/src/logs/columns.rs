//! Gives each column its role, from the user's choice, the format, the column's name, or the look of its cells.

use std::str::FromStr;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use strum::{Display, EnumString, VariantNames};

use crate::logs::dates::{TimeScale, is_date, number, scale};
use crate::{InputError, LogTable, Result};

/// How many rows a guess reads.
const SAMPLE_ROWS: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ColumnRole {
    /// Which trace an event belongs to.
    Case,
    Event,
    Time,
    /// The class of the whole trace, such as accepted or failed.
    Label,
    Output,
    /// What the event was called on.
    Object,
    Argument,
    /// A variable, after the event.
    State,
    /// The state before the event.
    Before,
    /// What a call that changes nothing answers, after the event.
    Observer,
    /// The branches that the code took.
    Branch,
    /// A field of the object that holds another object.
    Reference,
    Ignore,
}

/// The names that give a column its role, in lower case and without punctuation. The surest come first.
const NAMES: [(ColumnRole, &str); 12] = [
    (
        ColumnRole::Case,
        "case caseid caseconceptname trace traceid session sessionid casenumber caseno correlationid requestid \
         transactionid transaction run runid test testid episode fall fallid cas caso orderid ticketid ticket order \
         userid user customerid customer visitor client thread threadid pid ip",
    ),
    (
        ColumnRole::Event,
        "event activity conceptname eventname activityname action eventtype method call operation op input command \
         task aktivität ereignis activité événement actividad evento message msg page step type name label path url",
    ),
    (
        ColumnRole::Time,
        "timestamp timetimestamp datetime time date ts starttime starttimestamp start completetimestamp endtime \
         eventtime createdat created when at zeitstempel zeit datum horodatage fecha seq sequence",
    ),
    (ColumnRole::Label, "label class verdict accepted accept"),
    (ColumnRole::Output, "output result return returns returned response reply out outcome status"),
    (ColumnRole::Object, "object objectid this self instance"),
    (ColumnRole::Argument, "argument arguments arg args param params"),
    (
        ColumnRole::State,
        "state states var vars variable variables screen after stateafter nextstate newstate tostate",
    ),
    (ColumnRole::Before, "before statebefore previousstate prevstate oldstate fromstate"),
    (ColumnRole::Observer, "observer observers obs"),
    (ColumnRole::Branch, "branch branches"),
    (ColumnRole::Reference, "ref refs reference references"),
];

/// The endings of the names of a column for the day, and of its partner for the time of day.
const DAYS_AND_TIMES: [(&str, &str); 6] = [
    ("date", "time"),
    ("day", "time"),
    ("datum", "zeit"),
    ("datum", "uhrzeit"),
    ("date", "heure"),
    ("fecha", "hora"),
];

impl ColumnRole {
    /// Whether guessing gives this role to one column at most.
    fn is_single(self) -> bool {
        matches!(self, Self::Case | Self::Event | Self::Time | Self::Label | Self::Output | Self::Object)
    }
}

/// The user's `ROLE=COLUMN,...`. With no column, it keeps the role from being guessed.
#[derive(Clone, Debug)]
pub struct ColumnChoice {
    role: ColumnRole,
    columns: Vec<String>,
}

impl FromStr for ColumnChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("write ROLE=COLUMN, where the roles are {}", ColumnRole::VARIANTS.join(", "));
        let (role, columns) = text.split_once('=').ok_or_else(wrong)?;
        let columns = columns.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
        Ok(Self { role: role.trim().parse().map_err(|_| wrong())?, columns: columns.collect() })
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a cell reads like a column's name.
pub fn is_heading(cell: &str) -> bool {
    let cell = plain(cell);
    NAMES.iter().any(|(_, names)| names.split(' ').any(|name| name == cell))
}

/// Drops a prefix that names a role, so that `state.size` is called `size`.
pub fn short_name(name: &str) -> &str {
    name.split_once(['.', ':']).filter(|(group, _)| is_heading(group)).map_or(name, |(_, rest)| rest.trim())
}

fn find(table: &LogTable, name: &str) -> Result<usize> {
    let by = |same: &dyn Fn(&str) -> bool| table.columns.iter().position(|column| same(&column.name));
    let numbered = name.parse::<usize>().ok().filter(|number| (1..=table.columns.len()).contains(number));
    by(&|header| header == name)
        .or_else(|| by(&|header| plain(header) == plain(name) || short_name(header) == name))
        .or(numbered.map(|number| number - 1))
        .ok_or_else(|| InputError::new(format!("no column is named {name:?}; {}", listed(table))))
}

fn listed(table: &LogTable) -> String {
    let mut names = table.columns.iter().take(30).map(|column| format!("{:?}", column.name));
    format!("the columns are {}", names.join(", "))
}

pub fn assign(table: &LogTable, choices: &[ColumnChoice]) -> Result<Vec<ColumnRole>> {
    let is_chosen = |role: ColumnRole| choices.iter().any(|choice| choice.role == role);
    let mut roles: Vec<_> =
        table.columns.iter().map(|column| column.role.filter(|&role| !is_chosen(role))).collect();
    for choice in choices {
        for name in &choice.columns {
            roles[find(table, name)?] = Some(choice.role);
        }
    }
    let is_open =
        |role: ColumnRole, roles: &[Option<ColumnRole>]| !is_chosen(role) && !roles.contains(&Some(role));
    for (role, names) in NAMES {
        if !is_open(role, &roles) {
            continue;
        }
        for name in names.split(' ') {
            for (column, header) in table.columns.iter().enumerate() {
                let group = header.name.split(['.', ':']).next().unwrap_or_default();
                let fits = plain(if role.is_single() { &header.name } else { group }) == name
                    && (role != ColumnRole::Time || ColumnProfile::of(table, column).may_be_times);
                if fits && roles[column].is_none() && (!role.is_single() || is_open(role, &roles)) {
                    // In a trace that is listed in order, a "date" may well be an argument.
                    let is_idle =
                        role == ColumnRole::Time && table.is_ordered && !is_timestamp(table, column);
                    roles[column] = Some(if is_idle { ColumnRole::Ignore } else { role });
                }
            }
        }
    }
    // If the event's column was found by its name, a case would have had a telling name too.
    let is_nameless = is_open(ColumnRole::Event, &roles);
    for role in [ColumnRole::Time, ColumnRole::Event, ColumnRole::Case] {
        if is_open(role, &roles) && !table.is_ordered {
            let free = (0..roles.len()).filter(|&column| roles[column].is_none());
            let is_id = |column: usize| is_nameless || plain(&table.columns[column].name).ends_with("id");
            let free = free.filter(|&column| role != ColumnRole::Case || is_id(column));
            let scored =
                free.filter_map(|column| Some((ColumnProfile::of(table, column).fitness(role)?, column)));
            if let Some((_, column)) = scored.rev().max_by_key(|&(score, _)| score) {
                roles[column] = Some(role);
            }
        }
    }
    if !roles.contains(&Some(ColumnRole::Event)) {
        let hint = "name it with --column event=COLUMN";
        return Err(InputError::new(format!("no column looks like the event; {hint}: {}", listed(table))));
    }
    if !is_chosen(ColumnRole::Time) {
        join_date_and_time(table, &mut roles);
    }
    Ok(roles.into_iter().map(|role| role.unwrap_or(ColumnRole::Argument)).collect())
}

fn is_timestamp(table: &LogTable, column: usize) -> bool {
    let name = plain(&table.columns[column].name);
    name.ends_with("timestamp") || (name == "time" && ColumnProfile::of(table, column).are_dates)
}

/// A spreadsheet often has the day and the time of day side by side, as in "Start date" and "Start time".
fn join_date_and_time(table: &LogTable, roles: &mut [Option<ColumnRole>]) {
    let names: Vec<_> = table.columns.iter().map(|column| plain(&column.name)).collect();
    let scale_of = |column| (0..table.len().min(SAMPLE_ROWS)).find_map(|row| scale(table.text(column, row)));
    for (date, name) in names.iter().enumerate() {
        let partner = |(day, time): &(&str, &str)| Some(format!("{}{time}", name.strip_suffix(day)?));
        let partners = DAYS_AND_TIMES.iter().filter_map(partner);
        for time in partners.filter_map(|partner| names.iter().position(|name| *name == partner)) {
            let pair = [roles[date], roles[time]];
            let is_half_known = pair.contains(&None) && pair.contains(&Some(ColumnRole::Time));
            if is_half_known
                && scale_of(date).is_some_and(|scale| scale != TimeScale::Day)
                && scale_of(time) == Some(TimeScale::Day)
            {
                (roles[date], roles[time]) = (Some(ColumnRole::Time), Some(ColumnRole::Time));
            }
        }
    }
}

/// What a column's first cells look like.
struct ColumnProfile {
    /// Whether some cell comes more than once.
    recurs: bool,
    distinct: usize,
    are_dates: bool,
    may_be_times: bool,
    have_words: bool,
}

impl ColumnProfile {
    fn of(table: &LogTable, column: usize) -> Self {
        let cells = (0..table.len().min(SAMPLE_ROWS)).map(|row| table.text(column, row));
        let cells: Vec<_> = cells.filter(|cell| !cell.is_empty()).collect();
        let distinct: FxHashSet<_> = cells.iter().copied().collect();
        let mostly = |test: &dyn Fn(&str) -> bool| {
            2 * distinct.iter().filter(|cell| test(cell)).count() > distinct.len()
        };
        let are_dates = mostly(&is_date);
        let may_be_times = mostly(&|cell| cell.contains(char::is_numeric));
        let is_word = |cell: &str| number(cell).is_none() && !cell.ends_with(|c: char| c.is_ascii_digit());
        let (recurs, have_words) = (distinct.len() < cells.len(), !are_dates && mostly(&is_word));
        Self { recurs, distinct: distinct.len(), are_dates, may_be_times, have_words }
    }

    /// Scores the column for a role. A higher score is better.
    fn fitness(&self, role: ColumnRole) -> Option<(bool, usize)> {
        match role {
            ColumnRole::Time => self.are_dates.then_some((true, 0)),
            ColumnRole::Event => self.have_words.then_some((self.recurs, self.distinct)),
            _ => (self.recurs && !self.are_dates).then_some((true, self.distinct)),
        }
    }
}
