// A temporary folder to run gradebench in, and a browser to open its pages with.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

function findChromium() {
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(fs.existsSync);
  if (!found) throw new Error("no Chromium on PATH; install it, or set CHROMIUM to its path");
  return found;
}

export async function openTestDir(binary) {
  if (!binary) throw new Error("give the path of the gradebench binary");
  const browser = await chromium.launch({
    executablePath: findChromium(),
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
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gradebench-browser-"));
  const at = (name) => path.join(folder, name);
  function execute(program, args) {
    const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: folder, encoding: "utf8" });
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
    shell: (command) => execute("sh", ["-c", command]),

    /** `faults` gathers all that reaches the console, and every request that leaves the run's folder. */
    async open(run, { hash = "", ...options } = {}) {
      const page = await browser.newPage({ offline: true, ...options });
      // Patient enough for a busy machine.
      page.setDefaultTimeout(120_000);
      const url = pathToFileURL(at(`${run}/report.html`)).href;
      const faults = [];
      page.on("console", (message) => faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (request) => {
        if (![new URL(".", url).href, "data:"].some((start) => request.url().startsWith(start))) faults.push(request.url());
      });
      const start = performance.now();
      await page.goto(url + hash);
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
      return { page, faults, milliseconds: performance.now() - start };
    },

    async close() {
      await browser.close();
      fs.rmSync(folder, { recursive: true });
    },
  };
}
