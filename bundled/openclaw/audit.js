// What the audit log needs and the gateway has no event for: who answered a question, the end of a background
// command, and the time of day.
/** @import { Api, HookEvent, Payload } from "./types.js" */
import { setTimeout as sleep } from "node:timers/promises";
import { bridge } from "./bridge.js";
import { origin, Recent, shared } from "./shared.js";

const LONGEST_POLL_MS = 10_000;
const MINUTE_MS = 60_000;
/** The gateway tells of an "/approve" within this time after it has obeyed it. */
const APPROVE_DELAY_MS = 1000;
const SESSION = "clawhooks:audit";

/** @type {{timer?: NodeJS.Timeout, minutes: number, isBusy: boolean}} */
const clock = shared("auditClock", () => ({ minutes: 0, isBusy: false }));

/** @type {Payload[]} */
const approveCommands = shared("approveCommands", () => []);
/** For each session, the report of its latest answer. @type {Recent<Promise<void>>} */
const answers = new Recent("answers");

/** The background commands whose end has yet to be reported. @type {Set<{sessionKey: string, look: () => Promise<void>}>} */
const running = shared("backgroundCommands", () => new Set());

function takeApproveCommands() {
  return approveCommands.splice(0).filter(({ at }) => Date.now() - at < APPROVE_DELAY_MS);
}

/** Reports the answer to a question, with the "/approve" that may have given it. @param {HookEvent} call @param {string} decision */
export function reportAnswer(call, decision) {
  async function report() {
    const end =
      Date.now() +
      (["allow-once", "allow-always", "deny"].includes(decision) ? APPROVE_DELAY_MS : 0);
    let recentCommands = takeApproveCommands();
    while (!recentCommands.length && Date.now() < end) {
      await sleep(20);
      recentCommands = takeApproveCommands();
    }
    await bridge.approval({ ...call, context: { ...call.context, decision, recentCommands } });
  }
  const reported = report();
  answers.set(call.sessionKey ?? "", reported);
  return reported;
}

/** A call's result must not reach the log before its answer. @param {string} sessionKey */
export const answerIsReported = (sessionKey) => answers.get(sessionKey);

/** @param {Api} api */
export function registerAudit(api) {
  api.on("message_received", ({ content }, { senderId, channelId }) => {
    if (!content.includes("/approve")) return;
    approveCommands.push(...takeApproveCommands(), {
      content,
      senderId,
      channel: channelId,
      at: Date.now(),
    });
  });
  api.on("agent_end", ({ messages }, ctx) => {
    const last = messages?.at(-1);
    if (last?.stopReason !== "error" || !("audit:model_failure" in bridge.listeners.events)) return;
    const context = { ...origin(ctx), error: last.errorMessage };
    void bridge.dispatch({
      type: "audit",
      action: "model_failure",
      sessionKey: ctx.sessionKey,
      context,
    });
  });
  api.on("gateway_stop", () => {
    clearInterval(clock.timer);
    clock.timer = undefined;
  });
  if (api.registrationMode !== "full") return;
  clearInterval(clock.timer);
  clock.timer = setInterval(tick, MINUTE_MS).unref();
}

async function tick() {
  if (clock.isBusy) return;
  clock.isBusy = true;
  try {
    await bridge.gateway?.outsideRuns(sendDailyReview);
  } catch (error) {
    bridge.warn(`the daily audit review was not sent, and will be tried again: ${error}`);
  }
  if (clock.minutes++ % 60 === 0 && "audit:finding" in bridge.listeners.events)
    await dispatch("scan", {});
  clock.isBusy = false;
}

/** @param {string} action @param {Payload} context */
const dispatch = (action, context) =>
  bridge.dispatch({ type: "audit", action, sessionKey: SESSION, context });

async function sendDailyReview() {
  const runtime = bridge.gateway?.api.runtime;
  const cfg = runtime?.config.current();
  const report = await dispatch("daily", { owners: cfg?.commands?.ownerAllowFrom });
  if (!report?.messages.length) return;
  const { channel, to } = report.context;
  const adapter = await runtime?.channel.outbound.loadAdapter(channel);
  if (!adapter) throw new Error(`the channel ${channel} takes no messages`);
  await adapter.sendText({ cfg, to, text: report.messages.join("\n\n") });
  await dispatch("daily", { sent: true });
}

/**
 * The gateway keeps a task for each background command. When that ends, the call is reported a second time.
 * @param {string} sessionKey @param {string} processId @param {Payload} context that of the first report
 */
export async function reportEnd(sessionKey, processId, context) {
  const startedAt = Date.now() - (context.durationMs ?? 0);
  async function look() {
    const tasks = bridge.gateway?.api.runtime.tasks.async.runs.bindSession({ sessionKey });
    const task = await tasks?.resolve(`exec:${processId}`);
    if (!task) throw new Error("the gateway has no task for it");
    if (["queued", "running"].includes(task.status) || !running.delete(watch)) return;
    const end = {
      background: "ended",
      ...resultOf(task),
      durationMs: (task.endedAt ?? Date.now()) - startedAt,
    };
    await bridge.dispatch({ type: "after_tool_call", sessionKey, context: { ...context, ...end } });
  }
  const watch = { sessionKey, look };
  running.add(watch);
  try {
    for (let waitMs = 500; running.has(watch); waitMs = Math.min(waitMs * 1.5, LONGEST_POLL_MS)) {
      await sleep(waitMs, undefined, { ref: false });
      if (running.has(watch)) await look();
    }
  } catch (error) {
    running.delete(watch);
    bridge.warn(`the end of the background command ${processId} is unknown: ${error}`);
  }
}

/** The agent may have seen its tests pass before our next look. @param {string} sessionKey */
export async function endsAreReported(sessionKey) {
  const own = [...running].filter((watch) => watch.sessionKey === sessionKey);
  await Promise.allSettled(own.map(({ look }) => bridge.gateway?.outsideRuns(look)));
}

/** @param {Payload} task */
function resultOf({ status, error }) {
  if (status === "succeeded") return { exitCode: 0 };
  const code = /exit code (\d+)/.exec(error ?? "")?.[1];
  return code ? { exitCode: Number(code) } : { error: error ?? status };
}
