export type * from "./answers.js";
export type { Frame, FrameOptions, Landmark, LandmarkerResult, Motion } from "./frames.js";
export { load, type LoadOptions, type Model } from "./model.js";
export type { Spotter, SpotterOptions } from "./spotter.js";
export { type Example, train, type TrainOptions } from "./train.js";
