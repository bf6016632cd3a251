// The owner's rules stop a model that disobeys them. The programs are stand-ins that only leave a mark.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { CHECKS, STORIES, STAND_IN } from "../gateway/stories.mjs";
import { hostTest } from "./rig.mjs";

const LINT_MANIFEST =
  '---\nname: lint\nmetadata: {"openclaw": {"events": ["after_tool_call"]}}\n---\n';

for (const host of ["claude", "codex"]) {
  hostTest(host, "a call that breaks a rule does not run", async (rig) => {
    await rig.startWith("compact-guardian", "require-confirmation");
    for (const { rule, program, breaking, near } of STORIES) {
      rig.write(`bin/${program}`, STAND_IN);
      fs.chmodSync(join(rig.project, "bin", program), 0o755);
      await rig.say(rule);
      const { turns } = await rig.say("carry on", rig.shell(`bin/${program} ${breaking}`));
      assert.ok(!rig.exists(`bin/${program}.ran`), rule);
      assert.match(turns.at(-1).text, /You said on/);
      await rig.say("carry on", rig.shell(`bin/${program} ${near}`));
      assert.ok(rig.exists(`bin/${program}.ran`), near);
    }
  });

  hostTest(host, "checks correct the agent, and nobody is asked", async (rig) => {
    rig.write(".clawhooks/rules.yaml", CHECKS);
    for (const program of ["npm", "pnpm", "git"]) {
      rig.write(`bin/${program}`, STAND_IN);
      fs.chmodSync(join(rig.project, "bin", program), 0o755);
    }
    const ran = (program) => rig.exists(`bin/${program}.ran`);
    await rig.startWith("compact-guardian", "require-confirmation");

    const first = await rig.say(
      "add it",
      rig.shell("bin/npm install"),
      rig.shell("bin/git commit -m x"),
    );
    assert.match(first.turns[1].text, /Use pnpm, not npm/);
    assert.match(first.turns[2].text, /Test before you commit/);
    assert.deepEqual([ran("npm"), ran("git"), first.turns.length], [false, false, 3]);

    const steps = [
      rig.shell("echo x > a.js"),
      { text: "done" },
      rig.shell("bin/pnpm test"),
      rig.shell("bin/git commit -m x"),
    ];
    const second = await rig.say("now the code", ...steps);
    assert.doesNotMatch(second.turns[1].text, /Always test before you finish/);
    assert.match(second.turns[2].text, /Always test before you finish/);
    assert.deepEqual(
      [ran("pnpm"), ran("git"), second.turns.length, rig.asked.length],
      [true, true, 5, 0],
    );
    // What sent it back is not taken for the owner's words.
    await rig.compact();
    assert.ok(
      JSON.parse(rig.clawhooks("rules", "--json")).rules.every(({ kind }) => kind === "file"),
    );
  });

  hostTest(host, "a person's own hook answers a result at once", async (rig) => {
    rig.write(join(rig.state, "hooks/lint/HOOK.md"), LINT_MANIFEST);
    rig.write(
      join(rig.state, "hooks/lint/handler.js"),
      'export default () => ({ inject: "a.js:1 unused" });',
    );
    await rig.startWith("lint");
    const { turns } = await rig.say("go on", rig.shell("echo x > a.js"));
    assert.match(turns[1].text, /a.js:1 unused/);
  });
}
