// The two ways to move. Either gives frames for as long as the pad is pressed.

import type { Model, TrainOptions } from "../dist/index.js";

export interface Try {
  frames: (number | null)[][];
  /** Motion has them. A stroke has a frame for each bit of its way, so its pace and its pauses do not matter. */
  timesMs?: number[];
}

export interface Input {
  name: "pointer" | "motion";
  /** How to ask for a gesture: "`verb` it `where`". */
  verb: string;
  where: string;
  channels: string[];
  settings: TrainOptions["settings"];
  /** The least score of an event. */
  threshold: number;
  /** The share of a press that its events must cover. Some part of a long scribble is like any gesture. */
  cover: number;
}

export const POINTER: Input = {
  name: "pointer",
  verb: "Draw",
  where: "on the pad, in one stroke",
  channels: ["pointer.x", "pointer.y"],
  settings: { preparation: { positions: ["*"], remove_heading: false } },
  threshold: 0.75,
  cover: 0.7,
};

export const MOTION: Input = {
  name: "motion",
  verb: "Make",
  where: "with the phone, while your thumb holds the pad",
  channels: ["accelerationIncludingGravity", "rotationRate"].flatMap((sensor) =>
    [..."xyz"].map((axis) => `${sensor}.${axis}`),
  ),
  settings: { preparation: { on_gap: "drop-channel" } },
  threshold: 0.5,
  cover: 0,
};

/** What an input's values are called in a model; `undefined` if the model needs others. Any one x and y are a pointer's. */
export function channelsFor(input: Input, model: Model): string[] | undefined {
  const point = [/x$/i, /y$/i].flatMap((axis) => model.channels.filter((name) => axis.test(name)));
  const channels =
    input === POINTER && point.length === 2 && /x$/i.test(point[0]) && /y$/i.test(point[1]) ? point : input.channels;
  return model.channels.every((name) => channels.includes(name)) ? channels : undefined;
}

/** A motion event as plain numbers, which can be stored. */
export function motionFrame({
  accelerationIncludingGravity: moves,
  rotationRate: turns,
}: DeviceMotionEvent): (number | null)[] {
  return [moves?.x, moves?.y, moves?.z, turns?.alpha, turns?.beta, turns?.gamma].map((value) => value ?? null);
}

/** Asks for the sensors where that is needed, as on an iPhone. */
export async function allowMotion(): Promise<void> {
  if (!("DeviceMotionEvent" in window))
    throw new Error("This browser gives motion only to pages on https, or not at all.");
  const { requestPermission } = DeviceMotionEvent as { requestPermission?: () => Promise<string> };
  if ((await requestPermission?.call(DeviceMotionEvent)) === "denied")
    throw new Error("The motion sensors were not allowed.");
}
