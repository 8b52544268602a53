// Measures the page of a large run: node tests/browser/large.js BINARY [RESULTS]

import assert from "node:assert/strict";
import fs from "node:fs";

import { openDesk } from "./desk.js";

const [binary, wanted = 1_000_000] = process.argv.slice(2);
const SOLVERS = 10;
const SERIES = 20;

const desk = await openDesk(binary);
try {
  const count = Math.ceil(wanted / SOLVERS / SERIES);
  const params = "{ rows = [1, 2], cols = [1, 2], letters = [2, 4, 8, 16, 26] }";
  fs.writeFileSync(desk.at("large.toml"), `[[group]]\nname = "tiny"\nproblem = "jigsaw"\ncount = ${count}\nparams = ${params}`);
  const solvers = Array.from({ length: SOLVERS }, (_, at) => ["--solver", `solver-${at}=builtin`]);
  desk.run("run", "large.toml", "--out", "large", ...solvers.flat());

  const bytes = fs.statSync(desk.at("large/report.html")).size;
  const { faults, milliseconds } = await desk.open("large");
  console.log("| results | report.html, MB | opens in, ms |\n|---:|---:|---:|");
  console.log(`| ${count * SOLVERS * SERIES} | ${(bytes / 1e6).toFixed(2)} | ${milliseconds.toFixed(0)} |`);
  assert.deepEqual(faults, []);
  assert.ok(bytes < 5e6);
} finally {
  await desk.close();
}
