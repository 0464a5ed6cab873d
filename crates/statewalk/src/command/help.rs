//! The command line, with an example under each `--help`.

use clap::CommandFactory;

use super::arguments::Line;

const STATUSES: &str = "Exit status: 0 nothing wrong, 1 findings, a failed test, a false property, a difference or no plan, 2 bad usage or input, 3 the environment failed.";

/// Each command's begin with its name.
const EXAMPLES: [&str; 29] = [
    "explore http://127.0.0.1:3000/ --time 5m --open",
    "explore http://127.0.0.1:3000/ --username ada --password-env APP_PASSWORD",
    "explore --resume --out run",
    "explore -- mousepad",
    "record http://127.0.0.1:3000/ --out checkout",
    "demo --open",
    "report statewalk-out/1 --junit junit.xml",
    "merge run-1 run-2 --out all",
    "replay statewalk-out/1 e0939ae1 --target http://127.0.0.1:3001/",
    "generate --out app.suite.json",
    "generate --format playwright --out tests/app.spec.ts",
    "test app.suite.json --jobs 4 --junit junit.xml",
    "coverage statewalk-out/1 app.suite.json",
    "diff statewalk-out/1 statewalk-out/2",
    "check --formula 'AG EF home' --live",
    "check net.pnml --formula 'AG !deadlock'",
    "plan --goal 'enabled(\"Paste\")' --out paste.suite.json",
    "plan --domain domain.pddl --problem problem.pddl --optimal",
    "learn orders.csv --out orders.dot",
    "learn --active http://127.0.0.1:3000/ --algorithm laws",
    "verify pump.fill --target pump.html",
    "export --view screens --format svg --out map.svg",
    "init http://127.0.0.1:3000/",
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
    Line::command().after_help(first).mut_subcommands(|command| {
        let own = examples(EXAMPLES.iter().filter(|line| line.split(' ').next() == Some(command.get_name())));
        command.after_help(own)
    })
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
            command()
                .try_get_matches_from(["statewalk"].into_iter().chain(words))
                .unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }

    #[test]
    fn a_flag_takes_a_value_in_every_command_or_in_none() {
        let (all, mut seen) = (command(), std::collections::HashMap::new());
        for flag in all
            .get_subcommands()
            .flat_map(|command| command.get_arguments())
            .filter(|flag| flag.get_long().is_some())
        {
            let takes = flag.get_action().takes_values();
            assert_eq!(*seen.entry(flag.get_long()).or_insert(takes), takes, "{flag:?}");
        }
    }
}
