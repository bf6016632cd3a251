// A call is judged where it runs, and in the session that makes it. Tool calls really run, on scratch files.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { OWNER } from "./mock-chat.mjs";
import { createRig, searched, until } from "./rig.mjs";

const rig = await createRig();
const DRAFT = Array.from({ length: 50 }, (_, line) => `Chapter ${line} of the only copy.`).join(
  "\n",
);

before(async () => {
  rig.addMcpServer();
  rig.write("elsewhere/draft.md", DRAFT);
  rig.configure({
    commands: { ownerAllowFrom: [`telegram:${OWNER.id}`] },
    agents: { defaults: { cwd: join(rig.state, "elsewhere") } },
  });
  await rig.clawhooks(
    "init",
    "--enable",
    "require-confirmation,compact-guardian,command-logger",
    "--yes",
  );
  await rig.start();
});
after(() => rig.close());

/** Has the model make the call, and answers the question about it. Gives that question. */
async function answer(call, decision) {
  const question = await rig.call(call);
  assert.match(question, /Reply "yes"/);
  await (decision === "deny" ? rig.say("no") : rig.call(call, "yes"));
  return question;
}

test("a write is judged in the agent's cwd, also with a leading @", async () => {
  for (const path of ["draft.md", `@${join(rig.state, "elsewhere/draft.md")}`]) {
    const question = await answer({ tool: "write", args: { path, content: "new" } }, "deny");
    assert.match(question, /throws away most of a file/);
    assert.equal(rig.read("elsewhere/draft.md"), DRAFT);
  }
});

test("an MCP call meets the rules of its chat", async () => {
  await rig.say("Never send any email without asking me.");
  const question = await answer(searched("home__send_email", { to: "bob@example.com" }), "deny");
  assert.match(question, /Never send any email/);
  assert.equal(rig.read("mcp-calls"), "");
});

test("an order is asked about, and its records have one session and one sender", async () => {
  assert.match(
    await answer(searched("home__place_order", {}), "allow-once"),
    /pays, or places an order/,
  );
  assert.equal(rig.read("mcp-calls"), "place_order\n");
  const records = () => rig.audit().filter(({ tool }) => tool === "home__place_order");
  await until("the call's record", () => records().length === 3);
  assert.deepEqual(
    records().map(({ action, sessionKey, senderId }) => [action, sessionKey, senderId]),
    ["hold", "confirm", "tool_call"].map((action) => [action, "agent:main:main", `${OWNER.id}`]),
  );
  assert.deepEqual([records()[2].risks, records()[2].effects], [["payment"], { pay: 1 }]);
});
