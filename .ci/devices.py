"""Checks that the GPU and the processor agree on the bundled data. It fails without an adapter."""

import json
import tempfile
from pathlib import Path

from built import ROOT, require, run


def answers(name: str, device: str, model: Path) -> list[str]:
    train, test = (ROOT / f"examples/data/{name}_{part}.ts" for part in ["TRAIN", "TEST"])
    run("dtw-lmnn", "train", train, "-o", model, "--no-calibration", "--device", device)
    found = json.loads(run("dtw-lmnn", "predict", model, test, "--json", "--device", device))
    return [prediction["label"] for prediction in found["predictions"]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in ["BasicMotions", "JapaneseVowels"]:
            cpu, gpu = (answers(name, device, Path(scratch, "model")) for device in ["cpu", "gpu"])
            same = sum(a == b for a, b in zip(cpu, gpu, strict=True))
            require(same >= 0.99 * len(cpu), f"{name}: the devices agree on 99%, with {same} of {len(cpu)}")
