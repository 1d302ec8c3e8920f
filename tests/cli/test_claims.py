"""A recommendation needs evidence. These try each way to get a wrong one, through the real commands."""

import csv
import json
import re
import shutil
from itertools import permutations

import numpy as np
import onnx
import pytest
import torch

from pconv_edge.artifacts.manifest import MANIFEST, InputSpec, read_manifest
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.frames import find_images, read_frame, write_png
from pconv_edge.data.scale import Scale
from pconv_edge.decisions.rebuild import rebuild_of
from pconv_edge.storage import hash_file
from tests.support import BRIEF, WORSE, cli, write_sky, write_spot_artifact

pytestmark = pytest.mark.long

DATA = ("--data", "data/scenes.yaml")


def verdict(folder, *options, cwd=None):
    cli("bench", folder, *options, *BRIEF, cwd=cwd, hide=["torch"])
    return cli("report", folder, "--out", folder, cwd=cwd).stdout


def report_rows(folder):
    with (folder / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def two(released):
    """The released folder, with its two ONNX artifacts only."""
    for folder in released.glob("out/artifacts/[!o]*"), released.glob("out/artifacts/open*"):
        for path in list(folder):
            shutil.rmtree(path)
    return released


def blind(folder, **fields):
    """Make a real artifact score 12 logits too low."""
    model, manifest = onnx.load(folder / "model.onnx"), read_manifest(folder)
    [last] = [node for node in model.graph.node if "scores_0" in node.output]
    last.output[0] = "true_scores"
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([12]), "handicap"))
    model.graph.node.append(onnx.helper.make_node("Sub", ["true_scores", "handicap"], ["scores_0"]))
    onnx.save(model, folder / "model.onnx")
    manifest.files["model.onnx"] = hash_file(folder / "model.onnx")
    manifest.model_copy(update=fields).write(folder / MANIFEST)


def test_swapped_labels_give_no_recommendation_and_the_cause(two):
    for path in two.glob("data/labels/test/*.txt"):
        rows = (line.split() for line in path.read_text().splitlines())
        path.write_text("".join(f"{label} {y} {x} {width} {height}\n" for label, x, y, width, height in rows))
    text = verdict("out", *DATA, cwd=two)
    assert ("Ship" in text, "swapped" in text) == (False, True)
    assert "Ship" not in (two / "out" / "report.md").read_text()


@pytest.mark.parametrize("source", ["data.yaml", "images"])
def test_counts_outside_the_scale_give_no_recommendation(tmp_path, source):
    write_sky(tmp_path / "data")
    for image in find_images(tmp_path / "data"):
        write_png(image, 9000 + read_frame(image).astype(np.uint16))
    spec = InputSpec(height=64, width=64, colour="gray", scale=Scale.parse("7000:7400"))
    text = verdict(write_spot_artifact(tmp_path / "onnx-fp32", input=spec), "--data", tmp_path / "data" / source)
    assert "Ship" not in text
    assert all(fact in text for fact in ("9000", "9255", "--scale"))


def test_without_labels_agreement_with_the_reference_decides(two):
    blind(shutil.copytree(two / "out/artifacts/onnx-fp32", two / "out/artifacts/blind"), verification=None)
    assert "Ship onnx-" in verdict("out", "--data", "data/images", cwd=two)
    for folder in list(two.glob("out/artifacts/onnx-*")):
        shutil.rmtree(folder)
    text = verdict("out", "--data", "data/images", cwd=two)
    [row] = (row for row in report_rows(two / "out") if row["artifact"] == "blind")
    assert ("Ship" in text, row["qualifies"], row["targets_found_at_conf"], row["targets"]) == (
        False,
        "False",
        "0",
        "45",
    )
    assert re.search(r"blind.*\b0\b.*\b45\b", text)


def test_a_cpu_is_held_to_the_output_limit(two):
    blind(two / "out/artifacts/onnx-fp32")
    done = cli("bench", "out", *DATA, *BRIEF, cwd=two, hide=["torch"], expect=1)
    [failed] = (one for one in Results.load(two / "out" / "results.json").measurements if one.status == "failed")
    assert (failed.name, failed.accuracy, "outputs" in failed.reason) == ("onnx-fp32", None, True)
    assert failed.reason in done.stdout


def test_no_frames_or_too_few_give_no_recommendation(spot_artifact, spot_dataset):
    for options, cause in ((), "--data"), (("--data", spot_dataset), "3 frames"):
        text = verdict(spot_artifact, *options)
        assert ("Ship" in text, cause in text) == (False, True)


def test_results_count_only_for_the_bytes_that_were_measured(spot_artifact, tmp_path):
    out, data = spot_artifact.parents[1], write_sky(tmp_path / "data")
    assert "32 of 40" in verdict(out, "--data", data)
    shutil.copy(out / "results.json", out / "results-pi.json")
    shutil.copy(out / "results.json", tmp_path / "elsewhere.json")
    shutil.rmtree(spot_artifact)
    write_spot_artifact(spot_artifact, **WORSE)
    for results in out, tmp_path / "elsewhere.json":
        text = cli("report", results, "--out", tmp_path / "page").stdout
        assert ("Ship" in text, "pconv-edge bench" in text, report_rows(tmp_path / "page")) == (False, True, [])
        assert "32 of 40" not in (tmp_path / "page" / "report.md").read_text()
    for sides in permutations([tmp_path / "elsewhere.json", out / "results.json"]):
        assert "pconv-edge bench" in cli("compare", *sides, expect=3).stdout

    text = verdict(out, "--data", data)
    assert all(part in text for part in ("Ship onnx-fp32 on", "8 of 40", "results-pi.json"))


def test_a_checkpoint_short_of_its_training_for_a_board_that_is_not_there(two):
    content = torch.load(two / "tiny.pt", weights_only=False)
    content["model"].model[-1].cv2[0][-1].bias.data += 0.15  # as a changed `forward` might
    torch.save(content, two / "other.pt")
    options = *DATA, "--out", "out", "--formats", "onnx", "--precisions", "fp32"
    done = cli("export", "other.pt", *options, cwd=two)
    assert ("--code" in done.stdout, "onnx-int8" in done.stderr) == (True, True)
    assert not (two / "out" / "report.html").exists()
    text = verdict("out", *DATA, cwd=two)
    rebuild = rebuild_of(Results.load(two / "out" / "results.json"))
    assert rebuild.falls_short
    assert text.index(rebuild.text) < text.index("Ship")

    text = cli("run", "tiny.pt", *options, "--target", "raspberry-pi", *BRIEF, cwd=two).stdout
    assert text.index("pconv-edge bench out --data data/scenes.yaml --host HOST") < text.index("p99")
    report, rebuild = (two / "out" / "report.md").read_text(), rebuild_of(Results.load(two / "out" / "results.json"))
    assert ("Ship" in text + report, rebuild.is_confirmed, rebuild.text in report) == (False, True, True)
    assert "--host HOST" in verdict("out/artifacts/onnx-fp32", *DATA, cwd=two)


def test_results_hold_neither_paths_nor_pixels_and_the_report_can_do_without(two):
    out, private = two / "out", two.parent.name
    cli("bench", out, "--data", two / "data" / "scenes.yaml", *BRIEF, hide=["torch"])
    cli("compare", out / "results.json", out / "results.json", "--out", two / "gate")
    cli("report", out, "--out", out)
    for path in out / "results.json", *two.glob("gate/*"):
        assert not any(part in path.read_text() for part in (private, "iVBOR"))
    assert not any(private in path.read_text() for path in out.glob("report.*"))
    assert Results.load(out / "results.json").model_summary.png.startswith("iVBOR")

    def has_pictures(*options):
        cli("report", out, "--out", out, *options)
        return any(f"data:image/{kind}" in (out / "report.html").read_text() for kind in ("png", "jpeg"))

    assert (has_pictures(), has_pictures("--no-pictures")) == (True, False)
    (out / "results.pictures.zip").unlink()
    assert not has_pictures()


@pytest.mark.parametrize("mine", ['{"format_version": 1, "mine": true}', None], ids=["my JSON", "a manifest"])
def test_no_command_replaces_a_file_of_another_kind(spot_artifact, tmp_path, mine):
    content, path = mine or (spot_artifact / MANIFEST).read_text(), tmp_path / "sweep.json"
    path.write_text(content)
    for command in (
        ["bench", spot_artifact, "--out", path],
        ["sweep", "--out", tmp_path],
        ["bundle", spot_artifact, "--target", "x86", "--out", path],
    ):
        assert path.name in cli(*command, expect=2).stderr
    assert path.read_text() == content


@pytest.mark.parametrize(
    "edit", [('"stride": 8', '"stride": 4'), ('"padding": 114', '"padding": 0'), ('"spot"', '"x"')]
)
def test_an_edited_manifest_is_refused(spot_artifact, spot_dataset, edit):
    path = spot_artifact / MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))  # only its layout
    read_manifest(spot_artifact)
    path.write_text(path.read_text().replace(*edit))
    assert MANIFEST in cli("predict", spot_artifact, spot_dataset.parent / "images", expect=2).stderr
