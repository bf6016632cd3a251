// Keeps one `clawhooks serve` running, and sends it the events that an enabled hook listens to.
/** @import { Api, Gateway, HookEvent, Listeners, Payload, Report } from "./types.js" */
import { execFile, execFileSync } from "node:child_process";
import { readFileSync, unwatchFile, watchFile } from "node:fs";
import { serveHost } from "./host.js";
import install from "./install.js";
import { environment, ServeProcess } from "./process.js";
import { inLanguageOf, shared } from "./shared.js";

const LISTENERS_FRESH_MS = 200;
const COMMAND_MS = 60_000;
const MARGIN_MS = 5000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 30_000;
const MAX_EVENT_BYTES = 60 << 20;
const OPTIONAL_STAGES = [
  "pre-process",
  "before_agent_reply",
  "before_tool_call",
  "post-process",
  "on-error",
];
const GUARD_DOWN = [
  "Blocked because the clawhooks safety check is unavailable. Run `clawhooks status`.",
  "clawhooks 的安全检查暂不可用，已拦截。请运行 `clawhooks status`。",
];

/** @param {string} action */
const pluginCommand = (action) => ["plugin", action, "--state-dir", install.stateDir];

/** @param {Listeners} listeners */
const stagesOf = (listeners) => OPTIONAL_STAGES.filter((stage) => stage in listeners.events);

/** What must be known when the plugin registers. @param {Listeners} listeners */
const registrationOf = (listeners) =>
  JSON.stringify([
    stagesOf(listeners),
    listeners.guards,
    listeners.commands,
    listeners.addsToResults,
  ]);

class Bridge {
  /** @type {Gateway | undefined} */
  gateway;
  /** @type {ServeProcess | undefined} */
  serve;
  /** @type {Listeners} */
  listeners = { events: {}, guards: [] };
  /** @type {Promise<void> | undefined} */
  refreshing;
  refreshedAt = 0;
  /** What the plugin was last registered for, or has asked to be reloaded for. */
  registeredFor = "";
  failures = 0;
  /** @type {NodeJS.Timeout | undefined} */
  restart;
  missed = 0;
  /** An event waits behind the earlier ones of its session. @type {Map<string, number>} */
  queuedMs = new Map();
  onConfigChange = () => void this.refresh(0);

  /** @param {string} message */
  warn(message) {
    console.warn(`[clawhooks] ${message}`);
  }

  start() {
    watchFile(install.configFile, { interval: 500, persistent: false }, this.onConfigChange);
    return this.refresh(0);
  }

  async stop() {
    const serve = this.serve;
    unwatchFile(install.configFile, this.onConfigChange);
    clearTimeout(this.restart);
    this.serve = this.restart = undefined;
    await serve?.stop();
  }

  /** @returns {ServeProcess} */
  connect() {
    if (this.restart) throw new Error("waiting to restart it");
    const start = () => {
      const serve = new ServeProcess({
        onRequest: (method, params) => serveHost(this.gateway, method, params),
        onLog: (line) => this.warn(line),
        onExit: (why) => this.serve === serve && this.restartLater(serve, why),
      });
      return serve;
    };
    return (this.serve ??= this.gateway ? this.gateway.outsideRuns(start) : start());
  }

  /** @param {ServeProcess} serve @param {string} why */
  restartLater(serve, why) {
    this.failures = Date.now() - serve.startedAt > LONGEST_RETRY_MS ? 0 : this.failures + 1;
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.failures, LONGEST_RETRY_MS);
    this.warn(
      `serve is down (${why}); restarting it in ${delay} ms. \`clawhooks status\` may say why.`,
    );
    this.serve = undefined;
    this.restart = setTimeout(() => {
      this.restart = undefined;
      void this.refresh(0);
    }, delay).unref();
  }

  /**
   * Registration cannot wait, so this asks a short-lived process.
   * @param {Api} api
   */
  stagesToRegister(api) {
    try {
      const options = {
        env: environment(),
        timeout: MARGIN_MS,
        stdio: /** @type {const} */ ("pipe"),
      };
      this.listeners = JSON.parse(
        execFileSync(install.binary, pluginCommand("listeners"), options).toString(),
      );
    } catch (error) {
      this.warn(`cannot run ${install.binary} (${error}). Run \`clawhooks status\`.`);
      this.listeners = lastKnownListeners(api.pluginConfig ?? {});
    }
    this.registeredFor = registrationOf(this.listeners);
    return new Set(stagesOf(this.listeners));
  }

  /** Learns who listens now. If serve is down, what was last known holds. @param {number} freshMs */
  refresh(freshMs) {
    const ask = async () => {
      this.listeners = await this.connect().call("listeners", undefined, MARGIN_MS * 2);
      this.refreshedAt = Date.now();
      if (this.missed) this.warn(`serve is back; ${this.missed} events were missed`);
      this.missed = 0;
      const needed = registrationOf(this.listeners);
      if (!this.gateway || needed === this.registeredFor) return;
      this.registeredFor = needed;
      execFile(
        install.binary,
        pluginCommand("reload"),
        { env: environment() },
        (error) => error && this.warn(`restart the gateway: ${error}`),
      );
    };
    // A failure has been logged where the process ended.
    if (Date.now() - this.refreshedAt >= freshMs)
      this.refreshing ??= ask()
        .catch(() => {})
        .finally(() => (this.refreshing = undefined));
    return this.refreshing;
  }

  /**
   * Gives nothing if no hook listens, or if serve is down and no guard is configured. It never throws.
   * @param {HookEvent} event
   * @param {{isCommand?: boolean}} options A chat command is sent though no hook listens to every message.
   * @returns {Promise<Report | undefined>}
   */
  async dispatch(event, { isCommand = false } = {}) {
    await this.refresh(LISTENERS_FRESH_MS);
    const key = event.action ? `${event.type}:${event.action}` : event.type;
    const hooksMs = this.listeners.events[key] ?? this.listeners.events[event.type];
    if (hooksMs === undefined && !isCommand) return undefined;
    const ownMs = (hooksMs ?? 0) + (isCommand ? COMMAND_MS : 0);

    const session = event.sessionKey ?? "";
    const queuedMs = (this.queuedMs.get(session) ?? 0) + ownMs;
    this.queuedMs.set(session, queuedMs);
    try {
      // The config holds secrets, and `deps` holds functions.
      const params = {
        ...event,
        messages: undefined,
        context: { ...event.context, cfg: undefined, deps: undefined },
      };
      // An oversized line is refused without its id, so its answer would never be found.
      if (Buffer.byteLength(JSON.stringify(params)) > MAX_EVENT_BYTES)
        throw new Error("the event is too large");
      return await this.connect().call("dispatch", params, queuedMs + MARGIN_MS);
    } catch (error) {
      this.missed++;
      this.warn(`hooks missed ${key} in ${session}: ${error}`);
      return this.listeners.guards.includes(key)
        ? {
            outcome: "block",
            text: inLanguageOf(session, GUARD_DOWN),
            messages: [],
            inject: [],
            context: {},
            hooks: [],
          }
        : undefined;
    } finally {
      const leftMs = (this.queuedMs.get(session) ?? 0) - ownMs;
      if (leftMs > 0) this.queuedMs.set(session, leftMs);
      else this.queuedMs.delete(session);
    }
  }

  /** Logs the answer to a question about a tool call. @param {HookEvent} event */
  async approval(event) {
    try {
      await this.connect().call("approval", event, MARGIN_MS * 2);
    } catch (error) {
      this.warn(`an approval was not logged: ${error}`);
    }
  }
}

/**
 * With the program gone, a guard that it last knew of, or that the config shows, must still block.
 * @param {Payload} config
 * @returns {Listeners}
 */
function lastKnownListeners(config) {
  /** @type {Listeners} */
  let listeners = { events: {}, guards: [] };
  try {
    listeners = JSON.parse(readFileSync(install.listenersFile, "utf8"));
  } catch {
    // The config is all that there is to go by.
  }
  const settings = { ...config, ...config.hooks, ...config.security };
  for (const stage of ["pre-process", "before_tool_call"]) {
    const scripts = [settings[stage] ?? []]
      .flat()
      .filter((script) => script?.enabled !== false && script?.failOpen !== true);
    if (!scripts.length && !settings.requireConfirmation?.length) continue;
    listeners.events[stage] ??= 0;
    listeners.guards.push(stage);
  }
  return listeners;
}

export const bridge = shared("bridge", () => new Bridge());
