//! Recognises a web project by its files, and works out the command that serves it and its address.
//!
//! Nothing of the project is run, and no text from its files goes into a command.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use regex::Regex;
use serde::Deserialize;

use crate::Result;
use crate::files::text;

/// The scripts of `package.json` that may serve the app, the likeliest first.
const SCRIPTS: [&str; 4] = ["dev", "start", "serve", "develop"];
/// These compile a page when it is first asked for, which would otherwise pass for a hang.
const COMPILING_TIME: &str = "30s";

#[derive(Debug)]
pub struct Project {
    pub framework: &'static str,
    pub start: String,
    pub address: String,
    pub hang_after: Option<&'static str>,
    pub toolchain: Toolchain,
}

/// What installs the project's dependencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolchain {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Uv,
    Poetry,
    Pip,
    Bundler,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PackageJson {
    scripts: BTreeMap<String, serde_json::Value>,
    dependencies: BTreeMap<String, serde_json::Value>,
    dev_dependencies: BTreeMap<String, serde_json::Value>,
    package_manager: String,
}

impl Project {
    /// A server's framework comes first, since Vite then only builds its scripts.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        if folder.join("manage.py").is_file() {
            Ok(Some(django(folder)))
        } else if folder.join("bin/rails").is_file() || folder.join("config/application.rb").is_file() {
            Ok(Some(rails()))
        } else if folder.join("package.json").is_file() {
            javascript(folder)
        } else {
            Ok(None)
        }
    }
}

fn django(folder: &Path) -> Project {
    let interpreter = if cfg!(windows) { r"Scripts\python.exe" } else { "bin/python" };
    let environments = [".venv", "venv", "env"].map(|name| format!("{name}{MAIN_SEPARATOR}{interpreter}"));
    let (toolchain, python) = if folder.join("uv.lock").is_file() {
        (Toolchain::Uv, "uv run python")
    } else if folder.join("poetry.lock").is_file() {
        (Toolchain::Poetry, "poetry run python")
    } else if let Some(own) = environments.iter().find(|python| folder.join(python).is_file()) {
        (Toolchain::Pip, own.as_str())
    } else {
        (Toolchain::Pip, if cfg!(windows) || which::which("python").is_ok() { "python" } else { "python3" })
    };
    let (start, address) = (django_start(python), "http://127.0.0.1:8000/".to_owned());
    Project { framework: "Django", start, address, hang_after: None, toolchain }
}

pub fn django_start(python: &str) -> String {
    format!("{python} manage.py runserver 127.0.0.1:8000 --noreload")
}

fn rails() -> Project {
    // Windows does not run a script by its first line.
    let rails = if cfg!(windows) { r"ruby bin\rails" } else { "bin/rails" };
    Project {
        framework: "Rails",
        start: format!("{rails} server -b 127.0.0.1 -p 3000"),
        address: "http://127.0.0.1:3000/".to_owned(),
        hang_after: Some(COMPILING_TIME),
        toolchain: Toolchain::Bundler,
    }
}

/// A development server of JavaScript.
struct DevServer {
    framework: &'static str,
    package: &'static str,
    /// The command that starts it, as a pattern that fits none of its other commands.
    command: &'static str,
    port: u16,
    /// Patterns for its configuration. The first group is the port, or the path that the app lies under.
    port_setting: Option<&'static str>,
    base_setting: &'static str,
    hang_after: Option<&'static str>,
}

const DEV_SERVERS: [DevServer; 2] = [
    DevServer {
        framework: "Next",
        package: "next",
        command: r"\bnext(?: +dev\b| +-| *$)",
        port: 3000,
        port_setting: None,
        base_setting: r#"\bbasePath *: *["'`](/[\w./-]*)["'`]"#,
        hang_after: Some(COMPILING_TIME),
    },
    DevServer {
        framework: "Vite",
        package: "vite",
        command: r"\bvite(?: +(?:dev|serve)\b| +-| *$| *[\x22'&|;])|\b(?:react-router|remix vite:)\s*dev\b",
        port: 5173,
        port_setting: Some(r"\bserver *: *\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*?\bport *:[^\d,}\n]*(\d+)"),
        base_setting: r#"\bbase *: *["'`](/[\w./-]*)["'`]"#,
        hang_after: None,
    },
];

fn javascript(folder: &Path) -> Result<Option<Project>> {
    let file = folder.join("package.json");
    let package: PackageJson =
        serde_json::from_str(&text::read(&file)?).map_err(|error| usage!("{}: {error}", file.display()))?;
    let has =
        |name: &str| package.dependencies.contains_key(name) || package.dev_dependencies.contains_key(name);
    let script_of = |server: &DevServer| {
        let lines = SCRIPTS.into_iter().filter_map(|name| Some((name, package.scripts.get(name)?.as_str()?)));
        lines.into_iter().find(|(_, line)| pattern(server.command).is_match(line))
    };
    let with_script = DEV_SERVERS.iter().find_map(|server| Some((server, Some(script_of(server)?))));
    // Many frameworks rest on Vite, and have a server of their own.
    let is_plain = |server: &&DevServer| has(server.package) && !package.scripts.contains_key("dev");
    let Some((server, script)) = with_script.or_else(|| Some((DEV_SERVERS.iter().find(is_plain)?, None)))
    else {
        return Ok(None);
    };
    if has("laravel-vite-plugin") {
        return Ok(None);
    }
    let toolchain = package_manager(folder, &package.package_manager);
    let start = match script {
        Some((name, _)) => format!("{} run {name}", toolchain.program()),
        None => format!("npx --no -- {} dev", server.package),
    };
    let address = address_of(server, script.map_or("", |(_, line)| line), folder);
    Ok(Some(Project {
        framework: server.framework,
        start,
        address,
        hang_after: server.hang_after,
        toolchain,
    }))
}

/// Vite may listen on the IPv6 address of `localhost` alone, so that name is used.
fn address_of(server: &DevServer, script: &str, folder: &Path) -> String {
    let endings = ["ts", "js", "mts", "mjs", "cts", "cjs"];
    let mut files =
        endings.map(|ending| folder.join(format!("{}.config.{ending}", server.package))).into_iter();
    let configuration = files.find_map(|file| text::read(&file).ok()).unwrap_or_default();
    let configuration = pattern(r"(?m)^\s*//.*$").replace_all(&configuration, "");
    let found = |wanted: &str, text: &str| Some(pattern(wanted).captures(text)?[1].to_owned());
    let port = found(r"(?:\s--port[ =]+|\s-p +|\bPORT=)(\d+)", script)
        .or_else(|| found(server.port_setting?, &configuration))
        .and_then(|digits| digits.parse().ok());
    let base = found(server.base_setting, &configuration).unwrap_or_default();
    let base = base.split('/').filter(|part| !part.is_empty()).map(|part| format!("{part}/"));
    format!("http://localhost:{}/{}", port.unwrap_or(server.port), base.collect::<String>())
}

/// In a workspace of several packages, the lock file lies further up.
fn package_manager(folder: &Path, declared: &str) -> Toolchain {
    let locks = [
        ("package-lock.json", Toolchain::Npm),
        ("pnpm-lock.yaml", Toolchain::Pnpm),
        ("yarn.lock", Toolchain::Yarn),
        ("bun.lock", Toolchain::Bun),
        ("bun.lockb", Toolchain::Bun),
    ];
    let whole = std::path::absolute(folder.join(".")).unwrap_or_default();
    let by_name = locks.iter().find(|(_, manager)| declared.split('@').next() == Some(manager.program()));
    let by_lock =
        || whole.ancestors().find_map(|outer| locks.iter().find(|(lock, _)| outer.join(lock).is_file()));
    by_name.or_else(by_lock).map_or(Toolchain::Npm, |&(_, manager)| manager)
}

impl Toolchain {
    fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
            Self::Bun => "bun",
            Self::Uv => "uv",
            Self::Poetry => "poetry",
            Self::Pip => "pip",
            Self::Bundler => "bundle",
        }
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn found(files: &[(&str, &str)]) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), text).unwrap();
        }
        let project = Project::find(folder.path()).unwrap()?;
        Some(format!("{}: {} at {}", project.framework, project.start, project.address))
    }

    #[test]
    fn a_script_gives_the_command_and_its_flags_or_the_configuration_give_the_address() {
        let proxied = "export default { // base: '/no/'\n base: '/shop', preview: { port: 1 }, server: {\n // port: 2,\n \
                       hmr: { port: 3 }, proxy: { '/api': { target: 'http://localhost:8080' } }, port: 4200 } }";
        for (scripts, other, wanted) in [
            (r#""dev": "vite""#, ("x", ""), "Vite: npm run dev at http://localhost:5173/"),
            (
                r#""dev": "vite --port=3001""#,
                ("yarn.lock", ""),
                "Vite: yarn run dev at http://localhost:3001/",
            ),
            (
                r#""dev": "vite build -w", "start": "vite dev""#,
                ("x", ""),
                "Vite: npm run start at http://localhost:5173/",
            ),
            (
                r#""dev": "vite""#,
                ("vite.config.ts", &proxied.replace("{ // base", "{\n// base")),
                "Vite: npm run dev at http://localhost:4200/shop/",
            ),
            (
                r#""dev": "next dev --turbopack""#,
                ("pnpm-lock.yaml", ""),
                "Next: pnpm run dev at http://localhost:3000/",
            ),
            (
                r#""dev": "next -p 4000", "start": "next start""#,
                ("next.config.mjs", "{ basePath: \"/docs\" }"),
                "Next: npm run dev at http://localhost:4000/docs/",
            ),
        ] {
            let package = format!("\u{feff}{{\"scripts\": {{{scripts}}}}}");
            assert_eq!(found(&[("package.json", &package), other]).as_deref(), Some(wanted));
        }
    }

    #[test]
    fn vite_is_not_the_server_where_it_only_builds_or_tests() {
        let with_vite = |rest: &str| format!(r#"{{"devDependencies": {{"vite": "8"{rest}}}"#);
        for rest in [
            r#"}, "scripts": {"dev": "nuxt dev", "start": "vitest"}"#,
            r#", "laravel-vite-plugin": "2"}, "scripts": {"dev": "vite"}"#,
        ] {
            assert_eq!(found(&[("package.json", &with_vite(rest))]), None);
        }
        let package = with_vite("}");
        assert_eq!(
            found(&[("package.json", &package)]).unwrap(),
            "Vite: npx --no -- vite dev at http://localhost:5173/"
        );
        assert!(found(&[("package.json", &package), ("bin/rails", "")]).unwrap().starts_with("Rails: "));
        assert_eq!(
            found(&[("package.json", &package), ("manage.py", ""), ("uv.lock", "")]).unwrap(),
            "Django: uv run python manage.py runserver 127.0.0.1:8000 --noreload at http://127.0.0.1:8000/"
        );
    }
}
