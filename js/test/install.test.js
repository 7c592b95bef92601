// The packed package installs into a fresh project, and runs the manual's code in Node and through Vite.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { folder, launch, ROOT, run } from "./support.js";

const MANUAL = readFileSync(join(ROOT, "js/README.md"), "utf8");
const CODE = Array.from(MANUAL.matchAll(/```js\n(.*?)```/gs), ([, block]) => block).join("");
const PRINTED = ["circle", "circle 1", "circle 2", "circle 3", "3", "circle"];
const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "js/package.json")));
const tarball = join(folder, run("npm", ["pack", "--pack-destination", folder], { cwd: join(ROOT, "js") }).trim());

function project(name, files, ...tools) {
  const cwd = join(folder, name);
  mkdirSync(cwd);
  for (const [file, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files }))
    writeFileSync(join(cwd, file), text);
  run(
    "npm",
    ["install", "--prefer-offline", "--no-audit", tarball, ...tools.map((tool) => `${tool}@${devDependencies[tool]}`)],
    { cwd },
  );
  return cwd;
}

test("in Node, with its types", () => {
  const typed = `import { train } from "dtw-lmnn";
    const model = await train([{ label: "a", frames: [[1, 2], new Float32Array(2), [{ x: 1, y: 2 }]] }]);
    addEventListener("devicemotion", (event) => model.spotter().push(event));
    // @ts-expect-error: there may be no label
    model.predict([]).label.length;`;
  const cwd = project("node", { "main.js": CODE, "typed.ts": typed }, "typescript");
  assert.deepEqual(run("node", ["main.js"], { cwd }).trim().split("\n"), PRINTED);
  run("npx", ["tsc", "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "typed.ts"], { cwd });
});

test("through Vite, served and built, in a page and in a worker", async (context) => {
  const files = {
    "index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
    "main.js": `${CODE}new Worker(new URL("worker.js", import.meta.url), { type: "module" });`,
    "worker.js": `${CODE}console.log("done");`,
    "vite.config.js": 'export default { worker: { format: "es" } };',
  };
  const root = project("vite", files, "vite");
  const vite = await import(pathToFileURL(join(root, "node_modules/vite/dist/node/index.js")));
  const [browser, options] = [await launch(), { root, logLevel: "warn", server: { port: 0 }, preview: { port: 0 } }];
  context.after(() => browser.close());
  await vite.build(options);
  for (const start of [() => vite.preview(options), async () => (await vite.createServer(options)).listen()]) {
    const [server, page, printed] = [await start(), await browser.newPage(), []];
    context.after(() => server.close());
    page.on("console", (message) => message.type() !== "debug" && printed.push(message.text()));
    page.on("pageerror", (error) => context.diagnostic(error.message));
    await Promise.all([
      page.waitForEvent("console", (message) => message.text() === "done"),
      page.goto(server.resolvedUrls.local[0]),
    ]);
    assert.deepEqual(printed, [...PRINTED, ...PRINTED, "done"]);
    await page.close();
  }
});
