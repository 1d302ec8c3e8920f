"""Arm's Ethos-U65, compiled by Vela from the fully integer TFLite."""

import csv
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pconv_edge.artifacts.manifest import Compiled, Manifest
from pconv_edge.errors import PconvEdgeError

ACCELERATOR = "ethos-u65-256"  # the i.MX 93's
# Its memory gives 3.75 GB/s. Vela's default assumes 12 GB/s.
SYSTEM = "--config", "Arm/vela.ini", "--system-config", "Ethos_U65_High_End", "--memory-mode", "Dedicated_Sram"


def compile_source(folder: Path, manifest: Manifest) -> Manifest:
    source = folder / manifest.as_simulated().model_file
    with tempfile.TemporaryDirectory() as scratch:
        options = "--accelerator-config", ACCELERATOR, *SYSTEM, "--output-dir", scratch
        done = subprocess.run(
            [sys.executable, "-m", "ethosu.vela", source.resolve(), *options], capture_output=True, text=True
        )
        placement = {where: int(count) for where, count in re.findall(r"(NPU|CPU) operators = (\d+)", done.stdout)}
        if done.returncode or not placement:
            raise PconvEdgeError(f"Vela failed: {' '.join((done.stdout + done.stderr).split())[-300:]}")
        [compiled], [summary] = Path(scratch).glob("*_vela.tflite"), Path(scratch).glob("*_summary_*.csv")
        (folder / manifest.model_file).write_bytes(compiled.read_bytes())
        [row] = csv.DictReader(summary.read_text().splitlines())
    record = Compiled(
        accelerator=ACCELERATOR,
        assumes=f"{row['system_config']}, {row['memory_mode']}, {float(row['core_clock']) / 1e6:.0f} MHz",
        placement=placement,
        memory_kib={memory: float(row[f"{memory.lower()}_memory_used"]) for memory in ("SRAM", "DRAM")},
        estimated_ms=1000 * float(row["inference_time"]),
    )
    return manifest.model_copy(update={"compiled": record})
