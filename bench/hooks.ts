// What the adapter adds to a hook, against an empty Node process. Run `npm run bench:hooks`.
import assert from "node:assert/strict";
import { install } from "../src/index.js";
import { openSandbox } from "../test/support/scratch.js";
import { compare, type Job, medians } from "./timing.js";

const box = openSandbox();
const guard = "grep -q forbidden && echo No >&2 && exit 2";
const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: guard }] }] };
const source = box.pack({ "hooks/hooks.json": JSON.stringify({ hooks }) });
await install({ ...box.context, source, hosts: ["gemini-cli"], allowExec: true });
const installed = JSON.parse(box.read(".gemini/settings.json")).hooks.BeforeTool[0].hooks[0].command;
const payload = JSON.stringify({ tool_name: "run_shell_command", tool_input: { command: "forbidden" } });

const job = (line: string, status: number): Job => ({
  box,
  commands: [["bash", "-c", `GEMINI_PROJECT_DIR=$PWD; { ${line}; } <<< '${payload}'`]],
  check: (_, last) => assert.equal(last.status, status, last.output),
});

const { adapted, alone, node } = medians(
  { adapted: job(installed, 2), alone: job(guard, 2), node: job("node -e 0", 0) },
  41,
);
compare("the adapter adds", adapted - alone, "an empty Node process", node, 1.5);
box.dispose();
