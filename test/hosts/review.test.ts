import { join } from "node:path";
import { expect, test } from "vitest";
import { askHost, MAIN_HOSTS } from "../support/oracle.js";
import { sandbox } from "../support/sandbox.js";
import { scriptRuntime } from "../support/scripted-runtime.js";
import { skillsWith } from "../support/snapshot.js";

test("a runtime's alias changes a translation only once its ADR is accepted, and the hosts load the result", async () => {
  const box = sandbox();
  const source = box.pack(skillsWith(["maintainer: Ann", "maintainer: Bo", "author: Cy", "author: Di"]));
  const translate = (out: string) => {
    expect(box.run(["translate", join(source, "skills/s0"), "--to", MAIN_HOSTS.join(), "--out", out]).code).toBe(0);
    return [".claude", ".agents"].map((folder) => box.read(`${out}/${folder}/skills/s0/SKILL.md`));
  };
  const before = translate("before");
  expect(before).toEqual(Array(2).fill(expect.stringContaining("\nmaintainer: Ann\n")));

  scriptRuntime(box, ["name", "description", "author"], { author: ["maintainer"] });
  const surveyed = box.run(["survey", "skill", "--from", source, "--json"]);
  expect([surveyed.code, surveyed.json.kinds[0].clusters]).toMatchObject([
    0,
    [{ field: "author", aliases: ["maintainer"] }],
  ]);
  const { adr } = box.run(["survey", "propose", "skill", "--json"]).json;
  expect(translate("proposed")).toEqual(before);

  expect(box.run(["adr", "accept", `${adr.number}`]).code).toBe(0);
  expect(box.run(["adr", "check"]).code).toBe(0);
  expect(translate(".")).toEqual(before.map((text) => text.replace("maintainer:", "author:")));
  for (const host of MAIN_HOSTS) expect(await askHost(host, box), host).toMatchObject({ skills: ["s0"], errors: [] });
});
