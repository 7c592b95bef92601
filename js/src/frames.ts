// From frames as an app has them, to the numbers that the modules take.

import { landmarkKind, landmarkNames } from "./landmarks.js";

/** One of MediaPipe's points. */
export interface Landmark {
  x: number;
  y: number;
  z?: number;
  visibility?: number;
}

/** What MediaPipe's pose or hand landmarker returns. The first body or hand is read. */
export interface LandmarkerResult {
  landmarks: readonly (readonly Landmark[])[];
}

/** What is read of a `DeviceMotionEvent`. */
export interface Motion {
  accelerationIncludingGravity: { x: number | null; y: number | null; z: number | null } | null;
  rotationRate?: { alpha: number | null; beta: number | null; gamma: number | null } | null;
  timeStamp?: number;
}

/** In a row of numbers, NaN or null is a gap. A frame that is empty or missing, as when nobody is in view, is all gaps. */
export type Frame =
  | ArrayLike<number | null>
  | readonly Landmark[]
  | LandmarkerResult["landmarks"]
  | LandmarkerResult
  | Motion
  | null
  | undefined;

export interface FrameOptions {
  /** The name of each value. By default a row has the model's channels, and landmarks and motion name their own. */
  channels?: readonly string[];
  /** The time of each frame in milliseconds. They may be uneven. Motion events bring their own. */
  timesMs?: ArrayLike<number>;
  /** Frames per second, for frames without times. By default they are taken to come at the model's rate. */
  frameRate?: number;
}

/** @internal */
export interface Row {
  values: number[];
  source: "numbers" | "motion" | ReturnType<typeof landmarkKind>;
  /** Names are only made for the first frame. */
  names?: () => string[];
  timeMs?: number;
}

/** Below this visibility the estimator was guessing. */
const VISIBLE = 0.5;
const MOTION = ["accelerationIncludingGravity", "rotationRate"].flatMap((sensor) =>
  [..."xyz"].map((axis) => `${sensor}.${axis}`),
);

/** @internal `undefined` for a frame that holds nothing. */
export function readFrame(frame: Frame, place: string): Row | undefined {
  const numbers = (values: ArrayLike<unknown>): number[] =>
    Array.from(values, (value, at) => {
      if (typeof value === "number" || value === null) return value ?? NaN;
      throw new TypeError(`${place}: value ${at + 1} is of type ${typeof value}, and not a number`);
    });
  if (frame === null || frame === undefined) return undefined;
  if (typeof frame === "object" && "accelerationIncludingGravity" in frame) {
    const [moves, turns] = [frame.accelerationIncludingGravity, frame.rotationRate];
    // The W3C's specification has alpha round x, beta round y, and gamma round z.
    const values = [moves?.x, moves?.y, moves?.z, turns?.alpha, turns?.beta, turns?.gamma].map(
      (value) => value ?? null,
    );
    return { values: numbers(values), source: "motion", names: () => MOTION, timeMs: frame.timeStamp };
  }
  if (typeof frame === "object" && "landmarks" in frame) return readFrame(frame.landmarks[0], place);
  if (typeof frame !== "object" || !("length" in frame)) {
    throw new TypeError(`${place} is no row of numbers, list of landmarks or motion event`);
  }
  if (frame.length === 0) return undefined;
  if (typeof frame[0] !== "object" || frame[0] === null) return { values: numbers(frame), source: "numbers" };

  if (Array.isArray(frame[0]) && typeof frame[0][0] === "object") return readFrame(frame[0], place);

  const points = Array.from(frame as ArrayLike<Landmark>);
  const axes = points[0].z === undefined ? (["x", "y"] as const) : (["x", "y", "z"] as const);
  // Hands have a visibility of 0 throughout, which means that it was not estimated.
  const hasVisibility = points.some((point) => point.visibility);
  const values = points.flatMap((point) =>
    axes.map((axis) => (hasVisibility && Number(point.visibility) < VISIBLE ? NaN : point[axis])),
  );
  const names = (): string[] => landmarkNames(points.length).flatMap((point) => axes.map((axis) => `${point}.${axis}`));
  return { values: numbers(values), source: landmarkKind(points.length), names };
}

/** @internal The arguments of a module's `Frames`. */
export type Packed = [string, string[], Float64Array, Float64Array?, number?, string?, string?];

/** @internal Plain rows have the channels and the rate of the `model`, if there is one. */
export function pack(
  name: string,
  frames: Iterable<Frame>,
  { channels, timesMs, frameRate, label, group }: FrameOptions & { label?: string; group?: string },
  model?: { channels: readonly string[]; frameRate?: number },
): { packed: Packed; source: Row["source"] } {
  let rows = Array.from(frames, (frame, at) => readFrame(frame, `${name}, frame ${at + 1}`));
  const first = rows.find((row) => row !== undefined);
  if (first === undefined) throw new RangeError(`${name} has no frames with anything in them`);
  // Among frames that bring their own times, a missing one is just a longer step.
  if (timesMs === undefined && first.timeMs !== undefined) rows = rows.filter((row) => row !== undefined);
  const names = [...(channels ?? first.names?.() ?? model?.channels ?? first.values.map((_, at) => `dim_${at}`))];
  const values = new Float64Array(rows.length * names.length).fill(NaN);
  for (const [at, row] of rows.entries()) {
    if (row !== undefined && row.values.length !== names.length) {
      throw new RangeError(
        `${name}, frame ${at + 1} has ${row.values.length} values, but there are ${names.length} channels`,
      );
    }
    values.set(row?.values ?? [], at * names.length);
  }
  const stamps = rows.flatMap((row) => row?.timeMs ?? []);
  const times = timesMs ?? (stamps.length === rows.length ? stamps : undefined);
  const seconds = times && Float64Array.from(times, (ms) => ms / 1000);
  if (times && frameRate === undefined) checkMilliseconds(name, times[times.length - 1] - times[0], times.length);
  const rate = frameRate ?? (times ? undefined : model?.frameRate);
  return { packed: [name, names, values, seconds, rate, label, group], source: first.source };
}

/** Past this rate, times are far likelier to be seconds than true. */
const MOST_RATE = 2000;

/** @internal Taken for milliseconds, seconds would shrink every movement to one frame, and nothing would be found. */
export function checkMilliseconds(name: string, span: number, frames: number): void {
  if (span > 0 && (1000 * (frames - 1)) / span > MOST_RATE) {
    throw new RangeError(
      `${name} has ${frames} frames in ${span.toPrecision(2)} ms; give times in milliseconds, or if that is so, also give frameRate`,
    );
  }
}

/** @internal */
export const NO_RATE =
  "the model was taught without times or a frameRate, so frames must come as fast as they did then";
