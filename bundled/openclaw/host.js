// What serve asks of the gateway: an agent run, one model call, or a notice.
// The first two take the agent's own route. `runEmbeddedAgent` would call the provider's paid API beside a subscription.
/** @import { Api, Gateway, Payload } from "./types.js" */
import { randomUUID } from "node:crypto";
import { routes } from "./shared.js";

/** The gateway goes on working in a session for a moment after its run, and will not delete it meanwhile. */
const TIDY_UP_MS = 10_000;
/** Keeps a run's reply out of the gateway's log. */
const QUIET = { log() {}, error() {}, exit() {} };

/**
 * @param {Gateway | undefined} gateway
 * @param {string} method
 * @param {Payload} request
 * @returns {Promise<{text: string}>}
 */
export async function serveHost(gateway, method, request) {
  if (!gateway) throw new Error("the clawhooks plugin is not loaded; restart the gateway");
  const serve = { "host/complete": complete, "host/notify": notify }[method] ?? runAgent;
  return { text: await gateway.outsideRuns(() => serve(gateway.api, request)) };
}

/** @param {Api} api @param {Payload} request @returns {Promise<string>} */
async function notify({ runtime }, { sessionKey, channel, to, prompt }) {
  const route = to ? { channelId: channel, to } : routes.get(sessionKey);
  const adapter = route && (await runtime.channel.outbound.loadAdapter(route.channelId));
  if (!adapter) throw new Error("no channel leads to that chat");
  await adapter.sendText({ ...route, cfg: runtime.config.current(), text: prompt });
  return "";
}

/** @param {Api} api @param {Payload} request @returns {Promise<string>} */
async function complete(api, request) {
  const { prompt, agentId, timeoutMs } = request;
  // Before 2026.9.6 there is only a run without tools.
  if (!api.runtime.subagent.complete)
    return runAgent(api, request, { modelRun: true, promptMode: "none" });
  const { text } = await api.runtime.subagent.complete({
    agentId,
    message: prompt,
    timeoutMs,
    model: allowedModel(api, request),
  });
  return text;
}

/**
 * A run of the kind that OpenClaw's own boot-md makes. `subagent.run` would list its prompt in the person's session.
 * @param {Api} api @param {Payload} request @param {Payload} options @returns {Promise<string>}
 */
async function runAgent(api, request, options = {}) {
  const { deleteSessionEntry, resolveStorePath } = await sdk("session-store-runtime");
  const { agentId, prompt, timeoutMs } = request;
  const sessionKey = request.sessionKey ?? `agent:${agentId}:clawhooks:${randomUUID()}`;
  const model = allowedModel(api, request);
  const run = {
    ...options,
    agentId,
    sessionKey,
    message: prompt,
    model,
    allowModelOverride: Boolean(model),
    timeout: `${Math.ceil(timeoutMs / 1000)}`,
  };
  try {
    return await lastReplyOf(run);
  } finally {
    const storePath = resolveStorePath(configOf(api).session?.store, { agentId });
    const warn = (/** @type {Error} */ error) =>
      console.warn(`[clawhooks] the session ${sessionKey} stays: ${error}`);
    setTimeout(
      () => deleteSessionEntry({ agentId, sessionKey, storePath }).catch(warn),
      TIDY_UP_MS,
    ).unref();
  }
}

/** Runs the agent without an owner's rights, and sends its reply nowhere. @param {Payload} run @returns {Promise<string>} */
export async function lastReplyOf(run) {
  const { agentCommandFromIngress } = await sdk("agent-runtime");
  const result = await agentCommandFromIngress(
    { allowModelOverride: false, ...run, deliver: false },
    QUIET,
  );
  const last = result?.payloads?.at(-1);
  const failure = result?.meta?.error?.message ?? (last?.isError && last.text);
  if (failure) throw new Error(failure);
  return last?.text ?? "";
}

/** The gateway lends its SDK to plugins. @param {string} name @returns {Promise<Payload>} */
const sdk = (name) => import(`openclaw/plugin-sdk/${name}`);

/** @param {Api} api @returns {Payload} */
const configOf = (api) => api.runtime.config?.current?.() ?? api.config;

/** The gateway refuses another model unless the operator allows it. `clawhooks status` says so. @param {Api} api @param {Payload} request */
function allowedModel(api, { model }) {
  return configOf(api).plugins?.entries?.clawhooks?.subagent?.allowModelOverride
    ? model
    : undefined;
}
