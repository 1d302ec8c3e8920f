"""A Raspberry Pi's firmware. The kernel shows only the clock that was asked for, not the throttled one."""

import re
from pathlib import Path

from pconv_edge.benchmarks.telemetry.probes import ask, read_number, read_text
from pconv_edge.benchmarks.telemetry.readings import Reading

LOW_VOLTAGE, SLOWED = 0x1, 0xE  # slowed: the clock is capped, throttled, or at the soft temperature limit
HAS_HAPPENED = 16  # each bit is repeated this far up, and stays set until the next boot


class Firmware:
    def __init__(self, root: Path) -> None:
        self._word_file = root / "sys/devices/platform/soc/soc:firmware/get_throttled"
        monitors = root.glob("sys/class/hwmon/hwmon*")
        self._alarms = [one / "in0_lcrit_alarm" for one in monitors if read_text(one / "name") == "rpi_volt"]
        self._has_pmic = bool(_pmic_watts())
        self._before = self._word()

    def __call__(self) -> Reading:
        clock = re.search(r"frequency\(\d+\)=(\d+)", ask("vcgencmd", "measure_clock", "arm"))
        reading = Reading(cpu_mhz=int(clock[1]) / 1e6 if clock else None, watts=_pmic_watts() if self._has_pmic else {})
        word = self._word()
        if word is None:  # vcgencmd needs the group `video`
            alarms = [alarm for alarm in map(read_number, self._alarms) if alarm is not None]
            reading.under_voltage = any(alarms) if alarms else None
        else:
            newly = 0 if self._before is None else (word & ~self._before) >> HAS_HAPPENED
            reading.throttled, reading.under_voltage = (bool((word | newly) & bits) for bits in (SLOWED, LOW_VOLTAGE))
        self._before = word
        return reading

    def _word(self) -> int | None:
        # The file comes second: it is deprecated and cached, and reading it logs a kernel backtrace.
        text = ask("vcgencmd", "get_throttled").strip().removeprefix("throttled=0x") or read_text(self._word_file)
        return int(text, 16) if re.fullmatch(r"[0-9a-fA-F]+", text) else None


def _pmic_watts() -> dict[str, float]:
    """A Pi 5's rails that report both current and voltage. That leaves out USB and the regulators' losses."""
    text = ask("vcgencmd", "pmic_read_adc")
    amps, volts = (dict(re.findall(rf"(\S+)_{unit} \w+\(\d+\)=(\d+\.\d+){unit}", text)) for unit in "AV")
    total = sum(float(amps[rail]) * float(volts[rail]) for rail in amps if rail in volts)
    return {"sum of rails": total} if total else {}
