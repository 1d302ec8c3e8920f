"""Small copies of public datasets' layouts, with their quirks, against clean YOLO labels of the same frames."""

import json
import re

import cv2
import numpy as np
import pytest
from PIL import Image

from pconv_edge import api
from pconv_edge.data import video_frames
from pconv_edge.data.dataset import load_dataset
from pconv_edge.data.frames import read_frame, read_header, write_png
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.metrics.accuracy import AccuracyMeter
from tests.data.refusal import refused
from tests.support import detections, spot_frame, write_spot_artifact

SIDE = 64
HIT_CLASSES = ["Person", "Car", "Bicycle", "OtherVehicle", "DontCare"]
SPLITS = {"train": range(3), "val": range(3, 7)}


def boxes_of(number):
    """Class, x1, y1, x2, y2. Frame 4 is background."""
    return (
        [] if number == 4 else [(label, 4 + 12 * label, 8 + number, 8 + 12 * label, 14 + number) for label in range(5)]
    )


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def frames(folder, numbers):
    for number in numbers:
        write_png(folder / f"f{number}.png", np.full((SIDE, SIDE), number, np.uint8))


def lists(folder, name="{}.txt"):
    for split, numbers in SPLITS.items():
        write(folder / name.format(split), "".join(f"f{number}\n" for number in numbers))


def voc(boxes, names, origin=0):
    edges = "".join(f"<{edge}>{{}}</{edge}>" for edge in ("xmin", "ymin", "xmax", "ymax"))
    objects = (
        f"<name>{names[label]}</name><bndbox>{edges.format(*(one + origin for one in box))}</bndbox>"
        for label, *box in boxes
    )
    inside = "".join(f"<object>{one}</object>" for one in objects) or "<object><name>Background</name></object>"
    return f"<annotation><size><width>{SIDE}</width><height>{SIDE}</height></size>{inside}</annotation>"


def mask(boxes):
    levels = np.zeros((SIDE, SIDE), np.uint8)
    for _, x1, y1, x2, y2 in boxes:
        levels[y1:y2, x1:x2], levels[60, 60] = 255, 3  # with one stray gray pixel
    return levels


def sirst_v2(root):
    frames(root / "mixed", range(7))
    frames(root / "images" / "targets", [0, 1, 2, 3, 5, 6])
    frames(root / "images" / "backgrounds", [4])
    lists(root / "splits", "{}_full.txt")
    for number in range(7):
        write(root / "annotations" / "bboxes" / f"f{number}.xml", voc(boxes_of(number), ["Target"] * 5, origin=1))
        write_png(root / "annotations" / "masks" / f"f{number}_pixels0.png", mask(boxes_of(number)))


def irstd_1k(root):
    frames(root / "IRSTD1k_Img", range(7))
    lists(root)
    (root / "val.txt").rename(root / "test.txt")
    (root / "train.txt").rename(root / "trainval.txt")
    for number in range(7):
        write_png(root / "IRSTD1k_Label" / f"f{number}.png", mask(boxes_of(number)))


def hit_uav_voc(root):
    frames(root / "JPEGImages", range(7))
    lists(root / "ImageSets" / "Main")
    for number in range(7):
        write(root / "Annotations" / f"f{number}.xml", voc(boxes_of(number), HIT_CLASSES))


def hit_uav_coco(root):
    for split, numbers in SPLITS.items():
        frames(root / split, numbers)
        content = {
            "images": [
                {"filename": f"f{number}.png", "id": number, "height": SIDE, "width": SIDE} for number in numbers
            ],
            "annotation": [
                {"image_id": number, "category_id": label, "bbox": [x1, y1, x2 - x1, y2 - y1]}
                for number in numbers
                for label, x1, y1, x2, y2 in boxes_of(number)
            ],
            "categories": [{"id": label, "name": name} for label, name in enumerate(HIT_CLASSES)],
        }
        write(root / "annotations" / f"{split}.json", json.dumps(content))


def hit_uav_yolo(root):
    write(root / "classes.txt", "\n".join(HIT_CLASSES))
    for split, numbers in SPLITS.items():
        frames(root / "images" / split, numbers)
        for number in numbers:
            rows = (
                (k, *(np.array([x1 + x2, y1 + y2, 2 * (x2 - x1), 2 * (y2 - y1)]) / 2 / SIDE))
                for k, x1, y1, x2, y2 in boxes_of(number)
            )
            text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
            write(root / "labels" / split / f"f{number}.txt", text + "0 0.5 0.5 0 0.1\n")  # and a box of no width


SIRST = "val: splits/val_full.txt\nimages: mixed\nnames: [target]\nlabels: annotations/"
THREE, FIVE = "names: [person, car, bicycle]\n", f"names: {HIT_CLASSES}\n"


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        (sirst_v2, SIRST + "bboxes\nlabel_offset: -1"),
        (sirst_v2, SIRST + "masks"),
        (irstd_1k, "val: test.txt\nnames: [target]"),
        (hit_uav_voc, THREE + "val: ImageSets/Main/val.txt"),
        (hit_uav_voc, FIVE + "val: ImageSets/Main/val.txt"),
        (hit_uav_coco, THREE + "val: annotations/val.json"),
        (hit_uav_yolo, FIVE + "val: images/val"),
    ],
)
def test_a_published_layout_gives_the_clean_labels(tmp_path, layout, text):
    layout(tmp_path)
    write(tmp_path / "data.yaml", text)
    is_hit = "hit" in layout.__name__
    dataset = load_dataset(tmp_path / "data.yaml").for_model(["person", "car", "bicycle"] if is_hit else ["target"])
    for sample, number in zip(dataset.samples, SPLITS["val"], strict=True):
        targets, expected = targets_in_pixels(sample.labels, SIDE, SIDE), np.reshape(boxes_of(number), (-1, 5))
        assert targets.boxes.tolist() == expected[: 3 if is_hit else 5, 1:].tolist()
        assert targets.classes.tolist() == (expected[:3, 0] if is_hit else 0 * expected[:, 0]).tolist()
        assert targets.ignored.tolist() == (expected[4:, 1:].tolist() if is_hit else [])
    assert ("3 OtherVehicle" in dataset.found) == is_hit


@pytest.mark.parametrize("layout", [sirst_v2, irstd_1k, hit_uav_voc, hit_uav_coco, hit_uav_yolo])
def test_a_datasets_folder_gets_a_yaml_that_works_and_scores_no_training_frame(tmp_path, layout):
    layout(tmp_path)
    with refused(tmp_path / "data.yaml") as refusal:
        load_dataset(tmp_path)
    write(tmp_path / "data.yaml", "\n".join(re.findall(r"^  (.*)$", str(refusal.value), re.MULTILINE)))
    dataset = load_dataset(tmp_path / "data.yaml")
    assert [sample.image.name for sample in dataset.samples] == [f"f{number}.png" for number in SPLITS["val"]]
    assert [sample.target_count for sample in dataset.samples] == [5, 0, 5, 5]


def test_a_detection_in_a_dont_care_region_counts_neither_way():
    rows = np.array([[0, 0.1, 0.1, 0.1, 0.1], [-1, 0.5, 0.5, 0.4, 0.4], [0, 0.6, 0.6, 0.1, 0.1]])
    meter = AccuracyMeter(0.25)
    found = detections(
        (35, 35, 45, 45, 0.9, 0), (5, 5, 15, 15, 0.8, 0), (55, 55, 65, 65, 0.7, 0), (85, 85, 95, 95, 0.6, 0)
    )
    meter.add(found, targets_in_pixels(rows, 100, 100))
    accuracy = meter.result()
    assert (accuracy.targets, accuracy.found, accuracy.false_alarms_per_frame, accuracy.map50) == (
        2,
        2,
        1,
        pytest.approx(1),
    )


@pytest.mark.long
def test_labels_at_a_steady_offset_give_no_verdict_until_the_printed_line_is_added(tmp_path):
    out = write_spot_artifact(tmp_path / "out" / "artifacts" / "onnx-fp32").parents[1]
    for number in range(24):
        row, column = divmod(number, 6)
        write_png(tmp_path / "images" / f"{number}.png", spot_frame((row, column)))
        box = 0, 8 * column, 8 * row, 8 * column + 8, 8 * row + 8
        write(tmp_path / "labels" / f"{number}.xml", voc([box], ["spot"], origin=2))
    write(data := tmp_path / "data.yaml", "val: images\nnames: [spot]\n")

    def decided():
        return api.report(api.bench(out, data=data, processes=1, samples=12), out=out)

    report = decided()
    assert report.decisions[0].chosen is None
    [line] = set(re.findall(r"label_offset: -?\d+", report.decisions[0].options[0].missing))
    write(data, data.read_text() + line)
    assert decided().decisions[0].chosen.map50 == pytest.approx(1)


@pytest.mark.parametrize(
    ("size", "shift", "expected"),
    [(4, (1, 1), (-1, -1)), (4, (0, 2), (0, -2)), (4, (0.3, 0.3), None), (60, (1, 1), None)],
)
def test_an_offset_counts_only_where_it_is_steady_and_decides(size, shift, expected):
    random, meter = np.random.default_rng(0), AccuracyMeter(0.25)
    for _ in range(40):
        box = np.array([20, 20, 20 + size, 20 + size]) + random.normal(0, 0.2, 4)
        centre = (20 + size / 2 + np.array(shift)) / 100
        meter.add(
            detections((*box, 0.9, 0)), targets_in_pixels(np.array([[0, *centre, size / 100, size / 100]]), 100, 100)
        )
    assert meter.result().label_offset_px == expected


@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_turned_frame_has_the_size_that_it_is_decoded_at(tmp_path, kind, orientation):
    exif, stored = Image.Exif(), Image.new("RGB", (24, 40))
    exif[274] = orientation
    more = {"save_all": True, "append_images": [stored.resize((6, 10))]} if kind == "MPO" else {}
    stored.save(path := tmp_path / "frame.jpg", kind, exif=exif, **more)
    assert (read_header(path).height, read_header(path).width) == read_frame(path).shape[:2]


@pytest.mark.parametrize("progressive", [0, 1])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(tmp_path, progressive):
    frame = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE), np.uint8)
    content = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_PROGRESSIVE, progressive])[1]
    (path := tmp_path / "frame.jpg").write_bytes(content[:-2].tobytes())
    assert np.array_equal(read_frame(path), cv2.imdecode(content, cv2.IMREAD_UNCHANGED))
    path.write_bytes(content[:-200].tobytes())
    with refused(path):
        read_frame(path)


def test_a_video_gives_evenly_spaced_frames(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(video_frames, "MOST_FRAMES", 4)
    writer = cv2.VideoWriter(str(video := tmp_path / "sky.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 10, (SIDE, SIDE))
    for number in range(11):
        writer.write(np.full((SIDE, SIDE, 3), 20 * number, np.uint8))
    writer.release()
    dataset = load_dataset(video)
    assert [round(read_frame(sample.image).mean() / 20) for sample in dataset.samples] == [0, 4, 8]
    assert (dataset.name_of(dataset.samples[1]), load_dataset(video).key) == ("sky.avi/00000004.png", dataset.key)


def test_the_one_class_of_single_cls_takes_every_label(tmp_path):
    hit_uav_yolo(tmp_path)
    write(tmp_path / "data.yaml", "val: images/val\nnames: [item]")
    first = load_dataset(tmp_path / "data.yaml").for_model(["item"]).samples[0]
    assert targets_in_pixels(first.labels, SIDE, SIDE).classes.tolist() == [0] * 5


@pytest.mark.parametrize("height", ["Infinity", "NaN", '"n/a"'])
def test_a_stated_size_that_is_no_number_is_named(tmp_path, height):
    hit_uav_coco(tmp_path)
    labels = tmp_path / "annotations" / "val.json"
    write(labels, labels.read_text().replace(f'"height": {SIDE}', f'"height": {height}'))
    write(tmp_path / "data.yaml", THREE + "val: annotations/val.json")
    with refused(labels, "height and width must be numbers"):
        load_dataset(tmp_path / "data.yaml")
