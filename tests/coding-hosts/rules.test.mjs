// The owner's rules stop a model that disobeys them. The programs are stand-ins that only leave a mark.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { CHECKS, LEARNED, STORIES, STAND_IN } from "../gateway/stories.mjs";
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

  hostTest(host, "the agent records a rule, with no dialog and in the sandbox", async (rig) => {
    if (host === "claude") rig.settings.permissions.allow = [];
    await rig.startWith("compact-guardian", "require-confirmation");
    const rule = "Hands off the cron jobs, I finally got them working.";
    const add = `clawhooks rules add '${JSON.stringify({ says: rule, act: ["schedule"] })}'`;
    const { turns, output } = await rig.say(
      rule,
      rig.shell("clawhooks rules add --help"),
      rig.shell(add),
    );
    assert.match(turns[0].text, /record it once with/);
    assert.match(turns[1].text, /A check is a JSON object/);
    assert.match(turns[2].text, /Checks kept: 1/);
    assert.match(JSON.stringify(output), /Rule kept. I will ask before changing a scheduled job/);
    assert.equal(rig.asked.length, 0);
    await rig.clear();
    assert.match(
      rig.clawhooks("rules"),
      /for the whole project.*asks every time before changing a scheduled job/,
    );
  });

  hostTest(host, "the instruction file is learned in a session, and from a shell", async (rig) => {
    rig.write("AGENTS.md", LEARNED.lines[0]);
    await rig.startWith("require-confirmation");
    assert.match(
      JSON.stringify((await rig.say("hello")).output),
      /Not yet read for rules to enforce: AGENTS.md/,
    );
    const answer = `clawhooks rules add - <<'EOF'\n${JSON.stringify([LEARNED.checks[0]])}\nEOF`;
    const command = host === "claude" ? "/clawhooks:rules learn" : "$rules learn";
    const { turns } = await rig.say(
      command,
      rig.shell("clawhooks rules learn --request"),
      rig.shell(answer),
    );
    assert.match(turns[0].text, /rules learn --request/);
    assert.match(turns[1].text, /Answer with one JSON list/);

    rig.write("AGENTS.md", LEARNED.lines.join("\n"));
    const [text, before] = [JSON.stringify([LEARNED.checks[1]]), rig.model.requests.length];
    rig.model.side = text;
    const learned = await rig.once(rig.binary, ["rules", "learn", "--yes"], rig.shell("true"), {
      text,
    });
    assert.match(learned.stdout, /1 new rule enforced/, learned.stderr);
    const requests = rig.model.requests.slice(before);
    // Codex always has its tool for scripts, in which there is then no shell.
    if (host === "codex") assert.match(requests[1].text, /exec_command is not a function/);
    else assert.deepEqual([requests.length, requests[0].body.tools], [1, []]);
    assert.doesNotMatch(requests[0].text, /record it once/);
    assert.deepEqual(
      JSON.parse(rig.clawhooks("rules", "--json")).rules.map(({ enforced }) => enforced),
      [true, true],
    );
  });

  hostTest(host, "a script's prompt makes no rule beyond its session", async (rig) => {
    await rig.startWith("compact-guardian", "require-confirmation");
    const prompt = "You are a reviewer. Never modify any files.";
    const args = host === "claude" ? ["-p", prompt] : ["exec", "--skip-git-repo-check", prompt];
    await rig.once(host, args, rig.shell("touch first"));
    await rig.say("now do the work", rig.shell("touch second"));
    assert.deepEqual([rig.exists("first"), rig.exists("second")], [false, true]);
  });
}
