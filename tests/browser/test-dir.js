// A temporary folder to run gradebench in, and browsers to open its pages with.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

/** Patient enough for a busy machine. */
const TIMEOUT = 120_000;

/** The program that the environment's `variable` names, or else the first of `names` on PATH. */
function findBrowser(variable, names) {
  const candidates = names.flatMap((name) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)));
  const found = process.env[variable] ?? candidates.find(fs.existsSync);
  if (!found) throw new Error(`no ${names[0]} on PATH; install it, or set ${variable} to its path`);
  return found;
}

/** Playwright drives only its own builds of Firefox. The theme is dark, and cannot be set for each page. */
const launchFirefox = () =>
  puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("FIREFOX", ["firefox", "firefox-esr"]),
    extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": 0 },
    defaultViewport: { width: 1280, height: 800 },
    timeout: TIMEOUT,
  });

export async function openTestDir(binary) {
  if (!binary) throw new Error("give the path of the gradebench binary");
  const browser = await chromium.launch({
    executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    // Chromium does not start as root with its sandbox on.
    chromiumSandbox: process.getuid() !== 0,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
  let firefox;
  // Opening a tab costs more than most tests do, so there is one for each kind of screen.
  const tabs = new Map();
  let loads = 0;
  async function openTab({ inFirefox, ...options }) {
    const page = await (inFirefox ? (firefox ??= await launchFirefox()).newPage() : browser.newPage({ offline: true, ...options }));
    page.setDefaultTimeout(TIMEOUT);
    const tab = { page, faults: [] };
    page.on("console", (message) => tab.faults.push(message.text()));
    page.on("pageerror", (error) => tab.faults.push(error.message));
    page.on("request", (request) => {
      if (![tab.folder, "data:"].some((start) => request.url().startsWith(start))) tab.faults.push(request.url());
    });
    return tab;
  }

  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gradebench-browser-"));
  const at = (name) => path.join(folder, name);
  function execute(program, args, cwd = folder) {
    const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, encoding: "utf8" });
    if (status !== 0 && status !== 1) throw error ?? new Error(stderr);
    return stdout;
  }
  return {
    at,
    binary: path.resolve(binary),

    write(name, text) {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true });
      fs.writeFileSync(at(name), text);
    },

    /** Runs gradebench, which must get its job done, and gives its output. */
    run: (...args) => execute(path.resolve(binary), args),
    runIn: (name, ...args) => execute(path.resolve(binary), args, at(name)),
    shell: (command) => execute("sh", ["-c", command]),

    /** `faults` gathers all that reaches the console, and every request that leaves the run's folder. */
    async open(run, { file = "report.html", hash = "", ...options } = {}) {
      const key = JSON.stringify(options);
      if (!tabs.has(key)) tabs.set(key, await openTab(options));
      const tab = tabs.get(key);
      // The query makes it a fresh load, even where only the hash differs from the last.
      const url = `${pathToFileURL(at(`${run}/${file}`)).href}?${++loads}`;
      const { page, faults } = Object.assign(tab, { faults: [], folder: new URL(".", url).href });
      const start = performance.now();
      await page.goto(url + hash);
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
      return { page, faults, milliseconds: performance.now() - start };
    },

    async close() {
      await browser.close();
      await firefox?.close();
      fs.rmSync(folder, { recursive: true });
    },
  };
}
