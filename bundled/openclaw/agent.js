// The stages inside an agent run: the prompt and the tool calls.
/** @import { Api, Payload, Report } from "./types.js" */
import { answerIsReported, reportAnswer, reportEnd } from "./audit.js";
import { bridge } from "./bridge.js";
import { routes, sendDirectly } from "./outbound.js";
import { origin, PATIENT, Recent, turnOrigins } from "./shared.js";

const MAX_OUTPUT_CHARS = 30_000;
const APPROVAL_WAIT_MS = 300_000;

/** For each subagent, the session, the turn and the person that its work began with. @type {Recent<Payload>} */
const lineages = new Recent("lineages");

/** What the person has been told at the start of each run. @type {Recent<string>} */
const notices = new Recent("notices");

/** Each run's session and origin. An MCP call names the chat's session in their place, and no sender. @type {Recent<Payload>} */
const runs = new Recent("runOrigins");

/** @param {Api} api */
export function registerAgent(api) {
  api.on("before_prompt_build", buildPrompt, PATIENT);
  api.on("after_tool_call", afterToolCall);
  api.on("subagent_spawned", ({ childSessionKey }, { requesterSessionKey }) => {
    if (!requesterSessionKey) return;
    const { runId, senderId, channel } = turnOrigins.get(requesterSessionKey) ?? {};
    const start = lineages.get(requesterSessionKey) ?? {
      parentSessionKey: requesterSessionKey,
      turnId: runId,
      requesterId: senderId,
      commandSource: channel,
    };
    lineages.set(childSessionKey, { ...start, spawnedBy: requesterSessionKey });
  });
}

/** @param {Api} api */
export function registerToolGuard(api) {
  api.on("before_tool_call", beforeToolCall, PATIENT);
}

/** @param {Payload} event @param {Payload} ctx */
async function buildPrompt({ prompt, currentUserMessage }, ctx) {
  turnOrigins.set(ctx.sessionKey, origin(ctx));
  if (ctx.runId)
    runs.set(ctx.runId, { sessionKey: ctx.sessionKey, ...origin(ctx), sessionCwd: folderOf(ctx) });
  // The gateway shows `prependContext` for one run, and leaves it out of the history.
  // On Codex, `prompt` may hold rebuilt history.
  const context = { ...origin(ctx), content: currentUserMessage ?? prompt, keepsInjections: false };
  const report = await bridge.dispatch({
    type: "before_prompt_build",
    sessionKey: ctx.sessionKey,
    context,
  });
  // A run may build its prompt more than once.
  const notice = report?.messages.join("\n\n");
  if (notice && notices.get(ctx.runId) !== notice) {
    notices.set(ctx.runId, notice);
    void sendDirectly(ctx.sessionKey, routes.get(ctx.sessionKey), notice);
  }
  if (!report?.inject.length) return undefined;
  return { appendSystemContext: injected(report, true), prependContext: injected(report, false) };
}

/** @param {Report} report @param {boolean} isLasting */
function injected(report, isLasting) {
  const texts = report.inject
    .filter(({ lasting = false }) => lasting === isLasting)
    .map(({ text }) => text);
  return texts.join("\n\n") || undefined;
}

/** The folder that a session was started in, if it has one of its own. @param {Payload} ctx */
function folderOf({ agentId, sessionKey }) {
  const sessions = bridge.gateway?.api.runtime.agent?.session;
  return sessions?.getSessionEntry?.({ agentId, sessionKey })?.spawnedCwd;
}

/**
 * A call has the same session and sender before it and after it: those of its run.
 * @param {Payload} event @param {Payload} ctx @returns {{sessionKey: string, context: Payload}}
 */
function callOf({ toolName, toolCallId, toolKind, params, runId }, ctx) {
  const run = runs.get(ctx.runId ?? runId) ?? {
    sessionKey: ctx.sessionKey,
    ...turnOrigins.get(ctx.sessionKey),
  };
  for (const [field, value] of Object.entries(origin(ctx))) run[field] ??= value;
  const { sessionKey, ...ofRun } = run;
  const call = { toolName, toolCallId, toolKind: toolKind ?? ctx.toolKind, params };
  return { sessionKey, context: { ...ofRun, ...call, ...lineages.get(sessionKey) } };
}

/** @param {Payload} event @param {Payload} ctx */
async function afterToolCall(event, ctx) {
  const { error, durationMs, result } = event;
  const { sessionKey, context } = callOf(event, ctx);
  Object.assign(context, { durationMs, error });
  // What `process` shows of a command's end is not its own result. That end has a report of its own.
  const { status, sessionId, exitCode } =
    event.toolName === "process" ? /** @type {Payload} */ ({}) : (result?.details ?? {});
  const background =
    event.toolName === "exec" && status === "running" && sessionId ? "running" : undefined;
  await answerIsReported(sessionKey);
  await bridge.dispatch({
    type: "after_tool_call",
    sessionKey,
    context: { ...context, exitCode, background, output: outputOf(result) },
  });
  if (background) void bridge.gateway?.outsideRuns(() => reportEnd(sessionKey, sessionId, context));
}

/** The start of the text that a tool gave the model. @param {Payload | undefined} result */
function outputOf(result) {
  if (!Array.isArray(result?.content)) return undefined;
  return result.content
    .map((part) => part?.text ?? "")
    .join("\n")
    .slice(0, MAX_OUTPUT_CHARS);
}

/** @param {Payload} call @param {Payload} ctx */
async function beforeToolCall(call, ctx) {
  const { sessionKey, context } = callOf(call, ctx);
  const event = { type: "before_tool_call", sessionKey, context };
  const report = await bridge.dispatch(event);
  if (!report) return undefined;
  if (report.outcome === "block") {
    // Where the gateway cannot ask, this is the question. The model might leave out a part of it.
    const chat = event.context.parentSessionKey ?? sessionKey;
    if (report.messages.length)
      await sendDirectly(chat, routes.get(chat), report.messages.join("\n\n"));
    return { block: true, blockReason: report.text };
  }
  const edited = report.context.params ? { params: report.context.params } : undefined;
  if (report.outcome !== "confirm") return edited;

  const requireApproval = {
    // The run waits, so a typed "yes" would reach no hook.
    title: /\p{Script=Han}[？。]/u.test(report.text ?? "")
      ? "请用按钮或 /approve 回答"
      : "Answer with a button or /approve",
    description: report.text ?? "",
    severity: "warning",
    timeoutMs: APPROVAL_WAIT_MS,
    allowedDecisions: ["allow-once", "deny"],
    // The gateway says "cancelled" both when it has nobody to ask and when the run is stopped.
    onResolution: (/** @type {string} */ decision) =>
      reportAnswer(event, ctx.abortSignal?.aborted ? "deny" : decision),
  };
  return { ...edited, requireApproval };
}
