import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";

export default [
  { ignores: ["target/", "crates/report/templates/", "**/statewalk-out/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["**/*.js", "**/*.html"], plugins: { html }, languageOptions: { globals: globals.browser } },
  {
    files: ["checks/race/**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { ...globals.node, gremlins: "readonly" } },
    rules: { "no-unused-vars": ["error", { ignoreRestSiblings: true }] },
  },
  {
    // These files share one scope. The type checker, which sees them together, finds undefined names.
    files: ["crates/drivers/src/page/*.js", "crates/drivers/src/webdriver/*.js", "crates/report/assets/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }], "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  { files: ["**/*.html"], languageOptions: { sourceType: "script" }, rules: { "no-unused-vars": ["error", { vars: "local" }] } },
  { files: ["crates/statewalk/tests/pages/{board,register}.html"], languageOptions: { sourceType: "module" } },
  { files: ["crates/drivers/tests/pages/*"], languageOptions: { globals: { say: "readonly" } } },
];
