import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { askHost, MAIN_HOSTS, REAL_HOSTS } from "../support/oracle.js";
import { openSandbox, ROOT } from "../support/sandbox.js";

/** How the user calls the example's command. Where a host has no commands it is a skill. */
const COMMAND = {
  "claude-code": "/release:draft",
  "gemini-cli": "/release:draft",
  codex: "$release-draft",
  opencode: "/release/draft",
};

describe.each(REAL_HOSTS.flatMap((host) => ["project", "personal"].map((scope) => [host, scope])))(
  "%s, with the example package in %s scope",
  (host, scope) => {
    const box = openSandbox();
    const turn = (session) => askHost(host, box, ["--session", JSON.stringify(session)]);
    afterAll(box.dispose);
    beforeAll(() => {
      const args = ["install", join(ROOT, "examples/release-kit"), "--all", "--allow-exec", "--json"];
      const { results } = box.run([...args, "-a", host, "--scope", scope]).json;
      const missed = results.filter(({ status }) => status !== "installed").map(({ kind }) => kind);
      expect([results.length, missed]).toEqual([7, []]);
    });

    it("lists what it was given, and sends the memory and the rule once", async () => {
      const answer = await askHost(host, box);
      expect(answer).toMatchObject({ ok: true, agents: ["changelog-editor"], mcp: ["versions"], errors: [] });
      expect(answer.skills).toContain("release-notes");
      expect([...answer.commands, ...answer.skills].join()).toMatch(/release[:/-]draft/);
      const last = JSON.stringify(
        JSON.parse(answer.requests).findLast(
          ({ url, body }) => !url.includes("count_tokens") && JSON.stringify(body).includes("semantic versioning"),
        ),
      );
      expect(last.split("Versions follow semantic versioning")).toHaveLength(2);
      expect(last.split("Write each commit subject in the imperative")).toHaveLength(2);
    });

    it("completes the server's handshake, and gives a command its arguments", async () => {
      const { requests, errors } = await turn({ prompt: `${COMMAND[host] ?? "hello"} 7.7.7` });
      expect(errors).toEqual([]);
      expect(requests).toContain("next_version");
      if (host === "codex")
        expect(requests).toMatch(/^(?=.*\$release-draft 7\.7\.7)(?=.*Draft the announcement for version \$)/s);
      else if (COMMAND[host]) expect(requests).toContain("Draft the announcement for version 7.7.7.");
    });

    it.runIf(MAIN_HOSTS.includes(host))("is blocked by the guard, and only when it should be", async () => {
      const [blocked, allowed] = [
        await turn({ prompt: "go", shell: "expr 987000 + 654 # npm publish" }),
        await turn({ prompt: "go", shell: "expr 987000 + 654" }),
      ];
      expect(blocked.requests).toContain("Publishing is left to a person");
      expect(blocked.requests).not.toContain("987654");
      expect(allowed.requests).toContain("987654");
    });
  },
);
