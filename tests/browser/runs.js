// The runs whose pages are tested.

import fs from "node:fs";

export const MARKUP = ["<script>", "</script><script>console.log(1)</script>", "\"'><b>&amp;<!--"];
export const CLASS = { students: 60, cases: 12 };

const solvers = (commands) => Object.entries(commands).flatMap(([name, command]) => ["--solver", `${name}=${command}`]);

/** Two problems with points. Student N is right, half right, wrong or crashes, as N is 0 to 3 modulo 4. */
export function gradeClass(dir) {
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
  dir.write("shell.toml", '[shell]\nendings = ["sh"]\nrun = "sh {main}"');
  dir.run("run", "homework.toml", "--out", "class", "--submissions", "handed-in", "--languages", "shell.toml");
}

/** Names and output that look like markup. */
export function gradeMarkup(dir) {
  dir.write("markup.toml", '[[group]]\nname = "<i>g</i>"\nproblem = "jigsaw"\ncount = 2\nparams = { rows = [2, 3], cols = 2 }');
  const wrong = ["echo '<img src=x>'", `sh -c 'echo "<b>broken</b>" >&2; exit 3'`, "true"];
  const commands = Object.fromEntries(MARKUP.map((name, at) => [name, wrong[at]]));
  dir.run("run", "markup.toml", "--out", "markup", ...solvers({ builtin: "builtin", ...commands }));
}

/** A cost to keep low, with a feature of many values, `[DATA]`, a setting, and a checker's picture. */
export function tune(dir) {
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
export function gradeCubes(dir) {
  dir.write("cubes.toml", '[[group]]\nname = "g"\nproblem = "cube"\ncount = 2\nparams = { scramble = [0, 1, 4, 12] }');
  dir.run("run", "cubes.toml", "--out", "cubes", "--solver", "idle=echo U");
}

/** More results than the page holds: 6,000 accepted, and 6,000 missing. */
export function gradeMany(dir) {
  dir.write("many.toml", '[[group]]\nname = "g"\nproblem = "jigsaw"\ncount = 3000\nparams = { rows = 1, cols = [2, 3] }');
  dir.write("answers/absent/none.out", "");
  dir.run("run", "many.toml", "--out", "many", "--solver", "builtin", "--answers", "answers");
}

/** The rows of a CSV file that has no quotes, by its headings. */
export function readCsv(dir, name) {
  const [headings, ...rows] = fs.readFileSync(dir.at(name), "utf8").trim().split("\n").map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((cell, place) => [headings[place], cell])));
}
