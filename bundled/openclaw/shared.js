/** @import { Payload } from "./types.js" */

/** Our own deadlines end each call, so the gateway's shorter defaults are lifted. */
export const PATIENT = { timeoutMs: 600_000 };

/** What serve may ask of us on an event's behalf. */
export const SERVICES = { canComplete: true, canNotify: true };

/**
 * One value for the whole gateway. OpenClaw loads our modules more than once: for each plugin
 * reload, and for the shims.
 * @template T
 * @param {string} name
 * @param {() => T} create
 * @returns {T}
 */
export function shared(name, create) {
  /** @type {any} */
  const everywhere = globalThis;
  return (everywhere[Symbol.for(`clawhooks.${name}`)] ??= create());
}

/**
 * A shared map that forgets its oldest keys.
 * @template T
 */
export class Recent {
  /** @param {string} name */
  constructor(name) {
    /** @type {Map<string, T>} */
    this.items = shared(name, () => new Map());
  }

  /** @param {string} key @param {T} value */
  set(key, value) {
    this.items.delete(key);
    this.items.set(key, value);
    if (this.items.size > 4096)
      this.items.delete(/** @type {string} */ (this.items.keys().next().value));
  }

  /** @param {string} key */
  get(key) {
    return this.items.get(key);
  }

  /** @param {string} key */
  take(key) {
    const value = this.items.get(key);
    this.items.delete(key);
    return value;
  }
}

/**
 * The fields that every stage event has.
 * @param {Payload} ctx
 */
export function origin(ctx) {
  const { agentId, sessionId, workspaceDir, trigger, runId, inputProvenance, requester } = ctx;
  const sender = {
    senderId: ctx.senderId ?? requester?.senderId,
    senderIsOwner: requester?.senderIsOwner,
    channel: ctx.channel ?? requester?.channel,
  };
  return { agentId, sessionId, workspaceDir, trigger, runId, inputProvenance, ...sender };
}

/**
 * The origin of each session's latest turn, for the events that do not carry it.
 * @type {Recent<Payload>}
 */
export const turnOrigins = new Recent("turnOrigins");

/** Where each session's latest message came from. @type {Recent<Payload>} */
export const routes = new Recent("routes");

/** The runs that serve asks for are nobody's message. @param {string} sessionKey */
export const isOurs = (sessionKey) => /^agent:[^:]+:(boot|clawhooks):/.test(sessionKey);

/** @param {Payload} message @returns {string} */
export function textOf({ content }) {
  return typeof content === "string"
    ? content
    : (content ?? []).map((/** @type {Payload} */ block) => block.text ?? "").join("\n");
}

/** Whether each session's latest message was in Chinese. @type {Recent<boolean>} */
export const writesChinese = new Recent("writesChinese");

/** A message of the plugin's own, in the session's language. @param {string} sessionKey @param {string[]} englishAndChinese */
export const inLanguageOf = (sessionKey, [english, chinese]) =>
  writesChinese.get(sessionKey) ? chinese : english;
