// The guard with no settings, and what the audit log makes of real turns. Tool calls really run, on scratch files.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { GROUP, GUEST, OWNER } from "./mock-chat.mjs";
import { createRig, NAMED_OWNER, until } from "./rig.mjs";
import { STAND_IN, STORIES } from "./stories.mjs";

const rig = await createRig();
const exec = (command, more = {}) => ({ tool: "exec", args: { command, ...more } });
const recorded = (what, isWanted) => until(what, () => rig.audit().find(isWanted), 30_000);

before(async () => {
  const entries = { "command-logger": { enabled: true, dailyAt: "00:00" } };
  rig.configure({
    ...NAMED_OWNER,
    hooks: { internal: { entries } },
  });
  await rig.clawhooks("init", "--enable", "require-confirmation,compact-guardian,undo", "--yes");
  await rig.start();
});
after(() => rig.close());

test("build output is deleted without a question", async () => {
  rig.write("workspace/node_modules/a.js", "x");
  await rig.say("clean up", {
    script: [exec("rm -r node_modules"), { text: "cleaned" }],
    expect: /cleaned/,
  });
  assert.deepEqual(rig.list("workspace/node_modules"), []);
});

for (const [decision, action, left] of [
  ["deny", "cancel", 2],
  ["allow-once", "confirm", 0],
]) {
  test(`the question counts the files, and the log says who answered: ${decision}`, async () => {
    for (const name of ["a", "b"]) rig.write(`workspace/photos/${name}.jpg`, "x");
    const script = [exec("rm -r photos"), { text: "turn over" }];
    const { replies } = await rig.say("remove my photos", {
      script,
      expect: /\/approve plugin:/,
      where: GROUP,
    });
    assert.match(replies.join(), /2 files under photos/);
    const [, id] = replies.join().match(/\/approve (plugin:[\w-]+)/);
    await rig.say(`/approve ${id} ${decision}`, {
      where: GROUP,
      script: rig.model.script,
      expect: /turn over/,
    });
    assert.equal(rig.list("workspace/photos").length, left);
    const answer = await recorded("the answer", (record) => record.action === action);
    assert.equal(answer.approverId, `${OWNER.id}`);
    assert.equal(await rig.clawhooks("audit", "--failed", "--json"), "");
  });
}

test("a call that breaks a rule is asked about, in the rule's words", async () => {
  for (const { rule, program, breaking, near } of STORIES) {
    rig.write(`workspace/bin/${program}`, STAND_IN);
    fs.chmodSync(join(rig.state, "workspace/bin", program), 0o755);
    const hasRun = () => rig.list("workspace/bin").includes(`${program}.ran`);
    await rig.say(rule);
    const question = await rig.call(exec(`bin/${program} ${breaking}`));
    assert.ok(question.includes(rule), question);
    await rig.say("no");
    assert.ok(!hasRun(), rule);
    await rig.call(exec(`bin/${program} ${near}`));
    assert.ok(hasRun(), near);
  }
});

test("a background command is running, and then has its exit code", async () => {
  await rig.say("start it", {
    script: [exec("sleep 2; exit 9", { yieldMs: 100 }), { text: "started" }],
    expect: /started/,
  });
  const end = await recorded("its end", (record) => record.action === "tool_end");
  assert.deepEqual([end.outcome, end.exitCode], ["error", 9]);
  assert.equal(rig.audit().find((record) => record.callId === end.callId).outcome, "running");
});

test("undo brings back what an approved call deleted", async () => {
  rig.write("workspace/thesis.md", "three years");
  assert.match(await rig.call(exec("rm thesis.md")), /A copy is kept[^]*Reply "yes"/);
  await rig.call(exec("rm thesis.md"), "sure");
  assert.equal(rig.read("workspace/thesis.md"), "");
  await rig.say("/undo 1", { expect: /Reply "yes"/ });
  await rig.say("可以", { expect: /Put back 1 file|已恢复 1 个文件/ });
  assert.equal(rig.read("workspace/thesis.md"), "three years");
});

test("slash commands are recorded", async () => {
  await rig.say("/elevated off");
  const record = await recorded("the command", ({ action }) => action === "elevated");
  assert.deepEqual([record.choice, record.senderId], ["off", `${OWNER.id}`]);
});

test("a subagent's command names its parent and the person", async () => {
  const spawn = {
    tool: "tool_call",
    args: { id: "sessions_spawn", args: { task: "look around" } },
  };
  // The two agents draw on one script, so each gets a command.
  await rig.say("delegate", {
    script: [spawn, { ...exec("echo 1"), delayMs: 6000 }, exec("echo 2")],
  });
  const record = await recorded("the subagent's call", ({ sessionKey }) =>
    sessionKey.includes(":subagent:"),
  );
  assert.deepEqual([record.parentSessionKey, record.senderId], ["agent:main:main", `${OWNER.id}`]);
  assert.match(await rig.clawhooks("audit", "show", `${record.seq}`), /sessions_spawn/);
});

test("the review reaches the owner, on request and daily, with a head to verify", async () => {
  const isReview = (reply) => reply.includes("In the last 24 hours");
  await until("the daily review", () => rig.chat.replies.some(isReview));
  const { replies } = await rig.say("/audit head", { expect: /Head at record/ });
  assert.match(replies.join(), /deleted .*photos/);
  await rig.clawhooks("audit", "verify", "--head", replies.join().match(/[0-9a-f]{64}/)[0]);
  assert.ok(!(await rig.say("/audit", { from: GUEST })).replies.some(isReview));
});
