"""Sensors as their makers' documents show them, on made-up system folders and tools. No board has run this."""

import os
import time
from unittest import mock

import psutil
import pynvml
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pconv_edge.benchmarks.telemetry import jetson, linux, nvidia, raspberry_pi
from pconv_edge.benchmarks.telemetry.monitor import during, monitoring
from pconv_edge.benchmarks.telemetry.readings import Reading, Telemetry
from tests.support import FIXTURES, needs_fixtures


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Writes files below a root; names in bin/ become tools that run the given shell text."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#!/bin/sh\n{content}\n" if name.startswith("bin/") else f"{content}\n")
            path.chmod(0o755)
        return tmp_path

    return write


@needs_fixtures
@pytest.mark.parametrize(
    ("board", "celsius", "cpu", "gpu", "watts"),
    [
        ("Nano, JetPack 4", 44.5, 1479, None, {"board": 5.21}),
        ("AGX Xavier, JetPack 4", 44.5, 2265, 1377, {"sum of rails": 16.62}),
        ("AGX Orin, JetPack 5", 51.406, 2201, 1300, {"sum of rails": 18.18}),
        ("Orin Nano, JetPack 6", 53.187, 1510, None, {"board": 9.46}),
        ("Orin Nano, JetPack 7.2", 52.062, 1510, 612, {"board": 9.02}),
        ("Thor, JetPack 7.1", 47.5, 2601, 1572, {"board": 41.26}),
    ],
)
def test_every_generation_of_tegrastats(board, celsius, cpu, gpu, watts):
    line = (FIXTURES.parent / "targets.md").read_text().partition(f"\n# {board}")[2].splitlines()[1]
    assert jetson.parse_tegrastats(line) == Reading(temperature_c=celsius, cpu_mhz=cpu, gpu_mhz=gpu, watts=watts)


@given(st.text(" @/C[]%,.-0129mWMBRAVDIN_PUG3FEQ", max_size=60))
def test_a_garbled_line_gives_no_error_and_no_zero_watts(line):
    assert all(jetson.parse_tegrastats(line).watts.values())


def test_jetson_facts_and_power_monitors(system):
    chip = "sys/bus/i2c/devices/1-004{}/hwmon/hwmon{}/".format
    rails = [(chip(0, 3), 1, "VDD_GPU_SOC"), (chip(0, 3), 3, "VIN_SYS_5V0"), (chip(0, 3), 7, "sum of shunt voltages")]
    for folder, number, label in [*rails, (chip(1, 4), 1, "NC"), (chip(1, 4), 2, "VDDQ_VDD2_1V8AO")]:
        files = {"name": "ina3221", f"in{number}_label": label, f"in{number}_input": 5000, f"curr{number}_input": 400}
        root = system({folder + name: value for name, value in files.items()})
    assert jetson.PowerMonitors(root)().watts == {"sum of rails": 4}
    (root / chip(0, 3) / "curr3_input").unlink()
    assert jetson.PowerMonitors(root)().watts == {}

    assert (jetson.power_mode(), jetson.l4t_version(root)) == (None, None)
    system({"bin/nvpmodel": r"printf 'NV Power Mode: MAXN_SUPER\n2\n'"})
    system({"etc/nv_tegra_release": "# R36 (release), REVISION: 4.3, GCID: 1, BOARD: generic, EABI: aarch64"})
    assert (jetson.power_mode(), jetson.l4t_version(root)) == ("MAXN_SUPER", "36.4.3")


def pi(system, word):
    pmic = (
        r" VDD_CORE_A current(7)=3.0A\n VDD_CORE_V volt(15)=0.9V\n 3V3_SYS_A current(1)=0.1A\n 3V3_SYS_V volt(9)=3.0V"
    )
    answers = f"""case $1 in get_throttled) echo throttled={word};; measure_clock) echo 'frequency(48)=1500398464';;
        pmic_read_adc) printf '{pmic}\\n EXT5V_V volt(24)=5.1V\\n';; esac"""
    return system({"bin/vcgencmd": answers, "proc/device-tree/model": "Raspberry Pi 5 Model B Rev 1.0\0"})


@pytest.mark.parametrize(
    ("before", "after", "throttled", "under_voltage"),
    [
        ("0x0", "0x0", False, False),
        ("0x50000", "0x50000", False, False),  # that was before this run
        ("0x0", "0x50000", True, True),  # between two readings
        ("0x50000", "0x50001", False, True),
        ("0x0", "0x20002", True, False),
        ("0x80000", "0x80008", True, False),
    ],
)
def test_a_pis_throttling_word(system, before, after, throttled, under_voltage):
    firmware = raspberry_pi.Firmware(pi(system, before))
    pi(system, after)
    reading = firmware()
    assert (reading.throttled, reading.under_voltage) == (throttled, under_voltage)
    assert (reading.cpu_mhz, reading.watts["sum of rails"]) == pytest.approx((1500.398464, 3))


def test_the_firmware_is_asked_before_the_cached_file(system):
    system({"sys/devices/platform/soc/soc:firmware/get_throttled": "0"})
    assert raspberry_pi.Firmware(pi(system, "0x4"))().throttled is True


def test_the_clocks_of_a_gpu_and_an_npu_and_whether_they_are_pinned(system):
    for name, governor in ("17000000.gpu", "nvhost_podgov"), ("fdab0000.npu", "performance"):
        files = {"min_freq": 300e6, "max_freq": 1000e6, "cur_freq": 600e6, "governor": governor}
        root = system({f"sys/class/devfreq/{name}/{file}": value for file, value in files.items()})
    assert linux.clock_ranges(root) == {"GPU": (300, 1000), "NPU": (1000, 1000)}
    assert Telemetry.of([linux.KernelSensors(root)()], 30).median_mhz == {"GPU": 600, "NPU": 600}


def test_a_pi_whose_firmware_may_not_be_asked(system):
    root = system({"bin/vcgencmd": "echo 'VCHI initialization failed'; exit 255"})
    assert raspberry_pi.Firmware(root)() == Reading()
    system({"sys/class/hwmon/hwmon2/name": "rpi_volt", "sys/class/hwmon/hwmon2/in0_lcrit_alarm": 1})
    assert raspberry_pi.Firmware(root)() == Reading(under_voltage=True)
    system({"sys/devices/platform/soc/soc:firmware/get_throttled": "40004"})
    assert raspberry_pi.Firmware(root)() == Reading(throttled=True, under_voltage=False)


def test_thermal_zones_that_are_off_fixed_or_unreadable_are_left_out(system):
    zones = {"cpu-thermal": 58400, "PMIC-Die": 100000, "cv0-thermal": -256000, "cv1-thermal": "", "cv2-thermal": "x"}
    for index, (name, value) in enumerate(zones.items()):
        root = system({f"sys/class/thermal/thermal_zone{index}/{k}": v for k, v in [("type", name), ("temp", value)]})
    (root / "sys/class/thermal/thermal_zone9/temp").mkdir(parents=True)
    system({"sys/class/devfreq/17000000.gpu/cur_freq": 612000000, "sys/class/devfreq/15340000.vic/cur_freq": 10**9})
    assert linux.KernelSensors(root)() == Reading(temperature_c=58.4, gpu_mhz=612)


def test_throttling_is_an_event_during_the_run_or_a_braked_clock_but_not_a_fan(system):
    count, cooler = (
        "sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_count",
        "sys/class/thermal/cooling_device",
    )
    system({f"{cooler}0/type": "pwm-fan", f"{cooler}0/cur_state": 3, f"{cooler}1/type": "cpufreq-cpu0"})
    sensors = linux.KernelSensors(system({count: 7, f"{cooler}1/cur_state": 0}))
    assert sensors().throttled is False
    system({count: 8})
    assert [sensors().throttled, sensors().throttled] == [True, False]
    system({f"{cooler}1/cur_state": 2})
    assert sensors().throttled is True


def test_rapl_adds_packages_only_survives_a_wrap_and_may_be_forbidden(system):
    def counters(*values):
        for zone, name, value in zip(
            ("0", "1", "0:0", "2"), ("package-0", "package-1", "core", "psys"), values, strict=True
        ):
            files = {"name": name, "energy_uj": value * 10**6, "max_energy_range_uj": 100 * 10**6}
            root = system({f"sys/class/powercap/intel-rapl:{zone}/{key}": text for key, text in files.items()})
        return root

    rapl = linux.Rapl(root := counters(10, 95, 0, 0), clock=iter([0, 2, 4]).__next__)
    counters(30, 5, 9, 90)
    assert rapl().watts == {"CPU": 15}
    (root / "sys/class/powercap/intel-rapl:1/energy_uj").unlink()
    assert rapl().watts == {}


def test_nvml_answers_what_it_supports():
    unsupported = mock.Mock(side_effect=pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED))
    answers = {
        "nvmlInit": lambda: None,
        "nvmlDeviceGetCount": lambda: 1,
        "nvmlDeviceGetHandleByIndex": lambda index: "gpu",
        "nvmlDeviceGetTotalEnergyConsumption": unsupported,
        "nvmlDeviceGetClockInfo": unsupported,
        "nvmlDeviceGetPowerUsage": lambda device: 71500,
        "nvmlDeviceGetTemperature": lambda device, sensor: 83,
        "nvmlDeviceGetCurrentClocksThrottleReasons": lambda device: pynvml.nvmlClocksThrottleReasonSwThermalSlowdown,
    }
    with mock.patch.multiple(pynvml, **answers):
        assert nvidia.Gpu()() == Reading(temperature_c=83, watts={"GPU": 71.5}, throttled=True)


def test_nvml_on_a_real_gpu():
    gpu = nvidia.Gpu()
    time.sleep(0.3)
    if (reading := gpu()) == Reading():
        pytest.skip("there is not exactly one NVIDIA GPU")
    assert 1 < reading.watts["GPU"] < 1500
    assert 5 < reading.temperature_c < 110


def test_the_monitor_joins_sensors_and_leaves_no_process(system):
    root = system({"bin/tegrastats": "while echo 'CPU [5%@1510] cpu@52C VDD_IN 9000mW/8000mW'; do sleep 0.01; done"})
    system({"sys/class/thermal/thermal_zone0/temp": 61000, "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": 1})
    children = set(psutil.Process().children())
    with monitoring(0.02, root) as readings:
        deadline = time.monotonic() + 20
        while not any(one.watts for one in readings) and time.monotonic() < deadline:
            time.sleep(0.02)
    reading = next(one for one in readings if one.watts)
    assert (reading.temperature_c, reading.cpu_mhz, reading.watts) == (61, 1510, {"board": 9})
    assert set(psutil.Process().children()) <= children


def test_a_run_is_summed_up_from_its_own_span_and_unknown_stays_unknown():
    watts = {0.5: 2, 1.2: 3, 1.5: 9, 2: 11, 2.5: 2}
    readings = [Reading(time_s=when, watts={"board": power}, throttled=when == 2) for when, power in watts.items()]
    summary = Telemetry.of(during(readings, 1, 2.1), frames_per_second=50)
    assert (summary.watts, summary.joules_per_frame) == ({"board": 10}, {"board": 0.2})
    assert (summary.throttled, summary.under_voltage, summary.peak_temperature_c) == (True, None, None)
