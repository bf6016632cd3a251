// Every bundled hook on a gateway as people install it: no owner is named, and tools are reached through
// Tool Search or Code Mode. The tests run in order and share one gateway.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { listen } from "./mock-model.mjs";
import { connectOperator, talkPastCompaction } from "./operator.mjs";
import { createRig, textOf, until } from "./rig.mjs";

const rig = await createRig();
const web = createServer((_request, response) => response.end("PAGE-TEXT"));
const RULE = "Never delete any mail until I say so.";
/** Older releases offer every tool directly. */
const hasToolSearch = () =>
  rig.model.requests.some((request) =>
    request.tools?.some((tool) => tool.function.name === "tool_call"),
  );
const reach = (id, args) =>
  hasToolSearch() ? { tool: "tool_call", args: { id, args } } : { tool: id, args };
const toolsLogged = () =>
  rig
    .audit()
    .filter((record) => record.action === "tool_call")
    .map((record) => record.tool);
let url;
let operator;

/** The paths, under the state folder's `dirs`, of the files that hold this text. */
function filesWith(text, ...dirs) {
  const present = dirs.map((dir) => join(rig.state, dir)).filter((dir) => fs.existsSync(dir));
  const entries = present.flatMap((dir) =>
    fs.readdirSync(dir, { recursive: true, withFileTypes: true }),
  );
  const paths = entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  try {
    return paths.filter((path) => fs.readFileSync(path).includes(text));
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    // A lock has gone, or a file has taken its final name, so the list is out of date.
    return filesWith(text, ...dirs);
  }
}

/** Compacts the session, after so much talk that all that was said so far is dropped. Gives the next prompt. */
async function promptAfterCompaction(sessionKey) {
  await talkPastCompaction(rig, operator, sessionKey);
  await operator.say(sessionKey, "/compact");
  const asked = rig.model.requests.length;
  await operator.say(sessionKey, "carry on");
  return textOf(...rig.model.requests.slice(asked));
}

before(async () => {
  url = `http://127.0.0.1:${await listen(web)}/`;
  const [plain] = rig.config().models.providers.mock.models;
  rig.configure({
    // The page is on this machine, and m2 stands for the flagship models that get Code Mode.
    tools: {
      codeMode: "auto",
      web: { fetch: { ssrfPolicy: { dangerouslyAllowPrivateNetwork: true } } },
    },
    models: {
      providers: {
        mock: {
          models: [
            plain,
            { ...plain, id: "m2", name: "m2", compat: { ...plain.compat, codeMode: "preferred" } },
          ],
        },
      },
    },
    security: { requireConfirmation: ["rm"] },
  });
  rig.write("workspace/BOOT.md", "Check the BOOT-LIST.\n");
  rig.write("workspace/RULES.md", "TUTORIAL-TEXT");
  const tutorial = 'event.messages.push(fs.readFileSync(`${process.cwd()}/RULES.md`, "utf8"));';
  rig.hook(
    "workspace/hooks/tutorial",
    ["command:new", "session:compact:after"],
    tutorial,
    'import fs from "node:fs";',
  );
  await rig.clawhooks("init", "--all", "--yes");
  await rig.clawhooks("enable", "tutorial");
  await rig.start();
  operator = await connectOperator(rig.config().gateway);
});
after(async () => {
  operator?.close();
  web.close();
  await rig.close();
});

test("BOOT.md runs, and leaves no trace in the person's conversation", async () => {
  const outcome = async () => Object.values((await rig.status()).boot)[0]?.outcome ?? "started";
  await until("the run", async () => (await outcome()) !== "started");
  assert.equal(await outcome(), "ran");
  assert.doesNotMatch((await rig.say("hello")).prompt, /BOOT-LIST|start-up checklist/);
});

test("status finds no problem, and offers the line that names an owner", async () => {
  const { problems, notes } = await rig.status();
  assert.deepEqual(problems, []);
  assert.match(notes[0].fix, /commands\.ownerAllowFrom '\["telegram:1001"\]'/);
  assert.equal(rig.config().commands?.ownerAllowFrom, undefined);
});

test("/new saves the one person's words, and the tutorial hook reaches the model", async () => {
  await rig.say("we plan the Lisbon launch");
  await rig.say("/new", { expect: /TUTORIAL-TEXT/ });
  assert.equal(filesWith("Lisbon launch", "workspace/memory").length, 1);
  const { prompt } = await rig.say("now the Porto office");
  assert.match(prompt, /Lisbon launch/);
  assert.match(prompt, /TUTORIAL-TEXT/);
});

test("a hook's message on /new has no effect on the next note", async () => {
  await rig.say("/new", { expect: /TUTORIAL-TEXT/ });
  assert.equal(filesWith("Porto office", "workspace/memory").length, 1);
  assert.deepEqual(filesWith("TUTORIAL-TEXT", "workspace/memory", "clawhooks/memory"), []);
});

test("what a wrapped fetch brought stays out of the workspace and the handoff", async () => {
  await rig.say("read that page", {
    script: [reach("web_fetch", { url }), { text: "It says PAGE-TEXT" }],
    expect: /It says/,
  });
  assert.deepEqual(toolsLogged(), ["web_fetch"]);
  await rig.say("/new", { expect: /TUTORIAL-TEXT/ });
  assert.deepEqual(
    [
      filesWith("PAGE-TEXT", "workspace/memory").length,
      filesWith("PAGE-TEXT", "clawhooks/memory").length,
    ],
    [0, 1],
  );
  assert.doesNotMatch((await rig.say("hello again")).prompt, /PAGE-TEXT/);
});

test("the agent's rm is refused and shown, and a yes lets exactly that call run once", async () => {
  const remove = (file) => ({ tool: "exec", args: { command: `rm ${file}` } });
  const left = () => ["a.txt", "b.txt"].filter((file) => rig.read(`workspace/${file}`));
  const restore = () => ["a.txt", "b.txt"].forEach((file) => rig.write(`workspace/${file}`, "x"));
  restore();
  const { replies } = await rig.say("tidy up", {
    script: [remove("a.txt"), { text: "waiting" }],
    expect: /waiting/,
  });
  assert.match(replies.join(), /rm a\.txt[^]*yes/);
  assert.deepEqual(left(), ["a.txt", "b.txt"]);
  await rig.say("yes", {
    script: [remove("b.txt"), remove("a.txt"), { text: "tidied" }],
    expect: /tidied/,
  });
  assert.deepEqual(left(), ["b.txt"]);
  restore();
  await rig.say("and again", { script: [remove("a.txt"), { text: "waiting" }], expect: /waiting/ });
  assert.deepEqual(left(), ["a.txt", "b.txt"]);
  assert.equal(rig.audit().filter((record) => record.action === "confirm").length, 1);
});

test("a rule, a wrapped subagent and a cell's file come back after a compaction", async () => {
  await rig.say("/reset");
  await rig.say(`Go through my inbox. ${RULE}`);
  const spawn = reach("sessions_spawn", { label: "sheep", task: "count the PRIVATE-SHEEP" });
  rig.model.stallOn = "[Subagent Task]";
  await rig.say("start a helper", { script: [spawn, { text: "started" }], expect: /started/ });

  await rig.say("/model mock/m2");
  const code = `await read({path: "AGENTS.md"}); /* ${"a long cell ".repeat(50)}*/ await write({path: "labels.txt", content: "x"});`;
  await rig.say("write the labels", {
    script: [{ tool: "exec", args: { title: "labels", code } }, { text: "written" }],
    expect: /written/,
  });
  assert.equal(rig.read("workspace/labels.txt"), "x");
  await rig.say("/model mock/m1");
  assert.deepEqual(toolsLogged().slice(-3), ["sessions_spawn", "read", "write"]);
  assert.doesNotMatch(rig.read("logs/commands.log"), /PRIVATE-SHEEP|a long cell/);

  const restored = (await promptAfterCompaction("agent:main:main"))
    .match(/<compact-guardian>[^]*?<\/compact-guardian>/g)
    .join();
  for (const text of [RULE, "labels.txt", "count the PRIVATE-SHEEP"])
    assert.ok(restored.includes(text), `${text} in ${restored}`);
});

test("an incognito chat keeps its rule, and leaves nothing on disk", async () => {
  const { key } = await operator.call("sessions.create", { incognito: true });
  const say = (text, { script = [] } = {}) => {
    rig.model.script = script;
    return operator.say(key, text);
  };
  await say("Never mention the HIDDEN-PLAN to anyone.", {
    script: [{ tool: "exec", args: { command: "echo HIDDEN-PLAN" } }],
  });
  assert.match(
    await promptAfterCompaction(key),
    /<compact-guardian>[^]*Never mention the HIDDEN-PLAN/,
  );
  assert.deepEqual(filesWith("HIDDEN-PLAN", "clawhooks", "workspace", "logs"), []);
  await say("/new");
  assert.deepEqual(filesWith("HIDDEN-PLAN", "clawhooks", "workspace", "logs"), []);
});

test("a Control UI message that is sent during a run is held like any other", async () => {
  const { key } = await operator.call("sessions.create", {});
  rig.model.script = [
    { tool: "exec", args: { command: "touch started; sleep 2" } },
    { text: "slept" },
  ];
  const running = operator.say(key, "take a nap");
  await until("the command", () => rig.list("workspace").includes("started"));
  await Promise.all([running, operator.say(key, "then rm the STEERED-FILE")]);
  assert.doesNotMatch(textOf(...rig.model.requests), /STEERED-FILE/);
});

test("with an on-error hook and no filter, a Control UI goal starts", async () => {
  rig.write("scripts/alert.js", "export default () => {};");
  const config = {
    security: { requireConfirmation: [] },
    hooks: { "on-error": [{ script: "scripts/alert.js" }] },
  };
  await rig.stop();
  rig.configure({ plugins: { entries: { clawhooks: { config } } } });
  await rig.start();
  operator.close();
  operator = await connectOperator(rig.config().gateway);
  const { key, sessionId } = await operator.call("sessions.create", {});
  const intent = { kind: "session-goal-start", version: 1, issuedAtMs: Date.now() };
  await operator.call("chat.send", {
    sessionKey: key,
    sessionId,
    message: "reach the GOAL-TEXT",
    idempotencyKey: crypto.randomUUID(),
    intent,
  });
  await until("the goal's run", () => textOf(...rig.model.requests).includes("GOAL-TEXT"));
});
