import pytest

from pconv_edge.api.config import budgets_from, read_config, tolerances_from
from pconv_edge.benchmarks.results import Results
from tests.cli.output import compared, failures, names
from tests.data.refusal import refused
from tests.support import ROOT, cli, write_sky


def test_one_file_serves_every_command_from_any_folder_and_options_come_first(spot_artifact, tmp_path):
    write_sky(tmp_path / "data")
    config = tmp_path / "gate.toml"
    text = "data = 'data\\data.yaml'\nout = 'page'\nimgsz = [512, 640]\ngray = true\nprocesses = 1\nsamples = 12\n"
    text += "max-seconds = 1\nthreads = 2\ndevice = 'cpu'\n[budgets]\ndetection_probability = 0.9\n"
    config.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    cli("bench", spot_artifact, "--config", config, "--threads", "1", cwd=spot_artifact)
    file = spot_artifact / "results.json"
    results = Results.read(file)
    assert (results.settings.threads, results.settings.devices, results.frames.count) == (1, ("cpu",), 40)
    comparison, _ = compared(tmp_path / "gate", file, file, "--config", config, expect=1)
    [check] = failures(comparison).values()
    assert (check.criterion, check.candidate, check.budget) == ("detection_probability", 0.8, 0.9)
    cli("compare", file, file, "--config", config, "--budget", "detection_probability=50%")
    assert "Nothing qualifies" in cli("report", file, "--config", config).stdout
    assert (tmp_path / "page" / "report.html").is_file()


@pytest.mark.parametrize(
    ("content", "facts"),
    [
        (b"thraeds = 2", ["thraeds", "threads"]),
        (b"p99_ms = 33", ["p99_ms", "[budgets]"]),
        (b"[bench]\nthreads = 2", ["bench", "[table]"]),
        (b"code = 'layers.py'", ["'code'"]),
        (b"[budgets]\np99 = 33", ["'p99'", "p99_ms?"]),
        (b"[budgets]\np99_ms = '33 ms'", ["33 ms", "p99_ms=33"]),
        (b"[budgets]\np99_ms = nan", ["nan", "p99_ms=33"]),
        (b"[budgets]\nmap50 = 80", ["map50", 80, "0.05"]),
        (b"[tolerances]\np50_ms = 5", ["p50_ms", "0.05"]),
        (b"budgets = 3", ["[budgets]"]),
        (b'data = "C:\\Users"', ["TOML", "Users", "backslash"]),
        (b"threads = 0", ["--threads"]),
        (b"a = " + b"[" * 5000, ["TOML", "a = [["]),
        ("threads = 2".encode("utf-16"), ["UTF-8"]),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_mistake_is_named(spot_artifact, tmp_path, content, facts):
    (tmp_path / "gate.toml").write_bytes(content)
    message = cli("bench", spot_artifact, "--config", tmp_path / "gate.toml", expect=2).stderr
    assert names(message.replace(str(tmp_path), ""), *facts), message


def test_the_example_reads_and_options_add_to_it():
    example = ROOT / "examples" / "pconv-edge.toml"
    assert read_config(example).options["formats"] == ["onnx", "openvino"]
    assert budgets_from(example, ["P99-ms = 20"]) == {"p99_ms": 20, "map50": 0.8, "false_alarms_per_frame": 0.5}
    assert tolerances_from(example, ["0.1", "map50=3%"]) == {"p50_ms": 0.1, "small_target_recall": 0.02, "map50": 0.03}
    with refused("p99_ms", "p50_ms"):
        tolerances_from(None, ["p99_ms=1%"])
