#!/usr/bin/env node
// Node caches only what it compiles after this call, so the command itself is a file of its own. Node 20 has no cache.
const { enableCompileCache }: { enableCompileCache?(): unknown } = require("node:module");
enableCompileCache?.();
require("./cli.cjs");
