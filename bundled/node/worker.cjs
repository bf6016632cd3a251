// Keeps one hook loaded, gives it events, and tells clawhooks what it changed.
"use strict";

const { inspect } = require("node:util");
const { ask, listen, send, sendJson, stringify } = require("./channel.cjs");
const { load, whenLoaded } = require("./modules.cjs");
const { enter, outsideCalls } = require("./running.cjs");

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

/** @type {{handler: string, exports: string[][], maxAnswerBytes: number}} */
const setup = ask("setup");
/** @type {unknown} */
let cfg;

/** @param {unknown} error */
function describe(error) {
  const text = typeof error === "string" ? error : inspect(error);
  return text.slice(0, 20_000);
}

function fail(/** @type {number} */ id, /** @type {unknown} */ error) {
  send({ answer: { id, error: describe(error) } });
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
      if (name !== "cfg" && (Array.isArray(old) ? old[0] !== stringify(now) : old !== now))
        changed[name] = now;
    }
    for (const name of before.keys()) {
      if (name !== "cfg" && context[name] === undefined) removed.push(name);
    }
    const returned = wantsResult && result !== event ? result : null;
    const json = stringify({ answer: { id, changed, removed, messages, result: returned } });
    if (Buffer.byteLength(json) < setup.maxAnswerBytes) return json;
    return stringify({ answer: { id, oversized: true } });
  } catch (error) {
    return stringify({ answer: { id, error: `its result cannot be sent as JSON: ${error}` } });
  }
}

/** Reports each child, and keeps it in the process group: a detached one would outlive clawhooks. */
function watchChildren(/** @type {any} */ children) {
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    const run = children[name];
    children[name] = (/** @type {any[]} */ ...args) => {
      send("startedProgram");
      return run(...args.map((arg) => (arg?.detached ? { ...arg, detached: false } : arg)));
    };
  }
  const { prototype } = children.ChildProcess;
  const { spawn } = prototype;
  const { kill } = process;
  /** @type {Set<number>} */
  const undetached = new Set();
  prototype.spawn = function (/** @type {{detached?: boolean}} */ options) {
    send("startedProgram");
    const result = spawn.call(this, { ...options, detached: false });
    if (options.detached) {
      undetached.add(this.pid);
      this.once("exit", () => undetached.delete(this.pid));
    }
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
  whenLoaded("child_process", watchChildren);
  const exports = await load(setup.handler);
  const handler = handlerIn(exports);
  send({ answer: { id: LOADING, unusable: handler ? undefined : Object.keys(exports) } });
  if (!handler) return;
  const receive = (/** @type {Call | "ping"} */ call) => {
    if (call === "ping") return send("pong");
    cfg = call.cfg ?? cfg;
    enter(call.id);
    answer(handler, call).then(sendJson, (error) => fail(call.id, error));
  };
  listen(receive, (open) => setImmediate(() => outsideCalls(open)));
}

// With no listener for rejections, Node sends those here too.
process.on("uncaughtException", (error) => send({ uncaught: describe(error) }));
main().catch((error) => fail(LOADING, error));
