"""Which frames are scored, with whose labels, and under which names."""

import json
import re
import shutil

import pytest

from pconv_edge.data.dataset import load_dataset
from pconv_edge.data.frames import write_png
from tests.data.refusal import refused
from tests.support import spot_frame

ROW = "0 0.5 0.5 0.1 0.1\n"
NIGHT = "images/val/1.png labels/val/1.txt"


def lay_out(root, files):
    """A .txt holds one target, a .json one for 1.png, and a name that ends in / is an empty folder."""
    coco = {
        "categories": [{"id": 1, "name": "spot"}],
        "images": [{"id": 1, "file_name": "1.png"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 4, 4]}],
    }
    texts = {".json": json.dumps(coco), ".xml": "<annotation><object><bndbox>", ".cache": "\x93NUMPY"}
    for name in files.split():
        path = root / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if path.suffix == ".png":
            write_png(path, spot_frame())
        elif not name.endswith("/"):
            path.write_text("spot" if path.stem == "classes" else texts.get(path.suffix, ROW))


def load(folder, text, files=""):
    folder.mkdir(parents=True, exist_ok=True)
    lay_out(folder, files)
    (folder / "data.yaml").write_text(f"{text}\nnames: [spot]")
    return load_dataset(folder / "data.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "path: /mnt/nas/night\nval: images/val",
        "path: /mnt/nas/night/images\nval: val",
        "val: /mnt/nas/night/images/val",
        "val: D:\\night\\images\\val",
        "val: list.txt",
    ],
)
def test_a_moved_dataset_is_found_and_another_is_not_taken_for_it(tmp_path, text):
    (day := tmp_path / "day").mkdir()
    (day / "list.txt").write_text("/mnt/nas/night/images/val/1.png")
    with refused(day, "night"):
        load(day, text, NIGHT)
    moved = load_dataset(day.rename(tmp_path / "night") / "data.yaml")
    assert [sample.image for sample in moved.samples] == [tmp_path / "night/images/val/1.png"]
    assert re.findall(r"images/val|`\w+`", moved.origin) == ["images/val", "`path`" if "path:" in text else "`val`"]


@pytest.mark.parametrize("yaml_folder", [".", "configs", "night/configs"])
def test_a_moved_dataset_may_be_below_beside_or_above_its_yaml(tmp_path, yaml_folder):
    lay_out(tmp_path / "night", NIGHT)
    [sample] = load(tmp_path / yaml_folder, "path: /mnt/nas/night\nval: images/val").samples
    assert sample.image == tmp_path / "night/images/val/1.png"


def test_a_path_that_exists_is_the_only_place(tmp_path):
    (tmp_path / "mount").mkdir()
    with refused("`val`", tmp_path / "mount/images/val", without=[tmp_path / "day/images"]):
        load(tmp_path / "day", f"path: {tmp_path / 'mount'}\nval: images/val", NIGHT)


def test_names_are_distinct_and_say_nothing_of_the_machine(tmp_path):
    for root in "nas/secret", "nas/private", "home/near":
        lay_out(tmp_path / root, NIGHT)
    far, near = tmp_path / "nas/private/images/val", tmp_path / "home/near/images/val"
    dataset = load(tmp_path / "home", f"path: {tmp_path}/nas/secret\nval: [images/val, {far}, {near}]")
    names = [dataset.name_of(sample) for sample in dataset.samples]
    assert names == ["images/val/1.png", "2/images/val/1.png", "near/images/val/1.png"]
    assert re.findall(r"\S*images/val", dataset.found) == ["near/images/val", "images/val", "2/images/val"]


@pytest.mark.parametrize(
    ("text", "files", "targets"),
    [
        ("val: [images, background]", "images/1.png background/1.png labels/1.txt", [1, 0]),
        ("val: [background, images]\nlabels: labels", "images/1.png background/1.png labels/1.txt", [0, 1]),
        ("val: [images, negatives]", "images/1.png negatives/1.png negatives/2.png annotations/a.json", [1, 0, 0]),
        ("val: images", "images/a/1.png images/sky/1.png labels/a/1.txt labels/sky/", [1, 0]),
        ("val: images", "images/A.png images/b.png labels/a.txt labels/classes.txt labels/val.cache", [1, 0]),
        ("val: images", "images/f_001.png images/f_002.png labels/f_1.txt labels/f_002.jpg.txt", [1, 1]),
        ("val: images", "images/01.png images/1.png labels/1.txt", [0, 1]),
        ("val: images", "images/1.png labels/1.txt labels/gone.txt", [1]),
        ("val: images/1.png", "images/1.png images/2.png labels/1.txt labels/2.txt", [1]),
        ("val: images/val", "images/val/1.png images/val/2.png images/a/3.png labels/1.txt labels/3.txt", [1, 0]),
        ("val: val\ntrain: a", "val/1.png val/2.png a/3.png labels/1.txt labels/3.txt", [1, 0]),
        ("val: val\ntrain: train\nlabels: {val: labels}", "val/1.png train/1.png labels/1.txt", [1]),
        ("val: val", "val/1.png train/1.png labels/1.txt train_labels/1.txt", [1]),
    ],
)
def test_each_frame_gets_its_own_labels(tmp_path, text, files, targets):
    assert [len(sample.labels) for sample in load(tmp_path, text, files).samples] == targets


@pytest.mark.parametrize(
    ("text", "files", "facts", "labels"),
    [
        ("val: val", "val/1.png annotations/train.json", ["annotations/train.json"], "annotations/train.json"),
        ("val: val", "val/1.png train/1.png annotations/all.json", ["all.json", "`file_name`"], "annotations/all.json"),
        ("val: val", "val/1.png images/1.png labels/1.txt", ["/images", "`labels: {val:"], "labels"),
        ("val: images/val", "images/val/1.png images/train/1.png labels/1.txt", ["/train", "`labels: {val:"], "labels"),
        ("val: a\ntrain: other", "a/1.png other/1.png labels/1.txt", ["/other", "`labels: {val:"], "labels"),
    ],
)
def test_labels_that_may_be_another_splits_are_refused_until_the_yaml_names_them(tmp_path, text, files, facts, labels):
    with refused(tmp_path / files.split()[-1], *facts):
        load(tmp_path, text, files)
    assert [len(sample.labels) for sample in load(tmp_path, f"{text}\nlabels: {{val: {labels}}}").samples] == [1]


@pytest.mark.parametrize(
    ("text", "files", "facts", "rename"),
    [
        (
            "val: images",
            "images/a/1.png images/b/1.png labels/a/1.txt",
            ["images/b", "`background`"],
            "images/b images/background",
        ),
        (
            "val: images",
            "images/a/1.png images/cloud_background/2.png labels/a/1.txt",
            ["images/cloud_background", "`background`"],
            "images/cloud_background images/background",
        ),
        (
            "val: [images, more]",
            "images/1.png more/1.png labels/1.txt spare/",
            ["/more", "`background`"],
            "spare more_labels",
        ),
        (
            "val: [images, imgs]",
            "images/1.png imgs/1.png labels/1.txt",
            ["labels/1.txt", "images/1.png", "imgs/1.png"],
            "imgs/1.png images/2.png",
        ),
        (
            "val: images",
            "images/1.png images/2.png labels/1.txt labels/frame2.txt",
            ["frame2.txt", "2.png"],
            "labels/frame2.txt labels/2.txt",
        ),
        (
            "val: images",
            "images/1.png images/2.png labels/1.txt labels/2.xml",
            ["2.xml", "2.png", "YOLO"],
            "labels/2.xml 2.xml",
        ),
        (
            "val: images",
            "images/1.png images/02.png images/002.png labels/1.txt labels/2.txt",
            [" 2.txt", "02.png"],
            "labels/2.txt labels/02.txt",
        ),
        (
            "val: images",
            "images/1.png labels/frame1.txt",
            ["frame1.txt", "labels/1.txt"],
            "labels/frame1.txt labels/1.txt",
        ),
    ],
)
def test_labels_that_are_missing_or_ambiguous_are_refused_until_one_name_is_fixed(tmp_path, text, files, facts, rename):
    with refused(*facts):
        load(tmp_path, text, files)
    old, new = rename.split()
    (tmp_path / old).rename(tmp_path / new)
    assert len(load(tmp_path, text).samples) == files.count(".png")


def test_the_counts_say_what_was_left_out(spot_dataset):
    labels = spot_dataset.parent / "labels" / "val"
    shutil.copy(labels / "found.txt", labels / "gone.txt")
    (labels / "alarm.txt").touch()
    (spot_dataset.parent / "images" / "val" / "frame.raw").touch()
    stated = re.findall(r"images/val|YOLO|\.raw|\d+", load_dataset(spot_dataset).found)
    # Labelled frames, background frames, targets, labels without a frame, and files that are not images.
    assert stated == ["images/val", "YOLO", "2", "1", "2", "1", "1", ".raw"]


@pytest.mark.parametrize("stray", ["images/val/2.txt", "labels/val/extra/2.txt"])
def test_a_frame_whose_label_lies_elsewhere_is_not_background(tmp_path, stray):
    with refused(tmp_path / stray, "2.png", tmp_path / "labels/val"):
        load(tmp_path, "val: images/val", f"{NIGHT} images/val/2.png {stray}")
    (tmp_path / stray).rename(tmp_path / "labels/val/2.txt")
    assert [len(sample.labels) for sample in load(tmp_path, "val: images/val").samples] == [1, 1]
