"""What sensors say, and what that comes to over a run."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median

from pydantic import BaseModel


class Reading(BaseModel):
    """Counters give what happened since the reading before."""

    time_s: float = 0.0
    temperature_c: float | None = None  # of the hottest sensor
    cpu_mhz: float | None = None  # of the fastest core
    gpu_mhz: float | None = None
    npu_mhz: float | None = None
    watts: dict[str, float] = {}  # by what the sensor covers. They may overlap, so they are never added
    throttled: bool | None = None
    under_voltage: bool | None = None

    def filled_from(self, other: "Reading") -> "Reading":
        return Reading(
            temperature_c=highest([self.temperature_c, other.temperature_c]),
            cpu_mhz=self.cpu_mhz or other.cpu_mhz,
            gpu_mhz=self.gpu_mhz or other.gpu_mhz,
            npu_mhz=self.npu_mhz or other.npu_mhz,
            watts=other.watts | self.watts,
            throttled=ever([self.throttled, other.throttled]),
            under_voltage=ever([self.under_voltage, other.under_voltage]),
        )


Sensor = Callable[[], Reading]


class Telemetry(BaseModel):
    peak_temperature_c: float | None
    lowest_cpu_mhz: float | None
    lowest_gpu_mhz: float | None
    median_mhz: dict[str, float] = {}  # of the GPU and the NPU, whose clocks follow their load
    watts: dict[str, float]  # the mean, idle draw included
    joules_per_frame: dict[str, float]
    throttled: bool | None
    under_voltage: bool | None

    @classmethod
    def of(cls, readings: Sequence[Reading], frames_per_second: float) -> "Telemetry":
        sources = dict.fromkeys(source for one in readings for source in one.watts)
        watts = {source: fmean(one.watts[source] for one in readings if source in one.watts) for source in sources}
        clocks = {
            "GPU": [one.gpu_mhz for one in readings if one.gpu_mhz],
            "NPU": [one.npu_mhz for one in readings if one.npu_mhz],
        }
        return cls(
            peak_temperature_c=highest(one.temperature_c for one in readings),
            lowest_cpu_mhz=min((one.cpu_mhz for one in readings if one.cpu_mhz), default=None),
            lowest_gpu_mhz=min((one.gpu_mhz for one in readings if one.gpu_mhz), default=None),
            median_mhz={part: median(seen) for part, seen in clocks.items() if seen},
            watts=watts,
            joules_per_frame={source: power / frames_per_second for source, power in watts.items()},
            throttled=ever(one.throttled for one in readings),
            under_voltage=ever(one.under_voltage for one in readings),
        )


def highest(values: Iterable[float | None]) -> float | None:
    return max((value for value in values if value is not None), default=None)


def ever(flags: Iterable[bool | None]) -> bool | None:
    return max((flag for flag in flags if flag is not None), default=None)
