//! Holds a log of any format as a table, with a row for each event and a column for each of its attributes.

use rustc_hash::FxHashMap;

use crate::traces::symbols::{Symbol, SymbolTable};
use crate::{ColumnRole, InputError, Result};

/// A log whose keys are data, such as an id for each user, would have a column for each.
const MAX_COLUMNS: usize = 1000;

pub(crate) struct LogColumn {
    pub name: String,
    /// It ends with its last cell that is not blank.
    cells: Vec<Symbol>,
    /// The role that the format gives to the column.
    pub role: Option<ColumnRole>,
}

#[derive(Default)]
pub struct LogTable {
    pub(crate) columns: Vec<LogColumn>,
    pub(crate) symbols: SymbolTable,
    indices: FxHashMap<String, usize>,
    /// The line of the file that each row came from.
    lines: Vec<u32>,
    /// Whether the format gives the order of events, so that times need not.
    pub(crate) is_ordered: bool,
}

impl LogColumn {
    pub fn cell(&self, row: usize) -> Symbol {
        self.cells.get(row).copied().unwrap_or_default()
    }
}

impl LogTable {
    /// Makes a table with these first columns, whose rows will come in the order of their events.
    pub fn with_columns(columns: &[(&str, ColumnRole)]) -> Self {
        let mut table = Self { is_ordered: true, ..Self::default() };
        for &(name, role) in columns {
            table.add_column(name, Some(role));
        }
        table
    }

    pub(crate) fn add_column(&mut self, name: &str, role: Option<ColumnRole>) -> usize {
        self.indices.insert(name.to_owned(), self.columns.len());
        self.columns.push(LogColumn { name: name.to_owned(), cells: Vec::new(), role });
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
    pub(crate) fn set_named(&mut self, name: &str, text: &str) -> Result<()> {
        let column = match self.indices.get(name) {
            Some(&column) => column,
            None if self.columns.len() < MAX_COLUMNS => self.add_column(name, None),
            None => {
                let cause = format!("the events have over {MAX_COLUMNS} different keys");
                return Err(InputError::at(self.line(self.len() - 1), cause));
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
