// Whose each run is. The gateway's events inside a run do not all say so.
/** @import { Api, Payload } from "./types.js" */
import { bridge } from "./bridge.js";
import { origin, Recent, turnOrigins } from "./shared.js";

/** For each subagent, the session, the turn and the person that its work began with. @type {Recent<Payload>} */
const lineages = new Recent("lineages");

/** Each run's session and origin. An MCP call names the chat's session in their place, and no sender. @type {Recent<Payload>} */
export const runOrigins = new Recent("runOrigins");

/** @param {Api} api */
export function registerLineages(api) {
  api.on("subagent_spawned", ({ childSessionKey }, { requesterSessionKey }) => {
    if (!requesterSessionKey) return;
    const { runId, senderId, channel } = turnOrigins.get(requesterSessionKey) ?? {};
    const { jobId, jobName } = runOrigins.get(runId) ?? {};
    const start = lineages.get(requesterSessionKey) ?? {
      parentSessionKey: requesterSessionKey,
      turnId: runId,
      requesterId: senderId,
      commandSource: channel,
      jobId,
      jobName,
    };
    lineages.set(childSessionKey, { ...start, spawnedBy: requesterSessionKey });
  });
}

/** Gives the run's origin. One that goes on with another's turn has that already. @param {Payload} ctx @param {string} prompt */
export function beginRun(ctx, prompt) {
  const earlier = runOrigins.get(ctx.runId);
  const own = earlier?.timesSentBack ? origin(earlier) : origin(ctx);
  turnOrigins.set(ctx.sessionKey, own);
  if (ctx.runId && !earlier?.timesSentBack)
    runOrigins.set(ctx.runId, {
      sessionKey: ctx.sessionKey,
      ...own,
      ...jobOf(ctx, prompt),
      sessionCwd: folderOf(ctx),
    });
  return own;
}

/** A cron job's name is only in its prompt. @param {Payload} ctx @param {string} prompt */
function jobOf({ trigger, jobId }, prompt) {
  if (trigger !== "cron") return {};
  const [, id, jobName] = /\[cron:(\S+) ([^\]\n]*)\]/.exec(prompt) ?? [];
  return { jobId: jobId ?? id, jobName };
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
export function callOf({ toolName, toolCallId, toolKind, params, runId }, ctx) {
  const run = runOrigins.get(ctx.runId ?? runId) ?? {
    sessionKey: ctx.sessionKey,
    ...turnOrigins.get(ctx.sessionKey),
  };
  for (const [field, value] of Object.entries(origin(ctx))) run[field] ??= value;
  const { sessionKey, timesSentBack: _, ...ofRun } = run;
  const call = { toolName, toolCallId, toolKind: toolKind ?? ctx.toolKind, params };
  return { sessionKey, context: { ...ofRun, ...call, ...lineages.get(sessionKey) } };
}
