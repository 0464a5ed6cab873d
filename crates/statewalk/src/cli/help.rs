//! The help with its examples, and the manual pages and shell completions that are made from it.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use statewalk::Result;
use statewalk::operations::{TextOutput, WrittenFile};
use statewalk_store::write_whole;

use super::arguments::CommandLine;

const STATUSES: &str = "Exit status: 0 nothing wrong, 1 findings, a failed test, a false property, a difference or no plan, 2 bad usage or input, 3 the environment failed.";

/// The commands under their headings in the help.
const GROUPS: [(&str, &[&str]); 7] = [
    ("Get started", &["demo", "init", "doctor"]),
    ("Find bugs", &["explore", "replay", "triage", "report", "merge"]),
    ("Catch regressions", &["generate", "test", "diff", "coverage"]),
    ("Work with a coding agent", &["mcp"]),
    ("Ask about behaviour", &["check", "plan", "export"]),
    ("Learn and verify models", &["record", "learn", "verify", "cluster"]),
    ("Set up a shell or an editor", &["completions", "man", "schema"]),
];

/// Each example begins with the name of its command.
const EXAMPLES: [&str; 34] = [
    "explore http://127.0.0.1:3000/ --time 5m --open",
    "explore http://127.0.0.1:3000/ --username ada --password-env APP_PASSWORD",
    "explore --resume --out run",
    "explore -- mousepad",
    "record http://127.0.0.1:3000/ --out checkout",
    "demo --open",
    "report statewalk-out/1 --junit junit.xml",
    "merge run-1 run-2 --out all",
    "replay statewalk-out/1 e0939ae1 --target http://127.0.0.1:3001/",
    "triage statewalk-out/1 --target http://127.0.0.1:3001/",
    "generate --out app.suite.json",
    "generate --format playwright --out tests/app.spec.ts",
    "test app.suite.json --jobs 4 --junit junit.xml",
    "coverage statewalk-out/1 app.suite.json",
    "diff statewalk-out/1 statewalk-out/2",
    "cluster shop-run wiki-run blog-run",
    "check --formula 'AG EF home' --live",
    "check net.pnml --formula 'AG !deadlock'",
    "plan --goal 'enabled(\"Paste\")' --out paste.suite.json",
    "plan --domain domain.pddl --problem problem.pddl --optimal",
    "learn orders.csv --out orders.dot",
    "learn --active http://127.0.0.1:3000/ --algorithm laws",
    "verify pump.fill --target pump.html",
    "export --view screens --format svg --out map.svg",
    "init --ci --skill",
    "init http://127.0.0.1:3000/",
    "mcp",
    "mcp --target http://127.0.0.1:3000/ --start 'npm start'",
    "schema settings",
    "completions bash",
    "man --out share/man/man1",
    "doctor",
    "doctor --browser firefox",
    "doctor --webdriver http://127.0.0.1:4444",
];

fn examples<'e>(lines: impl Iterator<Item = &'e &'e str>) -> String {
    lines.fold("Examples:\n".to_owned(), |text, line| format!("{text}  statewalk {line}\n"))
}

pub fn command() -> clap::Command {
    let first = format!("{}\n{STATUSES}", examples(["demo --open", EXAMPLES[0]].iter()));
    let all = CommandLine::command();
    let template = grouped_help(&all);
    all.help_template(template).after_help(first).mut_subcommands(|command| {
        let own = examples(EXAMPLES.iter().filter(|line| line.split(' ').next() == Some(command.get_name())));
        command.after_help(own)
    })
}

/// clap has only one heading for all commands, so their list is written into its template.
fn grouped_help(all: &clap::Command) -> String {
    let (header, literal) = (all.get_styles().get_header(), all.get_styles().get_literal());
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        template += &format!("\n{header}{heading}:{header:#}\n");
        for command in names.iter().filter_map(|name| all.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            template += &format!("  {literal}{name:<11}{literal:#}  {about}\n");
        }
    }
    template + &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}")
}

pub fn completions(shell: Shell) -> TextOutput {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "statewalk", &mut script);
    TextOutput::Text { text: String::from_utf8_lossy(&script).into_owned() }
}

/// Gives the main page, or writes a page for each command into a folder.
pub fn man(out: Option<&Path>) -> Result<TextOutput> {
    let mut all = command().disable_help_subcommand(true);
    all.build();
    let page = |command: &clap::Command| {
        let (man, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
        man.render(&mut text).expect("memory takes any text");
        (man.get_filename(), String::from_utf8_lossy(&text).into_owned())
    };
    let Some(out) = out else { return Ok(TextOutput::Text { text: page(&all).1 }) };
    for (name, text) in all.get_subcommands().chain([&all]).map(page) {
        write_whole(&out.join(name), text)?;
    }
    let message = format!("Wrote a page for each command into {}.", out.display());
    Ok(TextOutput::File { out: WrittenFile(out.to_owned()), message })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_and_every_example_is_well_formed() {
        for command in command().get_subcommands() {
            assert!(command.get_after_help().unwrap().to_string().contains("  statewalk "), "{command}");
        }
        for line in EXAMPLES {
            let pieces = line.split('\'').enumerate();
            let words = pieces
                .flat_map(|(nth, piece)| piece.split(move |c| c == ' ' && nth % 2 == 0))
                .filter(|word| !word.is_empty());
            let parsed = command().try_get_matches_from(["statewalk"].into_iter().chain(words));
            parsed.unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }

    #[test]
    fn the_help_lists_each_command_once_under_its_job() {
        let help = command().render_help().to_string();
        for name in command().get_subcommands().map(clap::Command::get_name) {
            assert_eq!(help.matches(&format!("\n  {name} ")).count(), 1, "{name} in {help}");
        }
        assert!(help.contains("Find bugs:\n  explore ") && help.contains("--json"), "{help}");
    }

    #[test]
    fn the_default_settings_are_those_of_the_flags() {
        let settings = statewalk::operations::learn::LearnSettings::default();
        assert_eq!((settings.seed, settings.passive.k, settings.passive.hold_out), (1, 2, 0.2));
    }

    #[test]
    fn a_flag_takes_a_value_in_every_command_or_in_none() {
        let (all, mut seen) = (command(), std::collections::HashMap::new());
        let flags = all.get_subcommands().flat_map(|command| command.get_arguments());
        for flag in flags.filter(|flag| flag.get_long().is_some()) {
            let takes = flag.get_action().takes_values();
            assert_eq!(*seen.entry(flag.get_long()).or_insert(takes), takes, "{flag:?}");
        }
    }
}
