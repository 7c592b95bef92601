import type { Comparison, Count, Estimate, Prediction } from "./answers.js";
import { type Frame, type FrameOptions, NO_RATE, pack } from "./frames.js";
import { type Predictor, predictor, predictorOfEveryModel } from "./modules.js";
import { checkOptions, FRAME_OPTIONS } from "./options.js";
import { Spotter, type SpotterOptions } from "./spotter.js";
import type * as wasm from "./wasm/predict.js";

export interface LoadOptions {
  /** The share of known movements to call unknown, such as 0.05, which turns away more untaught ones. 0 turns away none. */
  reject?: number;
}

/** Opens a model of any kind that Rust, Python, the command line or `train` has saved. */
export async function load(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): Promise<Model> {
  return open(bytes, options, []);
}

/** @internal */
export async function open(bytes: Uint8Array | ArrayBuffer, options: LoadOptions, warnings: string[]): Promise<Model> {
  checkOptions(options, { reject: "number" });
  if (typeof bytes?.byteLength !== "number") throw new TypeError("load takes a model's bytes, as a Uint8Array");
  // The caller may use its buffer again while the module is on its way.
  const own = Uint8Array.from(ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes));
  for (const module of [predictor, predictorOfEveryModel]) {
    const { Frames, Model: Inner }: Predictor = await module();
    const inner = Inner.open(own, options.reject);
    if (inner !== undefined) return new Model(inner, Frames, own, warnings);
  }
  throw new Error("no module opens this model");
}

/** From `load` or `train`. Its memory is given back when it is collected as garbage, or by `free`. */
export class Model {
  /** `templates` and `examples` classify, `stream` only spots and counts, and `regression` gives a number. */
  readonly kind: "templates" | "examples" | "stream" | "regression";
  readonly classes: readonly string[];
  /** What a row of numbers must hold, in this order. */
  readonly channels: readonly string[];
  /** The frames per second that it was taught at, if it knows them. */
  readonly frameRate: number | undefined;
  /** What training and loading warned of. */
  readonly warnings: readonly string[];
  readonly #bytes: Uint8Array<ArrayBuffer>;
  readonly #Frames: Predictor["Frames"];
  #inner: wasm.Model | undefined;

  /** @internal */
  constructor(inner: wasm.Model, Frames: Predictor["Frames"], bytes: Uint8Array<ArrayBuffer>, warnings: string[]) {
    [this.#inner, this.#Frames, this.#bytes] = [inner, Frames, bytes];
    this.kind = inner.kind() as Model["kind"];
    [this.classes, this.channels, this.frameRate] = [inner.classes(), inner.channels(), inner.frame_rate()];
    this.warnings = [...warnings, ...inner.take_warnings()];
  }

  /** The class of one movement, or from a model of a number its `Estimate`. A model of a feature table takes one row. */
  predict<Answer extends Prediction | Estimate = Prediction>(
    frames: Iterable<Frame>,
    options: FrameOptions = {},
  ): Answer {
    const answer = this.#ask<Answer & { scores?: number[] }>("predict", frames, options);
    const scores = answer.scores?.map((score, at) => [this.classes[at], score]);
    return scores ? { ...answer, scores: Object.fromEntries(scores) } : answer;
  }

  /** Scores one movement against the good ones of the class `label`, or else of the class that it fits best. */
  compare(frames: Iterable<Frame>, options: FrameOptions & { label?: string } = {}): Comparison {
    return this.#ask("compare", frames, options, { label: "string" });
  }

  /**
   * Counts the repetitions in a set of one movement: the class `label`, or else the one that it holds most of. If other
   * classes are seen in the take too, it counts only what a spotter would.
   */
  count(frames: Iterable<Frame>, options: FrameOptions & { label?: string } = {}): Count {
    return this.#ask("count", frames, options, { label: "string" });
  }

  /** Starts on a live stream. */
  spotter(options: SpotterOptions = {}): Spotter {
    checkOptions(options, { channels: "object", frameRate: "number", threshold: "number" });
    const model = this.#open().for_streams(options.threshold);
    return new Spotter(model, this.#Frames, this, options);
  }

  /** The model's file, which `load` and every other language open. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice();
  }

  /** Gives its memory back at once. Its spotters go on working. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }

  #open(): wasm.Model {
    if (this.#inner === undefined) throw new Error("the model has been freed");
    return this.#inner;
  }

  #ask<Answer>(
    job: "predict" | "compare" | "count",
    frames: Iterable<Frame>,
    options: FrameOptions,
    more = {},
  ): Answer {
    checkOptions(options, { ...FRAME_OPTIONS, ...more });
    const [inner, { packed }] = [this.#open(), pack("the movement", frames, options, this)];
    // A call that failed may have left some.
    inner.take_warnings();
    const [, , , seconds] = packed;
    const ours = job === "count" && seconds && this.frameRate === undefined ? [NO_RATE] : [];
    return { ...inner[job](new this.#Frames(...packed)), warnings: [...ours, ...inner.take_warnings()] };
  }
}
