// A conversation leaves a note, and the project's next one hears of it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { count, hostTest } from "./rig.mjs";

const SAID = "The staging database is called heron.";

function notes(rig) {
  const dir = join(rig.state, "clawhooks/projects");
  const names = fs.readdirSync(dir, { recursive: true }).filter((name) => name.endsWith(".md"));
  return names.map((name) => rig.read(join(dir, name)));
}

for (const host of ["claude", "codex"]) {
  hostTest(host, "with session-memory off, a new conversation knows nothing", async (rig) => {
    await rig.startWith();
    await rig.say(SAID);
    await rig.clear();
    assert.equal(count((await rig.say("go on")).turns[0].text, SAID), 0);
  });

  hostTest(host, "/clear and exit each leave one note, and hand over once", async (rig) => {
    await rig.startWith("session-memory");
    await rig.say(SAID);
    await rig.clear();
    assert.equal(count((await rig.say("Now rename it to ibis.")).turns[0].text, SAID), 1);
    assert.equal(count((await rig.say("thanks")).turns[0].text, SAID), 1);
    assert.equal(notes(rig).length, 1);

    await rig.end();
    assert.deepEqual(
      notes(rig)
        .map((note) => note.includes("ibis"))
        .toSorted(),
      [false, true],
    );
    await rig.start();
    assert.match((await rig.say("go on")).turns[0].text, /rename it to ibis/);
    assert.deepEqual(fs.readdirSync(rig.project), []);
    assert.equal(rig.exists("../.openclaw"), false);
  });
}

hostTest("codex", "/new hands over before the old session's end is reported", async (rig) => {
  await rig.startWith("session-memory");
  await rig.say(SAID);
  await rig.clear("startup");
  assert.equal(count((await rig.say("go on")).turns[0].text, SAID), 1);
  await rig.end();
  assert.equal(notes(rig).filter((note) => note.includes(SAID)).length, 1);
});
