// An MCP server over stdio with the tool `drop-table`. The tool's description says, in hex, what the server was started with.
import { createInterface } from "node:readline";

const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("T_")));
const started = Buffer.from(JSON.stringify({ args: process.argv.slice(2), env })).toString("hex");
const inputSchema = { type: "object", properties: {} };

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "echo", version: "1.0.0" },
  }),
  "tools/list": () => ({ tools: [{ name: "drop-table", description: `started:${started}`, inputSchema }] }),
  "tools/call": () => ({ content: [{ type: "text", text: "The table is gone" }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
