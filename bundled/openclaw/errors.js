// on-error for a model's failures. Those of tools and hooks are seen by serve itself.
/** @import { Api, Payload, Report } from "./types.js" */
import { randomUUID } from "node:crypto";
import { bridge } from "./bridge.js";
import { textOf } from "./inbound.js";
import { origin, PATIENT, Recent } from "./shared.js";

/** The gateway may still recover by itself, by compacting or with another model. It has this long to start. */
const RECOVERY_MS = 3000;
const RETRYING = "That failed, so I am trying again. 出错了，正在重试。";

/** @typedef {{context: Payload, timer: NodeJS.Timeout}} Failure */
/** Each session's failed run, until it is told of. @type {Recent<Failure>} */
const failures = new Recent("failures");
/** The message that each session last had a retry of. @type {Recent<string>} */
const retried = new Recent("retried");

/** @param {Api} api */
export function registerErrors(api) {
  api.on("agent_end", ({ messages }, ctx) => {
    forget(ctx.sessionKey);
    /** @type {Payload[]} */
    const turn = messages.slice(Math.max(0, messages.findLastIndex((/** @type {Payload} */ message) => message.role === "user")));
    if (turn.at(-1)?.stopReason !== "error") return;
    const content = textOf(turn[0]);
    const toolsRan = turn.some((message) => message.role === "toolResult");
    // A retry runs with the gateway's own rights, so it is only for the owner's messages.
    const mayRetry = turn[0].role === "user" && (turn[0].__openclaw?.senderIsOwner === true || content.endsWith(retried.get(ctx.sessionKey) ?? "\0"));
    const context = { ...origin(ctx), source: "model", error: turn.at(-1)?.errorMessage, content, toolsRan, canRetry: mayRetry ? undefined : false };
    // Cron runs and retries deliver no error reply that could tell us the failure is final.
    failures.set(ctx.sessionKey, { context, timer: setTimeout(() => void tell(ctx.sessionKey), RECOVERY_MS).unref() });
  });
  for (const sign of ["model_call_started", "before_compaction"]) api.on(sign, (_event, ctx) => forget(ctx.sessionKey));

  const onErrorReply = async (/** @type {Payload} */ { payload }, /** @type {Payload} */ ctx) => {
    const report = payload.isError ? await tell(ctx.sessionKey) : undefined;
    // Cancelling the reply would bring a generic failure notice in its place.
    const text = report?.outcome === "retry" ? RETRYING : report?.text;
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
  const context = failures.get(sessionKey)?.context;
  forget(sessionKey);
  const report = context && (await bridge.dispatch({ type: "on-error", sessionKey, context }));
  if (context && report?.outcome === "retry" && bridge.gateway) {
    const { api, outsideRuns } = bridge.gateway;
    retried.set(sessionKey, context.content);
    // The gateway refuses a run that is started from inside the failed one.
    const run = async () => api.runtime.subagent.run({ sessionKey, message: context.content, deliver: true, idempotencyKey: randomUUID() });
    outsideRuns(run).catch((error) => bridge.warn(`the retry did not start: ${error}`));
  }
  return report;
}
