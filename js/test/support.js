// What the tests share: the programs that Cargo has built, a folder for their files, and a browser.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
export const BUILT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug");

export const folder = mkdtempSync(join(tmpdir(), "dtw-lmnn-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const run = (program, args, options) =>
  execFileSync(program, args, { cwd: ROOT, encoding: "utf8", stdio: "pipe", ...options });
export const command = (...args) => run(join(BUILT, "dtw-lmnn"), args);
export const launch = () => chromium.launch({ executablePath: run("which", ["chromium"]).trim() });

/** BasicMotions: after `@data`, each line holds six channels and a label. */
export function motions(part) {
  const lines = readFileSync(join(ROOT, `examples/data/BasicMotions_${part}.ts`), "utf8")
    .split("@data")[1]
    .trim()
    .split("\n");
  return lines.map((line) => {
    const fields = line.trim().split(":");
    const channels = fields.slice(0, -1).map((field) => field.split(",").map(Number));
    return { label: fields.at(-1), frames: channels[0].map((_, at) => channels.map((channel) => channel[at])) };
  });
}

/** A page in which the package's `load` and `train` are globals. No bundler has touched them. */
export async function packageInBrowser() {
  const browser = await launch();
  const page = await browser.newPage();
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill(
      pathname === "/" ? { contentType: "text/html", body: "" } : { path: join(ROOT, "js/dist", pathname) },
    );
  });
  await page.goto("http://localhost/");
  await page.evaluate(async () => void Object.assign(globalThis, await import("/index.js")));
  return { evaluate: (...args) => page.evaluate(...args), close: () => browser.close() };
}
