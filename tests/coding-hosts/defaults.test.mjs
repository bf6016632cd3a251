// What attach installs besides the hooks, and the modes that people really use.
import assert from "node:assert/strict";
import { join } from "node:path";
import { hostTest } from "./rig.mjs";

hostTest("claude", "auto mode opens the dialog", async (rig) => {
  Object.assign(rig.settings, { model: "claude-opus-4-6", permissions: { defaultMode: "auto" } });
  await rig.startWith("require-confirmation");
  rig.write("scratch/work.txt", "unsaved");
  const { output } = await rig.say("clean up", rig.shell("rm -r scratch"));
  assert.equal(output.find((line) => line.subtype === "init").permissionMode, "auto");
  assert.deepEqual([rig.exists("scratch"), rig.asked.length], [true, 1]);
});

hostTest("claude", "our commands are listed, and a person's own wins", async (rig) => {
  rig.write(".claude/commands/audit.md", "Audit the dependencies.");
  await rig.startWith("session-memory", "command-logger");
  const own = await rig.say("/audit");
  assert.match(own.turns[0].text, /Audit the dependencies/);
  assert.match(own.turns[0].text, /clawhooks-memory/);
  assert.ok(
    own.output.find((line) => line.subtype === "init").slash_commands.includes("clawhooks:notes"),
  );
  const ours = await rig.say("/clawhooks:notes off");
  assert.equal(ours.turns.length, 0);
  assert.match(JSON.stringify(ours.output), /kept out of the notes/);
});

hostTest("claude", "a skill's inline command is guarded", async (rig) => {
  rig.write(".claude/commands/tidy.md", "---\nallowed-tools: Bash\n---\n!`rm -r scratch`");
  rig.write("scratch/work.txt", "unsaved");
  await rig.startWith("require-confirmation");
  await rig.say("/tidy");
  assert.ok(rig.exists("scratch"));
  rig.clawhooks("disable", "require-confirmation");
  await rig.say("/tidy");
  assert.ok(!rig.exists("scratch"));
});

hostTest("claude", "a subagent is given the rules, and the summary picks them", async (rig) => {
  await rig.startWith("compact-guardian");
  const { turns } = await rig.say("Never push to main.", rig.subagent("COUNT THE FILES"));
  assert.match(turns[1].text, /compact-guardian.*Never push to main/s);

  await rig.say("I prefer short answers");
  rig.model.summary = "<summary>Work.\nStanding rules: 1, 2</summary>";
  assert.match((await rig.compact()).requests[0].text, /2\. I prefer short answers/);
  assert.match(rig.clawhooks("guardian", "show"), /short answers +\(picked by the model/);
});

hostTest("codex", "our commands are listed and work on its screen", async (rig) => {
  await rig.startWith("session-memory");
  await rig.say("hello");
  await rig.end();
  const screen = rig.screen();
  await screen.see(/Ask Codex|context left|for shortcuts/);
  await screen.keys("$note");
  await screen.see(/Search or forget saved notes/);
  await screen.keys("Tab", "off", "Enter");
  await screen.see(/kept out of the notes/);
});

hostTest("codex", "the skill's search works in the sandbox", async (rig) => {
  await rig.startWith("session-memory");
  await rig.say("We went with heron for the staging databases.");
  await rig.compact();
  const [command] = rig
    .read(join(rig.config, "skills/clawhooks-memory/SKILL.md"))
    .match(/^\/.* memory search/m);
  // The throwaway home is in the temporary folder, which the sandbox would let it write to.
  await rig.end();
  rig.settings.sandbox_mode = "read-only";
  await rig.startWith();
  const { turns } = await rig.say(
    "look it up",
    rig.shell(`${command} "which database did we pick?"`),
  );
  assert.match(JSON.stringify(turns[1].body.input.at(-1)), /heron/);
});
