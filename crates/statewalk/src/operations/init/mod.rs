//! `init`: writes a project's first settings, and on request a CI workflow and a skill for coding agents.
//!
//! No file that is already there is replaced.

mod project;
mod workflow;

use std::fmt::{self, Display, Formatter};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::WrittenFile;
use super::result::write_lines;
use crate::files::run::OUTPUT_FOLDER;
use crate::settings::{FILE_NAME, TargetName};
use crate::targets::Target;
use crate::{Context, Result};
use project::Project;

const TEMPLATE: &str = include_str!("../../settings/statewalk.toml");
const SKILL: &str = include_str!("SKILL.md");
/// Claude Code reads skills under the first, and most other agents under the second.
const AGENT_FOLDERS: [&str; 2] = [".claude", ".agents"];

#[derive(Clone, Debug, Default, clap::Args)]
pub struct InitSettings {
    /// The app that it is to name [default: the development server of a Vite, Next, Django or Rails project]
    pub target: Option<String>,
    /// Also write a GitHub workflow that explores each pull request, and fails only at what its base does not have
    #[arg(long)]
    pub ci: bool,
    /// Also write a skill that teaches a coding agent to use statewalk
    #[arg(long)]
    pub skill: bool,
}

#[derive(Serialize)]
pub struct InitResult {
    /// The settings file.
    pub out: WrittenFile,
    pub framework: Option<&'static str>,
    /// Each file that was written or added to.
    pub written: Vec<WrittenFile>,
    #[serde(skip)]
    lines: Vec<String>,
}

impl Display for InitResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_lines(f, &self.lines)
    }
}

pub fn init(settings: &InitSettings, context: &Context) -> Result<InitResult> {
    let file = context.settings_file.as_deref().unwrap_or(Path::new(FILE_NAME));
    let folder = file.parent().unwrap_or(Path::new(""));
    let given = settings.target.as_ref().map(|text| TargetName::Location(text.clone()).resolve(folder));
    let (given, found) = (given.transpose()?, Project::find(folder)?);
    // The project's command does not serve a target that lies elsewhere.
    let serves =
        |own: &Project| given.as_ref().is_none_or(|it| it.has_server_of(&Target::Url(own.address.clone())));
    let project = found.filter(serves);
    let framework = project.as_ref().map(|project| project.framework);
    let mut result =
        InitResult { out: WrittenFile(file.to_owned()), framework, written: Vec::new(), lines: Vec::new() };

    let only_adds = file.exists() && settings.target.is_none() && (settings.ci || settings.skill);
    if !only_adds {
        result.write_settings(settings.target.as_deref(), project.as_ref())?;
    }
    let asks = context.frontend.is_interactive() && !settings.ci && !settings.skill;
    let agrees = |question: &str| asks && context.confirm(question);
    if settings.ci
        || (project.is_some() && agrees("Write a GitHub workflow that explores each pull request?"))
    {
        result.write_workflow(folder, project.as_ref())?;
    } else if project.is_some() {
        result.say("`statewalk init --ci` adds a GitHub workflow that explores each pull request.");
    }
    if settings.skill || agrees("Write a skill that teaches a coding agent to use statewalk?") {
        result.write_skill(folder)?;
    } else {
        result.say("`statewalk init --skill` adds a skill for coding agents.");
    }
    Ok(result)
}

impl InitResult {
    fn say(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    fn write_settings(&mut self, target: Option<&str>, project: Option<&Project>) -> Result<()> {
        let out = self.out.clone();
        let values = [
            ("target", target.or(project.map(|project| &*project.address))),
            ("start", project.map(|project| &*project.start)),
            ("hang-after", project.and_then(|project| project.hang_after)),
        ];
        let line_of = |line: &str| {
            let set = values.iter().find(|(key, _)| line.starts_with(&format!("# {key} = ")));
            match set {
                Some((key, Some(value))) => format!("{key} = {}\n", toml::Value::from(*value)),
                _ => format!("{line}\n"),
            }
        };
        if !self.create(&out.0, &TEMPLATE.lines().map(line_of).collect::<String>())? {
            return Err(usage!("{out} is there already, and is left as it is"));
        }
        self.say(format!("Wrote {out}. `statewalk explore` reads it."));
        let Some(Project { framework, start, address, .. }) = project else { return Ok(()) };
        self.say(format!(
            "It names this {framework} project: `{start}` serves {}",
            target.unwrap_or(address)
        ));
        self.say("statewalk presses every button, Delete too. If the app's database matters, give it another first.");
        self.keep_runs_out_of_git(&out.0.with_file_name(".gitignore"))
    }

    /// Some development servers reload the page whenever a file that git does not ignore is written.
    fn keep_runs_out_of_git(&mut self, ignores: &Path) -> Result<()> {
        let Ok(text) = fs::read_to_string(ignores) else { return Ok(()) };
        if text.lines().any(|line| line.trim().trim_matches('/') == OUTPUT_FOLDER) {
            return Ok(());
        }
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let added = File::options()
            .append(true)
            .open(ignores)
            .and_then(|mut file| writeln!(file, "{gap}{OUTPUT_FOLDER}/"));
        added.map_err(|error| cannot_write(ignores, &error))?;
        self.written.push(WrittenFile(ignores.to_owned()));
        self.say(format!("Added {OUTPUT_FOLDER}/ to {}.", ignores.display()));
        Ok(())
    }

    fn write_workflow(&mut self, folder: &Path, project: Option<&Project>) -> Result<()> {
        let (file, text) = workflow::for_settings(&self.out.0, folder, project)?;
        let remark = match project {
            Some(_) => "Add to it any service or secret that the app needs.",
            None => "Put the commands that install the app into it.",
        };
        self.add(file, &text, remark)
    }

    /// An agent that the project has not been set up for gets no folder, unless that is true of all.
    fn write_skill(&mut self, folder: &Path) -> Result<()> {
        let all = AGENT_FOLDERS.map(|name| folder.join(name));
        let has_any = all.iter().any(|own| own.is_dir());
        let mut used = all.into_iter().filter(|own| own.is_dir() || !has_any);
        used.try_for_each(|own| self.add(own.join("skills").join("statewalk").join("SKILL.md"), SKILL, ""))
    }

    fn add(&mut self, file: PathBuf, text: &str, remark: &str) -> Result<()> {
        let line = match self.create(&file, text)? {
            true => format!("Wrote {}. {remark}", file.display()),
            false => format!("{} is there already, and is left as it is.", file.display()),
        };
        self.say(line.trim_end());
        Ok(())
    }

    /// Returns false if the file is there already.
    fn create(&mut self, file: &Path, text: &str) -> Result<bool> {
        fs::create_dir_all(file.parent().unwrap_or(Path::new("")))
            .map_err(|error| cannot_write(file, &error))?;
        match File::create_new(file).and_then(|mut new| new.write_all(text.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            written => written.map_err(|error| cannot_write(file, &error))?,
        }
        self.written.push(WrittenFile(file.to_owned()));
        Ok(true)
    }
}

fn cannot_write(file: &Path, error: &io::Error) -> crate::Error {
    environment!("cannot write {}: {error}", file.display())
}
