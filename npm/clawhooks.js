#!/usr/bin/env node
// Starts the native binary from this platform's package. Hosts start that binary themselves: `attach` gives them its path.
const { spawn } = require("node:child_process");

const platformPackage = `clawhooks-${process.platform}-${process.arch}`;

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${platformPackage}/bin/clawhooks`);
  } catch {
    console.error(`error: the package ${platformPackage} is not installed`);
    console.error(
      "hint: install it beside clawhooks. There is one for Linux and macOS, on x64 and arm64.",
    );
    return process.exit(1);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of FORWARDED) process.on(signal, () => child.kill(signal));

child.on("error", (error) => {
  console.error(`error: cannot start the binary in ${platformPackage}: ${error.message}`);
  process.exit(1);
});
child.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  // Node ignores some signals, such as SIGPIPE.
  process.exitCode = 1;
});
