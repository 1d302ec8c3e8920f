"""A bundle's aarch64 engines under qemu, on Debian's arm64 Python. Detections are real there; times are not."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from pconv_edge import api
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.scenes import write_scenes
from pconv_edge.models import DEMO_CHECKPOINT
from tests.cli.output import names
from tests.support import FORMATS, cli

QEMU = shutil.which("qemu-aarch64-static")
DEBIAN_12 = Path("/etc/debian_version").is_file() and Path("/etc/debian_version").read_text().startswith("12")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (QEMU and DEBIAN_12), reason="needs Debian 12 with qemu-user-static"),
]
# onnxruntime and LiteRT crash unless this looks like an Arm board's. It is a Pi 5's.
CPU_INFO = "".join(
    f"processor\t: {core}\nFeatures\t: fp asimd evtstrm crc32 atomics fphp asimdhp cpuid asimdrdm lrcpc dcpop asimddp\n"
    "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x4\nCPU part\t: 0xd0b\nCPU revision\t: 1\n\n"
    for core in range(os.cpu_count())
)


def arm_python(folder):
    """Unpacks the packages into a folder, with a state of its own, so the system's apt is left as it is."""
    root = folder / "root"
    for name in "lists/partial", "cache/archives/partial", "root/proc":
        (folder / name).mkdir(parents=True)
    (folder / "status").touch()
    settings = {"APT::Architecture": "arm64", "APT::Architectures::": "arm64", "Dir::Cache": folder / "cache"}
    settings |= {"Dir::State::Lists": folder / "lists", "Dir::State::status": folder / "status", "Debug::NoLocking": 1}
    apt = ["apt-get", "-qqy", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "-d", "--no-install-recommends", "python3", "libstdc++6"], check=True)
    for package in folder.glob("cache/archives/*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, root], check=True)
    (root / "proc" / "cpuinfo").write_text(CPU_INFO)
    python = root / "usr" / "bin" / "emulated"  # workers start sys.executable, which must be this script
    python.write_text(f'#!/bin/sh\nexec {QEMU} -cpu cortex-a76 -L {root} -0 {python} {root}/usr/bin/python3.11 "$@"')
    python.chmod(0o755)
    return python


def test_a_bundle_runs_all_four_engines_on_arm_with_the_references_detections(demo, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    scenes, out = demo[1] / "scenes" / "images" / "test", tmp_path / "out"
    for index in range(3):
        shutil.copy(scenes / f"scene-000{index}.png", frames)
    write_scenes(calib := tmp_path / "calib", "train", 32, 256, 256)
    options = "--target", "raspberry-pi", "--data", frames
    cli("export", DEMO_CHECKPOINT, *options, "--calib", calib / "images" / "train", "--head", "sparse", "--out", out)
    cli("bundle", out, *options)
    with tarfile.open(out / "bundle-raspberry-pi.tar") as archive:
        archive.extractall(tmp_path / "the board", filter="data")
    [script] = tmp_path.glob("the board/pconv-edge-*/run.sh")
    elsewhere = subprocess.run([script], capture_output=True, text=True)
    assert (elsewhere.returncode, names(elsewhere.stderr, "3.11", "aarch64", "--target")) == (2, True)

    environment = {"PATH": os.environ["PATH"], "PYTHON": str(arm_python(tmp_path / "debian")), "HOME": str(tmp_path)}
    command = [script, "--processes", "1", "--samples", "11", "--threads", "1"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    results = Results.read(script.with_name("results.json"))
    assert (results.machine.architecture, results.machine.emulated) == ("aarch64", True)
    assert "EMULATED" in done.stdout
    ran = {one.artifact: one for one in results.measurements if one.status == "ok"}
    here = {
        one.artifact: one.drift.detections for one in api.bench(out, data=frames, processes=1, samples=11).measurements
    }
    reduced = {"ncnn-fp16", "openvino-fp16", "tflite-int8", "onnx-int8"}
    assert ran.keys() == reduced | {f"{name}-fp32" for name in ("ncnn", *FORMATS)}
    for name, measurement in ran.items():
        drift, (pixels, score) = measurement.drift.detections, (1, 0.1) if name in reduced else (0.01, 1e-4)
        assert measurement.engine.precision == measurement.manifest.precision
        # INT8 moves a score across the threshold on any CPU, so it must do just what it does on this one.
        changes = (here[name].lost, here[name].gained) if "int8" in name else (0, 0)
        assert (drift.lost, drift.gained) == changes, name
        assert sum(changes) <= 1 < drift.reference_detections
        assert drift.box_shift_px.max < pixels
        assert drift.score_shift.max < score
    assert ran["ncnn-fp16"].drift.output_error.mean > 100 * ran["ncnn-fp32"].drift.output_error.mean
