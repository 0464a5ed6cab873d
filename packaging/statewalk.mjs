#!/usr/bin/env node
// Runs the program of the package that npm has chosen for this machine.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { isatty } from "node:tty";

/** The status with which statewalk says that the environment has failed. */
const ENVIRONMENT_FAILED = 3;
const machine = `${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(ENVIRONMENT_FAILED);
}

function findProgram() {
  try {
    return createRequire(import.meta.url).resolve(`@statewalk/${machine}/statewalk${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package @statewalk/${machine} is not installed; install statewalk again without --omit=optional. ` +
        "There is one for Linux with glibc, macOS and Windows, each on x64 and arm64",
    );
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run statewalk: ${error.message}`));
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));

// Ctrl-C at a terminal reaches the program itself, and a second one would end its work on the report.
const isAtTerminal = process.platform === "win32" || [0, 1, 2].some((descriptor) => isatty(descriptor));
process.on("SIGINT", () => isAtTerminal || child.kill("SIGINT"));
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
