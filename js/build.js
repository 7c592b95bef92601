// Builds the WebAssembly modules, and writes their JavaScript.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

const TARGET = "wasm32-unknown-unknown";
const root = resolve(import.meta.dirname, "..");
const built = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "js");
/** @type {NodeJS.ProcessEnv} */
const env = { ...process.env, CARGO_TARGET_DIR: built };

/** @type {(command: string, ...args: string[]) => string} */
const run = (command, ...args) =>
  execFileSync(command, args, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] }).toString();

/** Uses the Rust that is installed if it has the target, and otherwise conda-forge's. */
function findRust() {
  if (existsSync(run("rustc", "--print", "target-libdir", "--target", TARGET).trim())) return;
  const version = /^rust-version = "(.*)"/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"))?.[1];
  const host = run("rustc", "--print", "host-tuple").trim();
  const prefix = join(built, `rust-${version}`);
  const packages = ["rust", `rust-std-${host}`, `rust-std-${TARGET}`].map((name) => `${name}=${version}`);
  try {
    if (!existsSync(join(prefix, "bin"))) {
      run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--no-deps",
        "--prefix",
        prefix,
        "--channel",
        "conda-forge",
        ...packages,
      );
    }
  } catch (cause) {
    throw new Error(`Rust cannot build WebAssembly yet. Run: rustup target add ${TARGET}`, { cause });
  }
  env.PATH = join(prefix, "bin") + delimiter + env.PATH;
}

findRust();
const [source, dist] = ["src", "dist"].map((folder) => join(import.meta.dirname, folder));
const crate = ["--locked", "--package", "dtw-lmnn-wasm"];
// The paths of this machine would end up in the messages of panics.
const flags = `target.${TARGET}.rustflags = ${JSON.stringify(["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=`])}`;
run("cargo", "build", ...crate, "--bin", "bind", "--features", "bind", "--config", "profile.dev.opt-level=0");
for (const name of ["predict", "every-model", "train"]) {
  run(
    "cargo",
    "build",
    ...crate,
    "--lib",
    "--features",
    name,
    "--profile",
    "wasm",
    "--target",
    TARGET,
    "--config",
    flags,
  );
  run(join(built, "debug", "bind"), join(built, TARGET, "wasm", "dtw_lmnn_wasm.wasm"), join(source, "wasm"), name);
}
rmSync(dist, { recursive: true, force: true });
cpSync(join(source, "wasm"), join(dist, "wasm"), { recursive: true, filter: (path) => !path.endsWith(".ts") });
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"])
  cpSync(join(root, licence), join(import.meta.dirname, licence));
