// One turn of a real host against the oracle's mock model, inside the oracle's namespaces.
// A session is { prompt, shell?, tool?, input?, env?, allow? }: the user types `prompt`, and the model then asks once to run `shell`,
// or calls the server's tool whose name ends in `tool`, with `input`. The host is started with the variables in `env`.
// `allow` lists further tools that Claude Code may use unasked.

/** The offered tool that the session calls, with its input. Codex offers a server's tools within a namespace. */
function findCall({ shell: command, tool, input = {} }, { tools = [] }) {
  const offered = tools.flatMap((one) => {
    const inner = one.functionDeclarations ?? one.tools ?? [one.function ?? one];
    return inner.map(({ name = "" }) => ({ name, namespace: one.tools && one.name }));
  });
  if (tool) return offered.map((one) => ({ ...one, input })).find(({ name }) => name.endsWith(tool));
  const name = ["Bash", "run_shell_command", "exec_command"].find((one) => offered.some(({ name }) => name === one));
  return command && name ? { name, input: name === "exec_command" ? { cmd: command } : { command } } : undefined;
}

/** The model's reply that calls the tool, or undefined for any request but the first that offers it. */
export function toolCallEvents(session, url, body) {
  const call = findCall(session, body);
  if (!call || session.hasCalled || /count_?tokens/i.test(url)) return undefined;
  session.hasCalled = true;
  const { name, namespace, input } = call;
  if (url.includes(":streamGenerateContent")) {
    const parts = [{ functionCall: { name, args: input } }];
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  }
  if (url.endsWith("/chat/completions")) {
    const calls = [{ index: 0, id: "t", type: "function", function: { name, arguments: JSON.stringify(input) } }];
    const delta = { role: "assistant", tool_calls: calls };
    return [{ id: "c", choices: [{ index: 0, delta, finish_reason: "tool_calls" }] }];
  }
  if (url.endsWith("/responses")) {
    const item = { type: "function_call", call_id: "c", name, namespace, arguments: JSON.stringify(input) };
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
      message: { id: "m", type: "message", role: "assistant", model: body.model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "t", name, input: {} } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
    { type: "message_stop" },
  ];
}

/** Codex runs no hook until the user approves it, so the test home records that approval. */
async function approveCodexHooks({ talk, read, write, home, project }, flags) {
  const server = talk([...flags, "app-server"]);
  const call = async (method, params) => {
    server.send({ id: method, method, params });
    return (await server.until(({ id }) => id === method)).result;
  };
  await call("initialize", { clientInfo: { name: "oracle", version: "1" } });
  server.send({ method: "initialized" });
  const [{ hooks }] = (await call("hooks/list", { cwds: [project] })).data;
  await server.end();
  const approvals = hooks.map(
    ({ key, currentHash }) => `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
  );
  write(`${home}/.codex/config.toml`, read(`${home}/.codex/config.toml`) + approvals.join(""));
}

export async function runSession(session, oracle) {
  const { host, run, url, prepare } = oracle;
  const { prompt } = session;
  const codexFlags = [
    'model_provider="mock"',
    `model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
    "features.plugins=false",
  ].flatMap((setting) => ["-c", setting]);
  // The listing probes of these two also write the settings and trust that a run needs.
  if (host === "gemini-cli" || host === "codex") await prepare();
  if (host === "codex") await approveCodexHooks(oracle, codexFlags);
  const [name, ...words] = prompt.split(" ");
  const allowed = session.allow ?? [];
  session.isUnderWay = true;
  await run(
    {
      "claude-code": ["-p", prompt, "--no-session-persistence", "--allowedTools", "Bash", ...allowed],
      "gemini-cli": ["-p", prompt, "-m", "flash", "--approval-mode", "yolo"],
      codex: [
        "exec",
        ...codexFlags,
        "--skip-git-repo-check",
        "--ephemeral",
        "-s",
        "danger-full-access",
        "-m",
        "mock",
        prompt,
      ],
      opencode: name.startsWith("/") ? ["run", "--command", name.slice(1), ...words] : ["run", prompt],
      copilot: [
        "-p",
        prompt,
        "--disable-builtin-mcps",
        "--trust-folder",
        ...(session.tool ? ["--allow-all-tools"] : []),
      ],
    }[host],
  );
}
