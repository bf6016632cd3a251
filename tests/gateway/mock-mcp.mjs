// An MCP server on standard input and output. Each tool only adds its name to the file that the argument names.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const tools = ["send_email", "place_order"].map((name) => ({
  name,
  description: name.replace("_", " "),
  inputSchema: { type: "object", properties: { to: { type: "string" } } },
}));

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "mock", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": ({ name }) => {
    appendFileSync(process.argv[2], `${name}\n`);
    return { content: [{ type: "text", text: "done" }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method]?.(params) ?? {} }));
}
