//! Draws a trace as a Mermaid sequence diagram, and folds its loops as Shimba does (Systä, Koskimies and Müller).

use itertools::Itertools;

use crate::traces::loops::fold;
use crate::traces::symbols::Symbol;
use crate::{AbstractTrace, Letter, TraceCorpus};

pub fn draw(corpus: &TraceCorpus, trace: &AbstractTrace) -> String {
    let calls = trace.events.iter().enumerate().map(|(index, &event)| (event, trace.output(index)));
    let mut text = "sequenceDiagram\n  actor User\n  participant System\n".to_owned();
    add(&mut text, corpus, &calls.collect_vec(), 1);
    text
}

fn add(text: &mut String, corpus: &TraceCorpus, calls: &[(Letter, Symbol)], depth: usize) {
    let indent = "  ".repeat(depth);
    for repetition in fold(calls) {
        if repetition.times > 1 {
            *text += &format!("{indent}loop {} times\n", repetition.times);
            add(text, corpus, repetition.body, depth + 1);
            *text += &format!("{indent}end\n");
            continue;
        }
        let (event, output) = repetition.body[0];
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
