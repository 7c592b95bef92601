// Turns a press on the pad into frames, and draws them.

import { motionFrame, type Try } from "./inputs.js";

export interface Press {
  /** Whether the frames are the phone's motion, and not the pointer's place. */
  isMotion: boolean;
  frame(values: (number | null)[], timeMs?: number): void;
  end(all: Try): void;
}

/** The way from one frame of a stroke to the next, in widths of the pad. So a gesture is the same on any screen. */
const STEP = 0.02;

/** `begin` is asked at each press, and may pass it over. */
export function watch(pad: HTMLCanvasElement, begin: () => Press | undefined): void {
  const pen = pad.getContext("2d") as CanvasRenderingContext2D;
  let pointer: number | undefined;
  pad.addEventListener("contextmenu", (event) => event.preventDefault());
  pad.addEventListener("pointerdown", (down) => {
    const press = pointer === undefined && down.button === 0 ? begin() : undefined;
    if (press === undefined) return;
    pad.setPointerCapture((pointer = down.pointerId));
    pen.reset();
    Object.assign(pen, {
      lineWidth: 10,
      lineCap: "round",
      lineJoin: "round",
      strokeStyle: getComputedStyle(pad).color,
    });

    const [all, pressed]: [Try, AbortController] = [{ frames: [] }, new AbortController()];
    const take = (values: (number | null)[], [x, y]: number[], timeMs?: number): void => {
      all.frames.push(values);
      if (timeMs !== undefined) (all.timesMs ??= []).push(timeMs);
      pen.lineTo(x * pad.width, y * pad.height);
      pen.stroke();
      pen.beginPath();
      pen.moveTo(x * pad.width, y * pad.height);
      press.frame(values, timeMs);
    };
    const moved = (event: PointerEvent): void => {
      if (press.isMotion || event.pointerId !== pointer) return;
      const goal = [event.offsetX, event.offsetY].map((pixels) => pixels / pad.clientWidth);
      if (all.frames.length === 0) take(goal, goal);
      for (;;) {
        const from = all.frames.at(-1) as number[];
        const way = Math.hypot(goal[0] - from[0], goal[1] - from[1]);
        if (!(way >= STEP)) return;
        const place = from.map((value, axis) => value + (STEP / way) * (goal[axis] - value));
        take(place, place);
      }
    };
    const shaken = (event: DeviceMotionEvent): void => {
      const values = motionFrame(event);
      // A computer without sensors sends one event of nulls.
      if (press.isMotion && values[0] !== null)
        take(values, [0.5 + values[0] / 50, 0.5 - Number(values[1]) / 50], event.timeStamp);
    };
    const lifted = (event: PointerEvent): void => {
      if (event.pointerId !== pointer) return;
      pressed.abort();
      pointer = undefined;
      press.end(event.type === "pointerup" ? all : { frames: [] });
    };
    const { signal } = pressed;
    pad.addEventListener("pointermove", moved, { signal });
    pad.addEventListener("pointerup", lifted, { signal });
    pad.addEventListener("pointercancel", lifted, { signal });
    addEventListener("devicemotion", shaken, { signal });
    moved(down);
  });
}
