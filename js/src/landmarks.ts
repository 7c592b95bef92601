// The names of MediaPipe's landmarks, in its order.

const sides = (parts: string): string[] => parts.split(" ").flatMap((part) => [`left_${part}`, `right_${part}`]);
const POSE = [
  "nose",
  ...["left", "right"].flatMap((side) => [`${side}_eye_inner`, `${side}_eye`, `${side}_eye_outer`]),
  ...sides("ear"),
  "mouth_left",
  "mouth_right",
  ...sides("shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index"),
];
const HAND = [
  "wrist",
  ...["cmc", "mcp", "ip", "tip"].map((joint) => `thumb_${joint}`),
  ...["index_finger", "middle_finger", "ring_finger", "pinky"].flatMap((finger) =>
    ["mcp", "pip", "dip", "tip"].map((joint) => `${finger}_${joint}`),
  ),
];

/** The points of the face, the fingers and the feet. They say little about a body's movement, and are often hidden. */
export const MINOR_POINTS = ["*_eye*", "*_ear", "mouth_*", "*_pinky", "*_index", "*_thumb", "*_heel"];

export const landmarkKind = (count: number): "pose" | "hand" | "points" =>
  count === POSE.length ? "pose" : count === HAND.length ? "hand" : "points";

/** A pose has 33, and a hand 21. Any other points are numbered. */
export function landmarkNames(count: number): string[] {
  return (
    [POSE, HAND].find((names) => names.length === count) ?? Array.from({ length: count }, (_, at) => `point_${at}`)
  );
}
