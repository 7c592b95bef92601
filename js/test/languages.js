// One model file gives the same answers in Rust, Python, C, Node and Chromium. `.ci/js` runs it, once they are all built.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";

import { load } from "../dist/index.js";
import { BUILT, command, folder, motions, packageInBrowser, ROOT, run } from "./support.js";

const page = await packageInBrowser();
after(() => page.close());

const rows = (path, from, to) =>
  readFileSync(join(ROOT, path), "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(",").slice(from, to).map(Number));
const saved = (name) => join(ROOT, `examples/tests/models/${name}.model`);
function trained(name, ...args) {
  command("train", ...args, "-o", join(folder, `${name}.model`));
  return join(folder, `${name}.model`);
}

const MOTIONS = motions("TEST")
  .filter((_, at) => at % 13 === 0)
  .map(({ frames }) => frames);
const SESSION = rows("fixtures/manual/gestures/session.csv", 1);
const MARKS = "fixtures/manual/gestures/marks.csv";
const [basic, gestures] = [trained("motions", "examples/data/BasicMotions_TRAIN.ts"), trained("gestures", MARKS)];
const CASES = [
  ...["v1/accurate", "v2/fast", "v2/landmarks", "v2/full"].map((name) => [saved(name), "predict", MOTIONS.slice(1, 3)]),
  [saved("v1/markers"), "predict", [rows("examples/tests/models/v1/turn.csv", 0)]],
  [saved("stream-v1/gestures"), "spot", [SESSION]],
  [basic, "predict", MOTIONS],
  [
    gestures,
    "predict",
    [SESSION.slice(28, 47), SESSION.slice(28, 47).map((frame) => frame.map((value) => 50 * value))],
  ],
  [gestures, "compare", [SESSION.slice(28, 47), SESSION.slice(71, 96).map(([x, y, z]) => [x, 2 * y, z])]],
  [gestures, "spot", [SESSION]],
  [gestures, "count", [SESSION.slice(60, 125)]],
  [trained("stream", MARKS, "--stream"), "spot", [SESSION]],
  [
    trained("speed", "fixtures/manual/walks/walks.csv", "--target", "speed"),
    "predict",
    [rows("fixtures/manual/walks/p01.csv", 1)],
  ],
];

/** The words and numbers of an answer, in the order in which the C example prints them. */
const WORDS = {
  predict: (one, classes) =>
    "value" in one
      ? [one.value, ...one.interval]
      : [one.label ?? "unknown", ...classes.map((name) => one.scores[name])],
  compare: (one) => [
    one.class,
    one.distance,
    one.quality,
    ...one.findings.flatMap((own) => [own.channel, own.first, own.last, own.difference]),
  ],
  count: (one) => one.repetitions.flatMap(({ first, last }) => [first, last]),
  spot: (all) => all.flatMap((one) => [one.label, one.first, one.last, one.score, one.quality ?? "nan"]),
};

const BY_COMMAND = {
  predict: (model, file) => JSON.parse(command("predict", model, file, "--json")).predictions[0],
  compare: (model, file) => JSON.parse(command("compare", file, "--to", model, "--json")).comparisons[0],
  count: (model, file) => JSON.parse(command("cut", file, "--like", model, "--json")).takes[0],
  spot: (model, file) => JSON.parse(command("spot", model, file, "--json")).events,
};

/** It also runs in the page, so it uses nothing from outside itself. */
function ask(model, job, frames) {
  if (job !== "spot") return model[job](frames);
  const spotter = model.spotter();
  return [...frames.flatMap((frame) => spotter.push(frame)), ...spotter.finish()];
}

for (const [path, job, queries] of CASES) {
  test(`${job} by ${basename(join(path, ".."))}/${basename(path)}`, async () => {
    const model = await load(readFileSync(path));
    const words = (answer) => WORDS[job](answer, model.classes);
    const files = queries.map((frames, at) => {
      writeFileSync(join(folder, `${at}.csv`), [model.channels, ...frames].join("\n"));
      return join(folder, `${at}.csv`);
    });
    const python = JSON.parse(
      run(join(BUILT, "../ci-python/bin/python"), [".ci/ask.py", model.kind, path, job, ...files]),
    );
    for (const [at, frames] of queries.entries()) {
      const expected = words(BY_COMMAND[job](path, files[at]));
      const inPage = `load(new Uint8Array([${readFileSync(path).join()}])).then((model) => (${ask})(model, "${job}", ${JSON.stringify(frames)}))`;
      if (python[at].scores && model.classes.length === 2) {
        // Of two classes, scikit-learn gives only the difference.
        const shift = expected[1] - python[at].scores[model.classes[0]];
        model.classes.forEach((name) => (python[at].scores[name] += shift));
      }
      const answers = {
        Node: words(ask(model, job, frames)),
        Chromium: words(await page.evaluate(inPage)),
        Python: words(python[at]),
        C: run(join(BUILT, "ask"), [path, job], { input: frames.join("\n") })
          .trim()
          .split(/\s+/),
      };
      assert.ok(expected.length > 1);
      for (const [language, found] of Object.entries(answers)) {
        const agrees = (word, place) => word === expected[place] || Math.abs(word - expected[place]) < 1e-4;
        assert.ok(found.length === expected.length && found.every(agrees), `${language}: ${found}\nRust: ${expected}`);
      }
    }
  });
}

test("old models of feature tables answer as they did", async () => {
  for (const [version, table] of Object.entries({ v1: "wine", v2: "iris" })) {
    const model = await load(readFileSync(saved(`${version}/table`)), { reject: 0.2 });
    const { labels } = JSON.parse(readFileSync(join(ROOT, "examples/tests/models", version, "expected.json"))).find(
      (one) => one.model === "table.model",
    );
    const header = readFileSync(join(ROOT, `examples/data/${table}.csv`), "utf8")
      .split("\n")[0]
      .split(",");
    const answer = (row) => model.predict([model.channels.map((name) => row[header.indexOf(name)])]).label;
    assert.deepEqual(rows(`examples/data/${table}.csv`).map(answer), labels);
  }
});
