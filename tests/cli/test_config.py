import pytest

from pconv_edge.api.config import budgets_from, read_config, tolerances_from
from pconv_edge.benchmarks.results import Results
from pconv_edge.errors import InputError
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
    assert "Pd: 0.800 misses the budget" in cli("compare", file, file, "--config", config, expect=1).stdout
    cli("compare", file, file, "--config", config, "--budget", "detection_probability=50%")
    assert "Nothing qualifies" in cli("report", file, "--config", config).stdout
    assert (tmp_path / "page" / "report.html").is_file()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"thraeds = 2", "Did you mean threads?"),
        (b"p99_ms = 33", "below [budgets]"),
        (b"[bench]\nthreads = 2", "no [table] above"),
        (b"code = 'layers.py'", "'code' is not an option"),
        (b"[budgets]\np99 = 33", "Did you mean p99_ms?"),
        (b"[budgets]\np99_ms = '33 ms'", "without a unit"),
        (b"[budgets]\np99_ms = nan", "without a unit"),
        (b"[budgets]\nmap50 = 80", "as 0.05 or 5%"),
        (b"[tolerances]\np50_ms = 5", "as 0.05 or 5%"),
        (b"budgets = 3", "are tables"),
        (b'data = "C:\\Users"', "backslashes in single ones"),
        (b"threads = 0", "--threads"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        ("threads = 2".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_mistake_is_named(spot_artifact, tmp_path, content, message):
    (tmp_path / "gate.toml").write_bytes(content)
    assert message in cli("bench", spot_artifact, "--config", tmp_path / "gate.toml", expect=2).stderr


def test_the_example_reads_and_options_add_to_it():
    example = ROOT / "examples" / "pconv-edge.toml"
    assert read_config(example).options["formats"] == ["onnx", "openvino"]
    assert budgets_from(example, ["P99-ms = 20"]) == {"p99_ms": 20, "map50": 0.8, "false_alarms_per_frame": 0.5}
    assert tolerances_from(example, ["0.1", "map50=3%"]) == {"p50_ms": 0.1, "small_target_recall": 0.02, "map50": 0.03}
    with pytest.raises(InputError, match="no tolerance 'p99_ms'"):
        tolerances_from(None, ["p99_ms=1%"])
