import { loss } from "../../model/loss.js";
import type { LockRecord } from "../lock/lockfile.js";
import type { Request } from "../resolve/request.js";
import type { Translation } from "./consent.js";
import { isAmong, promptFiles } from "./readers.js";

const lacksConsent = ({ hosts }: Translation): boolean => hosts.some(({ refusal }) => refusal?.cause === "exec");

/**
 * An alias never grants what its spelling did not. Without consent it stays as it was spelled, where that needs none.
 * A restore gives the spelling that the lock records, which may be older than the alias.
 */
export function judgeSpellings(
  request: Request,
  judge: (request: Request) => Translation,
  restored: LockRecord | undefined,
): Translation {
  const { aliases, ...rest } = request;
  const whole = judge(request);
  if (!aliases) return whole;
  const [harmless, untouched] = [aliases.harmless, aliases.untouched].map(
    (resource) => resource && judge({ ...rest, resource }),
  );
  const isRecorded = (form: Translation | undefined) =>
    form?.hosts.every(({ host, outputs }) =>
      promptFiles(form.resource, outputs).every((file) => isAmong(restored?.hosts[host] ?? [], file)),
    );
  const recorded = restored && [whole, harmless, untouched].find(isRecorded);
  if (recorded) return recorded;
  if (!harmless || !lacksConsent(whole) || lacksConsent(harmless)) return whole;
  const message = "stays as it is spelled, and grants nothing. Pass --allow-exec to have it take effect.";
  const losses = aliases.granting.map((key) => loss("behaviour", key, `"${key}" ${message}`));
  return { ...harmless, hosts: harmless.hosts.map((one) => ({ ...one, losses: [...one.losses, ...losses] })) };
}
