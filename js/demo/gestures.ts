// The gestures that were taught with one input, which the browser keeps across a reload.

import { type Model, train } from "../dist/index.js";
import type { Input, Try } from "./inputs.js";

export const TRIES = 3;

export interface Gesture {
  name: string;
  tries: Try[];
}

const key = (input: Input): string => `dtw-lmnn ${input.name} gestures`;

export function restore(input: Input): Gesture[] {
  const stored: unknown = JSON.parse(localStorage.getItem(key(input)) ?? "[]");
  const isGesture = (one: Partial<Gesture> | null): boolean =>
    typeof one?.name === "string" && Array.isArray(one.tries);
  if (Array.isArray(stored) && stored.every(isGesture)) return stored;
  throw new Error("they are not as this page writes them");
}

export function store(input: Input, gestures: Gesture[]): void {
  localStorage.setItem(key(input), JSON.stringify(gestures));
}

/** A model of the gestures that have all their tries. */
export async function learn({ channels, settings }: Input, gestures: Gesture[]): Promise<Model | undefined> {
  const examples = gestures
    .filter(({ tries }) => tries.length >= TRIES)
    .flatMap(({ name, tries }) => tries.map((one) => ({ label: name, ...one })));
  return examples.length > 0 ? train(examples, { channels, settings }) : undefined;
}
