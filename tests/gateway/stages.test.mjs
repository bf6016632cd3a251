// The shipped examples in a real gateway, judged by what the model and the chat received.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { GROUP, GUEST } from "./mock-chat.mjs";
import { listen, readJson } from "./mock-model.mjs";
import { count, createRig, NAMED_OWNER, textOf, until } from "./rig.mjs";

const rig = await createRig();
const alerts = [];
const webhook = createServer(async (request, response) => {
  alerts.push((await readJson(request)).text);
  response.end();
});
const everythingAsked = () => textOf(...rig.model.requests);
const actions = () => rig.audit().map((record) => record.action);
const FAILURE = { status: 400, error: "mock bad request" };
const FOOTER = "AI-generated";

before(async () => {
  rig.configure(NAMED_OWNER);
  fs.cpSync(
    join(import.meta.dirname, "../../examples/stages/scripts"),
    join(rig.state, "scripts"),
    { recursive: true },
  );
  rig.write(
    "scripts/crash.js",
    'export default ({ context }) => { if (context.content.includes("poison")) throw new Error("boom"); };',
  );
  rig.configure({
    hooks: {
      "pre-process": [
        {
          name: "敏感词过滤",
          script: "scripts/word-filter.js",
          enabled: true,
          env: { BLOCKED_WORDS: "赌博" },
        },
        { name: "help", script: "scripts/faq.js" },
        { name: "clean", script: "scripts/clean-transcript.js" },
        { name: "crash", script: "scripts/crash.js" },
      ],
      before_agent_reply: [{ name: "faq", script: "scripts/faq.js" }],
      "post-process": [{ name: "footer", script: "scripts/footer.js" }],
      "on-error": [
        {
          name: "alert",
          script: "scripts/error-webhook.js",
          env: { WEBHOOK_URL: `http://127.0.0.1:${await listen(webhook)}/` },
        },
      ],
    },
    security: { requireConfirmation: ["delete", "rm", "删除"] },
  });
  await rig.clawhooks("init", "--enable", "command-logger", "--yes");
  await rig.start();
});
after(async () => {
  webhook.close().closeAllConnections();
  await rig.close();
});

for (const [place, sender] of [
  ["a direct chat", {}],
  ["a group", { where: GROUP }],
]) {
  test(`in ${place}, blocked or replaced text never reaches the model, then or later`, async () => {
    await rig.say("good morning", sender);
    const blocked = await rig.say("带我去赌博", sender);
    assert.deepEqual(
      [blocked.requests.length, count(blocked.replies.join(), "包含敏感词")],
      [0, 1],
    );
    assert.match(
      (await rig.say("um, call the the number 13812345678 now", sender)).prompt,
      /call the number \[手机号\] now/,
    );
    assert.match((await rig.say("and a later turn", sender)).prompt, /and a later turn/);
    assert.deepEqual(
      ["赌博", "13812345678"].map((text) => count(everythingAsked(), text)),
      [0, 0],
    );
  });
}

test("a filter that crashes blocks, says so and alerts", async () => {
  const { replies, requests } = await rig.say("poison pill");
  assert.deepEqual([requests.length, count(replies.join(), 'the check "crash" failed')], [0, 1]);
  assert.match(alerts.pop(), /^hook error .*boom/s);
});

test("/help and the FAQ are answered without the model", async () => {
  assert.equal((await rig.say("/help", { expect: /Ask me anything/ })).requests.length, 0);
  assert.equal((await rig.say("营业时间？", { expect: /周一至周五/ })).requests.length, 0);
});

const slowReply = () =>
  rig.say("tell me", {
    script: [{ text: "The first half of a long enough reply comes now, ", more: "and the end." }],
    expect: /the end/,
  });

const footers = async () => (await slowReply()).replies.map((reply) => count(reply, FOOTER));

test("under the default streaming the person sees only the rewritten reply", async () => {
  assert.deepEqual(await footers(), [1]);
});

test("previews of the text stream until a hook needs it, and then stop", async () => {
  await rig.stop();
  rig.configure({ channels: { telegram: { streaming: { mode: "partial" } } } });
  for (const name of ["footer", "alert"]) await rig.clawhooks("disable", name);
  await rig.start();
  assert.doesNotMatch((await slowReply()).replies[0], /the end/);
  for (const name of ["footer", "alert"])
    await rig.reloadAfter(() => rig.clawhooks("enable", name), "reloadedAt");
  assert.deepEqual(await footers(), [1]);
});

test("a model error alerts, and the retry's answer is delivered", async () => {
  const { turns, replies } = await rig.say("flaky question", {
    script: [FAILURE, { text: "second try worked" }],
    expect: /second try worked/,
  });
  assert.deepEqual([turns.length, count(replies.at(-1), FOOTER)], [2, 1]);
  assert.deepEqual(
    alerts.splice(0).map((alert) => /^model error .*mock bad request/.test(alert)),
    [true],
  );
});

test("retries end, with the fallback reply", async () => {
  const { turns } = await rig.say("hopeless question", {
    script: Array(9).fill(FAILURE),
    expect: /not answering/,
    quietMs: 4000,
  });
  assert.deepEqual([turns.length, alerts.splice(0).length], [3, 3]);
});

test("a turn in which a tool ran is not retried, and a tool's failure alerts", async () => {
  const script = [
    { tool: "exec", args: { command: "echo ran >> tally; exit 3" } },
    ...Array(9).fill(FAILURE),
  ];
  await rig.say("work then fail", { script, expect: /not answering/, quietMs: 4000 });
  assert.equal(rig.read("workspace/tally"), "ran\n");
  assert.deepEqual(
    alerts.splice(0).map((alert) => alert.split(" ")[0]),
    ["tool", "model"],
  );
});

test("a held instruction is released by its sender's yes, once", async () => {
  const inGroup = { where: GROUP };
  assert.equal((await rig.say("请删除旧备份", { ...inGroup, expect: /确认/ })).requests.length, 0);
  assert.doesNotMatch((await rig.say("yes", { ...inGroup, from: GUEST })).prompt, /删除旧备份/);
  const timesSaid = ({ turns }) =>
    turns[0].messages.filter(({ content }) => content.endsWith?.("请删除旧备份")).length;
  assert.deepEqual(
    [timesSaid(await rig.say("确认", inGroup)), timesSaid(await rig.say("确认", inGroup))],
    [1, 1],
  );
});

test("any other answer cancels", async () => {
  await rig.say("delete the archive", { expect: /on hold/ });
  const { replies } = await rig.say("no, wait", { expect: /mock reply/ });
  assert.match(replies.join(), /was cancelled/);
  await rig.say("yes");
  assert.doesNotMatch(everythingAsked(), /delete the archive/);
});

for (const [decision, kept] of [
  ["deny", "x"],
  ["allow-once", ""],
]) {
  test(`the agent's own rm waits for the owner's yes: ${decision}`, async () => {
    rig.write("workspace/scratch.txt", "x");
    const call = { tool: "exec", args: { command: "sh -c 'rm scratch.txt'" } };
    assert.match((await rig.call(call)).replaceAll("&#39;", "'"), /sh -c 'rm scratch\.txt'/);
    assert.equal(rig.read("workspace/scratch.txt"), "x");
    await (decision === "deny" ? rig.say("no") : rig.call(call, "yes"));
    assert.equal(rig.read("workspace/scratch.txt"), kept);
  });
}

test("blocks, holds and answers are in the audit log, and chat text is not", () => {
  assert.deepEqual(
    ["block", "hold", "confirm", "cancel"].map(
      (action) => actions().filter((found) => found === action).length,
    ),
    [3, 4, 2, 2],
  );
  assert.doesNotMatch(rig.read("logs/commands.log"), /赌博|旧备份|archive/);
});

test("in a session with restricted permissions the filter still blocks", async () => {
  await rig.rpc("sessions.patch", { key: "agent:main:main", permissionMode: "read-only" });
  assert.equal((await rig.say("再去赌博", { expect: /敏感词/ })).requests.length, 0);
  assert.match((await rig.say("something harmless")).prompt, /something harmless/);
  await rig.rpc("sessions.patch", { key: "agent:main:main", permissionMode: null });
  assert.doesNotMatch(everythingAsked(), /赌博/);
});

test("with the binary gone a guard blocks, and all goes on when it is back", async () => {
  const { pid } = (await rig.status()).gateway;
  fs.renameSync(rig.binary, `${rig.binary}.moved`);
  process.kill(pid, "SIGKILL");
  await sleep(200);
  assert.equal(
    (await rig.say("anyone there", { expect: /safety check is unavailable/ })).requests.length,
    0,
  );
  fs.renameSync(`${rig.binary}.moved`, rig.binary);
  await until("a new process", async () => (await rig.status()).connected);
  assert.match((await rig.say("back again")).prompt, /back again/);
});
