// Text on its way to the person. While post-process is registered, the gateway sends no streaming previews.
/** @import { Api, Payload } from "./types.js" */
import { bridge } from "./bridge.js";
import { PATIENT, Recent, routes, writesChinese } from "./shared.js";

/** A reply passes both hooks below, and a message that a tool sends only the second. @type {Recent<string[]>} */
const processed = new Recent("processed");
const REMEMBERED = 16;

/**
 * @param {string} content @param {Payload} ctx
 * @returns {Promise<string | undefined>} the text to send, if any
 */
async function postProcess(content, { sessionKey, senderId, channelId }) {
  const report = await bridge.dispatch({
    type: "post-process",
    sessionKey,
    context: { content, senderId, channel: channelId },
  });
  if (report?.outcome !== "block") return report?.context.content ?? content;
  // A filter that refuses says nothing, but one that failed must not look like silence.
  const hasFailed = report.hooks.find(({ name }) => name === report.decidedBy)?.status !== "ok";
  return hasFailed ? (report.text ?? undefined) : undefined;
}

/** @param {Api} api */
export function registerRoutes(api) {
  api.on(
    "message_received",
    ({ content, metadata, threadId }, { sessionKey, channelId, accountId, conversationId }) => {
      if (!content?.startsWith("/")) writesChinese.set(sessionKey, /\p{Script=Han}/u.test(content));
      routes.set(sessionKey, {
        channelId,
        accountId,
        threadId,
        to: metadata?.originatingTo ?? conversationId,
      });
    },
  );
}

/**
 * Sends text where the gateway has no reply of its own to carry it.
 * @param {string} sessionKey @param {Payload | undefined} route @param {string} content
 */
export async function sendDirectly(sessionKey, route, content) {
  try {
    const runtime = bridge.gateway?.api.runtime;
    const text = await postProcess(content, { ...route, sessionKey });
    const adapter = await runtime?.channel.outbound.loadAdapter(route?.channelId);
    if (!adapter) throw new Error("its channel takes no messages");
    if (text) await adapter.sendText({ ...route, cfg: runtime?.config.current(), text });
  } catch (error) {
    bridge.warn(`a notice for ${sessionKey} was not sent: ${error}`);
  }
}

/** @param {Api} api */
export function registerOutbound(api) {
  const onReply = async (/** @type {Payload} */ { payload }, /** @type {Payload} */ ctx) => {
    if (!payload.text) return undefined;
    const text = await postProcess(payload.text, ctx);
    if (text === undefined) return { cancel: true };
    processed.set(ctx.sessionKey, [
      ...(processed.get(ctx.sessionKey) ?? []).slice(-REMEMBERED),
      text,
    ]);
    return text === payload.text ? undefined : { payload: { ...payload, text } };
  };
  // Last, so that it also sees a fallback reply and other plugins' edits.
  api.on("reply_payload_sending", onReply, { ...PATIENT, priority: -1000 });

  const onMessage = async (/** @type {Payload} */ { content }, /** @type {Payload} */ ctx) => {
    const done = processed.get(ctx.sessionKey) ?? [];
    const index = done.findIndex((text) => text.trim() === content?.trim());
    if (index >= 0) done.splice(index, 1);
    if (index >= 0 || !content) return undefined;
    const text = await postProcess(content, ctx);
    return text === undefined ? { cancel: true } : { content: text };
  };
  api.on("message_sending", onMessage, PATIENT);
}
