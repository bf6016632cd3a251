// One `clawhooks serve` process, and JSON-RPC with it.
/** @import { Payload } from "./types.js" */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import install from "./install.js";

/** Script hooks run on the gateway's own Node, which a service's PATH may not have. */
export const environment = () => ({
  CLAWHOOKS_NODE: process.execPath,
  ...process.env,
  OPENCLAW_CONFIG_PATH: install.configFile,
});

export class ServeProcess {
  /** @type {Map<number, (answer: Payload) => void>} */
  waiting = new Map();
  lastId = 0;
  startedAt = Date.now();

  /**
   * @param {object} handlers
   * @param {(method: string, params: Payload) => Promise<unknown>} handlers.onRequest
   * @param {(line: string) => void} handlers.onLog
   * @param {(why: string) => void} handlers.onExit
   */
  constructor({ onRequest, onLog, onExit }) {
    const args = ["serve", "--state-dir", install.stateDir, "--gateway", install.build];
    // In a group of its own, Ctrl-C leaves it to take the shutdown events. It ends when our pipe closes.
    const child = (this.child = spawn(install.binary, args, {
      env: environment(),
      detached: true,
    }));
    /** @type {Promise<string>} */
    this.ended = new Promise((done) => {
      child.on("error", (error) => done(error.message));
      child.on("exit", (code, signal) => done(`exited with ${signal ?? code}`));
    });
    void this.ended.then((why) => {
      onExit(why);
      for (const settle of this.waiting.values()) settle({ error: { message: why } });
    });
    // The exit says more than the broken pipe does.
    child.stdin.on("error", () => {});
    child.unref();
    for (const pipe of child.stdio) /** @type {import("node:net").Socket} */ (pipe).unref();
    createInterface({ input: child.stderr }).on("line", onLog);

    // Not readline, which also splits at U+2028.
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines)
        this.receive(line, onRequest).catch((error) => onLog(`bad answer: ${error}`));
    });
  }

  /** @param {string} line @param {(method: string, params: Payload) => Promise<unknown>} onRequest */
  async receive(line, onRequest) {
    const message = JSON.parse(line);
    if (!message.method) return this.waiting.get(message.id)?.(message);
    const answer = await onRequest(message.method, message.params).then(
      (result) => ({ result }),
      (error) => ({ error: { code: -32000, message: String(error?.message ?? error) } }),
    );
    this.send({ id: message.id, ...answer });
  }

  /** @param {Payload} message */
  send(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /**
   * A process that lets a deadline pass is stuck, because it ends its hooks earlier. It is killed.
   * @param {string} method @param {unknown} params @param {number} timeoutMs
   * @returns {Promise<any>}
   */
  call(method, params, timeoutMs) {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.send({ id, method, params });
      // If the gateway itself was stalled, an answer may be waiting unread, so look once more.
      const expire = () => setImmediate(() => this.waiting.has(id) && this.child.kill("SIGKILL"));
      const timer = setTimeout(expire, Math.min(timeoutMs, 2 ** 31 - 1));
      this.waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if (error) reject(new Error(error.message));
        else resolve(result);
      });
    });
  }

  /** Lets it finish its work, for a while. */
  async stop() {
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill("SIGKILL"), 4000);
    await this.ended;
    clearTimeout(timer);
  }
}
