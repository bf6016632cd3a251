// The stages before the model: pre-process and before_agent_reply.
/** @import { Api, Payload } from "./types.js" */
import { bridge } from "./bridge.js";
import { sendDirectly } from "./outbound.js";
import { inLanguageOf, isOurs, origin, PATIENT, Recent, routes, textOf } from "./shared.js";

/** Every field in which the gateway keeps the text of an inbound message. */
const TEXT_FIELDS = [
  "Body",
  "BodyForAgent",
  "RawBody",
  "CommandBody",
  "BodyForCommands",
  "commandText",
  "agentText",
  "rawText",
];
const NOT_REWRITTEN = [
  "Not sent: the filtered text could not be put in place of your message.",
  "消息未发送：无法应用过滤结果。",
];

/** A rewrite that no run has shown by then was for a message that never reached the agent. */
const VERIFY_WITHIN_MS = 600_000;

/** @typedef {{from: string, to: string, at: number}} Swap */
/** Each message's rewrite, until it is made. @type {Recent<Swap>} */
const edits = new Recent("edits");
/** Each session's rewrites, until a run shows that they took. @type {Recent<Swap[]>} */
const unverified = new Recent("unverified");

/** The messages that came with a picture or a file. @type {Recent<boolean>} */
const withMedia = new Recent("withMedia");

/**
 * Slack's `content` is made for spotting commands, and has lost its line breaks and mentions.
 * @param {Payload} message @returns {string}
 */
function wholeText({ content, body, channel }) {
  return channel === "slack" && body && !content.startsWith("/") ? body : content;
}

/** @param {string} sessionKey @param {(swap: Swap) => boolean} isSettled */
function stillUnverified(sessionKey, isSettled = () => false) {
  const swaps = (unverified.get(sessionKey) ?? []).filter(
    (swap) => Date.now() - swap.at < VERIFY_WITHIN_MS && !isSettled(swap),
  );
  unverified.set(sessionKey, swaps);
  return swaps;
}

/** @param {Api} api */
export function registerInbound(api) {
  api.on("message_received", ({ media, originalMedia, messageId }, ctx) => {
    if (media?.length || originalMedia?.length)
      withMedia.set(`${ctx.sessionKey} ${messageId ?? ctx.messageId}`, true);
  });
  api.on("before_dispatch", async (message, { sessionKey }) => {
    const { senderId, channel, isGroup, messageId, body = "" } = message;
    const content = wholeText(message);
    const hasForward = body.includes("[Forwarded ") && !content.includes("[Forwarded ");
    const hasAttachments =
      withMedia.take(`${sessionKey} ${messageId}`) ||
      Boolean(message.replyToBody) ||
      hasForward ||
      undefined;
    const report = await bridge.dispatch({
      type: "pre-process",
      sessionKey,
      context: { content, senderId, channel, isGroup, hasAttachments },
    });
    const swaps = stillUnverified(sessionKey, ({ from }) => from === content);
    if (!report) return undefined;
    const to = report.context.content;
    if (report.outcome !== "continue" || to === "")
      return {
        handled: true,
        text: [...report.messages, report.text].filter(Boolean).join("\n\n"),
      };
    if (report.messages.length)
      void sendDirectly(sessionKey, routes.get(sessionKey), report.messages.join("\n\n"));
    if (to === undefined) return undefined;
    const swap = { from: content, to, at: Date.now() };
    edits.set(`${sessionKey} ${messageId}`, swap);
    swaps.push(swap);
    return undefined;
  });

  // No hook is documented to rewrite, but this one is given the gateway's own message object.
  api.on("reply_dispatch", ({ ctx: message, sessionKey }, { dispatcher }) => {
    const keys = [message.SessionKey, sessionKey].flatMap((session) =>
      [message.MessageSidFull, message.MessageSid].map((id) => `${session} ${id}`),
    );
    const edit = keys.map((key) => edits.take(key)).find(Boolean);
    if (!edit || rewrite(message, edit.from, edit.to)) return undefined;
    return {
      handled: true,
      queuedFinal: dispatcher.sendFinalReply({ text: inLanguageOf(sessionKey, NOT_REWRITTEN) }),
      counts: dispatcher.getQueuedCounts(),
    };
  });

  // In case the gateway one day reads the text from somewhere else: keep it out of the transcript, and stop the run.
  api.on("before_message_write", ({ message }, { sessionKey }) => {
    const swap =
      message.role === "user" &&
      stillUnverified(sessionKey).find((swap) => isOriginal(textOf(message), swap));
    return swap ? { message: { ...message, content: swap.to } } : undefined;
  });
  const verify = async (/** @type {Payload} */ { prompt }, /** @type {Payload} */ ctx) => {
    const failed = stillUnverified(ctx.sessionKey).some((swap) => isOriginal(prompt, swap));
    const refusal = failed
      ? inLanguageOf(ctx.sessionKey, NOT_REWRITTEN)
      : await screenRestricted(api, prompt, ctx);
    if (!refusal) stillUnverified(ctx.sessionKey, ({ to }) => prompt.includes(to));
    return refusal
      ? { outcome: "block", reason: "clawhooks pre-process", message: refusal }
      : { outcome: "pass" };
  };
  api.on("before_agent_run", verify, PATIENT);
}

/**
 * @param {Payload} message @param {string} from @param {string} to
 * @returns {boolean} whether it took
 */
function rewrite(message, from, to) {
  const fields = TEXT_FIELDS.filter((field) => typeof message[field] === "string");
  return (
    fields.length > 0 &&
    fields.every((field) => {
      // The text ends the field, after any envelope. A field that words it differently is replaced whole.
      const start = message[field].lastIndexOf(from);
      const text =
        start < 0
          ? to
          : message[field].slice(0, start) + to + message[field].slice(start + from.length);
      return Reflect.set(message, field, text) && message[field] === text;
    })
  );
}

/**
 * Whether the text has the message as it was sent: on lines of its own, after any envelope or sender.
 * @param {string} text @param {Swap} swap
 */
function isOriginal(text, swap) {
  const [from, to, lines] = [swap.from.trim(), swap.to.trim(), `\n${text.trim()}\n`];
  const isThere =
    from !== "" &&
    from !== to &&
    ["\n", "] ", ": "].some((start) => lines.includes(`${start}${from}\n`));
  return isThere && (from.includes(to) || !text.includes(to));
}

/**
 * The gateway skips the two hooks above in a session with restricted permissions. All that is left there is to stop the run.
 * @param {Api} api @param {string} content @param {Payload} ctx
 */
async function screenRestricted(api, content, ctx) {
  const { agentId, sessionKey, trigger } = ctx;
  const entry =
    trigger === "user"
      ? api.runtime.agent.session.getSessionEntry({ agentId, sessionKey })
      : undefined;
  if (
    (entry?.permissionMode ?? "full") === "full" &&
    !Object.keys(entry?.toolOverrides ?? {}).length
  )
    return undefined;
  const report = await bridge.dispatch({
    type: "pre-process",
    sessionKey,
    context: { ...origin(ctx), content },
  });
  if (!report || (report.outcome === "continue" && report.context.content === undefined))
    return undefined;
  return report.outcome === "block" || report.outcome === "reply"
    ? report.text || inLanguageOf(sessionKey, NOT_REWRITTEN)
    : inLanguageOf(sessionKey, NOT_REWRITTEN);
}

/** @param {Api} api */
export function registerReplies(api) {
  const reply = async (/** @type {Payload} */ { cleanedBody }, /** @type {Payload} */ ctx) => {
    if (isOurs(ctx.sessionKey)) return undefined;
    const report = await bridge.dispatch({
      type: "before_agent_reply",
      sessionKey: ctx.sessionKey,
      context: { ...origin(ctx), content: cleanedBody },
    });
    return report?.outcome === "reply"
      ? { handled: true, reply: { text: report.text } }
      : undefined;
  };
  api.on("before_agent_reply", reply, { eligibleTriggers: ["user"] });
}
