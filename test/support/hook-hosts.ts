// Stand-ins for the hosts, written from their documentation and from recorded runs, and not from dotpack's tables.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

export const HOOK_HOSTS = ["claude-code", "gemini-cli", "codex", "copilot", "cursor", "antigravity", "opencode"];

const mcp = {
  "claude-code": (key, tool) => `mcp__${key.replace(/[^\w-]/g, "_")}__${tool}`,
  "gemini-cli": (key, tool) => `mcp_${key.replace(/[^\w.:-]/g, "_")}_${tool}`,
  codex: (key, tool) => `mcp__${key.replace(/\W/g, "_")}__${tool.replaceAll("-", "_")}`,
  copilot: (key, tool) => `${key.replace(/[^\w-]/g, "-")}-${tool}`,
  cursor: (_, tool) => `MCP:${tool}`,
  opencode: (key, tool) => `${key.replace(/[^\w-]/g, "_")}_${tool}`,
};

const patchOf = (file, content) => `*** Begin Patch\n*** Add File: ${file}\n+${content}\n*** End Patch\n`;

/** The name and input of a call: { shell }, { write, content }, { server, tool }, or { name, input } as they are. */
function callOn(host: string, { shell: command, write: path, content, server, tool, name, input = {} }) {
  if (name || server) return [name ?? mcp[host](server, tool), input];
  const [shell, write] = {
    "claude-code": [
      ["Bash", { command }],
      ["Write", { file_path: path, content }],
    ],
    "gemini-cli": [
      ["run_shell_command", { command }],
      ["write_file", { file_path: path, content }],
    ],
    codex: [
      ["Bash", { command }],
      ["apply_patch", { command: patchOf(path, content) }],
    ],
    copilot: [
      ["Bash", { command }],
      ["Write", { path, file_text: content }],
    ],
    cursor: [
      ["Shell", { command }],
      ["Write", { file_path: path, content }],
    ],
    antigravity: [
      ["run_command", { CommandLine: command }],
      ["write_to_file", { TargetFile: path, CodeContent: content }],
    ],
    opencode: [
      ["bash", { command }],
      ["write", { filePath: path, content }],
    ],
  }[host];
  return command ? shell : write;
}

const EVENTS = {
  "gemini-cli": {
    PreToolUse: "BeforeTool",
    PostToolUse: "AfterTool",
    UserPromptSubmit: "BeforeAgent",
    Stop: "AfterAgent",
  },
  cursor: {
    PreToolUse: "preToolUse",
    PostToolUse: "postToolUse",
    UserPromptSubmit: "beforeSubmitPrompt",
    Stop: "stop",
    SessionStart: "sessionStart",
  },
};

const VARIABLES = {
  "claude-code": ["CLAUDE_PROJECT_DIR"],
  "gemini-cli": ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"],
  copilot: ["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"],
  cursor: ["CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR"],
};

const listIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);

function configsOf(host: string, root: string) {
  const claude = join(root, ".claude/settings.json");
  const paths = {
    "claude-code": [claude],
    "gemini-cli": [join(root, ".gemini/settings.json")],
    codex: [join(root, ".codex/hooks.json")],
    copilot: [...listIn(join(root, ".github/hooks")), claude],
    cursor: [join(root, ".cursor/hooks.json"), claude],
    antigravity: [join(root, ".agents/hooks.json")],
  }[host];
  return paths.filter(existsSync).flatMap((path) => {
    const text = readFileSync(path, "utf8");
    const json = JSON.parse(path.includes(".cursor") ? text.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "") : text);
    return host === "antigravity" ? Object.values(json) : (json.hooks ?? {});
  });
}

/** What one handler's exit code and output mean to a host. */
function readOutcome(host: string, event: string, { status, stdout, stderr }) {
  const isJson = stdout.startsWith("{");
  const json = isJson ? JSON.parse(stdout) : {};
  const inner = json.hookSpecificOutput ?? {};
  const isTool = event === "PreToolUse";
  const said = (word, reason = json.reason) => (json.decision === word ? reason : undefined);
  const denied = inner.permissionDecision === "deny" ? inner.permissionDecisionReason : undefined;
  const plain = !isJson && status === 0 && /Session|Prompt/.test(event) ? stdout.trim() : undefined;
  const claude = {
    block: status === 2 ? stderr : (denied ?? said("block")),
    context: inner.additionalContext ?? plain,
    input: inner.updatedInput,
  };
  return {
    "claude-code": { ...claude, asks: inner.permissionDecision === "ask" },
    codex: {
      ...claude,
      block: claude.block || undefined,
      input: inner.permissionDecision === "allow" ? inner.updatedInput : undefined,
    },
    "gemini-cli": {
      block: said("deny") ?? said("block") ?? (status > 1 && !isJson ? stdout || stderr || undefined : undefined),
      context: isTool ? undefined : inner.additionalContext,
      input: inner.tool_input,
      asks: json.decision === "ask",
    },
    copilot: {
      block: isTool ? (denied ?? (status === 0 ? undefined : "")) : event === "PostToolUse" ? undefined : said("block"),
      context: json.additionalContext,
      input: json.modifiedArgs,
      asks: json.permissionDecision === "ask",
    },
    cursor: {
      block:
        json.followup_message ??
        (json.permission === "deny" || json.continue === false
          ? json.user_message
          : isTool && (status === 2 || (stdout && !isJson))
            ? stderr
            : undefined),
      context: json.additional_context,
      input: json.updated_input,
    },
    antigravity: {
      block: isTool ? (said("deny") ?? (isJson && !json.decision ? "" : undefined)) : said("continue"),
      context: json.injectSteps?.[0].ephemeralMessage,
      asks: json.decision === "force_ask",
    },
  }[host];
}

async function fireOpenCode(box, event: string, [tool, args], { prompt, result }) {
  const [all, sessionID] = [{ block: undefined, context: "", input: undefined }, "s"];
  const client = {
    session: { prompt: async ({ body }) => Object.assign(all, { block: body.parts[0].text }) },
    tui: { showToast: async () => {} },
  };
  // The plugin passes on the environment of the process that loads it.
  const before = process.env;
  process.env = { ...box.env };
  try {
    for (const file of listIn(join(box.project, ".opencode/plugins"))) {
      const hooks = await createRequire(import.meta.url)(file).DotpackHooks({ client, directory: box.project });
      const [parts, system, output, given] = [[{ type: "text", text: prompt }], [], { output: result }, { ...args }];
      await hooks.event({ event: { type: "session.created", properties: { info: { id: sessionID } } } });
      if (event === "PreToolUse") await hooks["tool.execute.before"]({ tool, sessionID }, { args: given });
      else if (event === "PostToolUse") await hooks["tool.execute.after"]({ tool, sessionID, args }, output);
      else await hooks["chat.message"]({ sessionID }, { message: {}, parts });
      if (event === "Stop") await hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
      await hooks["experimental.chat.system.transform"]({ sessionID }, { system });
      all.context += [...system, parts[1]?.text, output.output.slice(result.length)].join("").trim();
      if (JSON.stringify(given) !== JSON.stringify({ ...args })) all.input = given;
      await hooks.dispose();
    }
  } catch (error) {
    all.block = error.message;
  } finally {
    globalThis.dotpackStops?.handlers.clear();
    process.env = before;
  }
  return { ...all, context: all.context || undefined };
}

/** Runs the hooks that a project has for a neutral event, and says what the host would make of them. */
export async function fire(host: string, box, event: string, given = {}) {
  const { prompt = "go", result = "done", cwd = join(box.project, host === "antigravity" ? ".agents" : "") } = given;
  const [name, input] = event.includes("Tool") ? callOn(host, given) : [];
  if (host === "opencode") return fireOpenCode(box, event, [name, input], { prompt, result });
  const own = EVENTS[host]?.[event] ?? event;
  const response = {
    "gemini-cli": { tool_response: { llmContent: result, returnDisplay: result } },
    copilot: { tool_result: { text_result_for_llm: result } },
    cursor: { tool_output: result },
    codex: { tool_response: result },
  }[host] ?? { tool_response: { stdout: result } };
  const source = {
    copilot: "new",
    cursor: undefined,
    [host === "copilot" || host === "cursor" ? "" : host]: "startup",
  }[host];
  const payload =
    host === "antigravity"
      ? { conversationId: "s", workspacePaths: [box.project], toolCall: name && { name, args: input } }
      : {
          hook_event_name: own,
          session_id: "s",
          cwd,
          prompt,
          source,
          tool_name: name,
          tool_input: input,
          ...(event === "PostToolUse" && response),
        };
  const matches = ({ matcher = "*" }) => {
    const isSearched = /gemini|cursor/.test(host) || (host !== "copilot" && /[^\w|-]/.test(matcher));
    return matcher === "*" || new RegExp(isSearched ? matcher : `^(${matcher})$`).test(name ?? "startup");
  };
  const env = { ...box.env, ...Object.fromEntries((VARIABLES[host] ?? []).map((variable) => [variable, box.project])) };
  const outcomes = configsOf(host, box.project)
    .flatMap((hooks) => hooks[own] ?? hooks[event] ?? [])
    .filter(matches)
    .flatMap((group) => group.hooks ?? group)
    .map(({ bash, command = bash }) =>
      spawnSync("/bin/sh", ["-c", command], { cwd, env, input: JSON.stringify(payload), encoding: "utf8" }),
    )
    .map((run) => readOutcome(host, event, run));
  const first = (part: string) =>
    outcomes
      .map((one) => one[part])
      .find((value) => value !== undefined && value !== false && (value !== "" || part === "block"));
  return { block: first("block"), context: first("context"), input: first("input"), asks: first("asks") };
}
