import json
import re
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pconv_edge.data.dataset import load_dataset, load_training_split
from pconv_edge.data.frames import write_png
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.data.labels.yolo import read_yolo
from tests.data.refusal import refused

HEIGHT, WIDTH = 40, 80
BOXES = {"Misc_1": [(3, 4, 6, 6), (70, 30, 80, 40)], "Misc_2": [], "远 3": [(0, 0, 1, 1)]}
fractions = st.floats(0.001, 1)


@given(
    st.lists(st.tuples(st.integers(0, 2), fractions, fractions, fractions, fractions), unique=True),
    st.sampled_from(["\n", "\r\n", "\n\n", " \n"]),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from([(), (0.87,), (12,)]),
)
def test_labels_survive_any_spacing_and_a_sixth_column(tmp_path_factory, rows, newline, space, encoding, sixth):
    path = tmp_path_factory.getbasetemp() / "labels.txt"
    path.write_bytes(newline.join(space.join(map(str, row + sixth)) for row in rows).encode(encoding))
    assert read_yolo(path, None, "abc").tolist() == [list(row) for row in rows]


@pytest.mark.parametrize(
    "row",
    [
        "0 .5 .5 .1",
        "1 .5 .5 .1 .1",
        "0 50 50 10 10",
        "0 0,5 0,5 0,1 0,1",
        "0 nan .5 .1 .1",
        "0 .5 .5 -.1 .1",
        "0" + " .1" * 7,
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, row):
    (tmp_path / "a.txt").write_text(f"0 .5 .5 .1 .1\n\n{row}\n")
    with refused(tmp_path / "a.txt", "line 3", row):
        read_yolo(tmp_path / "a.txt", None, "a")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def polygons(folder):
    write(folder / "classes.txt", "target\n")
    for name, boxes in BOXES.items():
        corners = [np.array([(x1, y1), (x2, y1), (x1, y2)]) / (WIDTH, HEIGHT) for x1, y1, x2, y2 in boxes]
        write(folder / f"{name}.TXT", "".join(f"0 {' '.join(map(str, one.ravel()))}\n" for one in corners))


def masks(ending=".png", white=255, zoom=1):
    def write_masks(folder):
        for name, boxes in BOXES.items():
            mask = np.zeros((HEIGHT * zoom, WIDTH * zoom, *np.shape(white)), np.uint8)
            for x1, y1, x2, y2 in zoom * np.array(boxes, int):
                mask[y1:y2, x1:x2] = white
            write_png(folder / f"{name}{ending}", mask)

    return write_masks


def voc(folder, size=f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>", label="Target"):
    box = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    for name, boxes in BOXES.items():
        objects = "".join(f"<object><name>{label}</name>{box.format(*one)}</object>" for one in boxes)
        write(
            folder / f"{name}.xml", f'<?xml version="1.0" encoding="utf-8"?>\n<annotation>{size}{objects}</annotation>'
        )


def coco(file):
    def write_coco(folder):
        content = {
            "categories": [{"id": 0, "name": "everything"}, {"id": 7, "name": "target"}],
            "images": [{"id": name, "file_name": f"{name}.png", "height": HEIGHT, "width": WIDTH} for name in BOXES],
            "annotations": [
                {"image_id": name, "category_id": 7, "bbox": [x1, y1, x2 - x1, y2 - y1]}
                for name, boxes in BOXES.items()
                for x1, y1, x2, y2 in boxes
            ],
        }
        write(folder / file, json.dumps(content))
        write(folder / "instances_train.json", "{}")

    return write_coco


def dataset(root, frames, labels, form, text):
    for name in BOXES:
        write_png(root / frames / f"{name}.png", np.full((HEIGHT, WIDTH), len(name), np.uint8))
    form(root / labels)
    write(root / "lists" / "test.txt", "\n".join(BOXES))
    write(root / "data.yaml", f"names: [target]\n{text}")
    return root / "data.yaml"


@pytest.mark.parametrize(
    ("frames", "labels", "form", "text"),
    [
        ("valid/images", "valid/labels", polygons, "val: ../valid/images"),
        ("frames", "frames", polygons, "val: frames"),
        ("images", "masks", masks("_pixels0.png"), "val: lists/test.txt"),
        ("IRSTD1k_Img", "IRSTD1k_Label", masks(white=(0, 0, 128)), "val: lists/test.txt"),
        ("test/images", "test/masks", masks(white=1), "val: test/images"),
        ("images/val", "labels/val", masks(zoom=2), "val: images/val"),
        ("test/images", "test/masks", masks(), "val: test"),
        ("valid", "valid", masks("_mask.png"), "val: valid"),
        ("images", "masks", lambda folder: (masks()(folder), voc(folder, label="wrong")), "val: images"),
        ("images", "masks", lambda folder: (masks(white=0)(folder), voc(folder)), "val: images\nlabel_form: voc"),
        ("ir_images/set/val", "ir_images/set/annotations", voc, "val: ir_images/set/val"),
        ("a", "b", masks(), "val: lists/test.txt\nimages: a\nlabels: b"),
        ("JPEGImages", "Annotations", voc, "val: lists/test.txt"),
        ("valid", "valid", lambda folder: voc(folder, size=""), "val: valid"),
        ("val2017", "annotations", coco("instances_val2017.json"), "val: val2017"),
        ("valid", "valid", coco("_annotations.coco.json"), "val: valid\nlabels: {val: valid/_annotations.coco.json}"),
        ("images", "x", coco("test.json"), "val: x/test.json"),
    ],
)
def test_every_published_form_gives_the_same_boxes(tmp_path, frames, labels, form, text):
    samples = load_dataset(dataset(tmp_path, frames, labels, form, text)).samples
    assert [sample.image.stem for sample in samples] == list(BOXES)
    for sample, boxes in zip(samples, BOXES.values(), strict=True):
        found = targets_in_pixels(sample.labels, HEIGHT, WIDTH)
        np.testing.assert_allclose(found.boxes, np.reshape(boxes, (-1, 4)), atol=1e-4)


def test_frames_that_a_coco_file_does_not_list_are_another_splits(tmp_path):
    path = dataset(tmp_path, "images", "annotations", coco("val.json"), "val: images")
    write_png(tmp_path / "images" / "of training.png", np.zeros((8, 8), np.uint8))
    assert len(load_dataset(path).samples) == 3


def test_another_splits_labels_are_never_taken(tmp_path):
    masks(white=0)(tmp_path / "train_labels")
    write(tmp_path / "annotations" / "val.json", "{}")
    for frames, labels, form in ("val_images", "val_masks", masks()), ("images/test", "annotations", coco("test.json")):
        assert len(load_dataset(dataset(tmp_path, frames, labels, form, f"val: {frames}")).samples[0].labels) == 2


def test_each_folder_has_its_own_form_and_may_be_a_link(tmp_path):
    dataset(tmp_path, "sets/a/images", "sets/a/labels", polygons, "")
    path = dataset(tmp_path, "far/images", "far/masks", masks(), "val: sets")
    (tmp_path / "sets" / "b").symlink_to(tmp_path / "far")
    (tmp_path / "sets" / "circle").symlink_to(tmp_path / "sets")
    found = load_dataset(path)
    assert [len(sample.labels) for sample in found.samples] == [2, 0, 1] * 2
    assert re.findall(r"sets|YOLO|mask|\d+", found.found) == ["sets", "YOLO", "mask", "4", "2", "6"]


def test_coco_tells_sequences_apart_by_their_folders_and_counts_what_is_missing(tmp_path):
    path = dataset(tmp_path, "images/s1", "annotations", coco("val.json"), "val: images")
    shutil.copytree(tmp_path / "images" / "s1", tmp_path / "images" / "s2")
    file = tmp_path / "annotations" / "val.json"
    with refused(file, "misc_1.png", "`file_name`"):
        load_dataset(path)
    file.write_text(file.read_text().replace('"file_name": "', '"filename": "s2/').replace("Misc_2.png", "gone.png"))
    found = load_dataset(path)
    assert [sample.image.parent.name for sample in found.samples] == ["s2", "s2"]
    assert [re.findall(r"\d+", note) for note in found.left_out] == [["4"], ["1"]]  # unlisted, and missing
    assert all(note in found.found for note in found.left_out)


def test_calibration_frames_get_their_labels_too(tmp_path):
    training, problems = load_training_split(dataset(tmp_path, "images", "masks", masks(), "val: a\ntrain: images"), 9)
    assert (sorted(len(sample.labels) for sample in training.samples), problems) == ([0, 1, 2], [])


def mask_with(change):
    def write_masks(folder):
        masks()(folder)
        write_png(folder / "Misc_1.png", change(cv2.imread(str(folder / "Misc_1.png"), 0)))

    return write_masks


@pytest.mark.parametrize(
    ("form", "file", "facts"),
    [
        (mask_with(lambda mask: 255 - mask), "Misc_1.png", ["50 %", "`labels`"]),
        (mask_with(lambda mask: mask[:, :HEIGHT]), "Misc_1.png", ["40×40", "40×80"]),
        (
            mask_with(lambda mask: mask // np.where(np.arange(WIDTH) < 10, 3, 1).astype(np.uint8)),
            "Misc_1.png",
            ["binary", "`labels`"],
        ),
        (lambda folder: voc(folder, label=" "), "Misc_1.xml", ["object 1", "class name"]),
        (lambda folder: voc(folder, size="<size>"), "Misc_1.xml", ["line 2"]),
        (lambda folder: write(folder / "val.json", "[]"), "val.json", ["`images`", "`annotations`", "`categories`"]),
        (lambda folder: write(folder / "classes.txt", "target"), "Misc_1.txt", ["classes.txt", "`labels`"]),
    ],
)
def test_labels_that_cannot_be_trusted_are_named(tmp_path, form, file, facts):
    with refused(tmp_path / "labels" / file, *facts):
        load_dataset(dataset(tmp_path, "images", "labels", form, "val: images"))


def test_a_misspelt_class_is_not_left_out_as_another_one(tmp_path):
    with refused("'bird'", "'target'", "`names`", "Misc_1"):
        load_dataset(dataset(tmp_path, "images", "labels", lambda folder: voc(folder, label="bird"), "val: images"))


def test_masks_are_never_taken_for_frames(tmp_path):
    dataset(tmp_path, "IRSTD1k_Img", "IRSTD1k_Label", masks(), "").unlink()
    with refused(tmp_path, "val: lists/test.txt"):
        load_dataset(tmp_path)
    write(tmp_path / "data.yaml", "val: IRSTD1k_Img\nnames: [target]")
    assert [len(sample.labels) for sample in load_dataset(tmp_path / "data.yaml").samples] == [2, 0, 1]
