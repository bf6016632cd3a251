// The chat commands that hooks answer, such as /rules.
/** @import { Api, ChatCommand, Payload } from "./types.js" */
import { bridge } from "./bridge.js";
import { inLanguageOf, SERVICES } from "./shared.js";

const NO_ANSWER = [
  "clawhooks did not answer. Run `clawhooks status`.",
  "clawhooks 没有响应。请运行 `clawhooks status`。",
];

/** @param {Api} api @param {ChatCommand} command */
export function registerCommand(api, { name, description }) {
  /** @param {Payload} ctx */
  async function handler({
    sessionKey,
    sessionId,
    agentId,
    senderId,
    senderIsOwner,
    channel,
    args,
  }) {
    const content = `/${name} ${args ?? ""}`.trim();
    const context = { agentId, sessionId, senderId, senderIsOwner, channel, content, ...SERVICES };
    const report = await bridge.dispatch(
      { type: "before_agent_reply", sessionKey, context },
      { isCommand: true },
    );
    return { text: report?.text || inLanguageOf(sessionKey, NO_ANSWER) };
  }
  api.registerCommand({ name, description, acceptsArgs: true, handler });
}
