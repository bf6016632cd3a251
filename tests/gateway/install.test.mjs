// The npm packages, installed where there is no Rust, behind a real gateway.
// CLAWHOOKS_PACKAGES names a folder that npm/build.mjs wrote. Without it, the binary under test is packed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { createRig } from "./rig.mjs";

const rig = await createRig();
after(() => rig.close());

const prefix = join(rig.home, "npm");
const packages = process.env.CLAWHOOKS_PACKAGES ?? join(rig.home, "packages");
const env = {
  HOME: rig.home,
  OPENCLAW_STATE_DIR: rig.state,
  PATH: `${prefix}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
};
const run = (program, ...args) =>
  execFileSync(program, args, { env, cwd: rig.home, encoding: "utf8" });

function install() {
  const archives = fs.readdirSync(packages).map((name) => join(packages, name));
  // Only npm's own start needs the caller's PATH.
  execFileSync("npm", ["install", "--global", "--offline", "--prefix", prefix, ...archives], {
    env: { ...env, PATH: process.env.PATH },
  });
}

test("it attaches the native binary, and an upgrade needs no second attach", async () => {
  if (!process.env.CLAWHOOKS_PACKAGES)
    execFileSync(process.execPath, ["npm/build.mjs", "--binary", rig.binary, "--out", packages]);
  install();
  assert.match(
    run("clawhooks", "init", "--enable", "compact-guardian", "--yes"),
    /small model call/,
  );
  const settings = rig.read("extensions/clawhooks/install.js");
  assert.match(settings, /"binary": ".*clawhooks-\w+-\w+\/bin\/clawhooks"/);

  // As an earlier release would have left it.
  rig.write(
    "extensions/clawhooks/install.js",
    settings.replace(/"build": ".*"/, '"build": "0.0.1+old"'),
  );
  install();
  run("clawhooks", "guardian", "pin", "--always", "Speak like a pirate.");
  await rig.start();
  assert.match((await rig.say("hello")).prompt, /Speak like a pirate/);
  assert.equal(rig.read("extensions/clawhooks/install.js"), settings);
});
