// `node test/speed.js SET` times the package in Chromium, beside the native library in the same run.
// SET is the absolute path of a folder with the manifests `train.csv` and `test.csv`.

import { packageInBrowser, run } from "./support.js";

const native = JSON.parse(
  run("cargo", ["bench", "--quiet", "--package", "dtw-lmnn-benches", "--bench", "browser_job", "--", process.argv[2]], {
    maxBuffer: 1e9,
  }),
);
const page = await packageInBrowser();
const browser = await page.evaluate(async ({ model: bytes, queries, examples, channels }) => {
  const median = async (job) => {
    const times = [];
    for (let round = 0; round < 11; round++) {
      const start = performance.now();
      await job();
      times.push(performance.now() - start);
    }
    return [times[0], times.sort((a, b) => a - b)[5]];
  };
  const model = await globalThis.load(new Uint8Array(bytes));
  const [, all] = await median(() => queries.forEach((frames) => model.predict(frames)));
  const [first, train_ms] = await median(() => globalThis.train(examples, { channels }));
  return { query_ms: all / queries.length, train_ms, first };
}, native);
await page.close();
for (const job of ["query_ms", "train_ms"]) {
  console.log(
    `${job}: Chromium ${browser[job].toFixed(2)}, native ${native[job].toFixed(2)}, ratio ${(browser[job] / native[job]).toFixed(1)}`,
  );
}
console.log(`The first training, which also fetches and compiles its module: ${browser.first.toFixed(0)} ms`);
