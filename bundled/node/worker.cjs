// Keeps one hook loaded, gives it events, and tells clawhooks what it changed.
"use strict";

const { inspect } = require("node:util");
const { ask, listen, send } = require("./channel.cjs");
const { load, whenLoaded } = require("./modules.cjs");

/**
 * @typedef {object} Call
 * @property {number} id
 * @property {{timestamp: string | Date, context: Record<string, unknown>, messages: unknown}} event
 * @property {unknown} [cfg] The config, when it has changed.
 * @property {boolean} listsCfg Whether `cfg` is among the context's own keys.
 * @property {boolean} wantsResult
 */

// A hook may replace the global.
const { stringify } = JSON;

/** @type {{handler: string, exports: string[][], maxAnswerBytes: number}} */
const setup = ask({ setup: true });
/** @type {unknown} */
let cfg;

/** @param {unknown} error */
function describe(error) {
  const text = typeof error === "string" ? error : inspect(error);
  return text.slice(0, 20_000);
}

/** A value in a form that shows whether it has changed. */
function fingerprint(/** @type {unknown} */ value) {
  return typeof value === "object" && value !== null ? [stringify(value)] : value;
}

/**
 * @param {(event: object) => unknown} handler
 * @param {Call} call
 * @returns {Promise<string>} The answer.
 */
async function answer(handler, { id, event, listsCfg, wantsResult }) {
  const before = new Map(Object.keys(event.context).map((name) => [name, fingerprint(event.context[name])]));
  if (!before.has("cfg")) {
    Object.defineProperty(event.context, "cfg", { value: cfg, enumerable: listsCfg, writable: true, configurable: true });
  }
  event.timestamp = new Date(event.timestamp);

  const result = await handler(event);

  const { context, messages } = event;
  try {
    const isChanged = (/** @type {string} */ name) => {
      const [old, now] = [before.get(name), context[name]];
      return name !== "cfg" && (Array.isArray(old) ? old[0] !== stringify(now) : old !== now);
    };
    const names = [...new Set([...before.keys(), ...Object.keys(context)])].filter(isChanged);
    const changed = Object.fromEntries(names.map((name) => [name, context[name]]));
    const removed = names.filter((name) => context[name] === undefined);
    const json = stringify({ id, changed, removed, messages, result: wantsResult && result !== event ? result : null });
    if (Buffer.byteLength(json) < setup.maxAnswerBytes) return json;
    return stringify({ id, oversized: true });
  } catch (error) {
    return stringify({ id, error: `its result cannot be sent as JSON: ${error}` });
  }
}

/** A detached child would leave the process group, and so outlive clawhooks. */
function keepChildrenInGroup(/** @type {any} */ { ChildProcess: { prototype } }) {
  const [{ spawn }, { kill }] = [prototype, process];
  /** @type {Set<number>} */
  const undetached = new Set();
  prototype.spawn = function (/** @type {{detached?: boolean}} */ options) {
    const result = spawn.call(this, { ...options, detached: false });
    if (options.detached) undetached.add(this.once("exit", () => undetached.delete(this.pid)).pid);
    return result;
  };
  // The hook may signal the group that it believes the child leads.
  process.kill = (pid, signal) => kill(undetached.has(-pid) ? -pid : pid, signal);
}

async function main() {
  whenLoaded("child_process", keepChildrenInGroup);
  const exports = await load(setup.handler);
  for (const path of setup.exports) {
    const owner = path.slice(0, -1).reduce((value, name) => value?.[name], exports);
    const handler = owner?.[path[path.length - 1]];
    if (typeof handler !== "function" || /^class\b/.test(Function.prototype.toString.call(handler))) continue;
    const bound = handler.bind(owner);
    listen((/** @type {Call} */ call) => {
      cfg = call.cfg ?? cfg;
      answer(bound, call).then(send, (error) => send(stringify({ id: call.id, error: describe(error) })));
    });
    return {};
  }
  return { unusable: Object.keys(exports) };
}

// With no listener for rejections, Node sends those here too.
process.on("uncaughtException", (error) => send(stringify({ stray: describe(error) })));
main().then(
  (outcome) => send(stringify({ id: 0, ...outcome })),
  (error) => send(stringify({ id: 0, error: describe(error) })),
);
