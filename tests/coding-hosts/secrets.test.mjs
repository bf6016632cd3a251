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
}
