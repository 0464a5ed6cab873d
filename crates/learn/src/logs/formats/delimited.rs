//! Reads tables as spreadsheets and databases save them, with any usual delimiter, and perhaps a title or no header.

use csv::{Reader, ReaderBuilder, StringRecord};
use itertools::Itertools;

use crate::logs::columns::is_heading;
use crate::logs::dates::{is_date, number};
use crate::{InputError, LogTable, Result};

/// How many rows tell a table's layout.
const SAMPLE_ROWS: usize = 200;
const LONGEST_TITLE: usize = 30;

struct TableLayout {
    delimiter: u8,
    /// The first rows that are not empty.
    rows: Vec<StringRecord>,
    /// The number of cells that most rows have.
    width: usize,
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn cells(row: &StringRecord) -> impl Iterator<Item = &str> {
    row.iter().map(str::trim)
}

fn filled(row: &StringRecord) -> usize {
    cells(row).filter(|cell| !cell.is_empty()).count()
}

/// How many cells read like a column's name.
fn names(row: &StringRecord) -> usize {
    cells(row).filter(|cell| is_heading(cell)).count()
}

fn is_value(cell: &str) -> bool {
    number(cell).is_some() || is_date(cell)
}

impl TableLayout {
    fn with(text: &str, delimiter: u8) -> Self {
        let rows = reader(text, delimiter).into_records().flatten().filter(|row| filled(row) > 0);
        let rows: Vec<_> = rows.take(SAMPLE_ROWS).collect();
        let widths = rows.iter().map(StringRecord::len).counts();
        let width =
            widths.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(1, |(width, _)| width);
        Self { delimiter, rows, width }
    }

    fn of(text: &str) -> Self {
        let score = |layout: &Self| {
            let regular = layout.rows.iter().filter(|row| row.len() == layout.width).count();
            (layout.width > 1, layout.top().map(names).max(), regular)
        };
        let others = [b'|', b';', b'\t'].map(|delimiter| Self::with(text, delimiter));
        others.into_iter().fold(Self::with(text, b','), |best, other| {
            if other.width > 1 && score(&other) >= score(&best) { other } else { best }
        })
    }

    fn top(&self) -> impl Iterator<Item = &StringRecord> {
        self.rows.iter().take(LONGEST_TITLE)
    }

    /// Whether a row looks like a header: no cell is a value, and none recurs in its column unless the whole row does.
    fn stands_out(&self, index: usize) -> bool {
        let row = &self.rows[index];
        let below = || self.rows[index + 1..].iter().filter(|other| !cells(other).eq(cells(row)));
        let recurs = |column, cell| below().any(|other| other.get(column).map(str::trim) == Some(cell));
        let mut filled = cells(row).enumerate().filter(|(_, cell)| !cell.is_empty());
        !filled.any(|(column, cell)| is_value(cell) || recurs(column, cell))
    }

    /// Finds the index of the table's first row, and says whether that is a header.
    fn start(&self) -> (usize, bool) {
        let fullest = self.rows.iter().map(filled).max().unwrap_or(0).min(self.width);
        let is_full = |row: &StringRecord| row.len() >= self.width && 2 * filled(row) > fullest;
        let named = self.top().enumerate().filter(|&(index, row)| is_full(row) && self.stands_out(index));
        let first = self.top().position(is_full).unwrap_or(0);
        // Below the first full row, one name may be chance: an event can be called "start".
        let named = named.filter(|&(index, row)| index == first || names(row) > 1);
        let header = named.min_by_key(|&(_, row)| std::cmp::Reverse(names(row)));
        header.map_or((first, false), |(index, _)| (index, true))
    }
}

/// Whether a text with no telling name is a table, and not a list of traces.
pub fn fits(text: &str) -> bool {
    let layout = TableLayout::of(text);
    if layout.width < 2 {
        return false;
    }
    let (start, has_header) = layout.start();
    let body = &layout.rows[start + usize::from(has_header)..];
    let has_values =
        |column| body.iter().all(|row| row.get(column).is_some_and(|cell| is_value(cell.trim())));
    let is_named = has_header && names(&layout.rows[start]) > 1;
    let valued = (0..layout.width).filter(|&column| has_values(column)).count();
    is_named || (body.iter().all(|row| row.len() == layout.width) && (1..layout.width).contains(&valued))
}

pub fn read(text: &str) -> Result<LogTable> {
    let (layout, mut table) = (TableLayout::of(text), LogTable::default());
    let (start, has_header) = layout.start();
    let Some(first) = layout.rows.get(start) else { return Ok(table) };
    for (column, cell) in cells(first).enumerate() {
        let number = (column + 1).to_string();
        table.add_column(if has_header && !cell.is_empty() { cell } else { &number }, None);
    }
    let (mut reader, mut row) = (reader(text, layout.delimiter), StringRecord::new());
    let index =
        |row: &StringRecord| row.position().map_or((0, 0), |at| (at.byte() as usize, at.line() as usize));
    while reader.read_record(&mut row).map_err(|error| InputError::new(error.to_string()))? {
        let (byte, line) = index(&row);
        let written = &text[byte..reader.position().byte() as usize];
        let line = line + written.len() - written.trim_start_matches('\n').len();
        if byte < index(first).0 || filled(&row) == 0 || (has_header && cells(&row).eq(cells(first))) {
            continue;
        }
        if row.as_slice().contains('\n') && written.matches('"').count() % 2 == 1 {
            return Err(InputError::at(line, "a quote opens in this row and never closes"));
        }
        if cells(&row).skip(first.len()).any(|cell| !cell.is_empty()) {
            let counts = format!("this row has {} cells, and the first has {}", row.len(), first.len());
            let hint = format!("a cell that holds {:?} needs quotes", layout.delimiter as char);
            return Err(InputError::at(line, format!("{counts}; {hint}")));
        }
        // After a delimiter and a space, the reader leaves a cell's quotes on.
        let unquoted = row.iter().map(|cell| {
            cell.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"')).unwrap_or(cell)
        });
        table.push(line, unquoted);
    }
    Ok(table)
}
