import type { Rejection } from "../../model/adapter.js";
import { unique } from "../../model/collections.js";
import { dotted } from "../../model/fields.js";
import { agentWith, DESCRIPTION, frontmatter } from "../example-files.js";
import type { Finding, ValidationRule } from "../rule.js";

export const hostRejects: ValidationRule = {
  id: "host-rejects",
  category: "host",
  summary: "A host refuses the file, for a reason of its own.",
  explanation:
    "Each host's adapter lists what its parser refuses. Whatever no other rule accounts for is reported here. A skill is held to every host, and any other resource to the host in whose format it is written.",
  examples: {
    valid: [agentWith("color: blue")],
    invalid: [{ ".gemini/agents/reviewer.md": frontmatter(["name: reviewer", DESCRIPTION, "color: blue"]) }],
  },
  // Its findings are the rejections that are left when every other rule has run.
  check: () => [],
};

export function rejectionFinding(rejections: readonly Rejection[]): Finding {
  const [{ path = [], cause = "" } = {}] = rejections;
  const reasons = unique(rejections.map(({ reason }) => reason)).join("; ");
  const step =
    cause === "unknown-key" ? "Remove the key" : path.length > 0 ? `Mend "${dotted(path)}"` : "Mend the file";
  const hint = `${step}, or let dotpack install translate it for that host.`;
  return { message: `The host refuses it, because ${reasons}.`, hint, path };
}
