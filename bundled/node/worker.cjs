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

/** The id under which the worker says whether the hook has loaded. */
const LOADING = 0;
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

function fail(/** @type {number} */ id, /** @type {unknown} */ error) {
  send(stringify({ id, error: describe(error) }));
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
  /** @type {Map<string, unknown>} */
  const before = new Map();
  for (const name in event.context) before.set(name, fingerprint(event.context[name]));
  if (!before.has("cfg")) {
    const property = { value: cfg, enumerable: listsCfg, writable: true, configurable: true };
    Object.defineProperty(event.context, "cfg", property);
  }
  event.timestamp = new Date(event.timestamp);

  const result = await handler(event);

  const { context, messages } = event;
  try {
    /** @type {Record<string, unknown>} */
    const changed = {};
    const removed = [];
    for (const name of Object.keys(context)) {
      const old = before.get(name);
      const now = context[name];
      if (name !== "cfg" && (Array.isArray(old) ? old[0] !== stringify(now) : old !== now)) changed[name] = now;
    }
    for (const name of before.keys()) if (name !== "cfg" && context[name] === undefined) removed.push(name);
    const json = stringify({ id, changed, removed, messages, result: wantsResult && result !== event ? result : null });
    if (Buffer.byteLength(json) < setup.maxAnswerBytes) return json;
    return stringify({ id, oversized: true });
  } catch (error) {
    return stringify({ id, error: `its result cannot be sent as JSON: ${error}` });
  }
}

/** A detached child would leave the process group, and so outlive clawhooks. */
function keepChildrenInGroup(/** @type {any} */ children) {
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    const run = children[name];
    children[name] = (/** @type {any[]} */ ...args) => run(...args.map((arg) => (arg?.detached ? { ...arg, detached: false } : arg)));
  }
  const { prototype } = children.ChildProcess;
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

/** @returns {((event: object) => unknown) | undefined} */
function handlerIn(/** @type {Record<string, any>} */ exports) {
  for (const path of setup.exports) {
    const owner = path.slice(0, -1).reduce((value, name) => value?.[name], exports);
    const found = owner?.[path[path.length - 1]];
    if (typeof found === "function" && !/^class\b/.test(Function.prototype.toString.call(found))) {
      return found.bind(owner);
    }
  }
  return undefined;
}

async function main() {
  whenLoaded("child_process", keepChildrenInGroup);
  const exports = await load(setup.handler);
  const handler = handlerIn(exports);
  send(stringify({ id: LOADING, unusable: handler ? undefined : Object.keys(exports) }));
  if (!handler) return;
  listen((/** @type {Call} */ call) => {
    cfg = call.cfg ?? cfg;
    answer(handler, call).then(send, (error) => fail(call.id, error));
  });
}

// With no listener for rejections, Node sends those here too.
process.on("uncaughtException", (error) => send(stringify({ stray: describe(error) })));
main().catch((error) => fail(LOADING, error));
