import type { Phase, SpottedEvent } from "./answers.js";
import { checkMilliseconds, type Frame, type FrameOptions, NO_RATE, readFrame } from "./frames.js";
import type { Model } from "./model.js";
import type { Predictor } from "./modules.js";
import type * as wasm from "./wasm/predict.js";

export interface SpotterOptions extends Omit<FrameOptions, "timesMs"> {
  /** The least score of an event; 0.5 by default. A lower one misses fewer, and raises more false alarms. */
  threshold?: number;
}

const TIMES_CHECKED = 20;

/** Finds movements in one stream, as its frames arrive. Its memory does not grow. From `Model.spotter`. */
export class Spotter {
  #model: wasm.StreamModel | undefined;
  readonly #Frames: Predictor["Frames"];
  readonly #usual: Pick<Model, "channels" | "frameRate">;
  readonly #options: SpotterOptions;
  /** The first frame with anything in it starts the search, since it may name the channels. */
  #started: { inner: wasm.Spotter; gap: number[] } | undefined;
  #frames = 0;
  /** The times of the first frames, which show their unit. */
  readonly #times: number[] = [];
  readonly #warnings: string[] = [];

  /** @internal */
  constructor(
    model: wasm.StreamModel,
    Frames: Predictor["Frames"],
    { channels, frameRate }: Model,
    options: SpotterOptions,
  ) {
    [this.#model, this.#Frames, this.#usual, this.#options] = [model, Frames, { channels, frameRate }, options];
  }

  /**
   * Takes the next frame, and gives the events that it decides. With its time in milliseconds, frames may come at any
   * rate, even or not, if the model was taught with times. A frame that throws is not counted, and the spotter can go on.
   */
  push(frame: Frame, timeMs?: number): SpottedEvent[] {
    if (this.#model === undefined) throw new Error("the spotter has been freed");
    const row = readFrame(frame, `frame ${this.#frames + 1}`);
    const time = timeMs ?? row?.timeMs;
    if (time !== undefined) this.#checkTime(time);
    if (row !== undefined && this.#started === undefined) {
      const channels = [...(this.#options.channels ?? row.names?.() ?? this.#usual.channels)];
      const like = new this.#Frames(
        "the stream",
        channels,
        new Float64Array(channels.length),
        undefined,
        this.#options.frameRate ?? this.#usual.frameRate,
      );
      this.#started = { inner: this.#model.spotter(like), gap: channels.map(() => NaN) };
      this.#started.inner.skip(this.#frames);
    }
    const events = this.#started?.inner.push(Float64Array.from(row?.values ?? this.#started.gap), time && time / 1000);
    this.#frames += 1;
    return events ?? [];
  }

  #checkTime(time: number): void {
    if (!Number.isFinite(time)) throw new TypeError(`frame ${this.#frames + 1}: its time is no finite number`);
    if (this.#times.length === TIMES_CHECKED) return;
    if (this.#times.length === TIMES_CHECKED - 1 && this.#options.frameRate === undefined) {
      checkMilliseconds("the stream", (this.#times.at(-1) ?? time) - this.#times[0], this.#times.length);
    }
    if (this.#times.push(time) === 1 && this.#usual.frameRate === undefined) this.#warnings.push(NO_RATE);
  }

  /** Decides what is still open, as at the end of a stroke or a set. More frames may follow. */
  finish(): SpottedEvent[] {
    return this.#started?.inner.finish() ?? [];
  }

  /** The number of events so far. */
  get count(): number {
    return this.#started?.inner.count() ?? 0;
  }

  /** The movement that is under way, as for a progress ring; null at rest. */
  get phase(): Phase | null {
    return this.#started?.inner.phase() ?? null;
  }

  /** What the stream has been warned of, such as values far from those in training. Each kind comes once. */
  get warnings(): readonly string[] {
    this.#warnings.push(...(this.#started?.inner.take_warnings() ?? []));
    return this.#warnings;
  }

  /** Gives its memory back at once, as garbage collection does later. */
  free(): void {
    [this.#model, this.#started?.inner].forEach((part) => part?.free());
    this.#model = this.#started = undefined;
  }
}
