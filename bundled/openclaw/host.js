// What serve asks of the gateway: an agent run, or one model call.
/** @import { Api, Payload } from "./types.js" */
import { randomUUID } from "node:crypto";

/**
 * @param {{api: Api, outsideRuns: <T>(work: () => T) => T} | undefined} gateway
 * @param {string} method
 * @param {Payload} request
 * @returns {Promise<{text: string}>}
 */
export async function serveHost(gateway, method, { prompt, agentId, workspaceDir, sessionKey, model, timeoutMs }) {
  if (!gateway) throw new Error("the clawhooks plugin is not loaded; restart the gateway");
  const { api, outsideRuns } = gateway;
  const id = randomUUID();
  // A model call is a run without tools, which unlike `llm.complete` may be any agent's.
  const oneCall = method === "host/complete" ? { disableTools: true, promptMode: "none", modelRun: true, ...splitModel(model) } : {};
  const result = await outsideRuns(() =>
    api.runtime.agent.runEmbeddedAgent({
      config: api.runtime.config?.current?.() ?? api.config,
      sessionKey: sessionKey ?? `agent:${agentId}:clawhooks:${id}`,
      sessionId: id,
      runId: id,
      sessionPersistence: "detached",
      terminalReplyExpectation: "optional",
      agentId,
      workspaceDir,
      prompt,
      timeoutMs,
      ...oneCall,
    }),
  );
  /** @type {Payload[]} */
  const payloads = result.payloads ?? [];
  const failure = result.meta?.error?.message ?? (payloads.at(-1)?.isError && payloads.at(-1)?.text);
  if (failure) throw new Error(failure);
  return { text: payloads.at(-1)?.text ?? "" };
}

/** @param {string | undefined} name `provider/model`, or a model of the default provider. */
function splitModel(name) {
  const [, provider, model] = name?.match(/^(?:([^/]+)\/)?(.+)$/) ?? [];
  return { provider, model };
}
