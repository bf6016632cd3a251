// OpenClaw's own hook events, which reach us through the shims in <state>/hooks/.
/** @import { Api, HookEvent, Payload } from "./types.js" */
import { bridge } from "./bridge.js";
import { origin, PATIENT, Recent, SERVICES, shared, turnOrigins } from "./shared.js";

/** The gateway calls every shim with the same event, and one dispatch serves them all. */
const forwarded = shared("forwarded", () => new WeakSet());
/** When an event that has two ways to reach us last came the first way. @type {Recent<number>} */
const cameFirst = new Recent("cameFirst");
const SAME_EVENT_MS = 60_000;
/** The gateway gives no more. */
const MAX_MESSAGES = 1000;

/** @param {string} key @param {string | undefined} session */
const isRepeat = (key, session) =>
  Date.now() - (cameFirst.take(`${key} ${session}`) ?? 0) < SAME_EVENT_MS;

/**
 * What the gateway's own event lacks.
 * @param {HookEvent} event
 * @returns {Promise<Payload>}
 */
async function additions({ action = "", sessionKey = "" }) {
  if (["new", "reset", "auto-reset"].includes(action)) return SERVICES;
  if (!action.startsWith("compact:")) return {};
  const { workspaceDir } = turnOrigins.get(sessionKey) ?? {};
  return { ...SERVICES, workspaceDir, conversation: await unstoredConversation(sessionKey) };
}

/** The transcript of an incognito session exists only in the gateway's memory. @param {string} sessionKey */
async function unstoredConversation(sessionKey) {
  if (!sessionKey.includes(":incognito-") || !bridge.gateway) return undefined;
  const { api, outsideRuns } = bridge.gateway;
  try {
    const { messages } = await outsideRuns(() =>
      api.runtime.subagent.getSessionMessages({ sessionKey, limit: MAX_MESSAGES }),
    );
    return messages;
  } catch (error) {
    bridge.warn(`the conversation of ${sessionKey} could not be read: ${error}`);
    return undefined;
  }
}

/**
 * Every shim's handler.
 * @param {HookEvent} event
 */
export async function forward(event) {
  if (forwarded.has(event)) return;
  forwarded.add(event);
  if (event.action === "stop" && isRepeat("stop", event.sessionKey)) return;
  const isCompaction = event.action?.startsWith("compact:");
  if (isCompaction) cameFirst.set(`${event.action} ${event.sessionKey}`, Date.now());
  const report = await bridge.dispatch({
    ...event,
    context: { ...(await additions(event)), ...event.context },
  });
  event.messages?.push(...(report?.messages ?? []));
  Object.assign(event.context, report?.context);
}

/**
 * The gateway leaves out `command:stop`, and the compaction events of some routes. Its plugin hooks show them.
 * @param {Api} api
 */
export function registerMissingEvents(api) {
  /** @param {string} action */
  const compaction =
    (action) => async (/** @type {Payload} */ event, /** @type {Payload} */ ctx) => {
      if (isRepeat(action, ctx.sessionKey)) return;
      const { messageCount, tokenCount, compactedCount } = event;
      const context = {
        ...origin({ ...turnOrigins.get(ctx.sessionKey), ...ctx }),
        messageCount,
        tokenCount,
        compactedCount,
      };
      const missing = { type: "session", action, sessionKey: ctx.sessionKey, context };
      await bridge.dispatch({ ...missing, context: { ...(await additions(missing)), ...context } });
    };
  api.on("before_compaction", compaction("compact:before"), PATIENT);
  api.on("after_compaction", compaction("compact:after"), PATIENT);

  api.on("message_received", async ({ content }, { sessionKey, senderId, channelId }) => {
    if (!/^\s*\/stop(@\w+)?[\s.!]*$/i.test(content)) return;
    cameFirst.set(`stop ${sessionKey}`, Date.now());
    await bridge.dispatch({
      type: "command",
      action: "stop",
      sessionKey,
      context: { senderId, commandSource: channelId },
    });
  });
}
