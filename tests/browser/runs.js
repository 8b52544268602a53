// The runs whose pages are tested.

import fs from "node:fs";

export const MARKUP = ["<script>", "</script><script>console.log(1)</script>", "\"'><b>&amp;<!--"];
export const CLASS = { students: 18, cases: 12 };

const SHELL = '[shell]\nendings = ["sh"]\nrun = "sh {main}"';

const solvers = (commands) => Object.entries(commands).flatMap(([name, command]) => ["--solver", `${name}=${command}`]);

/** Two problems with points. Student N is right, half right, wrong or crashes, as N is 0 to 3 modulo 4. */
function gradeClass(dir) {
  const group = (name, problem, points, params) =>
    `[[group]]\nname = "${name}"\nproblem = "${problem}"\ncount = 2\npoints = ${points}\nparams = { ${params} }\n`;
  const groups = [
    group("small", "jigsaw", 20, "rows = 2, cols = [2, 3], letters = 8"),
    group("large", "jigsaw", 50, "rows = 5, cols = [5, 6], letters = 20"),
    group("stamps", "stamps", 30, "n = [8, 12]"),
  ];
  dir.write("homework.toml", `seed = 1\n${groups.join("")}`);
  const warnings = Array.from({ length: 40 }, (_, at) => `#warning "noise ${at}"\n`);
  dir.write("handed-in/uncompiled.c", `${warnings.join("")}int main(void) { return undeclared_name; }\n`);
  const names = ["Zoë Ångström", "José Müller", "Łukasz Søren", "Đặng Thị Hà"];
  while (names.length < CLASS.students - 1) names.push(`Maria-Magdalena_Fernández_de_la_Cruz_y_Villanueva_${names.length}`);
  const solve = (problem) => `echo "$input" | "${dir.binary}" solve ${problem} 2>/dev/null`;
  const programs = [
    `input=$(cat); ${solve("jigsaw")} || ${solve("stamps")}`,
    `input=$(cat); [ \${#input} -lt 90 ] && ${solve("jigsaw")}; true`,
    "echo 1",
    'echo "<b>broken</b>" >&2; exit 3',
  ];
  names.forEach((name, at) => dir.write(`handed-in/${name}.sh`, programs[at % 4]));
  dir.write("shell.toml", SHELL);
  dir.run("run", "homework.toml", "--out", "class", "--submissions", "handed-in", "--languages", "shell.toml", "--no-sandbox");
}

/** Names and output that look like markup. */
function gradeMarkup(dir) {
  dir.write("markup.toml", '[[group]]\nname = "<i>g</i>"\nproblem = "jigsaw"\ncount = 2\nparams = { rows = [2, 3], cols = 2 }');
  const wrong = ["echo '<img src=x>'", `sh -c 'echo "<b>broken</b>" >&2; exit 3'`, "true"];
  const commands = Object.fromEntries(MARKUP.map((name, at) => [name, wrong[at]]));
  dir.run("run", "markup.toml", "--out", "markup", ...solvers({ builtin: "builtin", ...commands }));
}

/** A cost to keep low, with a feature of many values, `[DATA]`, a setting, and a checker's picture. */
function tune(dir) {
  dir.write(
    "cost/problem.toml",
    `name = "cost"\nobjective = "min"\nfeatures = "N"
     checker = { command = "sh check.sh", protocol = "score-line", picture = "vis.svg" }`,
  );
  const picture = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>console.log(1)</script></svg>';
  dir.write("cost/check.sh", `echo '${picture}' >vis.svg; echo "Score = $(cat "$2")"`);
  dir.write("tuned.sh", 'read n; echo "[DATA] rounds = $((n % 3))" >&2; [ $1$n = 47 ] && echo 0 || echo $((1000000 * n + ($1 - 2) * ($1 - 2) * 50000 + n * $1 % 7 * 20000))');
  for (let size = 1; size <= 40; size++) dir.write(`sizes/${size}.in`, `${size}\n`);
  dir.run("run", "sizes", "--problem", "cost", "--out", "tuning", "--solver", "t=sh tuned.sh {C}", "--vary", "C=1,2,4");
}

/** No cube is solved, which needs no tables. */
function gradeCubes(dir) {
  dir.write("cubes.toml", '[[group]]\nname = "g"\nproblem = "cube"\ncount = 2\nparams = { scramble = [0, 1, 4, 12] }');
  dir.run("run", "cubes.toml", "--out", "cubes", "--solver", "idle=echo U");
}

/** More results than the page holds: 6,000 accepted, and 6,000 missing. */
function gradeMany(dir) {
  dir.write("many.toml", '[[group]]\nname = "g"\nproblem = "jigsaw"\ncount = 3000\nparams = { rows = 1, cols = [2, 3] }');
  dir.write("answers/absent/none.out", "");
  dir.run("run", "many.toml", "--out", "many", "--solver", "builtin", "--answers", "answers");
}

/** Three solvers over five sizes: a linear one, a quadratic one, and one that crashes on the largest. */
function time(dir) {
  dir.write("echo/problem.toml", 'name = "echo"\nfeatures = "n"\nchecker = { protocol = "tokens" }');
  for (const size of [50, 100, 200, 400, 800]) {
    for (const copy of [1, 2]) {
      dir.write(`lengths/${size}-${copy}.in`, `${size} ${copy}\n`);
      dir.write(`lengths/${size}-${copy}.ans`, "1\n");
    }
  }
  dir.write("spin.awk", "{ if ($1 > most) exit 1; for (i = 0; i < times * $1 ^ power; i++); print 1 }");
  const spin = (times, power, most = 800) => `awk -v times=${times} -v power=${power} -v most=${most} -f spin.awk`;
  const commands = { linear: spin(300, 1), quadratic: spin(1, 2), fragile: spin(30, 1.5, 400) };
  dir.run("run", "lengths", "--problem", "echo", "--out", "timing", "--measure", "time", "--repeat", "2", ...solvers(commands));
}

/** Three sums, two of them the same, and a jury. `lucky` is wrong, and no case shows it. */
function writeSums(dir) {
  for (const [name, a, b] of [["sample/1", 1, 2], ["secret/2", 2, 2], ["secret/3", 2, 2]]) {
    dir.write(`sums/${name}.in`, `${a} ${b}\n`);
    dir.write(`sums/${name}.ans`, `${a + b}\n`);
  }
  const sums = { "accepted/plus": "a + b", "wrong_answer/times": "a * b", "wrong_answer/lucky": "a + 2" };
  for (const [name, sum] of Object.entries(sums)) dir.write(`jury/${name}.sh`, `read a b; echo $((${sum}))`);
  dir.write("shell.toml", SHELL);
}

function verify(dir) {
  writeSums(dir);
  dir.run("verify", "sums", "--submissions", "jury", "--languages", "shell.toml", "--no-sandbox", "--out", "verified");
}

function giveFeedback(dir) {
  writeSums(dir);
  dir.run("run", "sums", "--submissions", "jury/wrong_answer", "--languages", "shell.toml", "--no-sandbox", "--out", "graded");
  dir.run("report", "graded", "--feedback", "back");
}

/** Three versions, the last of them made after the page was. They have a `reports/` that no other test adds to. */
function makeHistory(dir) {
  writeSums(dir);
  fs.mkdirSync(dir.at("versions"));
  const version = (note, sum) => dir.runIn("versions", "run", "../sums", "--note", note, "--solver", `sh -c 'read a b; echo $((${sum}))'`);
  version("a first try, with a note that is long enough to wrap on a phone", "0");
  version("<b>multiply</b>", "a * b");
  dir.runIn("versions", "history");
  version("add", "a + b");
}

/** What makes each folder. */
export const RUNS = {
  class: gradeClass,
  markup: gradeMarkup,
  tuning: tune,
  cubes: gradeCubes,
  many: gradeMany,
  timing: time,
  verified: verify,
  back: giveFeedback,
  versions: makeHistory,
};

/** The rows of a CSV file that has no quotes, by its headings. */
export function readCsv(dir, name) {
  const [headings, ...rows] = fs.readFileSync(dir.at(name), "utf8").trim().split("\n").map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((cell, place) => [headings[place], cell])));
}
