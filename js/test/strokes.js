// Invented strokes of a pointer, as people draw them: never twice alike, and at an uneven rate.

/** Seeded numbers from 0 to 1. */
export function random(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
  };
}

const through = (points) => (share) => {
  const place = share * (points.length - 1);
  const at = Math.min(Math.floor(place), points.length - 2);
  return [0, 1].map((axis) => points[at][axis] + (place - at) * (points[at + 1][axis] - points[at][axis]));
};

// prettier-ignore
export const SHAPES = {
  circle: (share) => [Math.sin(2 * Math.PI * share), -Math.cos(2 * Math.PI * share)],
  zigzag: through([[-1, -1], [1, -1], [-1, 1], [1, 1]]),
  tick: through([[-1, 0], [-0.4, 1], [1, -1]]),
  caret: through([[-1, 1], [0, -1], [1, 1]]),
  wave: (share) => [2 * share - 1, -0.6 * Math.sin(4 * Math.PI * share)],
};

export const scribble = (next, corners = 9) =>
  through(Array.from({ length: corners }, () => [2 * next() - 1, 2 * next() - 1]));

/** Points within the unit square, each with its time. */
export function draw(shape, next, { times = 1, stepMs = 17 } = {}) {
  const around = (middle, reach) => middle + reach * (2 * next() - 1);
  const [x, y, width, height, turn] = [
    around(0.5, 0.15),
    around(0.5, 0.15),
    around(0.2, 0.04),
    around(0.2, 0.04),
    around(0, 0.15),
  ];
  const [duration, lag, wobble] = [around(900, 250), around(0, 0.08), [around(0, 0.1), around(0, 0.1), around(0, 3)]];
  const [frames, timesMs] = [[], []];
  for (let time = 0; time <= times * duration; time += around(stepMs, stepMs / 3)) {
    const share = (time / duration) % 1;
    const [across, down] = shape(share + lag * Math.sin(2 * Math.PI * share));
    const [u, v] = [0, 1].map(
      (axis) => [across, down][axis] + wobble[axis] * Math.sin((9 * time) / duration + wobble[2] + axis),
    );
    frames.push([x + width * (u - turn * v), y + height * (v + turn * u)]);
    timesMs.push(time);
  }
  return { frames, timesMs };
}
