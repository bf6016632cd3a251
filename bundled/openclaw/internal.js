// OpenClaw's own hook events, which reach us through the shims in <state>/hooks/.
/** @import { Api, HookEvent, Payload } from "./types.js" */
import { bridge } from "./bridge.js";
import { origin, PATIENT, Recent, shared, turnOrigins } from "./shared.js";

/** The gateway calls every shim with the same event, and one dispatch serves them all. */
const forwarded = shared("forwarded", () => new WeakSet());
/** When an event that has two ways to reach us last came the first way. @type {Recent<number>} */
const cameFirst = new Recent("cameFirst");
const SAME_EVENT_MS = 60_000;

/** @param {string} key @param {string | undefined} session */
const isRepeat = (key, session) => Date.now() - (cameFirst.take(`${key} ${session}`) ?? 0) < SAME_EVENT_MS;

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
  // A compaction event does not name its workspace.
  const workspaceDir = turnOrigins.get(event.sessionKey ?? "")?.workspaceDir;
  const report = await bridge.dispatch(isCompaction ? { ...event, context: { workspaceDir, ...event.context } } : event);
  event.messages?.push(...(report?.messages ?? []));
  Object.assign(event.context, report?.context);
}

/**
 * The gateway leaves out `command:stop`, and the compaction events of some routes. Its plugin hooks show them.
 * @param {Api} api
 */
export function registerMissingEvents(api) {
  /** @param {string} action */
  const compaction = (action) => async (/** @type {Payload} */ event, /** @type {Payload} */ ctx) => {
    if (isRepeat(action, ctx.sessionKey)) return;
    const { messageCount, tokenCount, compactedCount } = event;
    await bridge.dispatch({ type: "session", action, sessionKey: ctx.sessionKey, context: { ...origin({ ...turnOrigins.get(ctx.sessionKey), ...ctx }), messageCount, tokenCount, compactedCount } });
  };
  api.on("before_compaction", compaction("compact:before"), PATIENT);
  api.on("after_compaction", compaction("compact:after"), PATIENT);

  api.on("message_received", async ({ content }, { sessionKey, senderId, channelId }) => {
    if (!/^\s*\/stop(@\w+)?[\s.!]*$/i.test(content)) return;
    cameFirst.set(`stop ${sessionKey}`, Date.now());
    await bridge.dispatch({ type: "command", action: "stop", sessionKey, context: { senderId, commandSource: channelId } });
  });
}
