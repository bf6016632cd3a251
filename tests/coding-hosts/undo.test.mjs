// What the agent's call destroys comes back.
import assert from "node:assert/strict";
import { hostTest } from "./rig.mjs";

for (const [host, command] of [
  ["claude", "/clawhooks:undo"],
  ["codex", "$undo"],
]) {
  hostTest(host, "a deleted folder comes back from the chat", async (rig) => {
    await rig.startWith("undo");
    rig.write("scratch/work.txt", "unsaved");
    await rig.say("clean up", rig.shell("rm -r scratch"));
    assert.ok(!rig.exists("scratch"));
    await rig.say(`${command} last yes`);
    assert.equal(rig.read("scratch/work.txt"), "unsaved");
  });
}
