import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { compareText } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { formatBytes, LIMITS } from "../model/limits.js";
import type { BlobCache } from "./blob-cache.js";
import { type BlobEntry, entryAt, type TreeEntry, under } from "./file-tree.js";
import type { GitHubApi } from "./github-api.js";
import { type PlainTree, pointerAt } from "./plain-tree.js";

/** Past this many files, one archive is cheaper than a request for each. A huge archive must save more. */
const MOST_SINGLE_FILES = { usual: 2, huge: 20 };
const HUGE_BYTES = 200 * 1024 * 1024;
const ARCHIVE_ATTEMPTS = 2;
const LISTING_VERSION = 2;

type Listed = BlobEntry & { mode: string };

/** Commits on GitHub as file trees, with a cache by content. */
export class GitHub {
  constructor(
    private readonly api: GitHubApi,
    private readonly cache: BlobCache,
  ) {}

  /** The newest commit of a ref, or of the default branch, and the repository's name today. */
  async head(repo: string, ref = "HEAD"): Promise<{ repo: string; commit: string }> {
    const at = ownerAndName(repo);
    const { data, url } = await this.api.call((rest) =>
      rest.repos.getCommit({ ...at, ref, mediaType: { format: "sha" } }),
    );
    const commit = String(data).trim();
    if (!/^[0-9a-f]{40}$/.test(commit)) throw new DotpackError("fetch-failed", "GitHub's answer is no commit id.");
    // A renamed repository redirects to its number, which does not tell the new name.
    if (url.includes(`/repos/${repo}/`)) return { repo, commit };
    return { repo: (await this.api.call((rest) => rest.repos.get(at))).data.full_name, commit };
  }

  async open(repo: string, commit: string): Promise<PlainTree> {
    const listed = await this.listEntries(repo, commit);
    const entries = listed.filter(({ path, mode }) => !pointerAt(path, mode));
    const isHuge = entries.reduce((bytes, { size = 0 }) => bytes + size, 0) > HUGE_BYTES;
    const blobAt = (path: string) => entryAt({ entries }, path);
    const blobsAt = (paths: readonly string[]) => paths.flatMap((path) => blobAt(path) ?? []);
    const readOne = (path: string) => {
      const entry = blobAt(path);
      if (!entry) return new DotpackError("not-found", "There is no such file at that commit.");
      if (!isTooLarge(entry)) return this.file(repo, commit, entry);
      return new DotpackError("limit", `The file is larger than the limit of ${formatBytes(LIMITS.documentBytes)}.`);
    };
    return {
      entries,
      pointers: listed.flatMap(({ path, mode }) => pointerAt(path, mode) ?? []),
      lead: repo.split("/").slice(1),
      display: (path) => `${repo}/${path}`,
      read: (paths) => Promise.all(paths.map(readOne)),
      prefetch: (paths) => this.prefetch(repo, commit, blobsAt(paths), isHuge),
    };
  }

  private async listEntries(repo: string, commit: string): Promise<Listed[]> {
    const file = join("trees", repo, `${commit}.json`);
    const cached = parseListing(this.cache.read(file));
    if (cached) return cached;
    const entries = (await this.listTree(repo, commit, "")).sort((a, b) => compareText(a.path, b.path));
    this.cache.write(file, JSON.stringify({ version: LISTING_VERSION, entries }));
    return entries;
  }

  /** GitHub cuts a long recursive listing short. Then each folder is asked for in turn. */
  private async listTree(repo: string, id: string, folder: string): Promise<Listed[]> {
    const list = async (recursive?: "1") =>
      (await this.api.call((rest) => rest.git.getTree({ ...ownerAndName(repo), tree_sha: id, recursive }))).data;
    const whole = await list("1");
    const { tree, truncated } = whole.truncated ? await list() : whole;
    if (truncated || !Array.isArray(tree)) {
      const hint = "Name the repository by its git URL instead.";
      throw new DotpackError("fetch-failed", `GitHub does not list all of ${folder || "the root"}.`, { hint });
    }
    const below = await Promise.all(
      tree.map(async ({ type, path, sha, mode, size }) => {
        if (type === "tree") return whole.truncated ? this.listTree(repo, sha, under(folder, path)) : [];
        return [{ path: under(folder, path), id: sha, mode, executable: mode === "100755", size }];
      }),
    );
    return below.flat();
  }

  private async prefetch(repo: string, commit: string, entries: readonly BlobEntry[], isHuge: boolean): Promise<void> {
    const missing = () => entries.filter((entry) => !isTooLarge(entry) && !this.cache.hasBlob(entry.id));
    for (let attempt = 1; missing().length > MOST_SINGLE_FILES[isHuge ? "huge" : "usual"]; attempt++) {
      try {
        await this.cacheArchive(repo, commit, new Set(missing().map(({ path }) => path)));
        break;
      } catch (error) {
        // A download that breaks off is past octokit's retries, which end with the headers.
        if (attempt === ARCHIVE_ATTEMPTS || (error as DotpackError).code !== "fetch-failed") throw error;
      }
    }
    // An archive lacks what .gitattributes marks export-ignore, and may change line ends.
    await Promise.all(missing().map(async (entry) => void (await this.file(repo, commit, entry))));
  }

  private async cacheArchive(repo: string, ref: string, paths: Set<string>): Promise<void> {
    const { readArchive } = await import("./github-archive.js");
    await this.api.call(async (rest) => {
      const request = { parseSuccessResponseBody: false };
      const { data } = await rest.repos.downloadTarballArchive({ ...ownerAndName(repo), ref, request });
      await readArchive(data as AsyncIterable<Uint8Array>, paths, this.cache);
    });
  }

  private async file(repo: string, ref: string, { id, path }: BlobEntry): Promise<Uint8Array> {
    const cached = this.cache.blob(id);
    if (cached) return cached;
    return this.api.call(async (rest) => {
      // As JSON, `contents` serves only 1 MB. Raw, it serves 100.
      const raw = { mediaType: { format: "raw" }, request: { parseSuccessResponseBody: false } };
      const { data } = await rest.repos.getContent({ ...ownerAndName(repo), path, ref, ...raw });
      const bytes = await buffer(data as unknown as AsyncIterable<Uint8Array>);
      this.cache.addBlob(bytes);
      return bytes;
    });
  }
}

function ownerAndName(fullName: string): { owner: string; repo: string } {
  const [owner = "", repo = ""] = fullName.split("/");
  return { owner, repo };
}

const isTooLarge = ({ size = 0 }: TreeEntry): boolean => size > LIMITS.documentBytes;

/** A damaged listing, or one of another version, counts as absent. */
function parseListing(bytes: Buffer | undefined): Listed[] | undefined {
  try {
    const { version, entries } = JSON.parse(String(bytes));
    return version === LISTING_VERSION ? entries : undefined;
  } catch {
    return undefined;
  }
}
