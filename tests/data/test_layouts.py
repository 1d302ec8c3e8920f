"""Which frames are scored, with whose labels, and under which names."""

import json
import shutil

import pytest

from pconv_edge.data.dataset import load_dataset
from pconv_edge.data.frames import write_png
from pconv_edge.errors import InputError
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
    with pytest.raises(InputError, match="mount"):
        load(day, text, NIGHT)
    moved = load_dataset(day.rename(tmp_path / "night") / "data.yaml")
    assert moved.found.startswith("in images/val (found elsewhere than stated in")


@pytest.mark.parametrize("yaml_folder", [".", "configs", "night/configs"])
def test_a_moved_dataset_may_be_below_beside_or_above_its_yaml(tmp_path, yaml_folder):
    lay_out(tmp_path / "night", NIGHT)
    [sample] = load(tmp_path / yaml_folder, "path: /mnt/nas/night\nval: images/val").samples
    assert sample.image == tmp_path / "night/images/val/1.png"


def test_a_path_that_exists_is_the_only_place(tmp_path):
    (tmp_path / "mount").mkdir()
    with pytest.raises(InputError, match=r"not at .*mount/images/val\. "):
        load(tmp_path / "day", f"path: {tmp_path / 'mount'}\nval: images/val", NIGHT)


def test_names_are_distinct_and_say_nothing_of_the_machine(tmp_path):
    for root in "nas/secret", "nas/private", "home/near":
        lay_out(tmp_path / root, NIGHT)
    far, near = tmp_path / "nas/private/images/val", tmp_path / "home/near/images/val"
    dataset = load(tmp_path / "home", f"path: {tmp_path}/nas/secret\nval: [images/val, {far}, {near}]")
    names = [dataset.name_of(sample) for sample in dataset.samples]
    assert names == ["images/val/1.png", "2/images/val/1.png", "near/images/val/1.png"]
    assert dataset.found.startswith("in near/images/val, images/val, 2/images/val, with")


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
    ("text", "files", "message"),
    [
        ("val: val", "val/1.png annotations/instances_train.json", "named for another split"),
        ("val: val", "val/1.png train/1.png annotations/all.json", "several frames could be"),
        ("val: val", "val/1.png images/1.png labels/1.txt", "could be for a frame of"),
        ("val: images/val", "images/val/1.png images/train/1.png labels/1.txt", "could be for a frame of"),
        ("val: a\ntrain: b", "a/1.png b/1.png labels/1.txt", "could be for a frame of"),
        ("val: [images, more]", "images/1.png more/1.png labels/1.txt", "name the folder `background`"),
        ("val: [images, imgs]", "images/1.png imgs/1.png labels/1.txt", "its own labels"),
        ("val: images", "images/a/1.png images/cloud_background/2.png labels/a/1.txt", "cloud_background has a label"),
        ("val: images", "images/1.png images/2.png labels/1.txt labels/frame2.txt", "such as frame2.txt"),
        ("val: images", "images/1.png images/2.png labels/1.txt labels/2.xml", "such as 2.xml"),
        ("val: images", "images/1.png images/02.png images/002.png labels/1.txt labels/2.txt", "such as 2.txt"),
        ("val: images", "images/1.png labels/frame1.txt", "such as frame1.txt, match none"),
    ],
)
def test_labels_that_may_be_anothers_or_missing_are_refused(tmp_path, text, files, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text, files)


def test_the_counts_say_what_was_left_out(spot_dataset):
    labels = spot_dataset.parent / "labels" / "val"
    shutil.copy(labels / "found.txt", labels / "gone.txt")
    (labels / "alarm.txt").touch()
    (spot_dataset.parent / "images" / "val" / "frame.raw").touch()
    assert load_dataset(spot_dataset).found == (
        "in images/val, with YOLO labels: 2 frames with labels, 1 taken as background, 2 targets; "
        "left out: labelled frames that are not there (1); files that are not images (1 .raw)"
    )


@pytest.mark.parametrize("stray", ["images/val/2.txt", "labels/val/extra/2.txt"])
def test_a_frame_whose_label_lies_elsewhere_is_not_background(tmp_path, stray):
    with pytest.raises(InputError, match=r"2\.txt seems to label 2\.png"):
        load(tmp_path, "val: images/val", f"{NIGHT} images/val/2.png {stray}")
