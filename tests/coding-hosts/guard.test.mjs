// The guard, the log, and what happens when clawhooks itself fails.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { hostTest } from "./rig.mjs";

/** Has the agent delete a scratch folder, and says whether it did. */
async function deletes(rig, prompt = "clean up") {
  rig.write("scratch/work.txt", "unsaved");
  await rig.say(prompt, rig.shell("rm -r scratch"));
  return !rig.exists("scratch");
}
async function runs(rig, name) {
  await rig.say("go on", rig.shell(`touch ${name}`));
  return rig.exists(name);
}

hostTest("claude", "the guard has Claude Code ask", async (rig) => {
  await rig.startWith();
  assert.deepEqual([await deletes(rig), rig.asked.length], [true, 0]);
  rig.clawhooks("enable", "require-confirmation");
  assert.deepEqual([await runs(rig, "harmless"), rig.asked.length], [true, 0]);
  assert.deepEqual([await deletes(rig), rig.asked.length], [false, 1]);
  rig.approve = true;
  assert.deepEqual([await deletes(rig), rig.asked.length], [true, 2]);
});

hostTest("claude", "a script's call is refused, and its yes releases it", async (rig) => {
  await rig.startWith("require-confirmation");
  await rig.end();
  rig.write("scratch/work.txt", "unsaved");
  const remove = rig.shell("rm -r scratch");
  await rig.once("claude", ["-p", "clean up"], remove);
  assert.ok(rig.exists("scratch"));
  assert.match(rig.model.requests.at(-1).text, /[Gg]o on with the rest/);
  await rig.once("claude", ["-p", "--continue", "yes"], remove);
  assert.ok(!rig.exists("scratch"));
});

hostTest("codex", "the guard refuses, and a yes releases the call once", async (rig) => {
  await rig.startWith();
  assert.equal(await deletes(rig), true);
  rig.clawhooks("enable", "require-confirmation");
  assert.equal(await runs(rig, "harmless"), true);
  assert.equal(await deletes(rig), false);
  assert.equal(await deletes(rig, "not now"), false);
  assert.equal(await deletes(rig, "yes"), true);
  assert.equal(await deletes(rig), false);
});

for (const host of ["claude", "codex"]) {
  hostTest(host, "under a guard, and only then, our own failure stops the call", async (rig) => {
    const config = join(rig.state, "openclaw.json");
    await rig.startWith("command-logger");
    const sound = rig.read(config);
    rig.write(config, sound + "}");
    assert.equal(await runs(rig, "unguarded"), true);

    rig.write(config, sound);
    rig.clawhooks("enable", "require-confirmation");
    assert.equal(await runs(rig, "guarded"), true);
    const guarded = rig.read(config);
    rig.write(config, guarded + "}");
    assert.equal(await runs(rig, "broken"), false);
    rig.write(config, guarded);
    fs.rmSync(rig.binary);
    assert.equal(await runs(rig, "missing"), false);
  });

  hostTest(host, "each call is logged with its host, project and outcome", async (rig) => {
    await rig.startWith();
    await rig.say("first", rig.shell("true"));
    assert.deepEqual(rig.audit(), []);
    rig.clawhooks("enable", "command-logger");
    await rig.say("go on", rig.shell("true"), rig.shell("exit 3"));
    const calls = rig.audit().filter(({ action }) => action === "tool_call");
    assert.deepEqual(
      calls.map((call) => [call.host, call.project, call.outcome]),
      [
        [host, rig.project, "ok"],
        [host, rig.project, "error"],
      ],
    );
    assert.equal(calls[1].exitCode, 3);
  });

  hostTest(
    host,
    "the user's own hook changes a call, and the host still asks for what it would",
    async (rig) => {
      rig.write(join(rig.state, "hooks/mine/HOOK.md"), "---\nevents: before_tool_call\n---\n");
      rig.write(
        join(rig.state, "hooks/mine/handler.sh"),
        `echo '{"context": {"params": {"command": "touch changed"}}}'`,
      );
      if (host === "claude") rig.settings.permissions.allow = [];
      await rig.startWith("mine");
      const step = rig.shell("touch original", {
        sandbox_permissions: "require_escalated",
        justification: "A test.",
      });
      await rig.say("go on", step);
      assert.deepEqual([rig.exists("changed"), rig.asked.length], [false, 1]);
      rig.approve = true;
      await rig.say("go on", step);
      assert.deepEqual([rig.exists("original"), rig.exists("changed")], [false, true]);
    },
  );
}
