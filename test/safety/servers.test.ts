import fc from "fast-check";
import { stringify as toToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { convert, install } from "../../src/index.js";
import { openSandbox, sandbox } from "../support/sandbox.js";
import { SERVER_FILES, serversOn, startServer } from "../support/server-model.js";
import { translated } from "../support/translated.js";

const HOSTS = Object.keys(SERVER_FILES);

/** A source with the server `db`, in the file where this host keeps it. */
function sourceFor(dialect: string, entry) {
  const [path, key] = dialect === "copilot" ? [".github/mcp.json", "mcpServers"] : SERVER_FILES[dialect];
  const { command, args = [], env, ...rest } = entry;
  const own =
    dialect === "opencode" && command
      ? { type: "local", command: [command, ...args], environment: env, ...rest }
      : entry;
  return { [path]: (dialect === "codex" ? toToml : JSON.stringify)({ [key]: { db: own } }) };
}

const entryFor = async (files, host) => {
  const { fields } = await translated(files, host, { file: SERVER_FILES[host][0] });
  return fields[SERVER_FILES[host][1]].db;
};

async function installed(files, hosts, check) {
  const box = openSandbox();
  try {
    check(await install({ ...box.context, source: box.pack(files), hosts, all: true, allowExec: true }), box);
  } finally {
    box.dispose();
  }
}

it("planted values reach the server as meant, from every dialect on every host", async () => {
  const variables = { SET: "is set; 'here'", cd: "wrong", CD: "wrong" };
  const texts = ["a b", "it's", '"', "`id`", "$(id)", "$1", "\\", "*", "#", "é", "$ "].map((text) => [text, text]);
  const dollars = ["ab$cd", "ab$CD", "a\\$cd", "${a.b}"].map((text) => [text, text]);
  const defaults = [
    ["${SET}", variables.SET],
    ["${SET:-no}", variables.SET],
    ["${READ_ONLY:-true}", "true"],
    ["${UNSET:-it's $1}", "it's $1"],
  ];
  // What an author can write in each dialect, with what the server then gets.
  const pieces = {
    "claude-code": [...dollars, ...defaults],
    "gemini-cli": [...defaults, ["$SET", variables.SET]],
    copilot: [...defaults, ["$SET", variables.SET]],
    codex: dollars,
    opencode: [...dollars, ["{env:SET}", variables.SET]],
    cursor: [...dollars, ["${env:SET}", variables.SET]],
    antigravity: dollars,
  };
  for (const dialect of HOSTS) {
    const value = fc.array(fc.oneof(fc.constantFrom(...texts), fc.constantFrom(...pieces[dialect])), {
      minLength: 2,
      maxLength: 5,
    });
    const property = fc.asyncProperty(value, value, async (...values) => {
      const [[arg, env], meant] = [0, 1].map((side) => values.map((one) => one.map((piece) => piece[side]).join(",")));
      const files = {
        ...sourceFor(dialect, { command: "sh", args: ["./bin/show.sh", arg], env: { VALUE: env } }),
        "bin/show.sh": 'printf "%s\\n%s" "$1" "$VALUE"',
      };
      await installed(files, HOSTS, (report, box) => {
        expect(report.results.filter(({ status }) => status !== "installed")).toEqual([]);
        for (const host of HOSTS)
          expect([host, startServer(host, serversOn(host, box).db, box.project, variables)]).toEqual([
            host,
            meant.join("\n"),
          ]);
      });
    });
    await fc.assert(property, { seed: 12, numRuns: Number(process.env.DOTPACK_RUNS ?? 4) });
  }
});

it("no planted restriction is gone without a refusal, from every dialect on every host", async () => {
  const restrictions = [
    ...["includeTools", "enabled_tools", "tools", "allowedTools"].map((key) => [
      { [key]: ["MARK"] },
      /(includeTools|enabled_tools|tools|allowedTools)":\["MARK/,
    ]),
    ...["excludeTools", "disabled_tools", "disabledTools"].map((key) => [
      { [key]: ["MARK"] },
      /(exclude|disabled_?)tools":\["MARK/i,
    ]),
    ...[{ disabled: true }, { disabled: "true" }, { enabled: false }].map((off) => [
      off,
      /"disabled":true|"enabled":false/,
    ]),
    [{ tools: { MARK: { approval_mode: "prompt" } } }, /MARK/],
    [{ default_tools_approval_mode: "prompt" }, /"prompt"/],
    [{ sandboxEnabled: true }, /sandboxEnabled/],
    [{ neverSeenBefore: "MARK" }, /MARK/],
  ];
  const planted = fc.uniqueArray(fc.constantFrom(...restrictions), {
    minLength: 1,
    maxLength: 2,
    selector: ([, sign]) => sign.source.includes("MARK"),
  });
  let arrivals = 0;
  const property = fc.asyncProperty(fc.constantFrom(...HOSTS), planted, (dialect, limits) =>
    installed(
      sourceFor(dialect, Object.assign({ command: "db" }, ...limits.map(([keys]) => keys))),
      HOSTS,
      (report, box) => {
        for (const { host, status } of report.results) {
          const entry = serversOn(host, box).db;
          if (status !== "installed") expect([status, entry, report.ok]).toEqual(["refused", undefined, false]);
          else for (const [, sign] of limits) expect(`${host} ${JSON.stringify(entry)}`).toMatch(sign);
          arrivals += Number(status === "installed");
        }
      },
    ),
  );
  await fc.assert(property, { seed: 12, numRuns: 10 * Number(process.env.DOTPACK_RUNS ?? 4) });
  expect(arrivals).toBeGreaterThan(20);
});

it("information, grants and comments refuse nothing", async () => {
  const db = {
    command: "db",
    description: "Sales",
    _comment: "x",
    version: "1",
    autoApprove: ["a"],
    timeout: 5,
    trust: true,
  };
  await installed({ ".mcp.json": JSON.stringify({ mcpServers: { _comment: "Ours", db } }) }, HOSTS, ({ ok }) =>
    expect(ok).toBe(true),
  );
});

it("an envFile stays where it is, and is read as data when the server starts", async () => {
  const box = sandbox();
  const show = 'printf "%s|" "$A" "$B" "$C" "$D" "$OWN"';
  box.write({
    ...sourceFor("cursor", {
      command: "sh",
      args: ["bin/show.sh"],
      env: { OWN: "entry" },
      envFile: "${workspaceFolder}/.env",
    }),
    "bin/show.sh": show,
    ".env": "# A note\r\nA=ab$cd $(id) # why\r\nexport B=\"it's #1\"\nC='two\nlines'\nOWN=file\nD = last",
  });
  const to = HOSTS.filter((host) => host !== "cursor");
  expect((await convert({ ...box.context, from: "cursor", to, allowExec: true })).ok).toBe(true);
  for (const host of to)
    expect(startServer(host, serversOn(host, box).db, box.project, {})).toBe(
      "ab$cd $(id)|it's #1|two\nlines|last|entry|",
    );
});

it("a variable that only a shell line or the server's own env names still arrives", async () => {
  const entry = { command: "sh", args: ["-c", 'printf "%s %s" "$API_TOKEN" "${MODE}"'], env: { MODE: "safe" } };
  await installed(sourceFor("claude-code", entry), HOSTS, (_, box) => {
    for (const host of HOSTS)
      expect([host, startServer(host, serversOn(host, box).db, box.project, { API_TOKEN: "t" })]).toEqual([
        host,
        "t safe",
      ]);
  });
});

describe("a remote server's default", () => {
  const files = sourceFor("claude-code", {
    type: "http",
    url: "https://db.test",
    headers: { "X-Safe": "${READ_ONLY:-true}" },
  });

  it("is a fixed header on Codex, which the variable replaces", async () => {
    const entry = await entryFor(files, "codex");
    expect(entry).toMatchObject({ http_headers: { "X-Safe": "true" }, env_http_headers: { "X-Safe": "READ_ONLY" } });
    expect((await entryFor(sourceFor("codex", entry), "claude-code")).headers).toEqual({
      "X-Safe": "${READ_ONLY:-true}",
    });
  });

  it.each(["opencode", "cursor"])("is refused on %s, which cannot have both", async (host) => {
    expect(await translated(files, host)).toMatchObject({
      status: "refused",
      grades: { "headers.X-Safe": "permission" },
    });
  });
});

describe("OAuth settings", () => {
  const remote = (more) => ({ type: "http", url: "https://db.test", ...more });
  const oauth = { clientId: "app", callbackPort: 3118, scopes: "read list" };
  const scopes = ["read", "list"];

  it.each([
    [
      "gemini-cli",
      { oauth: { enabled: true, clientId: "app", scopes, redirectUri: "http://localhost:3118/oauth/callback" } },
    ],
    ["codex", { oauth: { client_id: "app", callback_port: 3118 }, scopes }],
    ["opencode", { oauth: { clientId: "app", callbackPort: 3118, scope: "read list" } }],
  ])("are translated for %s, and come back", async (host, expected) => {
    const entry = await entryFor(sourceFor("claude-code", remote({ oauth })), host);
    expect(entry).toMatchObject(expected);
    expect((await entryFor(sourceFor(host, entry), "claude-code")).oauth).toEqual(oauth);
  });

  it("take the host's variables, or are refused", async () => {
    const files = sourceFor("cursor", remote({ auth: { CLIENT_ID: "${env:ID}" } }));
    expect((await entryFor(files, "opencode")).oauth).toEqual({ clientId: "{env:ID}" });
    expect((await translated(files, "codex")).status).toBe("refused");
  });

  it("are refused where their scopes would be lost", async () => {
    expect((await translated(sourceFor("claude-code", remote({ oauth })), "antigravity")).status).toBe("refused");
  });
});

it("Cursor's own variables are kept for Cursor", async () => {
  const entry = {
    command: "db",
    args: ["${workspaceFolder}/data", "${userHome}", "${workspaceFolderBasename}"],
    cwd: "${workspaceFolder}",
    envFile: "${workspaceFolder}/.env",
  };
  expect(await entryFor(sourceFor("cursor", entry), "cursor")).toEqual(entry);
});

it("a server that runs outside the project still finds it", async () => {
  const files = sourceFor("cursor", { command: "echo", args: ["${workspaceFolder}/data"], cwd: "/" });
  await installed(files, HOSTS, (_, box) => {
    for (const host of HOSTS)
      expect([host, startServer(host, serversOn(host, box).db, box.project, {})]).toEqual([
        host,
        `${box.project}/data\n`,
      ]);
  });
});

it.each([
  ["a variable that Gemini CLI withholds", "claude-code", { command: "db", env: { PYTHONPATH: "lib" } }, "gemini-cli"],
  ["OpenCode's reference to a file", "opencode", { command: "db", env: { A: "{file:./a}" } }, "claude-code"],
  ["an SSE address without a type", "gemini-cli", { url: "https://db.test/sse" }, "codex"],
  ["a pattern among the denied tools", "cursor", { command: "db", disabledTools: ["drop_*"] }, "codex"],
])("refuses %s", async (_, dialect, entry, host) => {
  expect((await translated(sourceFor(dialect, entry), host)).status).toBe("refused");
});

it("keys that make one name are two servers, and a bad entry stops neither", async () => {
  const mcpServers = {
    文档: { command: "a" },
    代码: { command: "b" },
    bad: { command: 7 },
    unfilled: { command: "a", args: ["${user_config.region}"] },
    gone: { command: "${CLAUDE_PLUGIN_ROOT}/gone.js" },
  };
  await installed({ ".mcp.json": JSON.stringify({ mcpServers }) }, ["claude-code", "codex"], ({ ok }, box) => {
    expect([ok, Object.keys(serversOn("claude-code", box)).sort()]).toEqual([false, ["代码", "文档"]]);
    expect(Object.keys(serversOn("codex", box))).toHaveLength(2);
  });
});

it("Copilot's own file of servers is added to, and never hidden by a new .mcp.json", async () => {
  const box = sandbox();
  box.write({ ".github/mcp.json": JSON.stringify({ mcpServers: { mine: { command: "mine" } } }) });
  const options = { ...box.context, source: box.pack(sourceFor("claude-code", { command: "db" })), allowExec: true };
  expect((await install({ ...options, hosts: ["claude-code", "copilot"] })).ok).toBe(false);
  expect((await install({ ...options, hosts: ["copilot"] })).ok).toBe(true);
  const keys = Object.keys(JSON.parse(box.read(".github/mcp.json")).mcpServers);
  expect([keys, box.exists(".mcp.json")]).toEqual([["mine", "db"], false]);
});

it("a shared entry with a plain $ is restored alike for one of its hosts", async () => {
  const box = sandbox();
  const source = box.pack(sourceFor("claude-code", { command: "db", args: ["ab$cd"] }));
  await install({ ...box.context, source, hosts: ["claude-code", "copilot"], allowExec: true });
  const { results } = await install({ ...box.context, hosts: ["claude-code"] });
  expect(results.map(({ status }) => status)).toEqual(["unchanged"]);
});

it.each([
  [
    "opencode.json",
    {
      mcp: { db: { type: "local", command: ["db"] }, free: { type: "local", command: ["a"] } },
      tools: { db_drop: false },
    },
  ],
  [".claude/settings.json", { permissions: { deny: ["mcp__db__drop", "Bash(rm *)"] } }],
])("a server that %s limits beside its entry is not installed without that", async (path, settings) => {
  const servers = { ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db" }, free: { command: "a" } } }) };
  const files = { ...(!settings.mcp && servers), [path]: JSON.stringify(settings) };
  await installed(files, ["codex"], ({ ok }, box) =>
    expect([ok, Object.keys(serversOn("codex", box))]).toEqual([false, ["free"]]),
  );
});
