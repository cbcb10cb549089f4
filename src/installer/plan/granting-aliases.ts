import { loss } from "../../model/loss.js";
import type { LockRecord } from "../lock/lockfile.js";
import type { Request } from "../resolve/request.js";
import type { Translation } from "./consent.js";
import { isAmong, promptFiles } from "./readers.js";

const lacksConsent = ({ hosts }: Translation): boolean => hosts.some(({ refusal }) => refusal?.cause === "exec");

/**
 * An alias never grants what its spelling did not. Without consent it stays as it was spelled, where that needs none.
 * A restore gives the spelling that the lock records.
 */
export function judgeSpellings(
  request: Request,
  judge: (request: Request) => Translation,
  restored: LockRecord | undefined,
): Translation {
  const { gain, ...rest } = request;
  const granting = judge(request);
  if (!gain?.asSpelled) return granting;
  const isRecorded = granting.hosts.some(({ host, outputs }) =>
    promptFiles(request.resource, outputs).some((file) => isAmong(restored?.hosts[host] ?? [], file)),
  );
  if (restored ? isRecorded : !lacksConsent(granting)) return granting;
  const plain = judge({ ...rest, resource: gain.asSpelled });
  if (!restored && lacksConsent(plain)) return granting;
  const losses = gain.keys.map((key) =>
    loss(
      "behaviour",
      key,
      `"${key}" stays as it is spelled, and grants nothing. Pass --allow-exec to have it take effect.`,
    ),
  );
  return { ...plain, hosts: plain.hosts.map((one) => ({ ...one, losses: [...one.losses, ...losses] })) };
}
