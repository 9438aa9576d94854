#!/usr/bin/env node
// Runs the binary in the package that npm chose for this platform.
"use strict";

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const platform = `${process.platform}-${process.arch}`;

/** @type {(problem: string) => never} */
function fail(problem) {
  console.error(`owed: ${problem}`);
  process.exit(1);
}

/** @returns {string} */
function binary() {
  try {
    return require.resolve(`owed-${platform}/bin/owed${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    const manifest = readFileSync(join(__dirname, "package.json"), "utf8");
    return `owed-${platform}` in JSON.parse(manifest).optionalDependencies
      ? fail(
          `the package owed-${platform} is missing. Install owed again, with its optional dependencies; it needs glibc on Linux.`,
        )
      : fail(`there is no binary for ${platform}. Build it from source with Cargo.`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
// A terminal sends its interrupt to both processes, so that one is only waited out.
process.on("SIGINT", () => {});
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start its binary: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exit(signal ? 128 + constants.signals[signal] : code);
});
