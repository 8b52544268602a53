// Tests report.html in headless Chromium: node tests/browser/report.js BINARY

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { openDesk } from "./desk.js";

const MARKUP = ["<script>", "</script><script>console.log(1)</script>", "\"'><b>&amp;<!--"];
const CASES = 24;

const desk = await openDesk(process.argv[2]);
after(() => desk.close());

fs.writeFileSync(
  desk.at("boards.toml"),
  `seed = 1
   [[group]]
   name = "<i>small</i>"
   problem = "jigsaw"
   count = 6
   params = { rows = [2, 3], cols = 2, letters = 8 }
   [[group]]
   name = "large"
   problem = "jigsaw"
   count = 6
   params = { rows = 4, cols = [3, 4], letters = 12 }`,
);
const solvers = (...commands) => commands.flatMap((command) => ["--solver", command]);
const wrong = ["echo 1", `sh -c 'echo "<b>broken</b>" >&2; exit 3'`, "true"];
desk.run("run", "boards.toml", "--out", "one");
desk.run("run", "boards.toml", "--out", "four", ...solvers("builtin", ...MARKUP.map((name, at) => `${name}=${wrong[at]}`)));
const thirty = Array.from({ length: 30 }, (_, at) => `a-rather-long-name-for-solver-${at}=builtin`);
desk.run("run", "boards.toml", "--out", "thirty", ...solvers(...thirty));

/** A test of one page, which must also keep its console clean and request nothing. */
function onPage(name, run, body, options) {
  test(name, async () => {
    const { page, faults } = await desk.open(run, options);
    await body(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const heading = (page, title) => page.locator("#results th", { hasText: title });
const status = (page) => page.getByRole("status").textContent();

async function column(page, title) {
  const place = (await page.locator("#results th").allTextContents()).indexOf(title);
  return page.locator(`#results td:nth-child(${place + 1})`).allTextContents();
}

onPage("results come worst first, a page at a time", "four", async (page) => {
  assert.equal(await status(page), `Showing 50 of ${4 * CASES}`);
  await page.getByText("Show more").click();
  const accepted = (await column(page, "Verdict")).map((verdict) => verdict === "AC");
  assert.deepEqual(accepted, [...Array(3 * CASES).fill(false), ...Array(CASES).fill(true)]);
  assert.ok(await page.getByText("Show more").isHidden());
});

onPage("a column sorts up, down and back", "one", async (page) => {
  const seeds = async () => (await column(page, "Seed")).map(Number);
  const first = await seeds();
  const ascending = first.toSorted((one, other) => one - other);
  assert.notDeepEqual(first, ascending);
  for (const expected of [ascending, ascending.toReversed(), first]) {
    await heading(page, "Seed").click();
    assert.deepEqual(await seeds(), expected);
  }
  await heading(page, "Case").click();
  assert.match((await column(page, "Case"))[0], /small.*rows2.*-0001$/);
});

onPage("what was not measured sorts last both ways", "four", async (page) => {
  for (let turn = 0; turn < 2; turn++) {
    await heading(page, "MiB").click();
    assert.ok(!(await column(page, "MiB")).includes(""));
  }
});

onPage("filters narrow the table together", "four", async (page) => {
  await page.getByLabel("verdict", { exact: true }).selectOption("RE");
  assert.deepEqual(await column(page, "Solver"), Array(CASES).fill(MARKUP[1]));
  await page.getByLabel("group", { exact: true }).selectOption("large");
  assert.equal(await status(page), "Showing 12 of 12");
  await page.getByRole("searchbox").fill("COLS3 0002");
  assert.ok((await column(page, "Case")).includes("large-cols3-letters12-rows4-0002"));
  assert.ok((await column(page, "Case")).every((name) => name.includes("cols3")));
  await page.getByRole("searchbox").fill("no such thing");
  assert.equal(await status(page), "Nothing matches");
});

onPage("markup in names and output stays text", "four", async (page) => {
  const names = await page.locator(".leaderboard .name").allTextContents();
  assert.deepEqual(names, ["builtin", ...MARKUP]);
  assert.equal(await page.locator("script").count(), 2);
  assert.equal(await page.locator("b:not(.verdict), :not(.bar) > i").count(), 0);
  assert.equal(await page.locator("pre").first().textContent(), "<b>broken</b>");
  await page.getByLabel("solver", { exact: true }).selectOption(MARKUP[0]);
  assert.deepEqual(await column(page, "Solver"), Array(CASES).fill("<script>"));
});

onPage("a failure has its picture, and every link leads to a file", "four", async (page) => {
  const picture = page.locator("#failures img").first();
  await picture.scrollIntoViewIfNeeded();
  assert.ok(await picture.evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
  const links = await page.locator("a").evaluateAll((links) => links.map((link) => link.href));
  assert.ok(links.some((link) => link.includes("/failures/")));
  assert.deepEqual(links.filter((link) => !fs.existsSync(fileURLToPath(link))), []);
});

onPage("the legend picks a solver out", "thirty", async (page) => {
  await page.locator(".legend button").nth(20).click();
  await page.locator("h1").hover();
  const lines = page.locator("figure", { hasText: "Cases solved" }).locator('[stroke^="#01"]');
  assert.equal(await lines.and(page.locator(".faded")).count(), 29);
  assert.equal(await lines.and(page.locator(".picked")).getAttribute("stroke"), "#010014");
});

for (const [colorScheme, isDark] of [["light", false], ["dark", true]]) {
  for (const run of ["one", "four", "thirty"]) {
    const check = async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      const isBright = (selector, property) =>
        page.locator(selector).first().evaluate((node, name) => getComputedStyle(node)[name].match(/\d+/)[0] > 128, property);
      assert.equal(await isBright("body", "backgroundColor"), !isDark);
      assert.equal(await isBright("svg text", "fill"), isDark);
    };
    onPage(`the page of ${run} fits a phone, in ${colorScheme}`, run, check, { colorScheme, viewport: { width: 360, height: 740 } });
  }
}
