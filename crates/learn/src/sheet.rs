//! A log as a table, whatever its format: a row for each event, a column for each thing that is known of it.

use rustc_hash::FxHashMap;

use crate::symbols::{Symbol, Symbols};
use crate::{Fault, Role};

/// A log whose keys are data, such as an id for each user, would have a column for each.
const MOST_COLUMNS: usize = 1000;

pub(crate) struct Column {
    pub name: String,
    /// It ends with its last cell that is not blank.
    cells: Vec<Symbol>,
    /// What the format says that it is for.
    pub role: Option<Role>,
}

#[derive(Default)]
pub struct Sheet {
    pub(crate) columns: Vec<Column>,
    pub(crate) symbols: Symbols,
    places: FxHashMap<String, usize>,
    /// Where each row stands in its file.
    lines: Vec<u32>,
    /// Whether the format gives the order of events, so that times need not.
    pub(crate) is_ordered: bool,
}

impl Column {
    pub fn cell(&self, row: usize) -> Symbol {
        self.cells.get(row).copied().unwrap_or_default()
    }
}

impl Sheet {
    /// One whose first columns have these names and roles, and whose rows will come in the order of their events.
    pub fn with_columns(columns: &[(&str, Role)]) -> Self {
        let mut sheet = Self { is_ordered: true, ..Self::default() };
        for &(name, role) in columns {
            sheet.add_column(name, Some(role));
        }
        sheet
    }

    pub(crate) fn add_column(&mut self, name: &str, role: Option<Role>) -> usize {
        self.places.insert(name.to_owned(), self.columns.len());
        self.columns.push(Column { name: name.to_owned(), cells: Vec::new(), role });
        self.columns.len() - 1
    }

    /// Adds a row with its first cells.
    pub fn push<'t>(&mut self, line: usize, cells: impl IntoIterator<Item = &'t str>) {
        self.lines.push(line as u32);
        for (column, text) in (0..self.columns.len()).zip(cells) {
            self.set(column, text);
        }
    }

    /// Fills a cell of the last row.
    pub(crate) fn set(&mut self, column: usize, text: &str) {
        let text = text.trim();
        if !text.is_empty() {
            let cells = &mut self.columns[column].cells;
            cells.resize(self.lines.len() - 1, Symbol::BLANK);
            cells.push(self.symbols.of(text));
        }
    }

    /// Fills a cell of the last row, in a column that may be new.
    pub(crate) fn set_named(&mut self, name: &str, text: &str) -> Result<(), Fault> {
        let column = match self.places.get(name) {
            Some(&column) => column,
            None if self.columns.len() < MOST_COLUMNS => self.add_column(name, None),
            None => {
                let line = self.line(self.len() - 1);
                return Err(Fault::at(line, format!("the events have over {MOST_COLUMNS} different keys")));
            }
        };
        self.set(column, text);
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    pub(crate) fn text(&self, column: usize, row: usize) -> &str {
        self.symbols.text(self.columns[column].cell(row))
    }
}
