// The gateway plugin. It carries events to `clawhooks serve` and applies the answers; all decisions are made there.
/** @import { Api } from "./types.js" */
import { AsyncLocalStorage } from "node:async_hooks";
import { registerAgent, registerToolGuard } from "./agent.js";
import { registerAudit } from "./audit.js";
import { bridge } from "./bridge.js";
import { registerCommand } from "./commands.js";
import { registerErrors } from "./errors.js";
import { registerFinish } from "./finish.js";
import { registerInbound, registerReplies } from "./inbound.js";
import { registerMissingEvents } from "./internal.js";
import { registerOutbound, registerRoutes } from "./outbound.js";
import { registerResults } from "./results.js";
import { registerLineages } from "./runs.js";

export default {
  id: "clawhooks",

  /** @param {Api} api */
  register(api) {
    // This runs several times in one gateway, and only a full registration may act on it.
    // The async context is the start-up's: from that of a finished reload, the gateway refuses every run.
    if (api.registrationMode === "full")
      bridge.gateway = {
        api,
        outsideRuns: bridge.gateway?.outsideRuns ?? AsyncLocalStorage.snapshot(),
      };
    registerAgent(api);
    registerLineages(api);
    registerFinish(api);
    registerMissingEvents(api);
    registerRoutes(api);
    registerAudit(api);
    api.on("gateway_start", () => bridge.start());
    api.on("gateway_stop", () => bridge.stop());

    // Merely listening to these changes the gateway (an outbound hook turns previews off), so each waits to be needed.
    const stages = bridge.stagesToRegister(api);
    if (stages.has("pre-process")) registerInbound(api);
    if (stages.has("before_agent_reply")) registerReplies(api);
    if (stages.has("before_tool_call")) registerToolGuard(api);
    registerResults(api);
    if (stages.has("on-error")) registerErrors(api);
    if (stages.has("post-process")) registerOutbound(api);
    for (const command of bridge.listeners.commands ?? []) registerCommand(api, command);
  },
};
