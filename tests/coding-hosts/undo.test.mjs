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

  hostTest(host, "what a script did in a turn is undone with a yes", async (rig) => {
    await rig.startWith("undo");
    rig.write("work.txt", "unsaved");
    rig.write("job.sh", "echo broken > work.txt; echo made > made.txt");
    await rig.say("run the job", rig.shell("sh job.sh"));
    assert.equal(rig.read("work.txt"), "broken\n");
    await rig.say(`${command} turn`);
    await rig.say("yes");
    assert.deepEqual([rig.read("work.txt"), rig.exists("made.txt")], ["unsaved", false]);
    const before = rig.model.requests.length;
    await rig.say("go on");
    assert.match(JSON.stringify(rig.model.requests.slice(before)), /had changes undone/);
  });
}
