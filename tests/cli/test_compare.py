"""`compare` on real artifacts. Only manyfold differences are asserted: scripts/verdict_trial.py has the rest."""

import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from pconv_edge.artifacts.output_folder import ExportRecord
from pconv_edge.artifacts.precision import Budget
from pconv_edge.data.frames import find_images, read_frame, write_png
from pconv_edge.decisions.evidence import count_targets
from pconv_edge.storage import hash_file
from tests.cli.output import compared, failures, names
from tests.support import BRIEF, ROOT, WORSE, cli, spot_frame, wait_for, write_sky, write_spot_artifact

pytestmark = pytest.mark.long

QUICK = ("--threads", "1", "--time-limit", "1")


def test_a_much_slower_artifact_fails_and_a_much_faster_one_passes(tmp_path):
    fast, slow = write_spot_artifact(tmp_path / "fast"), write_spot_artifact(tmp_path / "slow", ballast=400)
    options = "--only", "latency", "--threads", "1"
    comparison, _ = compared(tmp_path / "gate", fast, slow, *options, expect=1)
    assert list(failures(comparison)) == [("slow", "p50_ms")]
    [pair], [check] = comparison.pairs, comparison.checks
    assert len(pair.process_ratios) == len({one.started for one in pair.candidate.latency.processes}) >= 5
    suite = ElementTree.parse(tmp_path / "gate" / "compare.xml").find("testsuite")
    assert (suite.get("failures"), suite.find("testcase").get("classname")) == ("1", "slow")
    assert f"| {check.title} | FAIL |" in (tmp_path / "gate" / "compare.md").read_text()
    comparison, _ = compared(tmp_path / "gate", slow, fast, *options)
    assert [(check.criterion, check.verdict) for check in comparison.checks] == [("p50_ms", "pass")]


def test_the_time_limit_ends_it_and_nothing_is_written_into_the_artifacts(spot_artifact, tmp_path):
    twin = write_spot_artifact(tmp_path / "twin", offset=-30.01)
    before = sorted(spot_artifact.parents[1].rglob("*"))
    done = cli("compare", spot_artifact, twin, *QUICK, "--tolerance", "0", expect=3)
    assert "--time-limit" in done.stdout
    assert sorted(spot_artifact.parents[1].rglob("*")) == before


def test_identical_files_pass_without_frames_and_others_do_not(spot_artifact, tmp_path):
    comparison, text = compared(tmp_path / "gate", spot_artifact, shutil.copytree(spot_artifact, tmp_path / "copy"))
    [check] = [check for check in comparison.checks if check.criterion == "map50"]
    assert (check.verdict, check.candidate, check.reason in text) == ("pass", None, True)
    worse = write_spot_artifact(tmp_path / "worse", **WORSE)
    for options in QUICK, ("--only", "accuracy"), ("--only", "accuracy,size"):
        assert names(cli("compare", spot_artifact, worse, *options, expect=3).stdout, "--data", "--only")
    cli("compare", spot_artifact, worse, "--only", "size")


@pytest.mark.parametrize(("source", "targets"), [("data.yaml", 40), ("images", 32)])
def test_a_fall_in_accuracy_fails_with_or_without_labels_and_in_a_new_artifact(
    spot_artifact, tmp_path, source, targets
):
    baseline, options = (
        spot_artifact.parents[1],
        ("--only", "accuracy", "--data", write_sky(tmp_path).with_name(source)),
    )
    candidate = shutil.copytree(baseline, tmp_path / "candidate")
    twin = write_spot_artifact(candidate / "artifacts" / "onnx-fp16", precision="fp16", offset=-30.01)
    comparison, text = compared(tmp_path / "gate", spot_artifact, twin, *options)
    scored = comparison.pairs[0].baseline
    assert (scored.scored.frames, count_targets(scored), bool(scored.accuracy)) == (40, targets, source == "data.yaml")
    assert names(text, 40, targets)
    worse = write_spot_artifact(candidate / "artifacts" / "onnx-int8", precision="int8", **WORSE)
    for sides in (spot_artifact, worse), (baseline, candidate):
        comparison, _ = compared(tmp_path / "gate", *sides, *options, expect=1)
        assert ("onnx-int8", "map50") in failures(comparison)
    cli("compare", baseline, candidate, "--only", "accuracy,size", expect=3)


def test_too_few_frames_or_a_baseline_that_finds_nothing_are_no_pass(spot_artifact, tmp_path):
    options = "--only", "accuracy", "--data", write_sky(tmp_path / "data", 31)
    seen = list(map(hash_file, find_images(tmp_path / "data")))[1:]
    budget = Budget(max_drop=0.01, origin="", frames=seen, labelled=True, lines=[], held=True)
    int8 = write_spot_artifact(tmp_path / "int8", precision="int8", budget=budget)
    comparison, text = compared(tmp_path / "gate", spot_artifact, int8, *options, expect=3)
    scored = comparison.pairs[0].baseline
    assert (scored.accuracy.frames, count_targets(scored), comparison.left_out) == (1, 1, 30)
    assert names(text, 1, 30)
    cli("compare", *(write_spot_artifact(tmp_path / str(n), offset=-60.0 - n) for n in (0, 1)), *options, expect=3)


@pytest.mark.parametrize(("alarms", "exit_code"), [(1, 3), (12, 1)])
def test_one_more_false_alarm_in_40_frames_is_no_failure_but_twelve_are(spot_artifact, tmp_path, alarms, exit_code):
    data = write_sky(tmp_path / "data")
    for image in find_images(tmp_path / "data")[:alarms]:
        write_png(image, read_frame(image) + spot_frame((7, 0)) // 255 * 180)
    eager = write_spot_artifact(tmp_path / "eager", offset=-29.0)
    cli("compare", spot_artifact, eager, "--only", "accuracy", "--data", data, expect=exit_code)
    for side in spot_artifact, eager:
        cli("bench", side, "--data", data, *BRIEF)
    cli("compare", spot_artifact / "results.json", eager / "results.json", "--only", "accuracy", expect=exit_code)


@pytest.mark.parametrize("mistake", [("--data", "gone.yaml"), ("--threads", "x"), ("--config", "gone.toml")])
def test_an_earlier_verdict_does_not_outlive_a_refused_run(spot_artifact, tmp_path, mistake):
    command = "compare", spot_artifact, spot_artifact, "--only", "size"
    cli(*command, "--out", tmp_path / "gate")
    (tmp_path / "gate" / "notes.md").write_text("mine")
    cli(*command, *mistake, "--out", tmp_path / "gate", expect=2)
    assert [path.name for path in (tmp_path / "gate").iterdir()] == ["notes.md"]


def test_output_folders_pair_by_name_and_a_broken_side_is_named(spot_artifact, tmp_path):
    baseline = spot_artifact.parents[1]
    candidate = shutil.copytree(baseline, tmp_path / "candidate")
    write_spot_artifact(spot_artifact.with_name("onnx-int8"), precision="int8")
    comparison, _ = compared(tmp_path / "gate", baseline, candidate, "--only", "size", expect=1)
    assert list(failures(comparison)) == [("onnx-int8", None)]
    assert [pair.name for pair in comparison.pairs if pair.candidate is None] == ["onnx-int8"]

    shutil.rmtree(candidate / "artifacts")
    ExportRecord(outcomes=[{"artifact": "onnx-fp32", "status": "failed", "reason": "boom"}]).write(
        candidate / "export.json"
    )
    assert names(cli("compare", baseline, candidate, expect=1).stdout, "onnx-fp32", "export", "boom")

    crashing = write_spot_artifact(tmp_path / "nan", gain=float("nan"))
    comparison, text = compared(tmp_path / "gate", spot_artifact, crashing, *QUICK, expect=1)
    [pair] = comparison.pairs
    assert (list(failures(comparison)), pair.candidate.status) == ([("nan", None)], "failed")
    assert (pair.broken_baseline, "NaN" in text) == (None, True)
    comparison, text = compared(tmp_path / "gate", crashing, spot_artifact, *QUICK, expect=3)
    assert "NaN" in comparison.pairs[0].broken_baseline
    assert names(text, "baseline", "NaN")


def test_a_killed_comparison_leaves_no_suspended_process(spot_artifact):
    command = [Path(sys.executable).with_name("pconv-edge"), "compare", spot_artifact, spot_artifact]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as gate:
        gate.suspend()
        while not (stopped := [one for one in gate.children() if one.status() == psutil.STATUS_STOPPED]):
            gate.resume()
            psutil.wait_procs([gate], timeout=0.05)
            gate.suspend()
        gate.kill()
    wait_for(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in stopped))


def test_mixed_or_missing_sides_are_bad_input(spot_artifact, spot_results, tmp_path):
    spot_results.write(tmp_path / "results.json")
    cli("compare", tmp_path / "results.json", tmp_path / "results.json", "--only", "size")
    cli("compare", spot_artifact, spot_artifact, "--only", "size")
    cli("compare", spot_artifact, tmp_path / "results.json", "--only", "size", expect=2)
    assert "gone" in cli("compare", spot_artifact, "gone", expect=2).stderr
    assert names(cli("compare", spot_artifact, tmp_path, expect=2).stderr, tmp_path, "pconv-edge export")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_example_workflows_pass_actionlint():
    workflows = list((ROOT / "examples").glob("*.yml"))
    assert len(workflows) == 2
    subprocess.run(["actionlint", *workflows], check=True)
