// on-error for a model's failures. Those of tools and hooks are seen by serve itself.
/** @import { Api, Payload, Report } from "./types.js" */
import { randomUUID } from "node:crypto";
import { bridge } from "./bridge.js";
import { sendDirectly } from "./outbound.js";
import { inLanguageOf, isOurs, origin, PATIENT, Recent, routes } from "./shared.js";

/** The gateway may still recover by itself, by compacting or with another model. It has this long to start. */
const RECOVERY_MS = 3000;
const RETRYING = ["That failed, so I am trying again.", "出错了，正在重试。"];
const GAVE_UP = ["It failed again.", "重试仍然失败。"];

/** @typedef {{context: Payload, route?: Payload, timer: NodeJS.Timeout}} Failure */
/** Each session's failed run, until it is told of. @type {Recent<Failure>} */
const failures = new Recent("failures");
/** What is known of each run, by its id. @type {Recent<{content?: string, sender?: Payload, toolsRan?: boolean, retryRoute?: Payload}>} */
const runs = new Recent("runs");

/** @param {Api} api */
export function registerErrors(api) {
  // A run that recovers builds its prompt again, with the gateway's own words, so the first value stays.
  const learn = (/** @type {string} */ runId, /** @type {Payload} */ facts) =>
    runs.set(runId, { ...facts, ...runs.get(runId) });
  api.on("before_prompt_build", ({ prompt }, ctx) =>
    learn(ctx.runId, { content: prompt, sender: { senderId: ctx.senderId, channel: ctx.channel } }),
  );
  api.on("after_tool_call", (_event, { runId }) => learn(runId, { toolsRan: true }));

  api.on("agent_end", ({ messages }, ctx) => {
    forget(ctx.sessionKey);
    /** @type {Payload[]} */
    const turn = messages.slice(
      messages.findLastIndex((/** @type {Payload} */ message) => message.role === "user") + 1,
    );
    if (turn.at(-1)?.stopReason !== "error") return;
    const {
      content,
      sender,
      retryRoute,
      toolsRan = turn.some((message) => message.role === "toolResult"),
    } = runs.get(ctx.runId) ?? {};
    const canRetry =
      content && ctx.trigger === "user" && !isOurs(ctx.sessionKey) ? undefined : false;
    const context = {
      ...origin(ctx),
      ...sender,
      source: "model",
      error: turn.at(-1)?.errorMessage,
      content,
      toolsRan,
      canRetry,
    };
    // Cron runs and retries deliver no error reply that could tell us the failure is final.
    const tellLater = async () => {
      const report = await tell(ctx.sessionKey);
      if (retryRoute && report?.outcome !== "retry")
        await sendDirectly(
          ctx.sessionKey,
          retryRoute,
          report?.text ?? inLanguageOf(ctx.sessionKey, GAVE_UP),
        );
    };
    failures.set(ctx.sessionKey, {
      context,
      route: retryRoute ?? routes.get(ctx.sessionKey),
      timer: setTimeout(tellLater, RECOVERY_MS).unref(),
    });
  });
  for (const sign of ["model_call_started", "before_compaction"])
    api.on(sign, (_event, ctx) => forget(ctx.sessionKey));

  const onErrorReply = async (/** @type {Payload} */ { payload }, /** @type {Payload} */ ctx) => {
    const report = payload.isError ? await tell(ctx.sessionKey) : undefined;
    // Cancelling the reply would bring a generic failure notice in its place.
    const text =
      report?.outcome === "retry" ? inLanguageOf(ctx.sessionKey, RETRYING) : report?.text;
    return text ? { payload: { ...payload, text } } : undefined;
  };
  api.on("reply_payload_sending", onErrorReply, PATIENT);
}

/** @param {string} sessionKey */
function forget(sessionKey) {
  clearTimeout(failures.take(sessionKey)?.timer);
}

/** @param {string} sessionKey @returns {Promise<Report | undefined>} */
async function tell(sessionKey) {
  const { context, route } = failures.get(sessionKey) ?? {};
  forget(sessionKey);
  const report = context && (await bridge.dispatch({ type: "on-error", sessionKey, context }));
  if (context && report?.outcome === "retry" && bridge.gateway) {
    const { api, outsideRuns } = bridge.gateway;
    const runId = randomUUID();
    runs.set(runId, {
      content: context.content,
      sender: { senderId: context.senderId, channel: context.channel },
      retryRoute: route,
    });
    // The gateway refuses a run that is started from inside the failed one.
    const run = async () =>
      api.runtime.subagent.run({
        sessionKey,
        message: context.content,
        deliver: true,
        idempotencyKey: runId,
      });
    outsideRuns(run).catch((error) => bridge.warn(`the retry did not start: ${error}`));
  }
  return report;
}
