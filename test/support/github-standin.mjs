#!/usr/bin/env node
// Serves a corpus snapshot (<owner>/<repo>/<commit>/<path>, plus <owner>/<repo>/HEAD) on loopback
// as the read-only part of GitHub's REST API. Prints its URL, for GITHUB_API_URL.
//
//   github-standin.mjs SNAPSHOT [--limit N] [--truncate N] [--delay MS] [--fail N] [--cut N] [--secondary]
//                               [--rename OLD=NEW] [--export-ignore GLOB]
//
// --limit answers 403 after N requests (429 with retry-after, given --secondary), --truncate cuts recursive trees at
// N entries, --delay adds latency, --fail answers the first N requests with 502, --cut breaks off the first N
// archives, --rename redirects a repository's old name, and --export-ignore leaves files out of archives.
// GET /_requests returns the number of API requests served.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    limit: { type: "string", default: "5000" },
    truncate: { type: "string", default: "100000" },
    delay: { type: "string", default: "0" },
    fail: { type: "string", default: "0" },
    cut: { type: "string", default: "0" },
    secondary: { type: "boolean", default: false },
    rename: { type: "string", default: "=" },
    "export-ignore": { type: "string" },
  },
});
const [snapshot] = positionals;
const blobs = new Map();
const trees = new Map();
const roots = new Map();
const [oldName, newName] = values.rename.split("=");
let served = 0;
let archives = 0;

const objectId = (type, bytes) => createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");

function indexFolder(folder) {
  const entries = readdirSync(folder)
    .sort()
    .map((path) => {
      const file = join(folder, path);
      const stats = lstatSync(file);
      if (stats.isSymbolicLink()) {
        return {
          path,
          mode: "120000",
          type: "blob",
          sha: objectId("blob", readlinkSync(file, "buffer")),
          size: stats.size,
        };
      }
      if (stats.isDirectory()) return { path, mode: "040000", type: "tree", sha: indexFolder(file) };
      const sha = objectId("blob", readFileSync(file));
      blobs.set(sha, file);
      return { path, mode: stats.mode & 0o100 ? "100755" : "100644", type: "blob", sha, size: stats.size };
    });
  const sha = objectId("tree", Buffer.from(JSON.stringify(entries)));
  trees.set(sha, entries);
  return sha;
}

function rootTree(repo, commit) {
  const folder = join(snapshot, repo, commit);
  if (!roots.has(folder)) roots.set(folder, indexFolder(folder));
  return roots.get(folder);
}

function resolveCommit(repo, ref) {
  const name = (ref || "HEAD").replace(/^(refs\/)?heads\//, "");
  if (["HEAD", "main"].includes(name)) return readFileSync(join(snapshot, repo, "HEAD"), "utf8").trim();
  return /^[0-9a-f]{7,40}$/.test(name)
    ? readdirSync(join(snapshot, repo)).find((sha) => sha.startsWith(name))
    : undefined;
}

const flatten = (sha, prefix = "") =>
  trees.get(sha).flatMap((entry) => {
    const path = prefix + entry.path;
    return [{ ...entry, path }, ...(entry.type === "tree" ? flatten(entry.sha, `${path}/`) : [])];
  });

function blobAnswer(sha, accept, extra = {}) {
  const bytes = readFileSync(blobs.get(sha));
  if (accept.includes("raw")) return { bytes, type: "application/vnd.github.raw" };
  return {
    json: {
      ...extra,
      sha,
      size: bytes.length,
      encoding: "base64",
      content: bytes.toString("base64").replace(/.{60}/g, "$&\n"),
    },
  };
}

function route(repo, rest, query, accept, origin) {
  const [, endpoint = "", argument = ""] = rest.match(/^(git\/\w+|\w+)?\/?(.*)$/);
  if (endpoint === "") return { json: { full_name: repo, default_branch: "main", private: false } };
  if (endpoint === "git/blobs") return blobs.has(argument) ? blobAnswer(argument, accept) : undefined;

  const isTreeId = endpoint === "git/trees" && trees.has(argument);
  const commit = isTreeId ? undefined : resolveCommit(repo, endpoint === "contents" ? query.get("ref") : argument);
  if (!commit && !isTreeId) return undefined;
  const root = isTreeId ? argument : rootTree(repo, commit);

  switch (endpoint) {
    case "commits":
      if (accept.includes("sha")) return { bytes: commit, type: "application/vnd.github.sha; charset=utf-8" };
      return { json: { sha: commit, commit: { tree: { sha: root } } } };
    case "git/commits":
      return { json: { sha: commit, tree: { sha: root } } };
    case "git/ref":
      return { json: { ref: `refs/${argument}`, object: { type: "commit", sha: commit } } };
    case "git/trees": {
      if (!query.has("recursive")) return { json: { sha: root, tree: trees.get(root), truncated: false } };
      const all = flatten(root);
      return {
        json: {
          sha: root,
          tree: all.slice(0, Number(values.truncate)),
          truncated: all.length > Number(values.truncate),
        },
      };
    }
    case "contents": {
      const entry = argument === "" ? { type: "tree", sha: root } : flatten(root).find(({ path }) => path === argument);
      if (entry?.type === "blob") return blobAnswer(entry.sha, accept, { type: "file", path: argument });
      const listed = ({ path, sha, size, type }) => ({
        name: path,
        path: join(argument, path),
        sha,
        size,
        type: type === "tree" ? "dir" : "file",
      });
      return entry && { json: trees.get(entry.sha).map(listed) };
    }
    case "tarball":
      return { location: `${origin}/_archive/${repo}/${commit}` };
  }
}

function sendArchive(response, owner, name, commit) {
  response.writeHead(200, { "content-type": "application/x-gzip" });
  const rename = `s,^\\.,${owner}-${name}-${commit.slice(0, 7)},`;
  const ignored = values["export-ignore"] ? ["--exclude", values["export-ignore"]] : [];
  const tar = spawn("tar", ["-cz", ...ignored, "--transform", rename, "-C", join(snapshot, owner, name, commit), "."]);
  if (++archives > Number(values.cut)) tar.stdout.pipe(response);
  else tar.stdout.once("data", (bytes) => response.write(bytes.subarray(0, 40), () => response.destroy()));
}

// https://docs.github.com/rest/search/search#search-code: default branches only, and files under 384 KB.
function searchCode(query, origin) {
  const matches = (path, file) => (term) => {
    const [, qualifier, value] = term.match(/^(?:(filename|extension|path):)?(.*)$/);
    if (qualifier === "filename") return path.split("/").at(-1).toLowerCase().includes(value.toLowerCase());
    if (qualifier === "extension") return path.endsWith(`.${value}`);
    return qualifier ? `/${path}`.includes(`/${value}/`) : readFileSync(file, "utf8").includes(value);
  };
  const terms = query
    .get("q")
    .split(/\s+/)
    .sort((a, b) => b.includes(":") - a.includes(":"));
  const folders = (at) => readdirSync(at).filter((name) => statSync(join(at, name)).isDirectory());
  const repos = folders(snapshot).flatMap((owner) => folders(join(snapshot, owner)).map((name) => `${owner}/${name}`));
  const items = repos.flatMap((repo) => {
    const commit = resolveCommit(repo);
    return flatten(rootTree(repo, commit))
      .filter(({ path, sha, size }) => blobs.has(sha) && size < 384_000 && terms.every(matches(path, blobs.get(sha))))
      .map(({ path, sha }) => ({
        name: path.split("/").at(-1),
        path,
        sha,
        url: `${origin}/repos/${repo}/contents/${path}?ref=${commit}`,
        html_url: `${origin}/${repo}/blob/${commit}/${path}`,
        repository: { full_name: repo, owner: { login: repo.split("/")[0] }, private: false, fork: false },
        score: 1,
      }));
  });
  const size = Math.min(100, Number(query.get("per_page") ?? 30));
  const start = (Number(query.get("page") ?? 1) - 1) * size;
  return {
    total_count: items.length,
    incomplete_results: false,
    items: items.slice(0, 1000).slice(start, start + size),
  };
}

function handle(request, response) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const pathname = decodeURIComponent(url.pathname);
  const [, area, owner, name, ...rest] = pathname.replace(/^\/repositories\/1\b/, `/repos/${newName}`).split("/");
  if (area === "_requests") return response.end(String(served));
  const known = name && ![owner, name, ...rest].includes("..") && existsSync(join(snapshot, owner, name, "HEAD"));
  if (area === "_archive" && known) return sendArchive(response, owner, name, rest[0]);

  const remaining = Number(values.limit) - ++served;
  const send = (status, { json, bytes, type = "application/json; charset=utf-8", location }) => {
    response.writeHead(status, {
      "content-type": type,
      "x-ratelimit-limit": values.limit,
      "x-ratelimit-remaining": Math.max(remaining, 0),
      "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 3600,
      ...(location && { location }),
    });
    response.end(bytes ?? JSON.stringify(json));
  };
  if (remaining < 0 && values.secondary) {
    response.writeHead(429, { "content-type": "application/json", "retry-after": 90 });
    return response.end(JSON.stringify({ message: "You have exceeded a secondary rate limit." }));
  }
  if (remaining < 0) return send(403, { json: { message: "API rate limit exceeded" } });
  if (served <= Number(values.fail)) return send(502, { json: { message: "Server Error" } });
  if (pathname === "/search/code") {
    if (!request.headers.authorization) return send(401, { json: { message: "Requires authentication" } });
    if (!url.searchParams.get("q")) return send(422, { json: { message: "Validation Failed" } });
    return send(200, { json: searchCode(url.searchParams, url.origin) });
  }
  if (`${owner}/${name}` === oldName) {
    const location = `${url.origin}/${["repositories", 1, ...rest].join("/")}${url.search}`;
    return send(301, { json: { message: "Moved Permanently" }, location });
  }
  const answer =
    area === "repos" &&
    known &&
    route(`${owner}/${name}`, rest.join("/"), url.searchParams, request.headers.accept ?? "", url.origin);
  if (!answer) return send(404, { json: { message: "Not Found" } });
  send(answer.location ? 302 : 200, answer);
}

const server = createServer((request, response) => setTimeout(handle, Number(values.delay), request, response));
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
