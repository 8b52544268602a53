// Measures the page of a large run: node tests/browser/large.js BINARY [RESULTS]

import assert from "node:assert/strict";
import fs from "node:fs";

import { openTestDir } from "./test-dir.js";

const [binary, wanted = 1_000_000] = process.argv.slice(2);
const SOLVERS = 10;
const SERIES = 20;

const dir = await openTestDir(binary);
try {
  const count = Math.ceil(wanted / SOLVERS / SERIES);
  const params = "{ rows = [1, 2], cols = [1, 2], letters = [2, 4, 8, 16, 26] }";
  dir.write("large.toml", `[[group]]\nname = "tiny"\nproblem = "jigsaw"\ncount = ${count}\nparams = ${params}`);
  const solvers = Array.from({ length: SOLVERS }, (_, at) => ["--solver", `solver-${at}=builtin`]);
  dir.run("run", "large.toml", "--out", "large", ...solvers.flat());

  const bytes = fs.statSync(dir.at("large/report.html")).size;
  const { faults, milliseconds } = await dir.open("large");
  console.log("| results | report.html, MB | opens in, ms |\n|---:|---:|---:|");
  console.log(`| ${count * SOLVERS * SERIES} | ${(bytes / 1e6).toFixed(2)} | ${milliseconds.toFixed(0)} |`);
  assert.deepEqual(faults, []);
  assert.ok(bytes < 5e6);
} finally {
  await dir.close();
}
