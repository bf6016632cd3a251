// A made-up secret reaches no request to the model, and no file of the gateway's or ours.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { count, createRig, textOf } from "./rig.mjs";
import { LEAKS, SECRET, SECRET_FILES } from "./stories.mjs";

const rig = await createRig();
const exec = (command) => ({ tool: "exec", args: { command } });

before(async () => {
  for (const [name, text] of Object.entries(SECRET_FILES)) rig.write(`workspace/${name}`, text);
  await rig.clawhooks("init", "--enable", "hide-secrets,command-logger", "--yes");
  await rig.start();
});
after(() => rig.close());

test("a secret is hidden from the model, and the calls run", async () => {
  const calls = [...LEAKS, "sh debug.sh; exit 1"].map(exec);
  calls.push({ tool: "read", args: { path: ".env" } });
  const script = [...calls, { text: "turn over" }];
  const { turns } = await rig.say("look", { script, expect: /turn over/ });
  // OpenClaw itself masks what `read` gives of a `.env`.
  assert.equal(count(textOf(turns.at(-1)), "DB_PASSWORD=***"), 1);
  assert.equal(count(textOf(turns.at(-1)), "[hidden: DB_PASSWORD]"), calls.length - 1);
  assert.equal(count(textOf(turns.at(-1)), "Refer to one by its variable"), 1);
  assert.ok(!JSON.stringify(rig.model.requests).includes(SECRET));
  assert.ok(!rig.read("logs/commands.log").includes(SECRET));
});
