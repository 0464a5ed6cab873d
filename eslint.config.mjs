import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";

export default [
  { ignores: ["target/", "crates/drivers/vendor/", "crates/report/templates/", "**/statewalk-out/"] },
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
    // The linker in crates/drivers/src/page/linker.rs supports only these forms of import and export.
    files: ["crates/drivers/src/**/*.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportExpression, MetaProperty[meta.name=import]",
          message: "Import by name, on one line.",
        },
        {
          selector: "ExportDefaultDeclaration, ExportAllDeclaration, ExportSpecifier, ExportNamedDeclaration > [kind=let]",
          message: "Put `export` before a function or a constant.",
        },
      ],
    },
  },
  {
    // These files share one scope. The type checker, which sees them together, finds undefined names.
    files: ["crates/report/assets/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }], "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  { files: ["**/*.html"], languageOptions: { sourceType: "script" }, rules: { "no-unused-vars": ["error", { vars: "local" }] } },
  { files: ["crates/statewalk/tests/pages/{board,register}.html"], languageOptions: { sourceType: "module" } },
  { files: ["crates/drivers/tests/pages/*"], languageOptions: { globals: { say: "readonly" } } },
];
