// The scripted model: it plays the steps that host-session.mjs describes, in each host's tools and wire format.
import path from "node:path";

const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");
const marked = (sign, text) =>
  text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => sign + line);
const description = "A step";

/** For each kind of step, the hosts' tools that do it, with their input. The first that is offered is called. */
const TOOLS = {
  shell: ({ shell: command }) => ({
    Bash: { command },
    run_shell_command: { command },
    exec_command: { cmd: command },
    bash: { command, description },
  }),
  write: ({ file, content = "" }) => ({
    Write: { file_path: file, content },
    write_file: { file_path: file, content },
    apply_patch: patch(`*** Add File: ${file}`, ...marked("+", content)),
    write: { filePath: file, content },
    create: { path: file, file_text: content },
  }),
  edit: ({ file, from, to }, host) => ({
    Edit: { file_path: file, old_string: from, new_string: to },
    replace: { file_path: file, old_string: from, new_string: to, instruction: description },
    apply_patch: patch(`*** Update File: ${file}`, "@@", ...marked("-", from), ...marked("+", to)),
    edit:
      host === "copilot"
        ? { path: file, old_str: from, new_str: to }
        : { filePath: file, oldString: from, newString: to },
  }),
  read: ({ file }, host) => ({
    Read: { file_path: file },
    read_file: { file_path: file },
    read: { filePath: file },
    view: { path: file },
    ...(host === "codex" && { exec_command: { cmd: `cat '${file}'` } }),
  }),
  skill: ({ skill, listedAt }, host) => ({
    Skill: { skill },
    activate_skill: { name: skill },
    skill: host === "copilot" ? { skill } : { name: skill },
    ...(host === "codex" && listedAt && { exec_command: { cmd: `cat '${listedAt}/SKILL.md'` } }),
  }),
  agent: ({ agent, task: prompt }, host) => ({
    Agent: { subagent_type: agent, description, prompt, run_in_background: false },
    invoke_agent: { agent_name: agent, prompt },
    spawn_agent: { agent_type: agent, message: prompt },
    task:
      host === "copilot"
        ? { agent_type: agent, name: "helper", description, prompt, mode: "sync" }
        : { subagent_type: agent, description, prompt },
  }),
};

/** Codex offers a server's tools within a namespace. */
const offeredIn = ({ tools = [] }) =>
  tools.flatMap((one) =>
    (one.functionDeclarations ?? one.tools ?? [one.function ?? one]).map(({ name = "" }) => ({
      name,
      namespace: one.tools && one.name,
    })),
  );
const messagesOf = (body) => body.messages ?? body.contents ?? body.input ?? [];
const textOf = (value) =>
  typeof value === "string"
    ? value
    : Object.values(value ?? {})
        .map(textOf)
        .filter(Boolean)
        .join("\n");

/** The folder that Gemini CLI's or Codex's list gives for a skill. Codex shortens roots to aliases. */
function listedFolder(text, skill) {
  const name = skill.replace(/[^\w-]/g, "\\$&");
  const entry = new RegExp(
    `<name>${name}</name>[^]*?<location>(.*?)/SKILL.md|^- ${name}\\b(?!-).*?([^\\s(\`]+)/SKILL.md`,
    "m",
  );
  const folder = entry.exec(text)?.slice(1).find(Boolean);
  return folder?.replace(/^r\d+/, (alias) => new RegExp(`\`${alias}\` = \`(.*?)\``).exec(text)?.[1] ?? alias);
}

/** A model for one turn. `reply` gives the tool call that answers a request, or undefined for a plain "ok". */
export function scriptedModel(steps, { host, cwd }) {
  const played = [];
  const newThread = (list, more) => ({ queue: [...list], ...more });
  const threads = [newThread(steps)];
  let calls = 0;

  function settle(thread, body) {
    const { waiting } = thread;
    if (!waiting) return;
    const messages = messagesOf(body);
    const at = waiting.callId ? messages.findIndex((one) => textOf(one).includes(waiting.callId)) : waiting.after;
    waiting.record.result = (waiting.record.result ?? "") + textOf(messages.slice(at + 1));
    const { skill, result } = waiting.record;
    if (skill) thread.skill = /Base directory for this skill: (?:file:\/\/)?(.*)/.exec(result)?.[1] ?? waiting.listedAt;
    thread.waiting = undefined;
    // Codex starts a subagent and returns at once.
    const started = waiting.name === "spawn_agent" && /"agent_id":\s*"(.*?)"/.exec(result)?.[1];
    if (started) thread.queue.unshift({ tool: "wait_agent", input: { targets: [started] }, record: waiting.record });
  }

  function callFor(written, thread, body) {
    const text = textOf({ ...body, tools: undefined });
    const found = written.find ? [...text.matchAll(new RegExp(written.find, "g"))].at(-1) : [];
    if (!found) return { skipped: `nothing matches ${written.find}` };
    const fill = (value) => value.replace(/\{\{(\d|skill)\}\}/g, (_, key) => found[key] ?? thread.skill ?? "");
    const step = Object.fromEntries(
      Object.entries(written).map(([key, value]) => [key, typeof value === "string" ? fill(value) : value]),
    );
    const offered = offeredIn(body);
    if (step.tool) {
      const named = ({ name, namespace }) => (namespace ? `${namespace}__${name}` : name);
      const tool = offered.find((one) => (step.isExact ? named(one) === step.tool : named(one).endsWith(step.tool)));
      return tool ? { ...tool, input: step.input ?? {} } : { skipped: `no tool ${step.tool}` };
    }
    const kind = Object.keys(TOOLS).find((one) => one in step);
    if (!kind) throw new Error(`not a step: ${JSON.stringify(step)}`);
    const listedAt = step.skill && listedFolder(text, step.skill);
    const task = `Do job-${calls}-of-the-script.`;
    const inputs = TOOLS[kind]({ ...step, file: path.resolve(cwd, step[kind]), listedAt, task }, host);
    const tool = offered.find(({ name }) => Object.hasOwn(inputs, name));
    if (!tool) return { skipped: `no tool for ${kind}` };
    return { ...tool, input: inputs[tool.name], listedAt, task: kind === "agent" && task };
  }

  function reply(body) {
    const text = textOf(messagesOf(body));
    const child = threads.findLast(({ task, parentCall }) => task && text.includes(task) && !text.includes(parentCall));
    // A request with no tools is a side job of the host, such as a title.
    if (!child && offeredIn(body).length === 0) return undefined;
    const thread = child ?? threads[0];
    if (child) child.record.sent ??= textOf(body);
    settle(thread, body);
    for (let step = thread.queue.shift(); step; step = thread.queue.shift()) {
      const record = step.record ?? { ...step, steps: undefined };
      if (!step.record) played.push(record);
      if (step.finish) {
        thread.waiting = { record, after: messagesOf(body).length };
        return undefined;
      }
      const { listedAt, task, skipped, ...call } = callFor(step, thread, body);
      if (skipped) {
        record.skipped = skipped;
        continue;
      }
      const callId = `call_${++calls}_scripted`;
      record.call ??= call;
      thread.waiting = { record, callId, listedAt, name: call.name };
      if (task) threads.push(newThread(step.steps ?? [], { task, parentCall: callId, record }));
      return { ...call, callId };
    }
    // A subagent of Gemini CLI must end with this call.
    const isDue = child && offeredIn(body).some(({ name }) => name === "complete_task");
    return isDue ? { name: "complete_task", input: { result: "ok" }, callId: `call_${++calls}_scripted` } : undefined;
  }
  return { reply, played };
}

/** A tool call as the events of the API that `url` belongs to. */
export function toolCallEvents({ name, namespace, input, callId }, url, body) {
  if (url.includes(":streamGenerateContent")) {
    const parts = [{ functionCall: { id: callId, name, args: input } }];
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  }
  if (url.endsWith("/chat/completions")) {
    const calls = [{ index: 0, id: callId, type: "function", function: { name, arguments: JSON.stringify(input) } }];
    const delta = { role: "assistant", tool_calls: calls };
    return [{ id: "c", choices: [{ index: 0, delta, finish_reason: "tool_calls" }] }];
  }
  if (url.endsWith("/responses")) {
    const item =
      typeof input === "string"
        ? { type: "custom_tool_call", call_id: callId, name, input }
        : { type: "function_call", call_id: callId, name, namespace, arguments: JSON.stringify(input) };
    return [
      { type: "response.created", response: { id: "r" } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: "r" } },
    ];
  }
  const usage = { input_tokens: 1, output_tokens: 1 };
  const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
  return [
    {
      type: "message_start",
      message: { id: `m_${callId}`, type: "message", role: "assistant", model: body.model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: callId, name, input: {} } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
    { type: "message_stop" },
  ];
}
