// Installs whole repositories from git, restores them in a fresh clone with an empty cache, and compares the bytes.
// Usage: tsx scripts/restore-repositories.ts <git URL>…
import { deepStrictEqual, equal } from "node:assert/strict";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { without } from "../src/model/fields.js";
import { gitIn } from "../test/support/git-remote.js";
import { openSandbox, snapshot } from "../test/support/scratch.js";

const CONSENT = ["--allow-exec", "--allow-lossy"];

for (const url of process.argv.slice(2)) {
  const box = openSandbox();
  const git = (...args: string[]) => gitIn(box.project, box.env, ...args);
  try {
    git("init", "--quiet");
    const report = box.run(["install", url, "--all", ...CONSENT, "--json"]).json;
    git("add", "dotpack.lock", "dotpack.yaml");
    git("commit", "--quiet", "--message=Lock");
    git("clone", "--quiet", ".", "../clone");
    rmSync(join(box.home, ".dotpack"), { recursive: true });
    const restored = box.run(["install", "--frozen", ...CONSENT], { cwd: join(box.base, "clone") });
    equal(restored.code, 0, restored.stdout + restored.stderr);
    deepStrictEqual(snapshot(join(box.base, "clone")), snapshot(box.project));

    git("clone", "--quiet", "--depth=1", url, "../upstream");
    const records = JSON.parse(box.read("dotpack.lock")).packages.flatMap(({ resources }) =>
      Object.entries(resources).map(([key, source]) => ({ kind: key.split(":")[0], name: key.split(":")[1], source })),
    );
    const repaired = new Set(report.diagnostics.filter(({ rule }) => rule === "repair").map(({ file }) => file));
    let rewritten = 0;
    const compared = records
      .filter(({ kind, source }) => kind === "skill" && !repaired.has(`${url}/${source.path}`))
      .flatMap(({ name, source }) => {
        const files = snapshot(join(box.project, ".claude/skills", name));
        const upstream = snapshot(join(box.base, "upstream", dirname(source.path)));
        // Only Markdown that names a path or a plugin's resource may have been rewritten.
        const isRewritten = (path: string) =>
          files[path] !== upstream[path] &&
          path.endsWith(".md") &&
          /\.\.\/|skills\/|PLUGIN_ROOT|\w:\w/.test(upstream[path]);
        const own = Object.keys(files).filter(isRewritten);
        rewritten += own.length;
        deepStrictEqual(without(files, own), without(upstream, own), name);
        return Object.entries(without(files, own)).filter(([path]) => !path.endsWith("/"));
      });
    console.log({
      url,
      resources: records.length,
      refused: [...new Set(report.results.filter(({ status }) => status === "refused").map(({ reason }) => reason))],
      restoredFiles: report.written.files,
      rewritten,
      equalToUpstream: compared.length,
      executable: compared.filter(([, content]) => content.startsWith("executable ")).length,
      binary: compared.filter(([, content]) => content.includes("\0")).length,
    });
  } finally {
    box.dispose();
  }
}
