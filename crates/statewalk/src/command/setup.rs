//! What sets statewalk up around a user: `init`, `schema`, `completions` and `man`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use clap::ValueEnum;
use clap_complete::Shell;
use serde_json::json;
use statewalk_store::write_whole;

use super::{Answer, help};
use crate::config::{Config, FILE_NAME};
use crate::target::Named;
use crate::{Error, suite};

const TEMPLATE: &str = include_str!("statewalk.toml");
const TEMPLATE_TARGET: &str = "# target = \"http://127.0.0.1:3000/\"";

#[derive(Clone, Copy, ValueEnum)]
pub enum Described {
    Suite,
    Settings,
}

pub fn init(target: Option<&str>, named: Option<&Path>) -> Result<Answer, Error> {
    let (path, mut text) = (named.unwrap_or(Path::new(FILE_NAME)), TEMPLATE.to_owned());
    if let Some(target) = target {
        Named::Place(target.to_owned()).target(path.parent().unwrap_or(Path::new("")))?;
        text = text.replacen(TEMPLATE_TARGET, &format!("target = {}", toml::Value::from(target)), 1);
    }
    File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
        |error| match error.kind() {
            ErrorKind::AlreadyExists => {
                Error::usage(format!("{} is there already, and is left as it is", path.display()))
            }
            _ => Error::environment(format!("cannot write {}: {error}", path.display())),
        },
    )?;
    Ok(Answer::fine(
        format!("Wrote {}. `statewalk explore` reads it.\n", path.display()),
        json!({ "out": path }),
    ))
}

pub fn schema(of: Described) -> Answer {
    let schema = match of {
        Described::Suite => suite::schema(),
        Described::Settings => schemars::schema_for!(Config).into(),
    };
    Answer::fine(format!("{schema:#}\n"), schema)
}

fn as_text(bytes: &[u8]) -> Answer {
    let text = String::from_utf8_lossy(bytes).into_owned();
    Answer::fine(text.clone(), json!({ "text": text }))
}

pub fn completions(shell: Shell) -> Answer {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut help::command(), "statewalk", &mut script);
    as_text(&script)
}

pub fn man(out: Option<&Path>) -> Result<Answer, Error> {
    let mut all = help::command().disable_help_subcommand(true);
    all.build();
    let page = |command: &clap::Command| {
        let (man, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
        man.render(&mut text).expect("memory takes any text");
        (man.get_filename(), text)
    };
    let Some(out) = out else { return Ok(as_text(&page(&all).1)) };
    all.get_subcommands()
        .chain([&all])
        .map(page)
        .try_for_each(|(name, text)| write_whole(&out.join(name), text))?;
    Ok(Answer::fine(
        format!("Wrote a page for each command into {}.\n", out.display()),
        json!({ "out": out }),
    ))
}
