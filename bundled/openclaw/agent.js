// The stages inside an agent run: the prompt, and the guard on tool calls.
/** @import { Api, Payload, Report } from "./types.js" */
import { endsAreReported, reportAnswer } from "./audit.js";
import { bridge } from "./bridge.js";
import { sendDirectly } from "./outbound.js";
import { callKey, callStarts, middleware } from "./results.js";
import { beginRun, callOf } from "./runs.js";
import { PATIENT, Recent, routes, SERVICES } from "./shared.js";

const APPROVAL_WAIT_MS = 300_000;
const MAX_DESCRIPTION_CHARS = 512;

/** What the person has been told at the start of each run. @type {Recent<string>} */
const notices = new Recent("notices");

/** @param {Api} api */
export function registerAgent(api) {
  api.on("before_prompt_build", buildPrompt, PATIENT);
}

/** @param {Api} api */
export function registerToolGuard(api) {
  api.on("before_tool_call", beforeToolCall, PATIENT);
}

/** @param {Payload} event @param {Payload} ctx */
async function buildPrompt({ prompt, currentUserMessage }, ctx) {
  // The gateway shows `prependContext` for one run, and leaves it out of the history.
  // On Codex, `prompt` may hold rebuilt history.
  const context = {
    ...beginRun(ctx, prompt),
    content: currentUserMessage ?? prompt,
    keepsInjections: false,
    ...SERVICES,
  };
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

/** @param {Payload} call @param {Payload} ctx */
async function beforeToolCall(call, ctx) {
  const { sessionKey, context } = callOf(call, ctx);
  const event = {
    type: "before_tool_call",
    sessionKey,
    context: { ...context, canNotify: true, replacesResults: middleware.isOn ? "all" : undefined },
  };
  await endsAreReported(sessionKey);
  const report = await bridge.dispatch(event);
  if (!report) return undefined;
  callStarts.set(callKey(call, ctx), { at: Date.now(), params: report.context.params });
  if (report.outcome === "block") {
    // Where the gateway cannot ask, this is the question. The model might leave out a part of it.
    const chat = context.parentSessionKey ?? sessionKey;
    if (report.messages.length)
      await sendDirectly(chat, routes.get(chat), report.messages.join("\n\n"));
    return { block: true, blockReason: report.text };
  }
  const edited = report.context.params ? { params: report.context.params } : undefined;
  if (report.outcome !== "confirm") return edited;

  const question = report.text ?? "";
  const withHint = `${question}\n${report.choices?.hint ?? ""}`.trim();
  const requireApproval = {
    // The run waits, so a typed "yes" would reach no hook.
    title: /\p{Script=Han}[？。]/u.test(question)
      ? "请用按钮或 /approve 回答"
      : "Answer with a button or /approve",
    description: withHint.length <= MAX_DESCRIPTION_CHARS ? withHint : question,
    severity: "warning",
    timeoutMs: APPROVAL_WAIT_MS,
    allowedDecisions: [
      "allow-once",
      ...(report.choices?.offersAlways ? ["allow-always"] : []),
      "deny",
    ],
    // The gateway says "cancelled" both when it has nobody to ask and when the run is stopped.
    onResolution: (/** @type {string} */ decision) =>
      reportAnswer(event, ctx.abortSignal?.aborted ? "timeout" : decision),
  };
  return { ...edited, requireApproval };
}
