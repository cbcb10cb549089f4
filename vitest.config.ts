import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** The slow suites. Each is a folder of test/, with a command of its own. */
const SWEEPS = ["browser", "corpus", "faults", "hosts"];

export default defineConfig({
  test: {
    // Vitest leaves one core free, which on a machine with two halves the speed.
    maxWorkers: availableParallelism(),
    globalSetup: ["test/support/build.ts"],
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: SWEEPS.map((name) => `test/${name}/**`),
          testTimeout: 120_000,
          // No test mocks a module, and loading the source anew for each file takes a quarter of the run.
          isolate: false,
        },
      },
      ...SWEEPS.map((name) => ({
        test: { name, include: [`test/${name}/*.test.ts`], testTimeout: 300_000, hookTimeout: 300_000 },
      })),
    ],
  },
});
