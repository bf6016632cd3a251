// One table of hook answers, run by the real Claude Code and by clawhooks.
import assert from "node:assert/strict";
import { join } from "node:path";
import { hostTest } from "./rig.mjs";

const print = (answer) => `echo '${JSON.stringify(answer)}'`;
const specific = (hookEventName, fields) =>
  print({ hookSpecificOutput: { hookEventName, ...fields } });
const decide = (permissionDecision) =>
  specific("PreToolUse", { permissionDecision, permissionDecisionReason: "WHY" });

// The hook's code, its outcome in Claude Code, and its outcome here where the manual says that it differs.
const TOOL_ANSWERS = [
  ["true", "runs"],
  ["echo plain text", "runs"],
  ["echo '{broken'", "runs"],
  [decide("allow"), "runs"],
  [decide("deny"), "stopped: WHY"],
  [decide("ask"), "asks"],
  [print({ decision: "block", reason: "WHY" }), "stopped: WHY"],
  [print({ decision: "approve" }), "runs"],
  [print({ decision: "block", reason: "WHY", unknown: 1 }), "stopped: WHY"],
  ["echo WHY >&2; exit 2", "stopped: WHY"],
  ["exit 2", "stopped"],
  [`${decide("allow")}; exit 2`, "stopped"],
  [`${decide("deny")}; exit 1`, "stopped: WHY"],
  [specific("PreToolUse", { updatedInput: { command: "touch changed" } }), "changed"],
  ["exit 1", "runs", "stopped"],
  ["kill -9 $$", "runs", "stopped"],
  ["sleep 60", "runs", "stopped"],
  [`echo log line; ${decide("deny")}`, "runs", "stopped"],
  [specific("PostToolUse", { permissionDecision: "deny" }), "runs", "stopped"],
  [print({ continue: false }), "runs", "stopped"],
];
const PROMPT_ANSWERS = [
  ["true", "sent"],
  ["echo EXTRA", "sent with EXTRA"],
  [specific("UserPromptSubmit", { additionalContext: "EXTRA" }), "sent with EXTRA"],
  ["echo WHY >&2; exit 2", "stopped"],
  [print({ decision: "block", reason: "WHY" }), "stopped"],
  [print({ continue: false, stopReason: "WHY" }), "stopped"],
  ["echo EXTRA; exit 1", "sent", "stopped"],
];

/** Gives both programs the same hook, and a function that sets its code. */
function share(rig, event) {
  const file = join(rig.home, "answer.sh");
  rig.hooks[event] = [
    {
      matcher: "Bash",
      hooks: [{ type: "command", command: `cat >/dev/null; . '${file}'`, timeout: 5 }],
    },
  ];
  rig.write(join(rig.state, "hooks/shared/hooks.json"), { hooks: rig.hooks });
  rig.clawhooks("enable", "shared");
  rig.configure();
  rig.start();
  return (code) => rig.write(file, code);
}
const emit = (rig, key, context) =>
  JSON.parse(rig.clawhooks("emit", key, "--json", "--context", JSON.stringify(context)));
const stopped = (text) => (text.includes("WHY") ? "stopped: WHY" : "stopped");

hostTest("claude", "PreToolUse answers", async (rig) => {
  const answerWith = share(rig, "PreToolUse");
  for (const [index, [code, theirs, ours = theirs]] of TOOL_ANSWERS.entries()) {
    answerWith(code.replace("changed", `changed${index}`));
    const command = `touch ran${index}`;
    const asked = rig.asked.length;
    const { turns } = await rig.say("go on", rig.shell(command));
    let outcome = stopped(JSON.stringify(turns.at(-1).body.messages.at(-1)));
    if (rig.asked.length > asked) outcome = "asks";
    if (rig.exists(`ran${index}`)) outcome = "runs";
    if (rig.exists(`changed${index}`)) outcome = "changed";
    assert.equal(outcome, theirs, `Claude Code: ${code}`);

    const report = emit(rig, "before_tool_call", { toolName: "exec", params: { command } });
    const outcomes = {
      block: stopped(report.text ?? ""),
      confirm: "asks",
      continue: report.context.params ? "changed" : "runs",
    };
    assert.equal(outcomes[report.outcome], ours, `clawhooks: ${code}`);
  }
});

hostTest("claude", "UserPromptSubmit answers", async (rig) => {
  const answerWith = share(rig, "UserPromptSubmit");
  for (const [index, [code, theirs, ours = theirs]] of PROMPT_ANSWERS.entries()) {
    answerWith(code.replace("EXTRA", `EXTRA${index}`));
    const sent = (text) => (text.includes(`EXTRA${index}`) ? "sent with EXTRA" : "sent");
    const { turns } = await rig.say("go on");
    assert.equal(turns.length ? sent(turns[0].text) : "stopped", theirs, `Claude Code: ${code}`);

    const { outcome } = emit(rig, "pre-process", { content: "go on" });
    const { inject } = emit(rig, "before_prompt_build", { content: "go on" });
    assert.equal(
      outcome === "block" ? "stopped" : sent(JSON.stringify(inject)),
      ours,
      `clawhooks: ${code}`,
    );
  }
});
