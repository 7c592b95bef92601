// What each press and each button does.

import { load, type Model, type SpottedEvent } from "../dist/index.js";
import { type Gesture, learn, restore, store } from "./gestures.js";
import { allowMotion, channelsFor, type Input, MOTION, POINTER, type Try } from "./inputs.js";
import { type Press, watch } from "./pad.js";
import { beingTaught, element, say, show, type State } from "./view.js";

/** A press with fewer frames is a tap. */
const FEWEST_FRAMES = 6;
const MOST_FILE_BYTES = 200e6;

const state: State = { input: POINTER, gestures: [], isLearning: false, counts: new Map() };
/** Counts the changes of model, so that a slow one does not replace a later one. */
let changes = 0;

const refresh = (): void => show(state, remove);

/** Runs a step. If it fails, the page says so, and goes on. */
async function attempt(what: string, step: () => unknown): Promise<void> {
  try {
    await step();
  } catch (error) {
    say("fault", `${what}: ${error instanceof Error ? error.message : String(error)}`);
  }
}

async function relearn(): Promise<void> {
  const change = ++changes;
  let model: Model | undefined;
  Object.assign(state, { model, opened: undefined, isLearning: true });
  refresh();
  await attempt("These gestures cannot be learned", async () => (model = await learn(state.input, state.gestures)));
  if (change === changes) Object.assign(state, { model, isLearning: false });
  refresh();
}

function edited(answer = ""): void {
  say("fault", "");
  say("answer", answer);
  void attempt("The gestures work, but will be lost on a reload", () => store(state.input, state.gestures));
  void relearn();
}

function remove(gesture: Gesture): void {
  if (gesture.tries.length > 0 && !confirm(`Remove “${gesture.name}” and its tries?`)) return;
  state.gestures = state.gestures.filter((other) => other !== gesture);
  state.counts.delete(gesture.name);
  edited();
}

function use(input: Input): void {
  Object.assign(state, { input, gestures: [], counts: new Map() });
  element<HTMLInputElement>(`by-${input.name}`).checked = true;
  say("answer", "");
  void attempt("The stored gestures cannot be read", () => (state.gestures = restore(input)));
  if (state.opened === undefined) void relearn();
  refresh();
}

function isLongEnough({ frames }: Try): boolean {
  const fault =
    state.input === MOTION && frames.length === 0
      ? "No motion arrived. This needs a phone or a tablet."
      : "That was too short. Try again.";
  say("fault", frames.length < FEWEST_FRAMES ? fault : "");
  return frames.length >= FEWEST_FRAMES;
}

function teach(gesture: Gesture): Omit<Press, "isMotion"> {
  const end = (all: Try): void => {
    if (isLongEnough(all)) edited(`Kept try ${gesture.tries.push(all)} of “${gesture.name}”`);
  };
  return { frame: () => undefined, end };
}

function recognise(model: Model, channels: string[]): Omit<Press, "isMotion"> {
  const [{ threshold, cover }, before] = [state.input, new Map(state.counts)];
  const [spotter, phase] = [model.spotter({ channels, threshold }), element<HTMLProgressElement>("phase")];
  let covered = 0;
  const count = ({ label, quality, first, last }: SpottedEvent): void => {
    covered += last + 1 - first;
    state.counts.set(label, (state.counts.get(label) ?? 0) + 1);
    say("answer", quality === null ? label : `${label} · quality ${Math.round(100 * quality)}%`);
    refresh();
  };
  const frame = (values: (number | null)[], timeMs?: number): void =>
    void attempt("This model cannot follow that", () => {
      spotter.push(values, timeMs).forEach(count);
      phase.value = spotter.phase?.phase ?? 0;
    });
  const end = (all: Try): void => {
    spotter.finish().forEach(count);
    spotter.free();
    phase.value = 0;
    if (covered > cover * all.frames.length && all.frames.length > 0) return;
    state.counts = before;
    say("answer", isLongEnough(all) ? "unknown" : "");
    refresh();
  };
  return { frame, end };
}

watch(element("pad"), () => {
  const [{ model, input }, taught] = [state, beingTaught(state)];
  const channels = model?.kind !== "regression" && model && channelsFor(input, model);
  let press: Omit<Press, "isMotion"> | undefined;
  say("answer", "");
  say("fault", "");
  void attempt("This model cannot follow a movement", () => {
    if (taught) press = teach(taught);
    else if (channels) press = recognise(model, channels);
    else if (model === undefined) element("name").focus();
  });
  return press && { ...press, isMotion: input === MOTION };
});

element("add").onsubmit = (event) => {
  event.preventDefault();
  const field = element<HTMLInputElement>("name");
  const name = field.value.trim();
  if (name === "" || name === "unknown" || state.gestures.some((gesture) => gesture.name === name)) {
    return say("fault", "Choose a name that no gesture has yet, and not “unknown”.");
  }
  state.gestures.push({ name, tries: [] });
  field.value = "";
  // On a phone, the keyboard would cover the pad.
  field.blur();
  element("next").scrollIntoView({ block: "nearest" });
  edited();
};

element("undo").onclick = () => {
  state.gestures.findLast(({ tries }) => tries.length > 0)?.tries.pop();
  edited();
};

element("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([state.model?.toBytes() ?? ""]));
  Object.assign(document.createElement("a"), { href, download: "gestures.model" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};

const picker = element<HTMLInputElement>("file");
element("open").onclick = () => picker.click();
picker.onchange = async () => {
  const [file] = picker.files ?? [];
  say("fault", "");
  await attempt(`${file.name} cannot be opened`, async () => {
    if (file.size > MOST_FILE_BYTES) throw new Error(`it has over ${MOST_FILE_BYTES / 1e6} MB`);
    const model = await load(await file.arrayBuffer());
    changes += 1;
    Object.assign(state, { model, opened: file.name, isLearning: false, counts: new Map() });
    say("answer", "");
    refresh();
  });
  // Or the same file could not be chosen again.
  picker.value = "";
};

element("close").onclick = () => {
  state.opened = undefined;
  say("fault", "");
  use(state.input);
};

element("by-pointer").onchange = () => use(POINTER);
element("by-motion").onchange = async () => {
  say("fault", "");
  await attempt("Motion cannot be used", async () => {
    await allowMotion();
    use(MOTION);
  });
  element<HTMLInputElement>(`by-${state.input.name}`).checked = true;
};

// Another tab has changed the gestures. Without this, the next change here would undo that.
addEventListener("storage", () => use(state.input));

use(POINTER);
