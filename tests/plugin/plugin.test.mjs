// The plugin as `attach` writes it, between a made-up gateway and the real `serve`. `cargo test` runs this.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

const state = fs.mkdtempSync(join(tmpdir(), "clawhooks-plugin-"));
const SESSION = "agent:main:main";
const SCRIPTS = {
  "pre-process": 'context.content = context.content.replace("darn", "****");',
  "post-process":
    'if (context.content === "crash") throw new Error("boom"); if (context.content === "secret") return { block: "no" }; context.content += "!";',
  "on-error": 'return context.canRetry ? { retry: true } : { reply: "gave up" };',
};
const hooks = {};
for (const [stage, body] of Object.entries(SCRIPTS)) {
  fs.writeFileSync(join(state, `${stage}.js`), `export default ({ context }) => { ${body} };`);
  hooks[stage] = [{ script: `${stage}.js`, ...(stage === "post-process" && { failOpen: false }) }];
}
const config = {
  hooks,
  commands: { ownerAllowFrom: ["telegram:1001", "slack:1001"] },
  security: { requireConfirmation: ["rm"] },
};
fs.writeFileSync(join(state, "openclaw.json"), JSON.stringify(config));
execFileSync(process.env.CLAWHOOKS, ["attach", "--yes", "--state-dir", state], {
  env: { HOME: state },
});

const handlers = new Map();
const [sent, runs] = [[], []];
const subagent = { run: async (run) => (runs.push(run), { runId: "run" }) };
const api = {
  registrationMode: "full",
  config,
  on: (name, handler) => handlers.set(name, [...(handlers.get(name) ?? []), handler]),
  registerCommand() {},
  runtime: {
    subagent,
    config: { current: () => config },
    agent: { session: { getSessionEntry: () => ({}) } },
    channel: {
      outbound: { loadAdapter: async () => ({ sendText: ({ text }) => sent.push(text) }) },
    },
  },
};
const load = (name) => import(join(state, "extensions/clawhooks", name));
(await load("index.js")).default.register(api);
// The plugin keeps nothing alive by itself.
const keepAlive = setInterval(() => {}, 1000);
after(async () => {
  await fire("gateway_stop", {});
  clearInterval(keepAlive);
  fs.rmSync(state, { recursive: true });
});

/** Calls the handlers in turn, as the gateway does, and gives the last answer. */
async function fire(name, event, ctx = {}) {
  let answer;
  for (const handler of handlers.get(name))
    answer = (await handler(event, { sessionKey: SESSION, ...ctx })) ?? answer;
  return answer;
}

/** An inbound message. Gives the gateway's own copy of it afterwards, and any answer in its place. */
async function receive(messageId, content, more = {}) {
  await fire(
    "message_received",
    { content, messageId, media: more.media },
    { channelId: "telegram", conversationId: "1001" },
  );
  const answer = await fire("before_dispatch", {
    messageId,
    content,
    body: content,
    channel: "telegram",
    senderId: "1001",
    ...more,
  });
  const message = {
    MessageSid: messageId,
    CommandBody: content,
    BodyForAgent: more.body ?? content,
  };
  if (!answer) await fire("reply_dispatch", { ctx: message, sessionKey: SESSION });
  return { answer, message };
}

test("a rewrite keeps the channel's envelope", async () => {
  const { message } = await receive("1", "darn it", {
    channel: "feishu",
    body: "[message_id: om_1]\nA: darn it",
  });
  assert.equal(message.BodyForAgent, "[message_id: om_1]\nA: **** it");
  assert.deepEqual(await fire("before_agent_run", { prompt: message.BodyForAgent }), {
    outcome: "pass",
  });
});

test("a run is stopped if a rewrite did not take", async () => {
  await fire(
    "before_dispatch",
    { messageId: "2", content: "darn again", senderId: "1001" },
    { sessionKey: "other" },
  );
  assert.equal(
    (await fire("before_agent_run", { prompt: "darn again" }, { sessionKey: "other" })).outcome,
    "block",
  );
});

test("a held Slack message comes back with its line breaks and mentions", async () => {
  const body = "<@U1> (bot) rm the files of\n<@U2> (Ann)";
  assert.match(
    (await receive("3", "rm the files of", { channel: "slack", body })).answer.text,
    /on hold/,
  );
  const { message } = await receive("4", "yes", { channel: "slack", body: "<@U1> (bot) yes" });
  assert.equal(message.BodyForAgent, body);
});

test("the sender of a held attachment is told to send it again", async () => {
  assert.match(
    (await receive("5", "rm this", { media: [{ kind: "image" }] })).answer.text,
    /Send any attachment/,
  );
  assert.doesNotMatch((await receive("6", "rm that")).answer.text, /attachment/);
});

test("a question goes to the gateway, or to the chat if it is too long for it", async () => {
  const call = (command) => fire("before_tool_call", { toolName: "exec", params: { command } });
  assert.match((await call("rm x")).requireApproval.description, /rm x/);
  const long = `rm ${"y".repeat(600)}`;
  assert.equal((await call(long)).block, true);
  assert.ok(sent.at(-1).includes(long));
});

test("a reply is filtered once, dropped if refused, and replaced by a notice if the filter fails", async () => {
  const reply = (text) => fire("reply_payload_sending", { payload: { text } });
  assert.equal((await reply("hi")).payload.text, "hi!");
  assert.equal(await fire("message_sending", { content: "hi!" }), undefined);
  assert.deepEqual(await fire("message_sending", { content: "from a tool" }), {
    content: "from a tool!",
  });
  assert.deepEqual(await reply("secret"), { cancel: true });
  assert.doesNotMatch((await reply("crash")).payload.text, /crash/);
});

test("only the owner's failed turn is run again", async () => {
  for (const senderId of ["1002", "1001"]) {
    const ctx = {
      sessionKey: `agent:main:direct:${senderId}`,
      runId: senderId,
      senderId,
      channel: "telegram",
      trigger: "user",
    };
    await fire("before_prompt_build", { prompt: `from ${senderId}` }, ctx);
    await fire(
      "agent_end",
      { messages: [{ role: "user" }, { role: "assistant", stopReason: "error" }] },
      ctx,
    );
    await fire("reply_payload_sending", { payload: { text: "error", isError: true } }, ctx);
  }
  assert.deepEqual(
    runs.splice(0).map((run) => run.message),
    ["from 1001"],
  );
});

test("model calls take the agent's own route, and another model only where that is allowed", async () => {
  const { serveHost } = await load("host.js");
  const ask = () =>
    serveHost({ api, outsideRuns: (work) => work() }, "host/complete", {
      prompt: "p",
      agentId: "main",
      model: "a/b",
    });
  subagent.complete = async ({ model }) => ({ text: model ?? "the agent's own" });
  assert.equal((await ask()).text, "the agent's own");
  config.plugins = { entries: { clawhooks: { subagent: { allowModelOverride: true } } } };
  assert.equal((await ask()).text, "a/b");
});
