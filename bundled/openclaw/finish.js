// The end of a turn, at which a hook may send the agent back to work.
// The gateway's own `before_agent_finalize` cannot do that: it ignores the answer once a tool has changed anything,
// and merely listening to it turns streaming off. So the turn goes on in a second run.
/** @import { Api, Payload } from "./types.js" */
import { randomUUID } from "node:crypto";
import { endsAreReported } from "./audit.js";
import { bridge } from "./bridge.js";
import { lastReplyOf } from "./host.js";
import { sendDirectly } from "./outbound.js";
import { runOrigins } from "./runs.js";
import { isOurs, routes, textOf } from "./shared.js";

const MAX_TIMES = 3;

/** @param {Api} api */
export function registerFinish(api) {
  api.on("agent_end", ({ messages }, ctx) => {
    const last = messages?.findLast((/** @type {Payload} */ { role }) => role === "assistant");
    const run = runOrigins.get(ctx.runId);
    if (
      !run ||
      last?.stopReason !== "stop" ||
      isOurs(run.sessionKey) ||
      run.sessionKey.includes(":subagent:")
    )
      return;
    // The gateway refuses a run that is started from inside another.
    void bridge.gateway?.outsideRuns(() => finish(run, textOf(last)));
  });
}

/** @param {Payload} run @param {string} content */
async function finish(run, content) {
  const { sessionKey, timesSentBack = 0, ...origin } = run;
  await endsAreReported(sessionKey);
  const context = { ...origin, content, isRepeat: timesSentBack > 0 };
  const report = await bridge.dispatch({ type: "before_agent_finalize", sessionKey, context });
  if (report?.outcome !== "block") return;
  if (timesSentBack === MAX_TIMES)
    return bridge.warn(
      `a hook sent the agent back ${MAX_TIMES} times in ${sessionKey}, so the turn ends`,
    );
  const runId = randomUUID();
  runOrigins.set(runId, { ...run, timesSentBack: timesSentBack + 1 });
  const route = routes.get(sessionKey);
  try {
    const reply = await lastReplyOf({
      agentId: origin.agentId,
      sessionKey,
      runId,
      message: `[System Message] ${report.text}`,
      messageChannel: route?.channelId,
      accountId: route?.accountId,
    });
    if (reply && route) await sendDirectly(sessionKey, route, reply);
  } catch (error) {
    bridge.warn(`the agent could not be sent back to work in ${sessionKey}: ${error}`);
  }
}
