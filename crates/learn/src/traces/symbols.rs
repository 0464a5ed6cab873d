//! Stores each distinct text of a log once, so that a cell costs four bytes and compares as a number.

use rustc_hash::FxBuildHasher;
use string_interner::backend::StringBackend;
use string_interner::symbol::SymbolU32;
use string_interner::{StringInterner, Symbol as _};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

impl Symbol {
    /// The empty text.
    pub const BLANK: Self = Self(0);

    pub fn is_blank(self) -> bool {
        self == Self::BLANK
    }
}

pub struct SymbolTable(StringInterner<StringBackend, FxBuildHasher>);

impl Default for SymbolTable {
    fn default() -> Self {
        let mut symbols = Self(StringInterner::new());
        symbols.of("");
        symbols
    }
}

impl SymbolTable {
    pub fn of(&mut self, text: &str) -> Symbol {
        Symbol(self.0.get_or_intern(text).to_usize() as u32)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Lists the texts in the order of their symbols.
    pub fn all(&self) -> Vec<String> {
        self.0.iter().map(|(_, text)| text.to_owned()).collect()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        SymbolU32::try_from_usize(symbol.0 as usize).and_then(|key| self.0.resolve(key)).unwrap_or_default()
    }
}
