// What serve asks of the gateway: an agent run, or one model call.
// Both take the agent's own route. `runEmbeddedAgent` would call the provider's paid API beside a subscription.
/** @import { Api, Gateway, Payload } from "./types.js" */
import { randomUUID } from "node:crypto";
import { textOf } from "./shared.js";

/**
 * @param {Gateway | undefined} gateway
 * @param {string} method
 * @param {Payload} request
 * @returns {Promise<{text: string}>}
 */
export async function serveHost(gateway, method, request) {
  if (!gateway) throw new Error("the clawhooks plugin is not loaded; restart the gateway");
  const serve = method === "host/complete" ? complete : runAgent;
  return { text: await gateway.outsideRuns(() => serve(gateway.api, request)) };
}

/** @param {Api} api @param {Payload} request @returns {Promise<string>} */
async function complete(api, request) {
  const { prompt, agentId, timeoutMs } = request;
  // Before 2026.9.6 there is only a run without tools.
  if (!api.runtime.subagent.complete) return runAgent(api, request, { disableTools: true, promptMode: "minimal" });
  const { text } = await api.runtime.subagent.complete({ agentId, message: prompt, timeoutMs, model: allowedModel(api, request) });
  return text;
}

/** @param {Api} api @param {Payload} request @param {Payload} options @returns {Promise<string>} */
async function runAgent(api, request, options = {}) {
  const { subagent } = api.runtime;
  const sessionKey = request.sessionKey ?? `agent:${request.agentId}:clawhooks:${randomUUID()}`;
  const { runId } = await subagent.run({ ...options, sessionKey, message: request.prompt, model: allowedModel(api, request), deliver: false });
  try {
    const { status, error } = await subagent.waitForRun({ runId, timeoutMs: request.timeoutMs });
    if (status !== "ok") throw new Error(error ?? `the run ended as ${status}`);
    /** @type {{messages: Payload[]}} */
    const { messages } = await subagent.getSessionMessages({ sessionKey, limit: 10 });
    const reply = messages.findLast((message) => message.role === "assistant");
    if (reply?.stopReason === "error") throw new Error(reply.errorMessage);
    return reply ? textOf(reply) : "";
  } finally {
    await subagent.deleteSession({ sessionKey });
  }
}

/** The gateway refuses another model unless the operator allows it. `clawhooks status` says so. @param {Api} api @param {Payload} request */
function allowedModel(api, { model }) {
  const config = api.runtime.config?.current?.() ?? api.config;
  return config.plugins?.entries?.clawhooks?.subagent?.allowModelOverride ? model : undefined;
}
