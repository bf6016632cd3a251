// One gateway, from `init` to `detach`. The tests run in order and share its conversation.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { GROUP, GUEST } from "./mock-chat.mjs";
import { count, createRig, NAMED_OWNER, textOf, until } from "./rig.mjs";

const rig = await createRig();
const notes = (dir = "workspace/memory") => rig.list(dir).map((name) => rig.read(`${dir}/${name}`));
const notesWith = (text, dir) => notes(dir).filter((note) => note.includes(text));
const logged = (action) => rig.audit().filter((record) => record.action === action);
const marks = () => rig.read("marks").split("\n").filter(Boolean);
const IMPORT_FS = 'import fs from "node:fs";';
const mark = (text) =>
  `fs.appendFileSync(${JSON.stringify(join(rig.state, "marks"))}, \`${text}\\n\`);`;

before(async () => {
  rig.configure(NAMED_OWNER);
  rig.configure({
    agents: {
      ownership: "explicit",
      defaults: { systemAgent: { agentId: "main" } },
      entries: { main: { workspace: join(rig.state, "workspace") }, ops: {} },
    },
    bindings: [
      {
        agentId: "ops",
        match: { channel: "telegram", peer: { kind: "direct", id: `${GUEST.id}` } },
      },
      { agentId: "main", match: { channel: "telegram" } },
    ],
    hooks: {
      internal: {
        entries: { "bootstrap-extra-files": { paths: ["packages/*/{AGENTS,MEMORY}.md"] } },
      },
    },
  });
  rig.write("workspace/BOOT.md", "Check the main build.\n");
  rig.write("workspace-ops/BOOT.md", "Check the ops pager.\n");
  rig.write("workspace/packages/app/AGENTS.md", "APP-RULES\n");
  rig.write("workspace/packages/app/MEMORY.md", "PRIVATE-MEMORY\n");
  rig.hook(
    "hooks/mine",
    ["command:new"],
    mark(
      "mine ${process.argv[1]?.includes('openclaw.mjs') || process.title.startsWith('openclaw') ? 'gateway' : 'worker'}",
    ),
    IMPORT_FS,
  );
  rig.hook("hooks/hang", ["command:new"], "for (;;);");
  await rig.clawhooks("enable", "mine", "--no-isolate");
  await rig.clawhooks("init", "--all", "--yes");
  await rig.start();
});
after(() => rig.close());

test("BOOT.md runs once in each agent's workspace, and is not delivered", async () => {
  const outcomes = async () => Object.values((await rig.status()).boot).map((run) => run.outcome);
  await until(
    "both runs",
    async () => (await outcomes()).filter((outcome) => outcome !== "started").length === 2,
  );
  assert.deepEqual(await outcomes(), ["ran", "ran"]);
  const runs = rig.model.requests.map((request) => textOf(request));
  assert.deepEqual(
    ["main build", "ops pager"].map((text) => runs.filter((run) => run.includes(text)).length),
    [1, 1],
  );
  assert.ok(rig.model.requests.every((request) => request.tools.length));
  assert.deepEqual(rig.chat.replies, []);
});

test("status says that all is well", async () => {
  const { attached, connected, problems } = await rig.status();
  assert.deepEqual(
    { attached, connected, problems },
    { attached: true, connected: true, problems: [] },
  );
});

test("extra files reach the prompt once", async () => {
  const script = [{ text: "The first half comes now, ", more: "and then the end." }];
  const { prompt } = await rig.say("/etc/nginx/nginx.conf is broken 怎么办", {
    script,
    expect: /the end/,
  });
  assert.deepEqual(
    ["APP-RULES", "PRIVATE-MEMORY", "main build"].map((text) => count(prompt, text)),
    [1, 1, 0],
  );
});

test("/new runs every hook once, and the next conversation starts with a handoff", async () => {
  await rig.say("/new");
  assert.equal(notes().length, 1);
  assert.match(rig.list("workspace/memory")[0], /^\d{4}-\d\d-\d\d-broken-[a-z-]+\.md$/);
  assert.match(
    notes()[0],
    /user: "\/etc\/nginx\/nginx.conf is broken 怎么办"\nassistant: "The first half.*the end."\n$/,
  );
  assert.deepEqual(
    logged("new").map(({ senderId, source }) => [senderId, source]),
    [["1001", "telegram"]],
  );
  assert.deepEqual(marks(), ["mine gateway"]);
  assert.equal(count((await rig.say("second topic")).prompt, "[clawhooks session-memory]"), 1);
});

test("/reset saves only the conversation since /new, and starts clean", async () => {
  await rig.say("/reset");
  assert.deepEqual(
    [notesWith("nginx").length, notesWith("second topic").length, notes().length],
    [1, 1, 2],
  );
  assert.doesNotMatch((await rig.say("third topic")).prompt, /clawhooks session-memory/);
});

test("the sessions.reset RPC saves the conversation, and none when it is empty", async () => {
  await rig.rpc("sessions.reset", { key: "agent:main:main" });
  assert.deepEqual([notesWith("third topic").length, notesWith("second topic").length], [1, 1]);
  await rig.rpc("sessions.reset", { key: "agent:main:main" });
  await rig.say("/new");
  assert.equal(notes().length, 3);
});

test("/stop and tool calls reach the audit log", async () => {
  await rig.say("run it", {
    script: [{ tool: "exec", args: { command: "echo from-the-tool" } }, { text: "done" }],
    expect: /done/,
  });
  await rig.say("/stop");
  assert.deepEqual(
    logged("stop").map(({ senderId }) => senderId),
    ["1001"],
  );
  const calls = rig.audit().filter((record) => record.tool === "exec");
  assert.deepEqual(
    calls.map((record) => [record.senderId, JSON.stringify(record).includes("echo from-the-tool")]),
    [["1001", true]],
  );
});

test("a group gets no MEMORY.md, and a guest's words stay out of the workspace", async () => {
  const { prompt } = await rig.say("guest words in the group", { from: GUEST, where: GROUP });
  assert.deepEqual(
    ["APP-RULES", "PRIVATE-MEMORY"].map((text) => count(prompt, text)),
    [1, 0],
  );
  await rig.say("/new", { where: GROUP });
  assert.deepEqual(
    [notesWith("guest words").length, notesWith("guest words", "clawhooks/memory/main").length],
    [0, 1],
  );
  assert.doesNotMatch(
    (await rig.say("owner again", { where: GROUP })).prompt,
    /The user said: "guest words/,
  );
});

test("the second agent's note goes to its own workspace, named by the model", async () => {
  await rig.reloadAfter(() =>
    rig.configure({
      commands: { ownerAllowFrom: ["telegram:1001", `telegram:${GUEST.id}`] },
      hooks: { internal: { entries: { "session-memory": { llmSlug: true } } } },
    }),
  );
  await rig.say("ops question", { from: GUEST });
  const { requests } = await rig.say("/new", { from: GUEST });
  assert.equal(requests.filter((request) => textOf(request).includes("Name the topic")).length, 1);
  assert.match(rig.list("workspace-ops/memory").join(), /^[\d-]+mock-summary\.md$/);
  assert.deepEqual(
    [notesWith("ops question", "workspace-ops/memory").length, notesWith("ops question").length],
    [1, 0],
  );
});

test("either command switches a hook, with no restart", async () => {
  const before = logged("reset").length;
  await rig.reloadAfter(() => rig.openclaw("hooks", "disable", "command-logger"));
  await rig.say("/reset");
  assert.equal(logged("reset").length, before);
  await rig.reloadAfter(() => rig.clawhooks("enable", "command-logger"));
  await rig.say("/reset");
  assert.equal(logged("reset").length, before + 1);
});

test("a guard in a HOOK.md takes effect without a restart", async () => {
  rig.hook(
    "hooks/guard",
    ["pre-process"],
    'if (event.context.content === "forbidden") return { block: "not here" };',
  );
  await rig.reloadAfter(() => rig.openclaw("hooks", "enable", "guard"), "clawhooks.config");
  assert.equal((await rig.say("forbidden", { expect: /not here/ })).requests.length, 0);
  await rig.reloadAfter(() => rig.clawhooks("disable", "guard"), "clawhooks.config");
});

test("an isolated hook runs once, in a worker", async () => {
  await rig.reloadAfter(() => rig.clawhooks("enable", "mine", "--isolate"));
  rig.write("marks", "");
  await rig.say("/new");
  assert.deepEqual(marks(), ["mine worker"]);
});

test("/new is answered while an isolated hook hangs", async () => {
  await rig.reloadAfter(() => rig.clawhooks("enable", "hang", "--isolate"));
  await rig.reloadAfter(() =>
    rig.configure({ hooks: { internal: { entries: { hang: { timeoutMs: 1500 } } } } }),
  );
  await rig.say("/new");
  const { problems } = await until("the record", async () =>
    ((status) => status.problems.length && status)(await rig.status()),
  );
  assert.match(problems[0].message, /^hang on command:new .* deadline of 1500 ms/);
  await rig.reloadAfter(() => rig.clawhooks("disable", "hang"));
});

test("chat goes on when serve is killed, and serve comes back", async () => {
  const { pid } = (await rig.status()).gateway;
  const turn = rig.say("said across a crash", {
    script: [{ text: "still here", delayMs: 1500 }],
    expect: /still here/,
  });
  await sleep(500);
  process.kill(pid, "SIGKILL");
  await turn;
  await until("a new process", async () => ((await rig.status()).gateway?.pid ?? pid) !== pid);
  assert.match(rig.log(), /\[clawhooks\] serve is down \(exited with SIGKILL\)/);
  await rig.say("/new");
  assert.equal(notesWith("said across a crash").length, 1);
});

test("an idle rollover saves the conversation that ended, without the turn that follows", async () => {
  await rig.say("before the silence");
  rig.configure({ session: { reset: { mode: "idle", idleMinutes: 1 } } });
  await sleep(62_000);
  await rig.say("after the silence");
  const [note] = await until(
    "the note",
    () => notesWith("before the silence").length && notesWith("before the silence"),
  );
  assert.match(note, /\*\*Reason\*\*: idle/);
  assert.doesNotMatch(note, /after the silence/);
  assert.deepEqual((await rig.status()).problems, []);
});

test("serve ends with the gateway; after detach OpenClaw's own hooks work again", async () => {
  await rig.stop();
  await until("serve to end", async () => !(await rig.status()).connected);
  const [saved, resets] = [notes().length, logged("new").length];
  await rig.clawhooks("detach");
  for (const name of ["session-memory", "command-logger"]) {
    assert.equal(rig.config().hooks.internal.entries[name].enabled, false);
    await rig.clawhooks("enable", name);
  }
  // OpenClaw's own boot run can lock its store against the first message.
  await rig.clawhooks("disable", "boot-md");
  assert.deepEqual([rig.list("hooks"), rig.list("extensions")], [["guard", "hang", "mine"], []]);
  rig.write("marks", "");
  const logLength = rig.log().length;
  await rig.start();
  await rig.say("back with the originals");
  assert.doesNotMatch(rig.log().slice(logLength), /upgrade is unfinished/);
  await rig.say("/new");
  await until("OpenClaw's own note", () => notesWith("back with the originals").length === 1);
  assert.ok(notes().length > saved);
  assert.deepEqual([logged("new").length, marks()], [resets + 1, ["mine gateway"]]);
});
