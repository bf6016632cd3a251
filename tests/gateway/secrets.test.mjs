// A made-up secret reaches no request to the model, and no file of the gateway's or ours.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { count, createRig, searched, textOf, until } from "./rig.mjs";
import { LEAKS, SECRET, SECRET_FILES } from "./stories.mjs";

const rig = await createRig();
const exec = (command) => ({ tool: "exec", args: { command } });

before(async () => {
  rig.addMcpServer();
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

test("it is hidden in an MCP tool's result", async () => {
  await rig.say("/new");
  const read = searched("home__read_file", { path: `${rig.state}/workspace/.env` });
  const script = [read, { text: "file read" }];
  const { turns } = await rig.say("look again", { script, expect: /file read/ });
  assert.match(textOf(turns.at(-1)), /\[hidden: DB_PASSWORD\]/);
  assert.ok(!JSON.stringify(rig.model.requests).includes(SECRET));
});

test("it is hidden from a subagent", async () => {
  const spawn = searched("sessions_spawn", { task: "look around" });
  // The two agents draw on one script, so each gets a command.
  const script = [spawn, { ...exec("cat .env"), delayMs: 6000 }, exec("cat .env")];
  await rig.say("delegate", { script });
  await until("the subagent's result", () =>
    rig.model.requests.some((request) => /\[Subagent Task\].*\[hidden: DB_/s.test(textOf(request))),
  );
  assert.ok(!JSON.stringify(rig.model.requests).includes(SECRET));
});
