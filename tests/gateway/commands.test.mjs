// Command hooks, and hooks in Claude Code's format, in a real gateway.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { connectOperator, talkPastCompaction } from "./operator.mjs";
import { count, createRig, OVERFLOW, textOf } from "./rig.mjs";

const rig = await createRig();
const PYTHON_GUARD = `import json, sys
if "git reset --hard" in json.load(sys.stdin)["context"]["params"]["command"]:
    print("PYTHON-SAYS-NO", file=sys.stderr)
    sys.exit(2)
`;
const group = (matcher, command) => [{ matcher, hooks: [{ type: "command", command }] }];

/** Has the agent discard an edit in a scratch repository. */
async function reset() {
  rig.write("workspace/scratch/file", "edited");
  const args = { command: "git reset --hard", workdir: join(rig.state, "workspace/scratch") };
  const { prompt } = await rig.say("undo it", {
    script: [{ tool: "exec", args }, { text: "done" }],
    expect: /done/,
  });
  return { prompt, file: rig.read("workspace/scratch/file") };
}
const switchHook = (verb, name) => rig.reloadAfter(() => rig.clawhooks(verb, name));

before(async () => {
  rig.write("workspace/scratch/file", "committed");
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: join(rig.state, "workspace/scratch"),
    });
  git("init", "-q");
  git("add", "file");
  git("commit", "-qm", "first");

  rig.write(
    "hooks/safety-net/hooks/hooks.json",
    JSON.stringify({
      hooks: { PreToolUse: group("Bash", `node '${process.env.SAFETY_NET}' hook --coding-cli`) },
    }),
  );
  rig.write("hooks/python-guard/HOOK.md", "---\nevents: before_tool_call\nmatcher: exec\n---\n");
  rig.write("hooks/python-guard/handler.py", PYTHON_GUARD);
  rig.write(
    "hooks/greeter/HOOK.md",
    '---\nmetadata: {"openclaw": {"events": ["command:new"]}}\n---\n',
  );
  rig.write("hooks/greeter/handler.sh", "echo SHELL-GREETING");
  const hooks = {
    SessionStart: group("compact", "echo AFTER-COMPACTION"),
    PostToolUse: group("Bash", 'cat >"$CLAUDE_PLUGIN_DATA/result"'),
  };
  rig.write("hooks/reminder/hooks.json", JSON.stringify({ hooks }));
  await rig.clawhooks("init", "--enable", "reminder,greeter,safety-net", "--yes");
  await rig.start();
});
after(() => rig.close());

test("cc-safety-net, unchanged, stops git reset --hard", async () => {
  const { prompt, file } = await reset();
  assert.equal(file, "edited");
  assert.match(prompt, /Safety Net/i);
});

test("with no guard it runs, and a PostToolUse hook sees its output", async () => {
  await switchHook("disable", "safety-net");
  assert.equal((await reset()).file, "committed");
  assert.match(
    JSON.parse(rig.read("clawhooks/data/reminder/result")).tool_response.stdout,
    /HEAD is now at/,
  );
});

test("a Python guard stops it", async () => {
  await switchHook("enable", "python-guard");
  const { prompt, file } = await reset();
  assert.equal(file, "edited");
  assert.match(prompt, /PYTHON-SAYS-NO/);
});

test("SessionStart text is in the first request after a compaction, and not before", async () => {
  const operator = await connectOperator(rig.config().gateway);
  await talkPastCompaction(rig, operator, "agent:main:main");
  operator.close();
  const { turns } = await rig.say("go on", {
    script: [OVERFLOW, { text: "done" }],
    expect: /done/,
  });
  assert.deepEqual(
    turns.slice(0, 2).map((turn) => count(textOf(turn), "AFTER-COMPACTION")),
    [0, 1],
  );
});

test("a shell hook runs once on the gateway's own event", async () => {
  const { replies } = await rig.say("/new", { expect: /SHELL-GREETING/ });
  assert.equal(count(replies.join("\n"), "SHELL-GREETING"), 1);
});
