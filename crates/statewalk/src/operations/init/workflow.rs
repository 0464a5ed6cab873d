//! Fills in the GitHub workflow that explores a pull request beside its base.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::project::{Project, Toolchain, django_start};
use crate::Result;

const TEMPLATE: &str = include_str!("workflow.yml");

/// Returns the workflow's place, which is at the top of the repository, and its text.
pub fn for_settings(settings: &Path, folder: &Path, project: Option<&Project>) -> Result<(PathBuf, String)> {
    let whole =
        std::path::absolute(settings).map_err(|error| environment!("{}: {error}", settings.display()))?;
    let depth = whole.ancestors().skip(1).position(|outer| outer.join(".git").exists()).unwrap_or(0);
    let mut names = whole.iter().rev().take(depth + 1).map(|name| name.to_string_lossy()).collect_vec();
    names.reverse();
    // A name goes into YAML and into a shell's line as it is.
    if let Some(name) =
        names.iter().find(|name| !name.chars().all(|c| c.is_alphanumeric() || "-_. @+".contains(c)))
    {
        return Err(usage!("the workflow cannot name {name:?}; give that file or folder a plainer name"));
    }
    let inner: String = names[..depth].iter().map(|name| format!("/{name}")).collect();
    let (tools, install) = project
        .map_or((None, "echo 'Put the commands that install the app here.'"), |own| commands(own.toolchain));
    // The environment of this machine is not in the repository.
    let has_own_start = project.is_some_and(|own| own.toolchain == Toolchain::Pip);
    let start = if has_own_start {
        format!(" --start '{}'", django_start(".venv/bin/python"))
    } else {
        String::new()
    };
    let setup = match project.map(|own| own.toolchain) {
        Some(Toolchain::Bundler) => format!(
            "      - uses: ruby/setup-ruby@v1\n        with: {{ working-directory: \"head{inner}\" }}\n"
        ),
        _ => String::new(),
    };
    let text = TEMPLATE
        .replace("      # SETUP\n", &setup)
        .replace("          TOOLS\n", &tools.map(|line| format!("          {line}\n")).unwrap_or_default())
        .replace("INSTALL", &install.lines().join("\n          "))
        .replace("VERSION", env!("CARGO_PKG_VERSION"))
        .replace(" START", &start)
        .replace("/FOLDER", &inner)
        .replace("/FILE", &format!("/{}", names[depth]));
    let top = (0..depth).fold(folder.to_owned(), |inner, _| inner.join(".."));
    Ok((top.join(".github").join("workflows").join("statewalk.yml"), text))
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
