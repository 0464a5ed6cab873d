//! A trace as a Mermaid sequence diagram, with its loops folded as Shimba (Systä, Koskimies and Müller) does.

use itertools::Itertools;

use crate::traces::loops::fold;
use crate::traces::symbols::Symbol;
use crate::{AbstractTrace, Letter, TraceCorpus};

pub fn draw(corpus: &TraceCorpus, trace: &AbstractTrace) -> String {
    let calls = trace.events.iter().enumerate().map(|(place, &event)| (event, trace.output(place)));
    let mut text = "sequenceDiagram\n  actor User\n  participant System\n".to_owned();
    add(&mut text, corpus, &calls.collect_vec(), 1);
    text
}

fn add(text: &mut String, corpus: &TraceCorpus, calls: &[(Letter, Symbol)], depth: usize) {
    let indent = "  ".repeat(depth);
    for stretch in fold(calls) {
        if stretch.times > 1 {
            *text += &format!("{indent}loop {} times\n", stretch.times);
            add(text, corpus, stretch.body, depth + 1);
            *text += &format!("{indent}end\n");
            continue;
        }
        let (event, output) = stretch.body[0];
        *text += &format!("{indent}User->>System: {}\n", escaped(corpus.name(event)));
        if !output.is_blank() {
            *text += &format!("{indent}System-->>User: {}\n", escaped(corpus.texts.text(output)));
        }
    }
}

fn escaped(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ,._-()/".contains(c);
    text.chars().map(|c| if is_plain(c) { c.into() } else { format!("#{};", c as u32) }).collect()
}
