/**
 * Refuses an option that is misspelled or of the wrong type, which JavaScript would pass over in silence. `types` has
 * the `typeof` of each.
 */
export function checkOptions(options: object, types: Record<string, string>, place = "the options"): void {
  if (typeof options !== "object" || options === null) throw new TypeError(`${place} must be an object`);
  for (const [key, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, key))
      throw new TypeError(`${place}: '${key}' is not one of ${Object.keys(types).join(", ")}`);
    if (value !== undefined && typeof value !== types[key])
      throw new TypeError(`${place}: '${key}' must be of type ${types[key]}`);
  }
}

export const FRAME_OPTIONS = { channels: "object", timesMs: "object", frameRate: "number" };
