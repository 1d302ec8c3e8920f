"""Measure how often `pconv-edge compare` and `bench` are wrong about speed. See docs/gate-method.md.

python scripts/verdict_trial.py ONNX_ARTIFACT --data DATA --out DIR

It makes copies of the artifact, and slower ones, for ONNX Runtime and OpenVINO. Nothing else may run meanwhile.
"""

import argparse
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from multiprocessing import Process
from pathlib import Path
from statistics import median

import numpy as np
import onnx
from onnx import helper, numpy_helper

from pconv_edge import Detector
from pconv_edge.artifacts.manifest import MANIFEST, read_manifest
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.scenes import generate_scene
from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.decisions.speed import compare_speed
from pconv_edge.storage import hash_file

ENGINES = ("onnx", "openvino")  # OpenVINO reads ONNX files too
SLOWDOWNS = {"slower-10": 1.10, "slower-15": 1.15}
BALLAST_CHANNELS, MOST_TRIES = 16, 5


def write_variant(source: Path, folder: Path, engine: str, ballast: int = 0) -> Path:
    """With the same detections. Its bytes differ from any other variant's, as its name is in them."""
    shutil.copytree(source, folder, dirs_exist_ok=True)
    model, manifest = onnx.load(source / "model.onnx"), read_manifest(source)
    model.doc_string = folder.name
    if ballast:
        add_ballast(model.graph, manifest.input.shape[3], ballast)
    onnx.save(model, folder / "model.onnx")
    manifest.format, manifest.files["model.onnx"] = engine, hash_file(folder / "model.onnx")
    manifest.write(folder / MANIFEST)
    return folder


def add_ballast(graph: onnx.GraphProto, channels: int, layers: int) -> None:
    """Convolutions of the frame, whose mean is multiplied by zero and added to the first output."""
    weights = np.random.default_rng(0).normal(0, 0.05, (layers + 1, BALLAST_CHANNELS, BALLAST_CHANNELS, 3, 3))
    constants = {f"w{n}": weight[:, : BALLAST_CHANNELS if n else channels] for n, weight in enumerate(weights)}
    for name, value in (constants | {"nothing": np.zeros(1)}).items():
        graph.initializer.append(numpy_helper.from_array(value.astype(np.float32), name))
    output = graph.output[0].name
    [last] = [node for node in graph.node if output in node.output]
    last.output[0] = "unballasted"
    convolutions = [
        helper.make_node("Conv", [f"b{n}", f"w{n}"], [f"b{n + 1}"], pads=[1] * 4, strides=[1 if n else 8] * 2)
        for n in range(layers + 1)
    ]
    graph.node.extend(
        [
            helper.make_node("Cast", [graph.input[0].name], ["pixels"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Transpose", ["pixels"], ["b0"], perm=[0, 3, 1, 2]),
            *convolutions,
            helper.make_node("ReduceMean", [f"b{layers + 1}"], ["ballast"]),
            helper.make_node("Mul", ["ballast", "nothing"], ["zero"]),
            helper.make_node("Add", ["unballasted", "zero"], [output]),
        ]
    )


def true_ratio(slower: Path, base: Path) -> float:
    """Without the timing loop that is on trial: each is loaded in this process in turn, and run alone."""

    def visit(folder: Path) -> float:
        detector, times = Detector.load(folder), []
        frame = generate_scene("test", 0, detector.manifest.input.height, detector.manifest.input.width)[0]
        for _ in range(25):
            start = time.perf_counter()
            detector(frame)
            times.append(time.perf_counter() - start)
        return median(times[5:])

    return median(visit(slower) / visit(base) for _ in range(21))


def make_variants(source: Path, folder: Path, engine: str) -> None:
    base = write_variant(source, folder / "base", engine)
    shutil.copytree(base, folder / "copy", dirs_exist_ok=True)
    write_variant(source, folder / "twin", engine)
    for name, wanted in SLOWDOWNS.items():
        layers = round(200 * (wanted - 1))
        for _ in range(MOST_TRIES):
            ratio = true_ratio(write_variant(source, folder / name, engine, layers), base)
            print(f"{engine} {name}: {layers} layers of ballast take {ratio:.3f} times as long", flush=True)
            if abs(ratio - wanted) < 0.008:
                break
            layers = round(layers * (wanted - 1) / max(ratio - 1, 0.02))


def burst(seed: int) -> None:
    """Load one core for 0.1 to 2 s, rest as long, and so on."""
    lengths = random.Random(seed)
    while True:
        until = time.monotonic() + lengths.uniform(0.1, 2)
        while time.monotonic() < until:
            pass
        time.sleep(lengths.uniform(0.1, 2))


def run(folder: Path, seed: int | None, *arguments: object) -> float:
    """Beside bursts if there is a seed. Gives its seconds, and does nothing if it has run before."""
    record = folder / "seconds"
    if not record.is_file():
        neighbour, start = Process(target=burst, args=(seed,), daemon=True), time.monotonic()
        if seed is not None:
            neighbour.start()
        subprocess.run([sys.executable, "-m", "pconv_edge", *map(str, arguments)], capture_output=True)
        if seed is not None:
            neighbour.kill()
        record.write_text(str(time.monotonic() - start))
    return float(record.read_text())


def try_gate(out: Path, candidate: str, count: int, *options: str) -> None:
    for machine in "quiet", "bursts":
        verdicts, seconds = Counter[str](), []
        for number in range(count // 2):
            variants, folder = out / ENGINES[number % 2], out / f"{candidate}-{machine}-{number}"
            sides = variants / "base", variants / candidate
            seed = number if machine == "bursts" else None
            seconds.append(run(folder, seed, "compare", *sides, *options, "--out", folder))
            verdicts[Comparison.read(folder / "compare.json").verdict] += 1
        print(
            f"{candidate}, {machine}: {dict(verdicts)}; {median(seconds):.0f} s, at most {max(seconds):.0f}", flush=True
        )


def try_bench(out: Path, data: Path, count: int) -> None:
    for number in range(count):
        folder = out / f"bench-{number}"
        for name in "base", "twin", "slower-15":
            shutil.copytree(out / ENGINES[number % 2] / name, folder / "artifacts" / name, dirs_exist_ok=True)
        run(folder, number, "bench", folder, "--data", data)
        measurements = {
            measurement.artifact: measurement for measurement in Results.read(folder / "results.json").measurements
        }
        speeds = {
            name: compare_speed(measurement, measurements["base"], drift=0)
            for name, measurement in measurements.items()
            if name != "base"
        }
        medians = {
            name: round(measurement.latency.total.p50 or 0, 2)
            for name, measurement in measurements.items()
            if measurement.latency
        }
        print(f"bench beside bursts, against base: {speeds}; p50 {medians}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("artifact", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True, help="finished runs there are kept")
    given = parser.parse_args()
    for engine in ENGINES:
        if not (given.out / engine / "slower-15").is_dir():
            make_variants(given.artifact, given.out / engine, engine)
    try_bench(given.out, given.data, 10)
    try_gate(given.out, "slower-10", 20, "--only", "latency")
    try_gate(given.out, "copy", 100)
    try_gate(given.out, "twin", 32, "--only", "latency,memory,size")


if __name__ == "__main__":
    main()
