// Fetches each WebAssembly module when it is first needed. So an app that only predicts never downloads training.

import type * as Predicting from "./wasm/predict.js";

export type Predictor = Pick<typeof Predicting, "Frames" | "Model">;

/** Node cannot fetch a file. Asking for `fs` in this way keeps it out of a bundler's sight. */
function read(url: URL): URL | Uint8Array {
  return url.protocol === "file:" && globalThis.process ? process.getBuiltinModule("node:fs").readFileSync(url) : url;
}

/** Starts a module once. A download that failed is tried again at the next call. */
function lazy<Module extends { default: (from: { module_or_path: URL | Uint8Array }) => Promise<unknown> }>(
  find: () => [Promise<Module>, URL],
): () => Promise<Module> {
  let started: Promise<Module> | undefined;
  const start = async (): Promise<Module> => {
    const [script, url] = find();
    await (await script).default({ module_or_path: read(url) });
    return script;
  };
  return () =>
    (started ??= start().catch((error: unknown) => {
      started = undefined;
      throw error;
    }));
}

// Bundlers follow only paths that are written out.
export const predictor = lazy(() => [import("./wasm/predict.js"), new URL("./wasm/predict_bg.wasm", import.meta.url)]);
export const predictorOfEveryModel = lazy(() => [
  import("./wasm/every-model.js"),
  new URL("./wasm/every-model_bg.wasm", import.meta.url),
]);
export const trainer = lazy(() => [import("./wasm/train.js"), new URL("./wasm/train_bg.wasm", import.meta.url)]);
