// Answers have the keys of the command line's JSON. Frames count from 1, and `last` is included.

export interface Warned {
  /** What may have hurt this answer, such as a corrupt value that was taken for a gap. */
  warnings: string[];
}

export interface Prediction extends Warned {
  /** The class; null if the movement is unlike anything taught. */
  label: string | null;
  /** Why there is no label. */
  reason: string | null;
  /** The class that fits best, even then. */
  best: string;
  /** By class. Higher is likelier. They are no probabilities. */
  scores: Record<string, number>;
  /** The nearest templates or examples, by the learned distance. */
  neighbours: { index: number; sample: string; label: string; distance: number }[];
}

export interface Estimate extends Warned {
  /** The number; null if the movement is unlike anything taught. */
  value: number | null;
  /** Where the true number lies for 90% of new people. */
  interval: [number, number] | null;
  reason: string | null;
  /** What the value would be, whatever the reason. */
  best: number;
}

/** One way in which a movement deviates from the good ones. */
export interface Finding {
  channel: string;
  kind: "shape" | "level" | "tempo";
  /** Its span, as shares of the movement. */
  from: number;
  to: number;
  first: number;
  last: number;
  /** The movement less the norm. */
  difference: number;
  unit: string | null;
  /** Null if the norm is a single recording. The finding is then merely one of the largest differences. */
  p_value: number | null;
}

export interface Comparison extends Warned {
  /** The class that it was compared with. */
  class: string;
  /** A typical good movement has 1. */
  distance: number;
  /** From 0 to 1. A typical good movement has over 0.9. */
  quality: number;
  p_value: number | null;
  findings: Finding[];
}

export interface Count extends Warned {
  /** The class that was counted; null if the take holds none. */
  label: string | null;
  count: number;
  repetitions: { first: number; last: number }[];
}

/** A movement that was found in a stream. */
export interface SpottedEvent {
  label: string;
  first: number;
  last: number;
  /** From 0 to 1. It is no probability. */
  score: number;
  /** How many frames had been pushed when it was decided. */
  decided_at: number;
  /** How many events of its class the stream has had, with this one. */
  count: number;
  /** Null if the model has no templates. */
  quality: number | null;
  findings: Finding[];
}

/** The movement that is under way. It may yet turn out to be another, or none. */
export interface Phase {
  label: string;
  /** How far it has come, from 0 to 1. */
  phase: number;
}
