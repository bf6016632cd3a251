// An MCP server on standard input and output. Each tool adds its name to the file that the argument names.
// `read_file` also gives the text of a file.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const tools = ["send_email", "place_order", "read_file"].map((name) => ({
  name,
  description: name.replace("_", " "),
  inputSchema: { type: "object", properties: { to: { type: "string" }, path: { type: "string" } } },
}));

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "mock", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": ({ name, arguments: { path } }) => {
    appendFileSync(process.argv[2], `${name}\n`);
    const text = name === "read_file" ? readFileSync(path, "utf8") : "done";
    return { content: [{ type: "text", text }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method]?.(params) ?? {} }));
}
