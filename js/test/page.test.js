// Drives the demo in Chromium with real pointer and touch events. SCREENSHOTS names a folder for pictures of it.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { build, preview } from "vite";

import { load } from "../dist/index.js";
import { draw, random, scribble, SHAPES } from "./strokes.js";
import { command, folder, launch, ROOT } from "./support.js";

const site = {
  root: join(ROOT, "js/demo"),
  logLevel: "warn",
  build: { outDir: join(folder, "site"), emptyOutDir: true },
};
await build(site);
const [server, browser] = [await preview({ ...site, preview: { port: 0 } }), await launch()];
const [address] = server.resolvedUrls.local;
after(() => Promise.all([browser.close(), server.close()]));

async function visit(options) {
  const [page, faults] = [await (await browser.newContext(options)).newPage(), []];
  page.on("console", (message) => faults.push(message.text())).on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (request) => (request.method() === "GET" && request.url().startsWith(address)) || faults.push(request.url()),
  );
  await page.goto(address);
  const device = await page.context().newCDPSession(page);
  const shows = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
  // Each event carries its own time, so a busy machine draws the same stroke.
  let clock = Date.now() / 1000;
  const send = ([mouse, touch], point, timestamp) =>
    options.hasTouch
      ? device.send("Input.dispatchTouchEvent", {
          type: touch,
          touchPoints: touch === "touchEnd" ? [] : [point],
          timestamp,
        })
      : device.send("Input.dispatchMouseEvent", { type: mouse, ...point, button: "left", clickCount: 1, timestamp });
  const stroke = async ({ frames, timesMs }, whileDown) => {
    await page.locator("#pad").scrollIntoViewIfNeeded();
    const box = await page.locator("#pad").boundingBox();
    const points = frames.map(([x, y]) => ({ x: box.x + x * box.width, y: box.y + y * box.height }));
    for (const [at, point] of points.entries()) {
      await send(at ? ["mouseMoved", "touchMove"] : ["mousePressed", "touchStart"], point, clock + timesMs[at] / 1000);
    }
    await whileDown?.();
    await send(["mouseReleased", "touchEnd"], points.at(-1), (clock += timesMs.at(-1) / 1000 + 0.01));
    clock += 1;
  };
  const add = async (name) => {
    await page.fill("#name", name);
    await page.click("#add button");
  };
  const counts = async () => (await page.locator("li .count").allTextContents()).map(Number);
  return { page, faults, shows, stroke, add, counts };
}

const SCREENS = {
  wide: { viewport: { width: 1100, height: 800 } },
  phone: { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`teaching, recognising, a reload and files, on a ${screen} screen`, async () => {
    const [{ page, faults, shows, stroke, add, counts }, next] = [await visit(options), random(2)];
    const shape = (name, times) => draw(SHAPES[name], next, { times, stepMs: 25 });
    const picture = (name) =>
      process.env.SCREENSHOTS &&
      page.screenshot({ path: join(process.env.SCREENSHOTS, `${screen}-${name}.png`), fullPage: true });
    await shows("#next", "Name a gesture");
    await picture("start");
    for (const [name, form] of Object.entries({ circle: "circle", "<b>z</b>": "zigzag" })) {
      await add(name);
      await stroke({ frames: [[0.5, 0.5]], timesMs: [0] });
      await shows("#fault", "too short");
      await stroke(draw(scribble(next), next));
      await shows("#next", "try 2 of 3");
      await page.click("#undo");
      for (const number of [1, 2, 3]) {
        await shows("#next", `try ${number} of 3`);
        await stroke(shape(form));
      }
    }
    await shows("#next", "one of the gestures");
    await stroke(shape("zigzag"));
    await shows("#answer", /^<b>z<\/b> · quality \d+%$/);
    await stroke(shape("circle", 3), () => shows("li:first-child .count", "2"));
    await shows("li:first-child .count", "3");
    await picture("counted");
    await stroke(draw(scribble(next), next));
    await shows("#answer", "unknown");
    assert.deepEqual(await counts(), [3, 1]);

    const other = await page.context().newPage();
    await other.goto(address);
    await other.fill("#name", "third");
    await other.click("#add button");
    await shows("#next", "third");
    await other.close();
    await page.click("li:last-child button");

    await page.reload();
    await shows("#next", "one of the gestures");
    await stroke(shape("circle"));
    await shows("#answer", "circle");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    assert.deepEqual((await load(readFileSync(await download.path()))).classes, ["circle", "<b>z</b>"]);

    await page.setInputFiles("#file", join(ROOT, "README.md"));
    await shows("#fault", "README.md cannot be opened: not a usable model");
    await picture("no-model");
    assert.deepEqual(await counts(), [1, 0]);
    await page.setInputFiles("#file", join(ROOT, "examples/tests/models/v2/fast.model"));
    await shows("#next", "needs other sensors");

    for (const name of ["tick", "wave"]) {
      mkdirSync(join(folder, "strokes", name), { recursive: true });
      for (const number of [1, 2, 3])
        writeFileSync(join(folder, "strokes", name, `${number}.csv`), ["x,y", ...shape(name).frames].join("\n"));
    }
    command("train", join(folder, "strokes"), "-o", join(folder, "strokes.model"));
    await page.setInputFiles("#file", join(folder, "strokes.model"));
    await shows("#next", "gestures of strokes.model");
    await stroke(shape("wave"));
    await shows("#answer", "wave");
    await page.click("#close");
    await shows("li:first-child .name", "circle");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    assert.deepEqual(faults, []);
  });
}

test("a gesture of the phone is taught and counted", async () => {
  const [{ page, faults, shows, stroke, add }, next] = [await visit(SCREENS.phone), random(3)];
  const hold = (whileDown) => stroke({ frames: [[0.5, 0.5]], timesMs: [0] }, whileDown);
  const move = (times) => () =>
    page.evaluate(
      ({ frames, timesMs }) => {
        for (const [at, [x, y]] of frames.entries()) {
          const event = new DeviceMotionEvent("devicemotion", {
            accelerationIncludingGravity: { x: 20 * x, y: 20 * y, z: 9.8 },
            rotationRate: { alpha: 300 * y, beta: 300 * x, gamma: 0 },
          });
          dispatchEvent(Object.defineProperty(event, "timeStamp", { value: timesMs[at] }));
        }
      },
      draw(SHAPES.circle, next, { times }),
    );
  await page.check("#by-motion");
  await add("stir");
  await hold();
  await shows("#fault", "No motion arrived");
  for (const number of [1, 2, 3]) {
    await shows("#next", `with the phone, while your thumb holds the pad. This is try ${number}`);
    await hold(move(1));
  }
  await shows("#next", "one of the gestures");
  await hold(move(4));
  await shows("li .count", "4");
  assert.deepEqual(faults, []);
});
