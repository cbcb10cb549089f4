import { execFileSync } from "node:child_process";

/** The CLI tests run the bundle that users get. */
export default function build() {
  execFileSync("npm", ["run", "bundle"], { stdio: "pipe" });
}
