import { type Frame, type FrameOptions, pack, type Row } from "./frames.js";
import { MINOR_POINTS } from "./landmarks.js";
import { type Model, open } from "./model.js";
import { predictor, trainer } from "./modules.js";
import { checkOptions } from "./options.js";

/** One try of one movement. */
export interface Example {
  label: string;
  frames: Iterable<Frame>;
  timesMs?: ArrayLike<number>;
  /** Who did it. With several people, "unknown" and quality are calibrated on people who were held out. */
  group?: string;
}

export interface TrainOptions extends Omit<FrameOptions, "timesMs"> {
  /** The share of known movements to call unknown, so that more untaught ones are; 0.05 by default. The model saves it. */
  reject?: number;
  /** The library's settings, by the names that a settings file has, such as `{ either_side: true }`. */
  settings?: { preparation?: Record<string, unknown>; [name: string]: unknown };
}

/** A joint may be out of view, and a phone may have no gyroscope. Such channels are left out, with a warning. */
const POINTS = { positions: ["*"], on_gap: "drop-channel" };
const PREPARATION: Record<Row["source"], object> = {
  numbers: {},
  points: POINTS,
  pose: { ...POINTS, exclude: MINOR_POINTS },
  // In a swipe the fingers only jitter, which would count for as much as the swipe if it were set apart as a posture.
  hand: { ...POINTS, posture: "off", remove_heading: false },
  motion: { on_gap: "drop-channel" },
};

/** Learns from a few tries of each movement. It keeps its thread busy, so give a large set to a worker. */
export async function train(examples: Iterable<Example>, options: TrainOptions = {}): Promise<Model> {
  checkOptions(options, { channels: "object", frameRate: "number", reject: "number", settings: "object" });
  const all = Array.from(examples, (example, at) => {
    const [name, { label, frames, timesMs, group }] = [`example ${at + 1}`, example];
    // An example may carry more, such as an id of the app's.
    checkOptions(
      { label, frames, timesMs, group },
      { label: "string", frames: "object", timesMs: "object", group: "string" },
      name,
    );
    return pack(name, frames ?? [], { ...options, label, timesMs, group });
  });
  const isStill = ({ packed: [, { length }, values] }: (typeof all)[0]): boolean =>
    values.every((value, at) => Object.is(value, values[at % length]));
  if (all.length > 0 && all.every(isStill))
    throw new RangeError("nothing moves in any example; if one object is reused for each frame, copy it");
  const source = all[0]?.source === "pose" && options.channels ? "points" : (all[0]?.source ?? "numbers");
  const preparation = { ...PREPARATION[source], ...options.settings?.preparation };
  const [{ Frames, Trainer }] = await Promise.all([trainer(), predictor()]);
  const inner = new Trainer();
  try {
    all.forEach(({ packed }) => inner.add(new Frames(...packed)));
    const bytes = inner.train(JSON.stringify({ ...options.settings, preparation }), options.reject);
    return open(bytes, {}, inner.take_warnings());
  } finally {
    inner.free();
  }
}
