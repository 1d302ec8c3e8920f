"""Facts about the machine that explain its timings."""

import platform
from pathlib import Path

import psutil
from pydantic import BaseModel

from pconv_edge.benchmarks.telemetry import jetson, linux, nvidia
from pconv_edge.benchmarks.telemetry.probes import read_text
from pconv_edge.resources import MEGABYTE

# The instruction sets that decide which kernels the engines pick.
NOTABLE_FEATURES = {
    *("avx2", "fma", "avx512f", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_tile"),
    *("asimd", "asimddp", "asimdhp", "i8mm", "bf16", "sve"),
}

PIN_CLOCKS = "pin the clocks: `sudo jetson_clocks` on a Jetson, or the devfreq governor `performance` on other boards"


class Machine(BaseModel):
    host: str
    system: str
    architecture: str
    emulated: bool  # its timings then mean nothing
    board: str | None
    l4t: str | None  # a Jetson's system release
    power_mode: str | None
    cpu: str | None
    cpu_features: list[str]
    gpus: list[str]  # NVIDIA's
    cores: int | None
    logical_cores: int | None
    governor: str | None
    accelerator_mhz: dict[str, tuple[int, int]] = {}  # the lowest and highest clock of a board's GPU and NPU
    memory_mb: int
    python: str

    @property
    def hardware(self) -> str:
        return self.board or self.cpu or "unknown CPU"


def describe_machine() -> Machine:
    cpu = _fields("/proc/cpuinfo")
    return Machine(
        host=platform.node(),
        system=platform.platform(),
        architecture=platform.machine(),
        emulated=read_text(Path("/proc/sys/kernel/arch")) not in ("", platform.machine()),
        board=read_text(Path("/proc/device-tree/model")) or cpu.get("Model"),  # a container hides the first
        l4t=jetson.l4t_version(Path("/")),
        power_mode=jetson.power_mode(),
        cpu=cpu.get("model name") or platform.processor() or None,
        cpu_features=sorted(NOTABLE_FEATURES & set(cpu.get("flags", cpu.get("Features", "")).split())),
        gpus=nvidia.describe_gpus(),
        cores=psutil.cpu_count(logical=False),
        logical_cores=psutil.cpu_count(),
        governor=read_text(Path("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")) or None,
        accelerator_mhz=linux.clock_ranges(Path("/")),
        memory_mb=round(psutil.virtual_memory().total / MEGABYTE),
        python=platform.python_version(),
    )


def peak_memory_mb(pid: int | str = "self") -> float | None:
    """A process's largest resident size; None off Linux. getrusage would report the parent's if that is larger."""
    peak = _fields(f"/proc/{pid}/status").get("VmHWM")
    return int(peak.split()[0]) * 1024 / MEGABYTE if peak else None


def _fields(path: str) -> dict[str, str]:
    pairs = (line.partition(":") for line in read_text(Path(path)).splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}
