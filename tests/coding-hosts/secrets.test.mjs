// A made-up secret reaches no request to the model.
import assert from "node:assert/strict";
import { LEAKS, SECRET, SECRET_FILES } from "../gateway/stories.mjs";
import { hostTest } from "./rig.mjs";

for (const host of ["claude", "codex"]) {
  hostTest(host, "a secret is hidden from the model, and the calls run", async (rig) => {
    await rig.startWith("hide-secrets");
    for (const [name, text] of Object.entries(SECRET_FILES)) rig.write(name, text);
    const calls = LEAKS.map((command) => rig.shell(command));
    // Claude Code cannot replace the output of a call that fails.
    if (host === "codex") calls.push(rig.shell("sh debug.sh; exit 1"));
    else calls.push({ tool: "Read", args: { file_path: `${rig.project}/.env` } });
    for (const call of calls) {
      const before = JSON.stringify(rig.model.requests.at(-1) ?? "").split("[hidden: DB_").length;
      await rig.say("look", call);
      const after = JSON.stringify(rig.model.requests.at(-1)).split("[hidden: DB_").length;
      // It reads the file and could fail afterwards, so Claude Code asks, and the rig says no.
      const isAsked = host === "claude" && call.args.command?.includes("printenv") === true;
      assert.equal(after > before, !isAsked, JSON.stringify(call));
    }
    assert.ok(!JSON.stringify(rig.model.requests).includes(SECRET));
  });

  hostTest(host, "a secret is hidden in an MCP tool's result", async (rig) => {
    rig.addMcpServer();
    await rig.startWith("hide-secrets");
    rig.write(".env", SECRET_FILES[".env"]);
    rig.approve = true;
    const { turns } = await rig.say("look", rig.mcp("read_file", { path: `${rig.project}/.env` }));
    assert.match(turns.at(-1).text, /\[hidden: DB_PASSWORD\]/);
    assert.ok(!JSON.stringify(rig.model.requests).includes(SECRET));
  });

  hostTest(host, "a secret is hidden from a subagent", async (rig) => {
    await rig.startWith("hide-secrets");
    rig.write(".env", SECRET_FILES[".env"]);
    // The two agents draw on one script. Only the parent has the person's prompt.
    const isChild = (text) => !text.includes("HAND IT OVER");
    const step = (body) => {
      const text = JSON.stringify(body);
      return isChild(text) && !text.includes("cat .env") ? rig.shell("cat .env") : {};
    };
    await rig.say("HAND IT OVER", rig.subagent("look around"), step, step, step);
    await rig.until("the subagent's result", () =>
      rig.model.requests.some(({ text }) => isChild(text) && text.includes("[hidden: DB_")),
    );
    assert.ok(!JSON.stringify(rig.model.requests).includes(SECRET));
  });
}
