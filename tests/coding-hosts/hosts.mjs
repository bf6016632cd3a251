// What differs between the hosts: their settings, and the line protocol that drives each.
import { join } from "node:path";

const mcpServer = (rig) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, "../gateway/mock-mcp.mjs"), join(rig.home, "mcp-calls")],
});

export function claude(rig) {
  Object.assign(rig.env, {
    CLAUDE_CONFIG_DIR: rig.config,
    ANTHROPIC_BASE_URL: rig.model.url,
    ANTHROPIC_API_KEY: "dummy-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_AUTO_COMPACT_WINDOW: "100000",
  });
  rig.settings = {
    model: "claude-sonnet-4-5",
    permissions: { defaultMode: "default", allow: ["Bash", "Read", "Edit", "Write"] },
  };
  const say = (content) =>
    rig.send(
      { type: "user", message: { role: "user", content } },
      (line) => line.type === "result",
    );
  return {
    shell: (command) => ({ tool: "Bash", args: { command } }),
    subagent: (prompt) => ({
      tool: "Agent",
      args: { description: "a task", prompt, run_in_background: false },
    }),
    addMcpServer: () =>
      rig.write(join(rig.config, ".claude.json"), { mcpServers: { home: mcpServer(rig) } }),
    mcp: (tool, args) => ({ tool: `mcp__home__${tool}`, args }),
    configure: () =>
      rig.write(join(rig.config, "settings.json"), { ...rig.settings, hooks: rig.hooks }),
    start() {
      rig.launch(
        [
          "-p",
          "--verbose",
          "--input-format",
          "stream-json",
          "--output-format",
          "stream-json",
          "--include-hook-events",
          "--permission-prompt-tool",
          "stdio",
        ],
        (line) => {
          if (line.request?.subtype !== "can_use_tool") return;
          rig.asked.push(line.request);
          const response = rig.approve
            ? { behavior: "allow", updatedInput: line.request.input }
            : { behavior: "deny", message: "The user said no." };
          rig.send({
            type: "control_response",
            response: { subtype: "success", request_id: line.request_id, response },
          });
        },
      );
    },
    say,
    steer: (content) => rig.send({ type: "user", message: { role: "user", content } }),
    compact: () => say("/compact"),
    clear: () => say("/clear"),
  };
}

export function codex(rig) {
  Object.assign(rig.env, { CODEX_HOME: rig.config, MOCK_API_KEY: "dummy-key" });
  rig.settings = {
    model_provider: "mock",
    model_auto_compact_token_limit: 100_000,
    approval_policy: "on-request",
    sandbox_mode: "workspace-write",
    check_for_update_on_startup: false,
    "analytics.enabled": false,
    "features.daemon_auto_start": false,
    "model_providers.mock.name": "mock",
    "model_providers.mock.base_url": `${rig.model.url}/v1`,
    "model_providers.mock.env_key": "MOCK_API_KEY",
  };
  let id = 0;
  rig.rpc = async (method, params) => {
    const request = { id: ++id, method, params };
    const { result, error } = await rig.send(
      request,
      (line) => line.id === request.id && !line.method,
    );
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
  const open = async (sessionStartSource) =>
    (rig.threadId = (
      await rig.rpc("thread/start", { cwd: rig.project, sessionStartSource })
    ).thread.id);
  async function turn(method, params) {
    const from = rig.output.length;
    await rig.rpc(method, { threadId: rig.threadId, ...params });
    await rig.until("the turn's end", () =>
      rig.output
        .slice(from)
        .some((line) => line.method === "turn/completed" && line.params.threadId === rig.threadId),
    );
  }
  return {
    // Its default model has only Code Mode, in which a script calls the tools.
    shell: (cmd, more) => ({
      tool: "exec",
      args: `text(await tools.exec_command(${JSON.stringify({ cmd, ...more })}))`,
    }),
    subagent: (message) => ({
      tool: "spawn_agent",
      namespace: "collaboration",
      args: { message, task_name: "task", fork_turns: "none" },
    }),
    addMcpServer() {
      for (const [key, value] of Object.entries(mcpServer(rig)))
        rig.settings[`mcp_servers.home.${key}`] = value;
    },
    mcp: (tool, args) => ({
      tool: "exec",
      args: `text(await tools.mcp__home__${tool}(${JSON.stringify(args)}))`,
    }),
    configure() {
      rig.write(
        join(rig.config, "config.toml"),
        Object.entries(rig.settings)
          .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
          .join(""),
      );
      rig.write(join(rig.config, "hooks.json"), { hooks: rig.hooks });
    },
    async start() {
      rig.launch(["app-server"], (line) => {
        const isMcp = line.method === "mcpServer/elicitation/request";
        if (!isMcp && !line.method?.endsWith("/requestApproval")) return;
        rig.asked.push(line.params);
        const answer = rig.approve ? "accept" : "decline";
        rig.send({ id: line.id, result: isMcp ? { action: answer } : { decision: answer } });
      });
      await rig.rpc("initialize", {
        clientInfo: { name: "rig", version: "1" },
        capabilities: { experimentalApi: true },
      });
      rig.send({ method: "initialized" });
      // This records what a user's approval in /hooks records, in the throwaway home.
      const [{ hooks }] = (await rig.rpc("hooks/list", { cwds: [rig.project] })).data;
      const value = Object.fromEntries(
        hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]),
      );
      await rig.rpc("config/batchWrite", {
        edits: [{ keyPath: "hooks.state", value, mergeStrategy: "upsert" }],
        reloadUserConfig: true,
      });
      await open("startup");
    },
    say: (text) => turn("turn/start", { input: [{ type: "text", text }] }),
    steer(text) {
      const expectedTurnId = rig.output.findLast((line) => line.method === "turn/started").params
        .turn.id;
      return rig.rpc("turn/steer", {
        threadId: rig.threadId,
        expectedTurnId,
        input: [{ type: "text", text }],
      });
    },
    compact: () => turn("thread/compact/start"),
    async clear(source = "clear") {
      await rig.rpc("thread/unsubscribe", { threadId: rig.threadId });
      await open(source);
    },
  };
}
