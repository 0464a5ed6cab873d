//! Writes a run or a model in the languages of formal tools: SMV, Spec#, Petri nets and interaction logic.

pub mod smv;
pub mod specsharp;
pub mod state_machine;
pub mod views;

/// Returns the first of `wanted`, `wanted_2`, `wanted_3` and so on that `claim` accepts.
fn unique_name(wanted: &str, mut claim: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    std::iter::once(wanted.to_owned()).chain(numbered).find(|name| claim(name)).unwrap_or_default()
}
