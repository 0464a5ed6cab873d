// lint-export.mjs FOLDER: lints an export for Playwright by the recommended rules. A warning fails it too.

import { resolve } from "node:path";

import js from "@eslint/js";
import { ESLint } from "eslint";
import playwright from "eslint-plugin-playwright";
import globals from "globals";

const languageOptions = { globals: { ...globals.node, ...globals.browser } };
const eslint = new ESLint({
  cwd: resolve(process.argv[2]),
  overrideConfigFile: true,
  overrideConfig: [js.configs.recommended, playwright.configs["flat/recommended"], { languageOptions }],
});
const results = await eslint.lintFiles(".");
const complaints = await (await eslint.loadFormatter("stylish")).format(results);
process.stdout.write(complaints);
process.exitCode = complaints ? 1 : 0;
