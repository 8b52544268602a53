// Tests the pages in headless Chromium and Firefox, job by job: node tests/browser/report.js BINARY

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";

import axe from "axe-core";

import { CLASS, MARKUP, RUNS, readCsv } from "./runs.js";
import { openTestDir } from "./test-dir.js";

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, colorScheme: "dark" };

const dir = await openTestDir(process.argv[2]);
after(() => dir.close());

/** A test of one page, which must also keep its console clean and request nothing from elsewhere. */
function onPage(name, run, body, options) {
  test(name, async () => {
    if (!fs.existsSync(dir.at(run))) RUNS[run](dir);
    const { page, faults } = await dir.open(run, options);
    await body(page);
    assert.deepEqual(faults, []);
  });
}

const status = (page, section = "#results") => page.locator(`${section} [role=status]`).textContent();
const filter = (page, name) => page.getByLabel(name, { exact: true });
const heading = (page, title) => page.locator("#results th", { hasText: title });
const figure = (page, title) => page.locator("figure", { hasText: title });
const cells = (table) => table.locator("tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
const opened = (of, name) => `#results?${new URLSearchParams({ case: name, of })}`;

async function column(page, title) {
  const [titles, ...rows] = await cells(page.locator("#results table"));
  assert.ok(titles.includes(title), title);
  return rows.map((row) => row[titles.indexOf(title)]);
}

async function openFirst(page, solver) {
  await filter(page, "solver").selectOption(solver);
  await page.locator("#results td a").first().click();
  return page.getByRole("dialog");
}

describe("who got what?", () => {
  onPage("each student has the points of grades.csv, across problems", "class", async (page) => {
    const [titles, ...rows] = await cells(page.locator("#standings table"));
    assert.deepEqual(titles, ["#", "Solver", "solved", "points", "jigsaw", "stamps"]);
    assert.equal(rows.length, CLASS.students);
    const totals = Object.fromEntries(rows.map(([, name, , ...points]) => [name, points]));
    assert.deepEqual(totals["Zoë Ångström"], ["100/100", "70", "30"]);
    assert.match(totals["José Müller"].join("|"), /^20\/100\|[A-Z]+ 20\|[A-Z]+ 0$/);
    for (const { solver, points } of readCsv(dir, "class/grades.csv")) assert.equal(totals[solver][0], `${points}/100`);
  });

  onPage("points are given by group", "class", async (page) => {
    await page.getByText("Points, by group").first().click();
    const row = page.locator("#problem-1 .grid tr", { hasText: "José Müller" });
    assert.deepEqual(await row.locator("strong").allTextContents(), ["20/20", "0/50"]);
    await row.locator("a").last().click();
    assert.deepEqual((await column(page, "Case")).map((name) => name.split("-")[0]), Array(4).fill("large"));
  });

  onPage("a name leads to that student's failures, and Back returns", "class", async (page) => {
    const link = page.locator("#standings").getByText("José Müller");
    await link.click();
    assert.deepEqual(await column(page, "Solver"), Array(8).fill("José Müller"));
    assert.ok(!(await column(page, "Verdict")).includes("AC"));
    const isInView = (node) => node.getBoundingClientRect().top >= 0 && node.getBoundingClientRect().top < innerHeight;
    assert.ok(await page.locator("#results").evaluate(isInView));
    await page.goBack();
    assert.equal(await status(page), `Showing 50 of ${CLASS.students * CLASS.cases}`);
    await page.waitForFunction(isInView, await link.elementHandle());
  });

  onPage("the matrix has the verdicts of results.csv, and a cell opens its result", "tuning", async (page) => {
    await page.getByText("Verdicts, by case").click();
    await page.locator(".matrix tbody").waitFor();
    const [[, ...solvers], ...rows] = await cells(page.locator(".matrix table"));
    const shown = rows.flatMap(([name, ...verdicts]) => verdicts.map((verdict, at) => `${name} ${solvers[at]} ${verdict}`));
    const stored = readCsv(dir, "tuning/results.csv").map((row) => `${row.case} ${row.solver} ${row.verdict.replace("AC", "✓")}`);
    assert.deepEqual(shown.sort(), stored.sort());
    await page.locator(".matrix td.WA a").click();
    assert.equal(await page.locator("dialog h2").textContent(), "WA t[C=4] on 7");
  });
});

describe("why did this fail?", () => {
  onPage("every failed row opens its reason, its files and its command", "class", async (page) => {
    await filter(page, "verdict").selectOption("failed");
    await page.locator("#results .more").click();
    const links = await page.locator("#results td a").evaluateAll((links) => links.map((link) => link.hash));
    assert.equal(links.length, readCsv(dir, "class/results.csv").filter((row) => row.verdict !== "AC").length);
    // An even share of them, since a browser limits how fast the address may change.
    for (const hash of links.filter((_, at) => at % 13 === 0)) {
      await page.evaluate((hash) => (location.hash = hash), hash);
      const dialog = page.getByRole("dialog");
      await dialog.locator("h2", { hasText: new URLSearchParams(hash).get("of") }).waitFor();
      assert.notEqual(await dialog.locator(".reason").textContent(), "");
      assert.match(await dialog.locator(".command").textContent(), / run .*--case/);
      const files = await dialog.locator("a").evaluateAll((links) => links.map((link) => link.href));
      assert.ok(files.length > 0 && files.every((link) => fs.existsSync(fileURLToPath(link))), hash);
    }
  });

  onPage("a wrong answer has its picture, input and output, and the command repeats it", "class", async (page) => {
    const dialog = await openFirst(page, "Łukasz Søren");
    assert.ok(await dialog.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
    const input = fs.readFileSync(fileURLToPath(await dialog.getByText("Input", { exact: true }).evaluate((link) => link.href)), "utf8");
    assert.deepEqual(await dialog.locator(".excerpts pre").allTextContents(), [input.trimEnd(), "1"]);
    const repeated = dir.shell(await dialog.locator(".command").textContent());
    assert.match(repeated, /0 of 1 result accepted/);
    assert.ok(repeated.includes(await dialog.locator(".reason").textContent()));
  });

  onPage("an accepted case has its command too, and a parameter finds it", "markup", async (page) => {
    await filter(page, "rows").selectOption("3");
    assert.deepEqual(await column(page, "rows"), Array(8).fill("3"));
    const dialog = await openFirst(page, "builtin");
    assert.match(dir.shell(await dialog.locator(".command").textContent()), /1 of 1 result accepted/);
  });

  onPage("every CE has the compiler's first error, and not its warnings", "class", async (page) => {
    await filter(page, "verdict").selectOption("CE");
    const links = await page.locator("#results td a").all();
    assert.equal(links.length, CLASS.cases);
    for (const link of [links[0], links.at(-1)]) {
      await link.click();
      assert.match(await page.locator("dialog .excerpts pre").textContent(), /^[^\n]*error[^\n]*undeclared_name/);
      await page.keyboard.press("Escape");
    }
  });

  onPage("a checker's picture is shown on white, and its script does not run", "tuning", async (page) => {
    assert.equal(await page.locator("dialog img").evaluate((image) => image.decode().then(() => image.naturalWidth)), 40);
    assert.equal(await page.locator("dialog img").evaluate((image) => getComputedStyle(image).backgroundColor), "rgb(255, 255, 255)");
  }, { ...PHONE, hash: opened("t[C=4]", "sizes/7") });

  onPage("markup in names and output stays text", "markup", async (page) => {
    assert.deepEqual(await page.locator(".leaderboard .name").allTextContents(), ["builtin", ...MARKUP]);
    for (const [name, text] of [[MARKUP[0], "<img src=x>"], [MARKUP[1], "<b>broken</b>"]]) {
      await page.locator(".leaderboard").getByText(name, { exact: true }).click();
      assert.deepEqual(await column(page, "Solver"), Array(4).fill(name));
      await page.locator("#results td a").first().click();
      assert.ok((await page.locator("dialog pre").allTextContents()).includes(text));
      assert.equal(await page.locator("script").count(), 2);
      assert.equal(await page.locator("b:not(.verdict), :not(.bar) > i, img[src=x]").count(), 0);
      await page.getByText("Close").click();
    }
  });
});

describe("is B really better?", () => {
  const pairs = [
    ["tuning", "t[C=1]", "t[C=2]"],
    ["tuning", "t[C=4]", "t[C=1]"],
    ["class", "Zoë Ångström", "José Müller"],
    ["class", "Maria-Magdalena_Fernández_de_la_Cruz_y_Villanueva_16", "Maria-Magdalena_Fernández_de_la_Cruz_y_Villanueva_12"],
  ];
  for (const [run, a, b] of pairs) {
    onPage(`the page says what compare says of ${b} against ${a}`, run, async (page) => {
      await page.locator("select[name=a]").selectOption(a);
      await page.locator("select[name=b]").selectOption(b);
      await page.reload();
      const args = ["compare", `${run}:${a}`, `${run}:${b}`];
      const [printed, json] = [dir.run(...args), JSON.parse(dir.run(...args, "--json"))];
      assert.equal(await page.locator(".conclusion").textContent(), json.conclusion);
      const figures = await page.locator(".summary dd").allTextContents();
      assert.ok(figures.some((text) => text.includes("95% interval")));
      assert.deepEqual(figures.filter((text) => !printed.includes(text)), []);
      for (const [outcome, count] of [["won", json.wins], ["tied", json.ties], ["lost", json.losses]]) {
        await filter(page, "outcome").selectOption(outcome);
        assert.match(await status(page, "#compare"), count ? RegExp(`of ${count}$`) : /Nothing/);
      }
    });
  }

  onPage("the cases stand side by side, losses first", "tuning", async (page) => {
    const [, first] = await cells(page.locator("#compare table"));
    assert.match(first.join("|"), /^7\|AC 7000000\|WA\|[\d.]+\|\|\|lost$/);
  }, { hash: "#compare?a=t[C%3D2]&b=t[C%3D4]" });
});

describe("send this view", () => {
  onPage("filters, search, order and the open result survive reload, sending and Back", "class", async (page) => {
    const look = async (page) => [
      await cells(page.locator("#results table")),
      await page.locator("#results :is(input, select)").evaluateAll((fields) => fields.map((field) => field.value)),
      await page.locator("[aria-sort]").allTextContents(),
      await page.locator("dialog[open] h2").allTextContents(),
    ];
    const steps = [
      () => filter(page, "verdict").selectOption("RE"),
      () => filter(page, "group").selectOption("large"),
      () => page.getByRole("searchbox").pressSequentially("cols6"),
      () => heading(page, "Solver").click(),
      () => heading(page, "Solver").click(),
      () => page.locator("#results td a").first().click(),
    ];
    const looks = [await look(page)];
    for (const step of steps) {
      await step();
      looks.unshift(await look(page));
      assert.notDeepEqual(looks[0], looks[1]);
    }
    const sent = await dir.open("class", { ...PHONE, hash: new URL(page.url()).hash });
    assert.deepEqual(await look(sent.page), looks[0]);
    await page.reload();
    for (const [at, expected] of looks.entries()) {
      if (at > 0) await page.goBack();
      assert.deepEqual(await look(page), expected);
    }
  });

  onPage("a link to a section keeps the filters", "class", async (page) => {
    await page.locator("nav").getByText("About").click();
    assert.equal(new URL(page.url()).hash, "#about?verdict=CE");
  }, { hash: "#results?verdict=CE" });

  onPage("an address that names nothing shows nothing, and says so", "markup", async (page) => {
    assert.equal(await status(page), "Nothing matches");
    assert.equal(await filter(page, "solver").inputValue(), "<nobody>");
    assert.match(await page.getByRole("dialog").textContent(), /not on this page/);
  }, { hash: "#results?solver=<nobody>&sort=constructor&rows=x&case=%E0&a=%" });

  onPage("search ignores accents and case, and covers every column", "class", async (page) => {
    const search = page.getByRole("searchbox");
    for (const [typed, name] of [["ZOE angstrom", "Zoë Ångström"], ["lukasz soren", "Łukasz Søren"], ["dang THỊ", "Đặng Thị Hà"]]) {
      await search.fill(typed);
      assert.deepEqual(await column(page, "Solver"), Array(CLASS.cases).fill(name));
    }
    await search.fill("");
    const [titles, ...rows] = await cells(page.locator("#results table"));
    for (const [place, title] of titles.entries()) {
      const row = rows.find((row) => row[place]);
      if (!row) continue;
      await search.fill(`${row[1]} ${row[2]} ${row[place]}`);
      assert.ok((await column(page, title)).includes(row[place]), title);
    }
  });

  onPage("a column sorts up, down and back, with what was not measured last", "markup", async (page) => {
    const first = await column(page, "MiB");
    const ascending = first.filter(Boolean).sort((one, other) => one - other);
    const blanks = first.filter((text) => !text);
    assert.ok(blanks.length > 0);
    for (const expected of [[...ascending, ...blanks], [...ascending.toReversed(), ...blanks], first]) {
      await heading(page, "MiB").click();
      assert.deepEqual(await column(page, "MiB"), expected);
    }
  });

  onPage("a count says when the page lacks results", "many", async (page) => {
    await filter(page, "verdict").selectOption("MISSING");
    assert.match(await status(page), /^Showing 50 of [\d,]+ on this page, which has only the extremes: results.csv has [\d,]+ more$/);
    const [, here, elsewhere] = (await status(page)).replaceAll(",", "").match(/\d+/g).map(Number);
    assert.equal(here + elsewhere, 6000);
    await page.getByRole("searchbox").fill("no-such-case");
    assert.match(await status(page), /^Nothing matches on this page.* up to [\d,]+ more$/);
    await filter(page, "solver").selectOption("builtin");
    assert.equal(await status(page), "Nothing matches");
  });
});

describe("on a phone, and at a desk", () => {
  /** The text of whatever reaches beyond its card or the window. Only the matrix may scroll sideways. */
  const clipped = (page) =>
    page.evaluate(() => {
      const isClipped = (node) => {
        const [box, frame] = [node, node.closest(".card, dialog")].map((node) => node.getBoundingClientRect());
        return box.right > Math.min(frame.right, innerWidth) + 1 || node.scrollWidth > node.clientWidth + 1;
      };
      const nodes = [...document.querySelectorAll("td, th, dd, pre, .reason")].filter((node) => !node.closest(".matrix"));
      return nodes.filter(isClipped).map((node) => node.textContent);
    });

  const screens = { "a dark phone": PHONE, "a desktop": {} };
  for (const [screen, options] of Object.entries(screens)) {
    for (const run of ["class", "tuning"]) {
      onPage(`no name, reason or number of the ${run} run is cut off on ${screen}`, run, async (page) => {
        await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
        await page.locator("#results td a").first().click();
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
        assert.deepEqual(await clipped(page), []);
        assert.equal(await page.locator("#results .stacked").count(), options.hasTouch ? 1 : 0);
        const isBright = await page.locator("svg text").first().evaluate((node) => getComputedStyle(node).fill.match(/\d+/)[0] > 128);
        assert.equal(isBright, options.colorScheme === "dark");
      }, options);
    }
  }

  onPage("no two students look alike, and verdicts are spelt out", "class", async (page) => {
    const rows = page.locator("#problem-1 .leaderboard tbody tr");
    assert.equal(new Set(await rows.locator(".name").allInnerTexts()).size, CLASS.students);
    assert.match(await rows.filter({ hasText: "Đặng" }).locator(".verdicts").innerText(), /^\s*8 RE\s*$/);
    const pattern = (verdict) => page.locator(`.bar .${verdict}`).first().evaluate((node) => getComputedStyle(node).backgroundImage);
    assert.ok((await pattern("AC")) === "none" && (await pattern("RE")) !== "none");
    await rows.getByText("Đặng").tap();
    assert.deepEqual(await column(page, "Verdict"), Array(8).fill("RE"));
  }, PHONE);
});

describe("plots do not mislead", () => {
  onPage("a uniform cube stands after the longest scramble, off the line", "cubes", async (page) => {
    const plot = figure(page, "Accepted against scramble");
    const dots = await plot.locator(".dot").evaluateAll((dots) => dots.map((dot) => [dot.getBBox().x, dot.textContent]));
    const labels = dots.sort((one, other) => one[0] - other[0]).map(([, title]) => title.match(/scramble (.*):/)[1]);
    assert.deepEqual(labels, ["1", "4", "12", "uniform"]);
    assert.equal((await plot.locator(".line").getAttribute("d")).split(" ").length, 3 * 2);
    assert.equal(await plot.locator("svg text", { hasText: "uniform" }).count(), 1);
  });

  onPage("a feature of many values is binned, and a finger reads a point", "tuning", async (page) => {
    const plot = figure(page, /^\s*Score against N/);
    const [[, ...bins], ...rows] = await cells(plot.locator("table"));
    const results = readCsv(dir, "tuning/results.csv").filter((row) => row.solver === "t[C=2]");
    const means = bins.map((label) => {
      const [low, high] = label.split("..").map(Number);
      const scores = results.filter((row) => row.param_N >= low && row.param_N <= high).map((row) => Number(row.score));
      return (scores.reduce((sum, score) => sum + score) / scores.length).toFixed(0);
    });
    assert.equal(bins.length, 12);
    assert.deepEqual(rows.find(([name]) => name === "t[C=2]").slice(1), means);
    assert.match(await plot.locator(".hollow").textContent(), /^t\[C=4\], N .*\(\d of \d\)$/);
    await plot.locator(".dot").last().tap();
    assert.equal(await plot.locator("output").textContent(), await plot.locator(".dot").last().textContent());
  }, PHONE);

  onPage("settings and [DATA] are plotted, and measures are in the table", "tuning", async (page) => {
    const [, ...rows] = await cells(figure(page, "Relative score against the setting C").locator("table"));
    assert.deepEqual(rows.map(([, setting]) => setting), ["1", "2", "4"]);
    for (const { solver, relative_score: share } of readCsv(dir, "tuning/leaderboard.csv")) {
      assert.ok(Math.abs(rows.find(([name]) => name === solver)[2] - share) < 1e-5);
    }
    assert.equal(await figure(page, "Time against data_rounds").count(), 1);
    const sizes = await column(page, "N");
    assert.deepEqual(await column(page, "data_rounds"), sizes.map((size) => String(size % 3)));
  });

  onPage("a setting's points have the legend's colours", "tuning", async (page) => {
    const colours = (nodes) => nodes.evaluateAll((all) => all.map((node) => [node.textContent.split(":")[0], getComputedStyle(node).color]).sort());
    const legend = await colours(page.locator(".legend button"));
    assert.equal(new Set(legend.map(([, colour]) => colour)).size, 3);
    assert.deepEqual(await colours(figure(page, "Relative score against the setting C").locator(".dot")), legend);
  });

  onPage("the log-log plot has the exponents of scaling.csv, and failures lie above every time", "timing", async (page) => {
    const plot = figure(page, "log-log");
    const entries = (await plot.locator(".entry").allTextContents()).join();
    for (const { solver, exponent } of readCsv(dir, "timing/scaling.csv")) {
      const shown = entries.match(`${solver}: exponent (-?[\\d.]+)`)?.[1];
      assert.ok(exponent ? Math.abs(shown - exponent) < 0.006 : !shown, `${solver}: ${entries}`);
    }
    assert.deepEqual(await plot.locator(".failure").allTextContents(), ["fragile, n 800: failed"]);
    const [cross, ...dots] = await plot.locator(".dot").evaluateAll((all) => all.sort((one, other) => one.getBBox().y - other.getBBox().y).map((dot) => dot.matches(".failure")));
    assert.ok(cross && dots.length === 14);
  });

  onPage("the legend picks a solver out, also after a reload", "class", async (page) => {
    const button = page.locator("#problem-1 .legend button").nth(10);
    await button.click();
    await page.mouse.move(0, 0);
    await page.reload();
    const lines = figure(page, "Cactus").first().locator("[data-ink]");
    const inks = (state) => lines.and(page.locator(state)).evaluateAll((groups) => [...new Set(groups.map((group) => group.dataset.ink))]);
    assert.deepEqual(await inks(":not(.faded)"), [await button.getAttribute("data-ink")]);
    assert.equal((await inks(".faded")).length, CLASS.students - 1);
  });
});

// These use only what the drivers of both browsers have in common.
describe("every kind of page, for every reader", () => {
  const readers = {
    "at a desk": {},
    "on a dark phone": PHONE,
    "in Firefox": { inFirefox: true },
  };
  const kinds = {
    "the report": ["tuning", "report.html", /of 120 results accepted.*Showing 50 of 120/s],
    "a timing report": ["timing", "report.html", /median of 2 attempts.*virtual best.*log-log/s],
    "verify's page": ["verified", "report.html", /Not sound: 1 fault.*lucky.*Slowest accepted.*same input/s],
    "the history": ["versions", "reports/history.html", /3 versions.*add, the newest.*<b>multiply<\/b>/s],
    "a student's feedback": ["back", "times/feedback.html", /times.*expected/is],
  };
  async function seriousFindings(page) {
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  }

  for (const [reader, options] of Object.entries(readers)) {
    for (const [kind, [run, file, words]] of Object.entries(kinds)) {
      onPage(`${kind} says its piece, fits, and passes axe ${reader}`, run, async (page) => {
        assert.match(await page.evaluate(() => document.body.innerText), words);
        const overflows = () => [document.documentElement, ...document.querySelectorAll(".scroll:not(details *)")].some((box) => box.scrollWidth > box.clientWidth + 1);
        assert.ok(!(await page.evaluate(overflows)));
        await page.evaluate(`${axe.source};0`);
        assert.deepEqual(await seriousFindings(page), []);
      }, { ...options, file });
    }

    onPage(`the keyboard reaches a result in a few steps ${reader}`, "verified", async (page) => {
      await page.focus('nav [href="#results"]');
      await page.keyboard.press("Enter");
      await page.keyboard.press("Tab");
      await page.keyboard.type("times");
      await page.focus("#results td a");
      await page.keyboard.press("Enter");
      assert.match(await page.evaluate(() => document.querySelector("dialog[open]").innerText), /WA .*times.*Expected output/s);
      assert.match(await page.evaluate(() => location.hash), /q=times/);
      await page.evaluate(`${axe.source};0`);
      assert.deepEqual(await seriousFindings(page), []);
    }, options);
  }
});
