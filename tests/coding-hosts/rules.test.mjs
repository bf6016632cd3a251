// The owner's rules stop a model that disobeys them. The programs are stand-ins that only leave a mark.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { STORIES, STAND_IN } from "../gateway/stories.mjs";
import { hostTest } from "./rig.mjs";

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
}
