//! Joins ES modules into one classic script.
//!
//! A browser runs only a classic script before a page's own, and a Content-Security-Policy may forbid loading a module.
//! A JavaScript bundler would make the build need Node, so each module is turned into a function scope here. That
//! supports these forms, each on one line, and `eslint.config.mjs` refuses the others:
//!
//! ```text
//! import { one, other } from "./path.js";
//! import "./path.js";
//! export function name(...   export async function name(...   export const name = ...
//! ```

use std::sync::LazyLock;

use regex::Regex;

/// Matches a comment that has its lines to itself. Every frame parses the script, so these are left out.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| crate::regex(r"(?m)^ *(//.*|/\*\*([^*]|\*[^/])*\*/)\n"));

/// A module's path and its source.
pub type ScriptModule<'a> = (&'a str, &'a str);

/// Returns an expression that runs the first module, after all that it imports, and evaluates to its exports.
///
/// The modules are fixed when the crate is built, so a missing one or an import cycle is a panic.
pub fn link(modules: &[ScriptModule<'_>]) -> String {
    let mut linker = ScriptLinker { modules, ..ScriptLinker::default() };
    linker.add(modules[0].0);
    format!("(() => {{'use strict';\n{}return $0;}})()", linker.script)
}

#[derive(Default)]
struct ScriptLinker<'a> {
    modules: &'a [ScriptModule<'a>],
    started: Vec<usize>,
    finished: Vec<usize>,
    script: String,
}

impl ScriptLinker<'_> {
    /// Appends a module unless the script has it. Returns `N`, where the constant `$N` holds its exports.
    fn add(&mut self, path: &str) -> usize {
        let number = self.modules.iter().position(|(known, _)| *known == path);
        let number = number.unwrap_or_else(|| panic!("{path} is not in the list of modules"));
        if self.finished.contains(&number) {
            return number;
        }
        assert!(!self.started.contains(&number), "{path} is part of an import cycle");
        self.started.push(number);
        let (mut body, mut exports) = (String::new(), Vec::new());
        let source = COMMENT.replace_all(self.modules[number].1, "");
        for line in source.lines() {
            if let Some((names, from)) = line.strip_prefix("import ").and_then(|rest| rest.split_once('"')) {
                let imported = self.add(&resolve(path, from.trim_end_matches("\";")));
                if let Some(names) = names.strip_suffix(" from ") {
                    body += &format!("const {names} = ${imported};");
                }
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.extend(declaration.trim_start_matches("async ").split([' ', '(']).nth(1));
                body += declaration;
            } else {
                body += line;
            }
            body.push('\n');
        }
        let exports = exports.join(", ");
        self.script += &format!("const ${number} = (function () {{\n{body}return {{ {exports} }};}})();\n");
        self.finished.push(number);
        number
    }
}

/// Turns a path that is relative to the importing module into one from the top folder.
fn resolve(importer: &str, relative: &str) -> String {
    let url = url::Url::parse(&format!("module:///{importer}")).and_then(|base| base.join(relative));
    url.expect("the paths of modules are plain").path()[1..].to_owned()
}

#[cfg(test)]
mod tests {
    use super::link;

    #[test]
    fn a_module_runs_once_in_its_own_scope_after_those_that_it_imports() {
        let script = link(&[
            ("main.js", "import \"./a/b.js\";\nimport { c } from \"./c.js\";"),
            ("a/b.js", "import { c } from \"../c.js\";\nexport async function b() {}"),
            ("c.js", "// One.\n/**\n * Two.\n */\nexport const c = 1;"),
        ]);
        let expected = "(() => {'use strict';const $2 = (function () {const c = 1;return { c };})();\
            const $1 = (function () {const { c } = $2;async function b() {}return { b };})();\
            const $0 = (function () {const { c } = $2;return {  };})();return $0;})()";
        assert_eq!(script.replace('\n', ""), expected);
    }

    #[test]
    #[should_panic = "import cycle"]
    fn an_import_cycle_is_refused() {
        link(&[("a.js", "import \"./b.js\";"), ("b.js", "import \"./a.js\";")]);
    }
}
