import re
import shutil

import pytest

from pconv_edge.data.calibration import choose_calibration_frames
from pconv_edge.data.dataset import load_dataset, load_training_split
from pconv_edge.data.scenes import write_scenes


@pytest.fixture
def folder(tmp_path):
    write_scenes(tmp_path, "train", 10, 32, 32)
    write_scenes(tmp_path, "val", 24, 32, 32)
    return tmp_path


def dataset(folder, train="train: images/train"):
    (folder / "data.yaml").write_text(f"{train}\nval: images/val\nnames: [target]")
    return load_dataset(folder / "data.yaml")


def splits(frames):
    return [sample.image.parent.name for sample in frames.dataset.samples]


def test_the_training_split_is_used_without_its_copies_of_scored_frames(folder):
    shutil.copy(folder / "images" / "val" / "scene-0003.png", folder / "images" / "train" / "leaked.png")
    frames = choose_calibration_frames(dataset(folder), None, may_divide=True)
    assert splits(frames) == ["train"] * 10
    assert (frames.dataset.classes, frames.is_divided, frames.problems) == (["target"], False, ())
    assert re.findall(r"\d+", frames.describe()) == ["10"]


def test_calib_comes_first_and_has_no_labels(folder):
    write_scenes(folder, "test", 3, 32, 32)
    frames = choose_calibration_frames(dataset(folder), folder / "images" / "test", may_divide=True)
    assert (splits(frames), frames.dataset.classes) == (["test"] * 3, None)


def test_a_training_split_without_labels_is_not_taken_for_background(folder):
    shutil.rmtree(folder / "labels" / "train")
    frames = choose_calibration_frames(dataset(folder), None, may_divide=True)
    assert (len(splits(frames)), frames.dataset.classes) == (10, None)


@pytest.mark.parametrize("train", ["", "train:", "train: images/val", "train: /on/another/machine"])
def test_a_lone_split_is_divided_in_runs(folder, train):
    frames = choose_calibration_frames(dataset(folder, train), None, may_divide=True)
    assert [int(sample.image.stem[-2:]) for sample in frames.dataset.samples] == [2, 3, 8, 9, 14, 15, 20, 21]
    assert frames.is_divided
    assert re.findall(r"\d+", frames.describe()) == ["8", "24"]
    assert choose_calibration_frames(dataset(folder, train), None, may_divide=False) is None


def test_calib_that_names_the_scored_frames_is_passed_over(folder):
    assert splits(choose_calibration_frames(dataset(folder), folder / "images" / "val", True)) == ["train"] * 10


def test_bad_training_frames_are_passed_over_and_named(folder):
    (folder / "images" / "train" / "scene-0001.png").write_bytes(b"cut short")
    (folder / "labels" / "train" / "scene-0002.txt").write_text("0 17 3 2 2")
    frames = choose_calibration_frames(dataset(folder, "train: [images/gone, images/train]"), None, may_divide=True)
    assert splits(frames) == ["train"] * 8
    assert re.findall(r"\d+", frames.describe()) == ["8", "3"]
    for named, problem in zip(["images/gone", "scene-0001.png", "0 17 3 2 2"], frames.problems, strict=True):
        assert named in problem


def test_a_training_folder_without_labels_is_passed_over_and_the_others_keep_theirs(folder):
    write_scenes(folder, "test", 3, 32, 32)
    shutil.rmtree(folder / "labels" / "test")
    frames = choose_calibration_frames(dataset(folder, "train: [images/train, images/test]"), None, may_divide=True)
    assert (splits(frames), frames.dataset.classes, len(frames.problems)) == (["train"] * 10, ["target"], 3)


def test_one_frame_cannot_be_divided(tmp_path):
    write_scenes(tmp_path, "val", 1, 32, 32)
    assert choose_calibration_frames(load_dataset(tmp_path / "images"), None, may_divide=True) is None


def test_rare_targets_in_a_large_split_are_all_taken(folder):
    write_scenes(folder, "train", 100, 32, 32)
    for index, labels in enumerate(sorted((folder / "labels" / "train").iterdir())):
        labels.write_text("0 0.5 0.5 0.1 0.1" if 51 <= index <= 53 else "")
    samples = load_training_split(dataset(folder).path, most=16)[0].samples
    assert sorted(len(sample.labels) for sample in samples) == [0] * 13 + [1] * 3
