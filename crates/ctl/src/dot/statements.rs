//! Reads Graphviz's language into nodes and edges.
//!
//! `graphviz-rust` takes neither `a -> {b c}` nor names beyond ASCII, and `dot-parser` is under the GPL.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use statewalk_diagnostic::{Diagnostic, Result};
use winnow::ascii::till_line_ending;
use winnow::combinator::{alt, opt, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, take_until, take_while};

use crate::StateIndex;

const MAX_NESTING: usize = 100;
const MAX_EDGES: usize = 30_000_000;

pub type DotAttributes = BTreeMap<String, String>;
type LexResult<T> = Result<T, EmptyError>;

#[derive(Default)]
pub struct ParsedDot {
    /// The nodes, in the order in which they are first named.
    pub nodes: IndexMap<String, DotAttributes>,
    /// The edges in the order of the file, each with its label.
    pub edges: Vec<(StateIndex, StateIndex, String)>,
    /// The attributes of the graph, such as `rankdir=LR`.
    pub settings: DotAttributes,
}

/// What `node [..]` and `edge [..]` have set.
#[derive(Clone, Default)]
struct DefaultAttributes {
    node: DotAttributes,
    edge: DotAttributes,
}

#[derive(Default)]
struct DotParser<'t> {
    source: &'t str,
    rest: &'t str,
    is_directed: bool,
    parsed: ParsedDot,
}

pub fn read(source: &str) -> Result<ParsedDot> {
    let mut reader = DotParser { source, rest: source, ..DotParser::default() };
    reader.keyword("strict");
    reader.is_directed = reader.keyword("digraph");
    if !reader.is_directed && !reader.keyword("graph") {
        return Err(reader.expected("`digraph`"));
    }
    reader.name()?;
    reader.block(DefaultAttributes::default(), 0)?;
    if reader.skip().is_empty() { Ok(reader.parsed) } else { Err(reader.expected("the end of the file")) }
}

fn blank(input: &mut &str) -> LexResult<()> {
    let space = take_while(1.., |c: char| c.is_whitespace() || c == '\u{feff}').void();
    let (line, block) = ((alt(("//", "#")), till_line_ending), ("/*", take_until(0.., "*/"), "*/"));
    repeat(0.., alt((space, line.void(), block.void()))).parse_next(input)
}

fn plain<'t>(input: &mut &'t str) -> LexResult<&'t str> {
    let is_letter =
        |c: char| c.is_ascii_alphanumeric() || "_.".contains(c) || !(c.is_ascii() || c.is_whitespace());
    (opt('-'), take_while(1.., is_letter)).take().parse_next(input)
}

/// Reads a quoted text. The escapes that break a label's line become line ends.
fn quoted(input: &mut &str) -> LexResult<String> {
    let escape = alt((
        "\\\n".value(""),
        "\\\"".value("\""),
        "\\\\".value("\\"),
        alt(("\\n", "\\l", "\\r")).value("\n"),
        "&amp;".value("&"),
    ));
    let pieces = repeat(0.., alt((escape, none_of('"').take()))).fold(String::new, |all, piece| all + piece);
    ('"', terminated(pieces, '"')).map(|(_, text)| text).parse_next(input)
}

/// The text of an HTML label, with a space for each tag.
fn markup(input: &mut &str) -> LexResult<String> {
    let (mut depth, mut text) = (0, String::new());
    loop {
        match any.parse_next(input)? {
            '<' => depth += 1,
            '>' if depth == 1 => return Ok(text.trim().to_owned()),
            '>' => (depth, _) = (depth - 1, text.push(' ')),
            letter if depth == 1 => text.push(letter),
            _ => {}
        }
    }
}

impl<'t> DotParser<'t> {
    fn skip(&mut self) -> &'t str {
        let _ = blank(&mut self.rest);
        self.rest
    }

    fn error(&mut self, message: String) -> Diagnostic {
        let start = (self.source.len() - self.skip().len()).min(self.source.trim_end().len());
        Diagnostic::new(start..start + self.rest.chars().next().map_or(0, char::len_utf8), message)
    }

    fn expected(&mut self, wanted: &str) -> Diagnostic {
        let ending = if self.skip().is_empty() { ", but the text ends" } else { "" };
        self.error(format!("expected {wanted}{ending}"))
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.skip().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn keyword(&mut self, word: &str) -> bool {
        let found = plain.parse_peek(self.skip()).ok().filter(|(_, found)| found.eq_ignore_ascii_case(word));
        found.map(|(rest, _)| self.rest = rest).is_some()
    }

    fn name(&mut self) -> Result<Option<String>> {
        let read = match self.skip().chars().next() {
            Some('"') => quoted.parse_peek(self.rest),
            Some('<') => markup.parse_peek(self.rest),
            _ => return Ok(opt(plain).parse_next(&mut self.rest).ok().flatten().map(str::to_owned)),
        };
        let mut text;
        (self.rest, text) = read.map_err(|_| self.error("this text is never closed".to_owned()))?;
        while self.eat("+") {
            self.skip();
            text += &quoted(&mut self.rest).map_err(|_| self.expected("a text in quotes"))?;
        }
        Ok(Some(text))
    }

    fn needed(&mut self, what: &str) -> Result<String> {
        self.name()?.ok_or_else(|| self.expected(what))
    }

    fn attributes(&mut self, into: &mut DotAttributes) -> Result<()> {
        while self.eat("[") {
            while !self.eat("]") {
                let key = self.needed("an attribute, or `]`")?;
                let value = if self.eat("=") { self.needed("a value")? } else { "true".to_owned() };
                into.insert(key, value);
                let _ = self.eat(",") || self.eat(";");
            }
        }
        Ok(())
    }

    /// Reads a block in braces, and returns the nodes that it names.
    fn block(&mut self, mut defaults: DefaultAttributes, nesting: usize) -> Result<Vec<StateIndex>> {
        if nesting > MAX_NESTING {
            return Err(self.error(format!("subgraphs are nested more than {MAX_NESTING} deep")));
        } else if !self.eat("{") {
            return Err(self.expected("`{`"));
        }
        let mut named = Vec::new();
        while !self.eat("}") {
            if self.keyword("node") {
                self.attributes(&mut defaults.node)?;
            } else if self.keyword("edge") {
                self.attributes(&mut defaults.edge)?;
            } else if self.keyword("graph") {
                let mut settings = DotAttributes::new();
                self.attributes(&mut settings)?;
                self.parsed.settings.extend(settings);
            } else if !self.is_setting()? {
                named.extend(self.chain(&defaults, nesting)?);
            }
            self.eat(";");
        }
        Ok(named.into_iter().sorted_unstable().dedup().collect())
    }

    /// Reads a setting such as `rankdir=LR`, if one comes next.
    fn is_setting(&mut self) -> Result<bool> {
        let start = self.rest;
        if let Some(key) = self.name()?
            && self.eat("=")
        {
            let value = self.needed("a value")?;
            self.parsed.settings.insert(key, value);
            return Ok(true);
        }
        self.rest = start;
        Ok(false)
    }

    /// Reads a statement of nodes, with or without edges between them.
    fn chain(&mut self, defaults: &DefaultAttributes, nesting: usize) -> Result<Vec<StateIndex>> {
        let mut ends = vec![self.end(defaults, nesting)?];
        while self.eat(if self.is_directed { "->" } else { "--" }) {
            ends.push(self.end(defaults, nesting)?);
        }
        let mut attributes = if ends.len() > 1 { defaults.edge.clone() } else { DotAttributes::new() };
        self.attributes(&mut attributes)?;
        if let [nodes] = &ends[..] {
            nodes.iter().for_each(|&node| self.parsed.nodes[node as usize].extend(attributes.clone()));
        }
        let label = attributes.remove("label").or(attributes.remove("xlabel")).unwrap_or_default();
        let (leads_on, leads_back) = match attributes.get("dir").map(String::as_str) {
            // Such an edge only guides the layout.
            _ if attributes.get("style").is_some_and(|style| style.contains("invis")) => (false, false),
            Some("forward") => (true, false),
            Some("back") => (false, true),
            Some("both" | "none") => (true, true),
            _ => (true, !self.is_directed),
        };
        for pair in ends.windows(2) {
            if self.parsed.edges.len() + pair[0].len() * pair[1].len() > MAX_EDGES {
                return Err(self.error(format!("the graph has more than {MAX_EDGES} edges")));
            }
            for (&from, &to) in iproduct!(&pair[0], &pair[1]) {
                if leads_on {
                    self.parsed.edges.push((from, to, label.clone()));
                }
                if leads_back {
                    self.parsed.edges.push((to, from, label.clone()));
                }
            }
        }
        Ok(ends.concat())
    }

    fn end(&mut self, defaults: &DefaultAttributes, nesting: usize) -> Result<Vec<StateIndex>> {
        if self.keyword("subgraph") || self.skip().starts_with('{') {
            self.name()?;
            return self.block(defaults.clone(), nesting + 1);
        }
        let mut nodes = Vec::new();
        while nodes.is_empty() || self.eat(",") {
            let name = self.needed("a node, or `}`")?;
            while self.eat(":") {
                self.needed("a port")?;
            }
            let entry = self.parsed.nodes.entry(name);
            nodes.push(entry.index() as StateIndex);
            entry.or_insert_with(|| defaults.node.clone());
        }
        Ok(nodes)
    }
}
