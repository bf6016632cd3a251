// The end of a tool call. Hooks hear of it before the model does where they may add to its result.
/** @import { Api, Payload } from "./types.js" */
import { answerIsReported, reportEnd } from "./audit.js";
import { bridge } from "./bridge.js";
import { callOf } from "./runs.js";
import { Recent, shared } from "./shared.js";

const MAX_OUTPUT_CHARS = 30_000;

/** Whether results pass through us before the model reads them. */
export const middleware = shared("middleware", () => ({ isOn: false }));
/** When each call began, and its arguments if a hook rewrote them. @type {Recent<Payload>} */
export const callStarts = new Recent("callStarts");
/** The calls that were reported before the model got their result. @type {Recent<boolean>} */
const reportedEarly = new Recent("reportedEarly");
/** For each run, the text for the model that goes with its next result. @type {Recent<string[]>} */
const additions = new Recent("additions");

/** @param {Payload} call @param {Payload} ctx */
export const callKey = ({ toolCallId, runId }, ctx) => `${ctx.runId ?? runId} ${toolCallId}`;

/** @param {Api} api */
export function registerResults(api) {
  // With any middleware, the gateway cuts each text of a result at 100,000 characters.
  const canAdd = Boolean(bridge.listeners.addsToResults && api.registerAgentToolResultMiddleware);
  middleware.isOn = canAdd;
  if (canAdd)
    api.registerAgentToolResultMiddleware?.(beforeModelReads, { runtimes: ["openclaw", "codex"] });
  api.on("after_tool_call", async (event, ctx) => {
    if (reportedEarly.take(callKey(event, ctx))) return;
    // The result of a call inside `tool_call` reaches the model as a part of the outer one's.
    await report(event, ctx, canAdd && Boolean(event.toolCallId?.includes(":")));
  });
}

/** @param {Payload} call @param {Payload} ctx */
async function beforeModelReads({ toolName, toolCallId, args, isError, result }, ctx) {
  const key = callKey({ toolCallId }, ctx);
  const { at, params = args } = callStarts.take(key) ?? {};
  reportedEarly.set(key, true);
  const durationMs = at ? Date.now() - at : result?.details?.durationMs;
  const error = isError ? (result?.details?.error ?? outputOf(result) ?? "it failed") : undefined;
  const call = { toolName, toolCallId, params, durationMs, error, result };
  const replaced = await report(call, ctx, true, result);
  const texts = additions.take(ctx.runId) ?? [];
  if (!texts.length && !replaced) return undefined;
  const shown = replaced ?? result;
  return {
    result: {
      ...shown,
      content: [...shown.content, ...texts.map((text) => ({ type: "text", text }))],
    },
  };
}

/**
 * @param {Payload} event @param {Payload} ctx @param {boolean} takesInjections
 * @param {Payload} [replaceable] the result, if the model has not got it yet
 * @returns {Promise<Payload | undefined>} what a hook has made of that
 */
async function report(event, ctx, takesInjections, replaceable) {
  const { error, durationMs, result } = event;
  const { sessionKey, context } = callOf(event, ctx);
  Object.assign(context, { durationMs, error });
  // What `process` shows of a command's end is not its own result. That end has a report of its own.
  const { status, sessionId, exitCode } =
    event.toolName === "process" ? /** @type {Payload} */ ({}) : (result?.details ?? {});
  const background =
    event.toolName === "exec" && status === "running" && sessionId ? "running" : undefined;
  if (status === "skipped") context.skipped = true;
  await answerIsReported(sessionKey);
  const answer = await bridge.dispatch({
    type: "after_tool_call",
    sessionKey,
    context: {
      ...context,
      exitCode,
      background,
      output: outputOf(result),
      result: replaceable,
      takesInjections,
    },
  });
  const runId = ctx.runId ?? event.runId;
  if (answer?.inject.length)
    additions.set(runId, [
      ...(additions.get(runId) ?? []),
      ...answer.inject.map(({ text }) => text),
    ]);
  if (background) void bridge.gateway?.outsideRuns(() => reportEnd(sessionKey, sessionId, context));
  return replaceable && answer?.context.result;
}

/** The start of the text that a tool gave the model. @param {Payload | undefined} result */
function outputOf(result) {
  if (!Array.isArray(result?.content)) return undefined;
  return result.content
    .map((part) => part?.text ?? "")
    .join("\n")
    .slice(0, MAX_OUTPUT_CHARS);
}
