// Shows the page's state. Whatever a user or a file has named is only ever set as text.

import type { Model } from "../dist/index.js";
import { type Gesture, TRIES } from "./gestures.js";
import { channelsFor, type Input } from "./inputs.js";

export interface State {
  input: Input;
  gestures: Gesture[];
  /** The model of the gestures, or of the opened file. */
  model?: Model;
  /** That file's name. */
  opened?: string;
  isLearning: boolean;
  counts: Map<string, number>;
}

export function element<Kind extends HTMLElement = HTMLButtonElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function say(id: "answer" | "fault", text: string): void {
  element(id).textContent = text;
}

/** The gesture that the next press is a try of. */
export function beingTaught({ opened, gestures }: State): Gesture | undefined {
  return opened === undefined ? gestures.find(({ tries }) => tries.length < TRIES) : undefined;
}

function nextStep(state: State): string {
  const [{ input, model, opened, gestures }, taught] = [state, beingTaught(state)];
  if (taught)
    return `${input.verb} “${taught.name}” ${input.where}. This is try ${taught.tries.length + 1} of ${TRIES}.`;
  if (state.isLearning) return "Learning…";
  if (model === undefined) {
    return gestures.length > 0
      ? "Undo or remove the gesture that is at fault."
      : "Name a gesture, such as “circle”, and press Add.";
  }
  if (model.kind === "regression")
    return `${opened} predicts a number, and this page only counts gestures. Go back, or open another.`;
  if (channelsFor(input, model) === undefined) {
    const needs = model.channels.slice(0, 3).join(", ") + (model.channels.length > 3 ? ", …" : "");
    return `${opened} is open, but needs other sensors (${needs}). Go back, or open another.`;
  }
  const more = opened === undefined ? "Or add another." : `These are the gestures of ${opened}.`;
  return `${input.verb} one of the gestures ${input.where}. Repeat it to count. ${more}`;
}

function row(name: string, tries: string, count: number): HTMLLIElement {
  const cell = ([className, textContent]: [string, string]): HTMLElement =>
    Object.assign(document.createElement("span"), { className, textContent });
  const item = document.createElement("li");
  item.append(...Object.entries({ name, tries, count: String(count) }).map(cell));
  return item;
}

export function show(state: State, remove: (gesture: Gesture) => void): void {
  const { gestures, model, opened, counts } = state;
  const own = (gesture: Gesture): HTMLLIElement => {
    const item = row(gesture.name, "●".repeat(gesture.tries.length).padEnd(TRIES, "○"), counts.get(gesture.name) ?? 0);
    const button = { textContent: "Remove", ariaLabel: `Remove ${gesture.name}`, onclick: () => remove(gesture) };
    item.append(Object.assign(document.createElement("button"), button));
    return item;
  };
  const rows =
    opened === undefined
      ? gestures.map(own)
      : (model?.classes ?? []).map((name) => row(name, "", counts.get(name) ?? 0));
  element("gestures").replaceChildren(...rows);
  element("next").textContent = nextStep(state);
  element("undo").disabled = !gestures.some(({ tries }) => tries.length > 0);
  element("download").disabled = model === undefined;
  element("close").hidden = opened === undefined;
  for (const id of ["add", "undo", "download"]) element(id).hidden = opened !== undefined;
}
