import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";

import { load, train } from "../dist/index.js";
import { landmarkNames } from "../dist/landmarks.js";
import { predictor } from "../dist/modules.js";
import { draw, random, SHAPES } from "./strokes.js";
import { motions } from "./support.js";

const next = random(1);
const tries = (of, names = Object.keys(SHAPES)) =>
  names.flatMap((label) => [1, 2, 3].map(() => draw(SHAPES[label], next)).map((one) => ({ label, ...of(one) })));
const strokes = await train(
  tries((one) => one),
  { channels: ["x", "y"] },
);
const spot = (spotter, { frames, timesMs }) => [
  ...frames.flatMap((frame, at) => spotter.push(frame, timesMs?.[at])),
  ...spotter.finish(),
];
const labels = (events) => events.map((event) => event.label);

test("a trained model is right on BasicMotions, and the same once it is loaded again", async () => {
  const model = await train(motions("TRAIN"));
  const again = await load(model.toBytes());
  const answers = motions("TEST").map(({ frames }) => model.predict(frames));
  assert.ok(motions("TEST").filter(({ label }, at) => answers[at].best === label).length >= 39);
  assert.deepEqual(
    motions("TEST").map(({ frames }) => again.predict(frames)),
    answers,
  );
});

test("frames at half or twice the rate, and unevenly, are counted alike", () => {
  for (const stepMs of [8, 17, 40]) {
    const set = draw(SHAPES.circle, next, { times: 4, stepMs });
    assert.deepEqual(labels(spot(strokes.spotter(), set)), Array(4).fill("circle"));
    assert.equal(strokes.count(set.frames, { timesMs: set.timesMs }).count, 4);
    const { frames, timesMs } = draw(SHAPES.zigzag, next, { stepMs });
    assert.equal(strokes.predict(frames, { timesMs }).label, "zigzag");
    const quality = (label) => strokes.compare(frames, { timesMs, label }).quality;
    assert.ok(quality("zigzag") > 0.7 && quality("circle") < 0.3);
  }
});

test("one try of each gesture is enough", async () => {
  const model = await train(["circle", "tick"].map((label) => ({ label, ...draw(SHAPES[label], next) })));
  assert.equal(model.predict(draw(SHAPES.tick, next).frames).label, "tick");
});

test("MediaPipe's results are taken as they come", async () => {
  const rest = Array.from({ length: 33 }, (_, at) => [0.5 + (at % 2 ? 0.1 : -0.1), at / 40]);
  // The right wrist draws. The legs are out of view, so their places are guesses.
  const point = (wrist) => (place, at) => {
    const [x, y] = at === 16 ? wrist : place.map((value) => value + (at > 24 ? 0.3 : 0.002) * next());
    return { x, y, z: 0.002 * next(), visibility: at > 24 ? 0.1 : 0.9 };
  };
  const pose = ({ frames, timesMs }) => ({
    timesMs,
    frames: frames.map((wrist) => ({ landmarks: [rest.map(point(wrist))] })),
  });
  const model = await train(tries(pose, ["circle", "zigzag"]));
  assert.ok(model.channels.includes("right_wrist.x") && !model.channels.some((name) => /knee|ear|pinky/.test(name)));
  const { frames, timesMs } = pose(draw(SHAPES.zigzag, next));
  for (const at of [0, 20]) frames[at] = { landmarks: [] };
  assert.equal(model.predict(frames, { timesMs }).label, "zigzag");
  assert.deepEqual(labels(spot(model.spotter(), { frames, timesMs })), ["zigzag"]);
  assert.deepEqual(
    [0, 10, 11, 24, 32].map((at) => landmarkNames(33)[at]),
    ["nose", "mouth_right", "left_shoulder", "right_hip", "right_foot_index"],
  );
});

test("a hand's visibility of 0 hides nothing", async () => {
  const points = ([x, y]) =>
    Array.from({ length: 21 }, (_, at) => ({ x: x + at / 200, y: y + (at % 4) / 50, z: 0, visibility: 0 }));
  const hand = ({ frames, timesMs }) => ({ timesMs, frames: frames.map(points) });
  const [model, { frames, timesMs }] = [await train(tries(hand, ["circle", "tick"])), hand(draw(SHAPES.tick, next))];
  assert.ok(model.channels.includes("index_finger_tip.y"));
  assert.equal(model.predict(frames, { timesMs }).label, "tick");
});

test("a hand that swipes is spotted, though its fingers only jitter", async () => {
  const swipe = (way) =>
    Array.from({ length: 25 }, (_, frame) =>
      Array.from({ length: 21 }, (_, at) => ({
        x: 0.5 + (way * frame) / 24 + 0.02 * (at % 5) + 0.002 * next(),
        y: 0.5 - 0.03 * Math.floor(at / 5) + 0.002 * next(),
        z: 0.002 * next(),
      })),
    );
  const model = await train(
    [0.2, 0.25, 0.3, -0.2, -0.25, -0.3].map((way) => ({ label: way > 0 ? "right" : "left", frames: swipe(way) })),
  );
  assert.deepEqual(
    [0.22, -0.28].flatMap((way) => labels(spot(model.spotter(), { frames: swipe(way) }))),
    ["right", "left"],
  );
});

test("in a take of several movements, each class counts only its own", () => {
  const names = ["circle", "zigzag", "circle", "wave", "circle", "zigzag"];
  const frames = names.flatMap((name) => {
    const { frames } = draw(SHAPES[name], next);
    return [...frames, ...Array(20).fill(frames.at(-1))];
  });
  const timesMs = frames.map((_, at) => 17 * at);
  assert.deepEqual(
    ["circle", "zigzag", "wave"].map((label) => strokes.count(frames, { timesMs, label }).count),
    [3, 2, 1],
  );
});

test("another movement counts 0, and a count that is hurt says why", async () => {
  const { frames, timesMs } = draw(SHAPES.circle, next, { times: 4 });
  assert.deepEqual(
    ["circle", "wave", "tick"].map((label) => strokes.count(frames, { timesMs, label }).count),
    [4, 0, 0],
  );
  assert.match(strokes.count(frames.map(([x]) => [x, null])).warnings[0], /long gap .* with no y/);
  const untimed = await train(tries(({ frames }) => ({ frames })));
  assert.match(untimed.count(frames, { timesMs }).warnings[0], /taught without times/);
  const seconds = timesMs.map((ms) => ms / 1000);
  assert.throws(() => strokes.count(frames, { timesMs: seconds }), /milliseconds/);
  assert.throws(() => spot(strokes.spotter(), { frames, timesMs: seconds }), /milliseconds/);
});

test("motion events bring their own times, and a phone may have no gyroscope", async () => {
  const event = ([x, y], timeStamp) => ({
    accelerationIncludingGravity: { x: 9 * x, y: 9 * y, z: 9.8 },
    rotationRate: null,
    timeStamp,
  });
  const moved = ({ frames, timesMs }) => ({ frames: frames.map((frame, at) => event(frame, timesMs[at])) });
  const model = await train(tries(moved, ["circle", "wave"]));
  assert.ok(model.frameRate > 50 && model.frameRate < 65 && model.channels.length === 3);
  assert.deepEqual(
    labels(spot(model.spotter(), moved(draw(SHAPES.circle, next, { times: 3, stepMs: 5 })))),
    Array(3).fill("circle"),
  );
});

test("bad input throws, names its place, and harms nothing", async () => {
  const { frames, timesMs } = draw(SHAPES.tick, next);
  await assert.rejects(load(new Uint8Array(99)), /not a usable model/);
  await assert.rejects(load(strokes.toBytes().slice(0, 999)), /checksum/);
  await assert.rejects(load("a.model"), /Uint8Array/);
  await assert.rejects(train([]), /no samples/);
  await assert.rejects(train([{ frames }]), /example 1 has no label/);
  await assert.rejects(train([{ label: 1, frames }]), /example 1: 'label' must be of type string/);
  await assert.rejects(train([{ label: "a", frames }], { settings: { kk: 1 } }), /unknown field `kk`/);
  await assert.rejects(train([{ label: "a", frames }], { settings: { time_limit: 1 } }), /no clock/);
  assert.throws(() => strokes.predict([]), /no frames/);
  assert.throws(() => strokes.predict(frames.flat()), /frame 1 is no row/);
  assert.throws(() => strokes.predict(frames.with(2, [1])), /frame 3 has 1 values, but there are 2/);
  assert.throws(() => strokes.predict(frames.with(2, [1, "2"])), /frame 3: value 2 is of type string/);
  assert.throws(() => strokes.predict(frames.with(2, [1, Infinity])), /frame 3/);
  assert.throws(() => strokes.predict(frames, { times: timesMs }), /'times' is not one of/);
  assert.throws(() => strokes.predict(frames, { timesMs: timesMs.toReversed() }), /never fall/);
  assert.throws(() => strokes.predict(frames, { channels: ["x", "z"] }), /\by\b/);
  assert.throws(() => strokes.compare(frames, { label: "tik" }), /did you mean 'tick'/);
  const spotter = strokes.spotter();
  assert.throws(() => spotter.push([1, 2, 3]), /frame 1/);
  assert.deepEqual(labels(spot(spotter, { frames, timesMs })), ["tick"]);
  const freed = await load(strokes.toBytes());
  freed.free();
  freed.free();
  assert.throws(() => freed.predict(frames), /freed/);
});

test("nothing leaks if the caller never frees, or keeps failing", async () => {
  const [{ memory }, bytes, { frames }] = [
    await (await predictor()).default(),
    strokes.toBytes(),
    draw(SHAPES.tick, next),
  ];
  const sizes = [];
  for (let round = 0; round < 12; round++) {
    for (let count = 0; count < 25; count++) {
      const model = await load(bytes);
      model.predict(frames);
      model.spotter().push(frames[0]);
      for (let fault = 0; fault < 50; fault++) assert.throws(() => model.predict(frames, { channels: ["a", "b"] }));
    }
    globalThis.gc();
    await setTimeout(20);
    sizes.push(memory.buffer.byteLength);
  }
  assert.ok(sizes.at(-1) < 1.5 * sizes[1], `${sizes}`);
});

test("it works in a worker", async () => {
  const code = `import { parentPort, workerData } from "node:worker_threads";
    import { load } from "${new URL("../dist/index.js", import.meta.url)}";
    parentPort.postMessage((await load(workerData)).classes);`;
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(code)}`), {
    workerData: strokes.toBytes(),
  });
  assert.deepEqual(
    await new Promise((done, fail) => worker.on("message", done).on("error", fail)),
    Object.keys(SHAPES),
  );
});

test("the downloads do not grow", (context) => {
  for (const [name, most] of Object.entries({ predict: 375e3, train: 700e3 })) {
    const size = gzipSync(readFileSync(new URL(`../dist/wasm/${name}_bg.wasm`, import.meta.url)), { level: 9 }).length;
    context.diagnostic(`${name}: ${size} bytes gzipped`);
    assert.ok(size < most);
  }
});
