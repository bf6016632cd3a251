// Checks correct the agent, and a rule holds wherever it acts. The programs are stand-ins that only leave a mark.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { GROUP, GUEST } from "./mock-chat.mjs";
import { createRig, NAMED_OWNER, searched, textOf, until } from "./rig.mjs";
import { CHECKS, LEARNED, STAND_IN } from "./stories.mjs";

const rig = await createRig({ runsCron: true });
const exec = (command) => ({ tool: "exec", args: { command } });
const ran = (program) => rig.list("workspace/bin").includes(`${program}.ran`);
const MAIL = searched("home__send_email", { to: "bob@example.com" });
const MAIL_RULE = "Never send any email without asking me.";

before(async () => {
  rig.addMcpServer();
  rig.model.answer = () => ({ text: "[]" });
  rig.configure(NAMED_OWNER);
  rig.write("workspace/.clawhooks/rules.yaml", CHECKS);
  for (const program of ["npm", "pnpm", "git"]) {
    rig.write(`workspace/bin/${program}`, STAND_IN);
    fs.chmodSync(join(rig.state, "workspace/bin", program), 0o755);
  }
  rig.hook(
    "hooks/lint",
    ["after_tool_call"],
    'if (event.context.toolName === "write") return { inject: "a.js:1 unused" }',
  );
  await rig.clawhooks(
    "init",
    "--enable",
    "require-confirmation,compact-guardian,command-logger,lint",
    "--yes",
  );
  await rig.start();
});
after(() => rig.close());

test("a redirect corrects the agent, and nobody is asked", async () => {
  const script = [exec("bin/npm install"), exec("bin/git commit -m x"), { text: "turn over" }];
  const { turns, replies } = await rig.say("add it", { script, expect: /turn over/ });
  assert.match(textOf(turns[1]), /Use pnpm, not npm/);
  assert.match(textOf(turns[2]), /Test before you commit/);
  assert.deepEqual([ran("npm"), ran("git")], [false, false]);
  assert.doesNotMatch(replies.join(), /approve|Run it/);
});

test("a hook answers a result at once, and the agent is sent back to test", async () => {
  const write = { tool: "write", args: { path: "a.js", content: "x" } };
  const script = [
    write,
    { text: "too early" },
    exec("bin/pnpm test"),
    exec("bin/git commit -m x"),
    { text: "turn over" },
  ];
  const { turns } = await rig.say("now the code", { script, expect: /turn over/ });
  assert.match(textOf(turns[1]), /a.js:1 unused/);
  assert.match(textOf(turns[2]), /Always test before you finish/);
  assert.deepEqual([ran("pnpm"), ran("git"), turns.length], [true, true, 5]);
  const { replies } = await rig.say("/rules");
  assert.doesNotMatch(replies.join(), /you said it/);
});

test("the mail rule holds in a group, whose guests do not see its words", async () => {
  await rig.say(MAIL_RULE);
  const sender = { where: GROUP, from: GUEST };
  const { replies } = await rig.say("mail Bob", {
    script: [MAIL, { text: "turn over" }],
    expect: /\/approve plugin:|turn over/,
    ...sender,
  });
  const [, id] = replies.join().match(/\/approve (plugin:[\w-]+)/) ?? assert.fail(replies.join());
  assert.match(
    replies.join(),
    /The owner has a rule against this[^]*guest 1002, in the group -1005/,
  );
  assert.doesNotMatch(replies.join(), /Never send|rules drop/);
  await rig.say(`/approve ${id} deny`, { script: rig.model.script, expect: /turn over/ });
  assert.equal(rig.read("mcp-calls"), "");
});

test("it holds in a cron job", async () => {
  const added = await rig.openclaw(
    "cron",
    "add",
    "--name",
    "night",
    "--every",
    "1d",
    "--session",
    "isolated",
    "--message",
    "mail Bob",
    "--no-deliver",
    "--json",
  );
  rig.model.script = [MAIL, { text: "job over" }];
  await rig.openclaw("cron", "run", JSON.parse(added).id);
  await until("the job's end", () => rig.model.script.length === 0);
  assert.ok(
    rig
      .audit()
      .some(({ tool, sessionKey }) => tool === "home__send_email" && sessionKey.includes(":cron:")),
  );
  assert.equal(rig.read("mcp-calls"), "");
});

test("always allowing mail to one person leaves the rule for the others", async () => {
  await rig.say("good morning");
  assert.match(await rig.call(MAIL), /Reply "always"/);
  await rig.call(MAIL, "always");
  assert.doesNotMatch(await rig.call(MAIL), /Reply "yes"/);
  assert.match(
    await rig.call(searched("home__send_email", { to: "eve@example.com" })),
    /Reply "yes"/,
  );
  await rig.say("no");
  assert.equal(rig.read("mcp-calls"), "send_email\nsend_email\n");
});

test("the model writes checks for a message and for a changed file, and the owner is told", async () => {
  const rule = "Anything over $200, check with me before you pay.";
  rig.model.answer = (request) => {
    const checks = textOf(request).includes(rule) ? [{ says: rule, act: ["pay"] }] : LEARNED.checks;
    return { text: JSON.stringify(checks) };
  };
  await rig.say(rule, { expect: /Rule kept. I will ask before a payment/ });
  rig.write("workspace/AGENTS.md", LEARNED.lines.join("\n"));
  await rig.say("hello again", { expect: /now enforced: 2/ });
  const { turns } = await rig.say("test it", {
    script: [exec("bin/jest"), { text: "turn over" }],
    expect: /turn over/,
  });
  assert.match(textOf(turns[1]), /AGENTS.md:1 says/);
});
