#!/usr/bin/env node
// The `hookrein` command of the npm package. `hookrein install` registers the binary, so no hook call comes through here.

"use strict";

const { spawn } = require("node:child_process");
const { optionalDependencies } = require("./package.json");

function fail(message) {
  console.error(`error: ${message}`);
  // Some clients would take status 2 for a hook's deny.
  process.exit(1);
}

function binary() {
  const name = `@hookrein/${process.platform}-${process.arch}`;
  if (!(name in optionalDependencies)) {
    fail(`hookrein has no binary for ${process.platform} on ${process.arch}; build it from source with cargo`);
  }
  try {
    return require.resolve(`${name}/bin/hookrein${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`${name}, which holds the binary, is missing; install hookrein again, without --omit=optional`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
const forwarded = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of forwarded) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`cannot run the binary: ${error.message}`));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? 1;
  for (const each of forwarded) process.removeAllListeners(each);
  if (signal) process.kill(process.pid, signal);
});
