import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { InstallOptions } from "../../commands/install.js";
import type { Adapter } from "../../model/adapter.js";
import { groupBy, unique } from "../../model/collections.js";
import { fileDiagnostic } from "../../model/diagnostic.js";
import { DotpackError } from "../../model/error.js";
import { contentHash } from "../../model/hash.js";
import { loadPackage } from "../../package/load.js";
import { chooseHosts } from "../../session/choose-hosts.js";
import type { InstallRoot } from "../../session/install-root.js";
import { folderOf } from "../../sources/file-tree.js";
import { type OpenedSource, type OpenOptions, openPath, openRemote } from "../../sources/open-source.js";
import { parseGitSpec } from "../../sources/source-spec.js";
import { ownPlaces } from "../apply/transaction.js";
import {
  type InstallReport,
  type InstallResult,
  installReport,
  refusedResults,
  withRefusals,
} from "../install-report.js";
import type { Lock } from "../lock/lockfile.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Request } from "../plan/decide.js";
import type { HostTranslation } from "../plan/translation.js";
import { deliver } from "../plan-and-apply.js";
import { explainFailure } from "../resolve/fetch-locked.js";
import type { Preparation } from "../resolve/prepare.js";
import { wishesFor } from "../resolve/requests.js";
import { matchesHash, readSkillsLock, type SkillsLockEntry, skillsLockPathOf } from "./skills-lock.js";

/** Installs what the lock of `skills` lists, in place of that tool's copies. The file itself is left alone. */
export async function importSkillsLock(
  installRoot: InstallRoot,
  lock: Lock,
  adapters: readonly Adapter[],
  options: InstallOptions,
): Promise<InstallReport> {
  const entries = readSkillsLock(installRoot).filter(
    ({ name }) => !options.only?.length || options.only.includes(name),
  );
  const choice = chooseHosts(installRoot, options.hosts, adapters);
  const message = "Its skills are being taken over. Delete the file once you no longer use the skills tool.";
  const notice = fileDiagnostic("skills-lock", "info", skillsLockPathOf(installRoot), { message });
  const preparation: Preparation = { prepared: [], rejected: [], diagnostics: [notice] };
  const requests: Request[] = [];
  const refusals: InstallResult[] = [];
  const refuse = ({ name }: SkillsLockEntry, reason: string) =>
    refusals.push(
      ...refusedResults(
        { kind: "skill", name },
        choice.hosts.map(({ id }) => id),
        reason,
      ),
    );
  const open = { ...options, exclude: ownPlaces(installRoot, lock) };

  for (const group of groupBy(entries, ({ source, sourceUrl, ref }) => `${sourceUrl ?? source}#${ref}`).values()) {
    try {
      const opened = await openEntry(installRoot, group[0] as SkillsLockEntry, open);
      const skills = (await loadPackage(opened.tree, adapters, ["skill"])).entries;
      const byPath = new Map(skills.map((skill) => [skill.path, skill]));
      const byName = groupBy(skills, ({ name }) => name);
      const matched = group.flatMap((entry) => {
        const skill = byPath.get(entry.skillPath ?? "") ?? byName.get(entry.name)?.[0];
        if (!skill) refuse(entry, "Its source no longer holds it. Install it from where it is now.");
        return skill ? [{ entry, found: skill.found }] : [];
      });
      const own = await wishesFor(
        matched.map(({ found }) => found),
        opened,
        installRoot,
        adapters,
      );
      const entryAt = new Map(matched.map(({ entry, found }) => [found.path, entry]));
      preparation.rejected.push(...own.preparation.rejected);
      preparation.diagnostics.push(...own.preparation.diagnostics);
      for (const request of own.requests) {
        const entry = entryAt.get(request.resource.source.path) as SkillsLockEntry;
        requests.push({ ...request, makeRoom: (staged, hosts) => clearCopies(staged, hosts, entry, options.force) });
      }
    } catch (error) {
      for (const entry of group) refuse(entry, explainFailure(error));
    }
  }
  const policy = { ...options, purpose: "install", isFromLock: true, hosts: choice.hosts, adapters } as const;
  const { report } = await deliver(installRoot, requests, policy, (delivery) =>
    withRefusals(installReport({ installRoot, choice, preparation, ...delivery }), refusals),
  );
  return report;
}

async function openEntry(
  installRoot: InstallRoot,
  entry: SkillsLockEntry,
  options: OpenOptions,
): Promise<OpenedSource> {
  const { source, sourceUrl = source, sourceType, ref } = entry;
  if (sourceType === "local") return openPath(resolve(installRoot.root, source), installRoot.context, options);
  if (["github", "gitlab", "git"].includes(sourceType)) {
    const address = sourceUrl.includes(":") || sourceType !== "gitlab" ? sourceUrl : `gitlab:${sourceUrl}`;
    return openRemote(parseGitSpec(ref ? `${address}#${ref}` : address), installRoot.context, options);
  }
  throw new DotpackError("usage", `Its source is of the type "${sourceType}", which dotpack does not fetch.`, {
    hint: "Install it from its git repository, or from a folder.",
  });
}

/**
 * Deletes from the draft each copy that `skills` made where a host's is to go. A copy that is neither as that tool
 * left it nor as the source has it was edited, and then nothing is touched.
 */
function clearCopies(staged: StagedChanges, hosts: readonly HostTranslation[], entry: SkillsLockEntry, force = false) {
  const outputs = hosts.flatMap((host) => host.outputs).filter((output) => output.type === "file");
  const folders = unique(hosts.map((host) => shortestFolderOf(host.outputs.map(({ path }) => path)))).filter(
    (folder) => !staged.leavesHostFolders(folder) && staged.exists(folder),
  );
  const links = folders.filter((folder) => !staged.isFolder(folder) && !staged.read(folder, true));
  const ours: string[] = [];
  for (const folder of folders.filter((one) => staged.isFolder(one) || links.includes(one))) {
    const files = filesBelow(staged.placeOf(folder, true));
    const isAsLeft = matchesHash(entry, files);
    const wanted = new Map(outputs.map(({ path, bytes }) => [path, bytes]));
    for (const { path, bytes } of files) {
      const next = wanted.get(`${folder}/${path}`);
      if (!isAsLeft && next && !force && contentHash(next) !== contentHash(bytes)) {
        return `${folder}/${path} is neither as the skills tool installed it nor as its source has it. Pass --force to discard the difference.`;
      }
      if ((isAsLeft || next) && !links.includes(folder)) ours.push(`${folder}/${path}`);
    }
  }
  for (const path of ours) staged.delete(path);
  for (const link of links) staged.dropLink(link);
  return undefined;
}

const shortestFolderOf = (paths: readonly string[]): string =>
  paths.map(folderOf).reduce((shortest, folder) => (folder.length < shortest.length ? folder : shortest));

function filesBelow(folder: string, prefix = ""): { path: string; bytes: Buffer }[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((child) => {
    const [place, path] = [join(folder, child.name), prefix + child.name];
    if (child.isDirectory()) return filesBelow(place, `${path}/`);
    return child.isFile() ? [{ path, bytes: readFileSync(place) }] : [];
  });
}
