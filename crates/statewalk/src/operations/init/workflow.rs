//! Fills in the GitHub workflow that explores a pull request beside its base.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::{Captures, Regex};

use super::project::{Project, Toolchain, django_start};
use crate::Result;
use crate::settings::SettingsFile;
use crate::targets::Target;

const TEMPLATE: &str = include_str!("workflow.yml");
const UNKNOWN_INSTALL: &str = "echo 'Put the commands that install the app here.'";

/// Returns the workflow's place, which is at the top of the repository, and its text.
pub fn for_settings(settings: &Path, folder: &Path, project: Option<&Project>) -> Result<(PathBuf, String)> {
    let whole =
        dunce::canonicalize(settings).map_err(|error| environment!("{}: {error}", settings.display()))?;
    let own_folder = whole.parent().unwrap_or(&whole);
    let top = own_folder.ancestors().find(|outer| outer.join(".git").exists()).unwrap_or(own_folder);
    let inner = plain_path(own_folder, top)?;
    let in_checkout =
        |checkout: &str| if inner == "." { checkout.to_owned() } else { format!("{checkout}/{inner}") };
    let toolchain = project.map(|project| project.toolchain);
    let (tools, install) = toolchain.map_or((None, UNKNOWN_INSTALL), commands);
    let flags = match SettingsFile::read(settings)?.target().transpose()? {
        // The settings are the pull request's, so a path in them would lead there from the base too.
        Some(Target::Files(path)) => format!(" --target './{}'", plain_path(&path, own_folder)?),
        // This machine's virtual environment is not in the repository.
        _ if toolchain == Some(Toolchain::Pip) => format!(" --start '{}'", django_start(".venv/bin/python")),
        _ => String::new(),
    };
    let ruby = format!(
        "      - uses: ruby/setup-ruby@v1\n        with: {{ working-directory: \"{}\" }}\n",
        in_checkout("head")
    );
    let placeholder = |name: &str| match name {
        "      # SETUP\n" if toolchain == Some(Toolchain::Bundler) => ruby.clone(),
        "          TOOLS\n" => tools.map(|line| format!("          {line}\n")).unwrap_or_default(),
        "INSTALL" => install.lines().join("\n          "),
        "VERSION" => env!("CARGO_PKG_VERSION").to_owned(),
        " FLAGS" => flags.clone(),
        "head/FOLDER" => in_checkout("head"),
        "base/FOLDER" => in_checkout("base"),
        _ => String::new(),
    };
    let pattern = Regex::new(" +# SETUP\n| +TOOLS\n|INSTALL|VERSION| FLAGS|(head|base)/FOLDER")
        .expect("the pattern is fixed");
    let named = TEMPLATE.replace("/FILE", &format!("/{}", plain_path(&whole, own_folder)?));
    let text = pattern.replace_all(&named, |found: &Captures| placeholder(&found[0])).into_owned();
    let depth = own_folder.components().count() - top.components().count();
    let top = (0..depth).fold(folder.to_owned(), |inner, _| inner.join(".."));
    Ok((top.join(".github").join("workflows").join("statewalk.yml"), text))
}

/// The path from a folder, with slashes. It goes into YAML and into a shell's line as it is, so it must be plain.
fn plain_path(path: &Path, from: &Path) -> Result<String> {
    let relative = pathdiff::diff_paths(path, from).unwrap_or_else(|| path.to_owned());
    let text = relative.iter().map(|name| name.to_string_lossy()).join("/");
    if !text.chars().all(|c| c.is_alphanumeric() || "/-_. @+".contains(c)) {
        return Err(usage!("the workflow cannot name {text:?}; give that file or folder a plainer name"));
    }
    Ok(if text.is_empty() { ".".to_owned() } else { text })
}

/// The command that gets the toolchain, if a runner lacks it, and those that make a checkout ready to be served.
fn commands(toolchain: Toolchain) -> (Option<&'static str>, &'static str) {
    match toolchain {
        Toolchain::Npm => (None, "npm install"),
        Toolchain::Pnpm => (Some("npm install --global pnpm"), "pnpm install"),
        Toolchain::Yarn => (Some("corepack enable"), "yarn install"),
        Toolchain::Bun => (Some("npm install --global bun"), "bun install"),
        Toolchain::Uv => (Some("pipx install uv"), "uv run python manage.py migrate"),
        Toolchain::Poetry => {
            (Some("pipx install poetry"), "poetry install --no-root\npoetry run python manage.py migrate")
        }
        Toolchain::Pip => (
            None,
            "python3 -m venv .venv\n.venv/bin/pip install -r requirements.txt\n.venv/bin/python manage.py migrate",
        ),
        Toolchain::Bundler => (None, "bundle install\nbin/rails db:prepare"),
    }
}
