"""What any Linux kernel may offer. `root` is / outside of tests."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from pconv_edge.benchmarks.telemetry.probes import read_number, read_text
from pconv_edge.benchmarks.telemetry.readings import Reading, ever, highest

# Intel's thermal events, and a Jetson's over-current events, each of which slows the clocks.
THROTTLE_COUNTERS = ("sys/devices/system/cpu/cpu*/thermal_throttle/*_throttle_count", "sys/class/hwmon/*/oc*_event_cnt")


def hottest(celsius: Iterable[tuple[str, float]]) -> float | None:
    """A Jetson reports -256 for a sensor that is off, and a constant 100 for its PMIC."""
    return highest(value for name, value in celsius if value > -200 and "PMIC" not in name.upper())


def accelerator_clocks(root: Path) -> dict[str, Path]:
    """The devfreq folder of the board's GPU, and of its NPU."""
    parts = {".gpu": "GPU", ".ga10b": "GPU", ".gv11b": "GPU", ".npu": "NPU"}
    return {parts[one.suffix]: one for one in root.glob("sys/class/devfreq/*") if one.suffix in parts}


def clock_ranges(root: Path) -> dict[str, tuple[int, int]]:
    """Between which megahertz the governor may move each. The governor `performance` holds the highest."""
    ranges = {}
    for part, folder in accelerator_clocks(root).items():
        low, high = (read_megahertz(folder / f"{end}_freq") for end in ("min", "max"))
        if low and high:
            ranges[part] = round(high if read_text(folder / "governor") == "performance" else low), round(high)
    return ranges


def read_megahertz(path: Path) -> float | None:
    hertz = read_number(path)
    return hertz and hertz / 1e6


class KernelSensors:
    def __init__(self, root: Path) -> None:
        self._zones = {zone / "temp": read_text(zone / "type") for zone in root.glob("sys/class/thermal/thermal_zone*")}
        self._clocks = list(root.glob("sys/devices/system/cpu/cpu*/cpufreq/scaling_cur_freq"))
        self._accelerators = accelerator_clocks(root)
        coolers = root.glob("sys/class/thermal/cooling_device*")
        self._brakes = [one / "cur_state" for one in coolers if "freq" in read_text(one / "type")]  # not fans
        self._counts = {path: read_number(path) for pattern in THROTTLE_COUNTERS for path in root.glob(pattern)}

    def __call__(self) -> Reading:
        celsius = [(name, value / 1000) for path, name in self._zones.items() if (value := read_number(path))]
        kilohertz = highest(map(read_number, self._clocks))
        megahertz = {part: read_megahertz(folder / "cur_freq") for part, folder in self._accelerators.items()}
        signs = [state > 0 for state in map(read_number, self._brakes) if state is not None]
        for path, before in self._counts.items():
            self._counts[path] = now = read_number(path)
            if before is not None and now is not None:
                signs.append(now > before)
        return Reading(
            temperature_c=hottest(celsius),
            cpu_mhz=kilohertz and kilohertz / 1000,
            gpu_mhz=megahertz.get("GPU"),
            npu_mhz=megahertz.get("NPU"),
            throttled=ever(signs),
        )


class Rapl:
    """The energy counters of x86 packages. Since Linux 5.10 only root may read them."""

    def __init__(self, root: Path, clock: Callable[[], float] = time.monotonic) -> None:
        zones = root.glob("sys/class/powercap/intel-rapl:*")
        # The other zones overlap these.
        self._packages = [zone for zone in zones if read_text(zone / "name").startswith("package-")]
        self._clock = clock
        self._before = self._now()

    def __call__(self) -> Reading:
        (start, before), (end, after) = self._before, self._now()
        self._before = end, after
        microjoules = 0.0
        for zone, old, new in zip(self._packages, before, after, strict=True):
            wrap = read_number(zone / "max_energy_range_uj")
            if old is None or new is None or not wrap:
                return Reading()
            microjoules += (new - old) % wrap
        return Reading(watts={"CPU": microjoules / 1e6 / (end - start)}) if microjoules else Reading()

    def _now(self) -> tuple[float, list[float | None]]:
        return self._clock(), [read_number(zone / "energy_uj") for zone in self._packages]
