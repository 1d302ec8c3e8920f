import numpy as np
import pytest

from pconv_edge.data.dataset import Dataset, Sample, load_dataset
from pconv_edge.data.frames import read_frame, write_png
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.data.scenes import generate_scene, write_dataset_yaml, write_scenes
from tests.data.refusal import refused
from tests.support import spot_frame


@pytest.mark.parametrize(
    "text",
    [
        "val: images/val\nnames: [spot]",
        "\ufeffval: images\\val\r\nnames:\r\n  0: spot\r\n",
        "path: ../data\nval: [images/val]\nnames: [spot]",
        "path: /somewhere/data\nval: images/val\nnames: [spot]",
        "val:\xa0images/val\nnames:\xa0[spot]",
        "path: data\nval: images/val\nnames: [spot]",
        "path: ../datasets/data\nval: images/val\nnames: [spot]",
        "path: D:\\sets\\data\nvalid: images/val\ntest:\nnc: 1\nnames: [spot]",
        "val: data/images/val\nnames: [spot]",
        "val: ../images/val\nnames: [spot]",
        "val: /home/someone/data/images/val\nnames: [spot]",
        "val: C:\\data\\images\\val\nnames: [spot]",
        "val: list.txt\nnames: [spot]",
        "val: [list.txt, images/val]\nnames: [spot]",
        "val: lists/foreign.txt\nnames: [spot]",
        "val: lists/bare.txt\nnames: [spot]",
    ],
)
def test_ways_to_name_the_same_frames_give_the_same_dataset(spot_dataset, text, monkeypatch):
    (lists := spot_dataset.parent / "lists").mkdir()
    (lists / "foreign.txt").write_text(
        "/mnt/data/images/val/alarm.png\n\nimages/val/found.png\nE:\\images\\val\\missed.png"
    )
    (lists / "bare.txt").write_bytes(b"alarm\r\nfound\r\nmissed.png\r\n")
    write_png(lists / "images" / "val" / "decoy.png", spot_frame())
    monkeypatch.chdir(lists)
    (spot_dataset.parent / "list.txt").write_text("./images/val/alarm.png\nimages/val/found.png\nimages/val/missed.png")
    other = spot_dataset.with_name("other.yaml")
    other.write_bytes(text.encode())
    dataset = load_dataset(other)
    assert [len(sample.labels) for sample in dataset.samples] == [0, 1, 1]
    assert (dataset.key, dataset.classes) == (load_dataset(spot_dataset).key, ["spot"])


@pytest.mark.parametrize(
    ("right", "wrong", "facts"),
    [
        ("images/val", "images/test", ["`val`", "data/images/test"]),
        ("val:", "train:", ["`val`", "`val: images/val`"]),
        ("names: [spot]", "", ["`names`"]),
        ("[spot]", "{1: spot}", ["`names`", " 0"]),
        ("images/val", "labels", ["`val`"]),
        ("names", "\tnames", ["line 2"]),
        ("val:", "path: a/b\nval:", ["`path`", "a/b"]),
        ("names:", "nc: 27\nnames:", ["`names`", "`nc`", " 27"]),
        ("images/val", "{a: b}", ["`val`"]),
        ("names:", "kpt_shape: [2, 3]\nnames:", ["`kpt_shape`"]),
        ("names:", "label_form: csv\nnames:", ["`label_form`", "'csv'", "voc"]),
    ],
)
def test_one_mistake_in_a_working_yaml_is_named(spot_dataset, right, wrong, facts):
    text = "val: images/val\nnames: [spot]"
    spot_dataset.write_text(text)
    load_dataset(spot_dataset)
    spot_dataset.write_text(text.replace(right, wrong))
    with refused(spot_dataset, *facts, without=["`labels`"]):
        load_dataset(spot_dataset)


def test_no_label_file_at_all_is_an_error_not_a_score_of_zero(spot_dataset):
    (spot_dataset.parent / "labels").rename(spot_dataset.parent / "elsewhere")
    with refused(spot_dataset, spot_dataset.parent / "labels/val/alarm.txt", "`labels`"):
        load_dataset(spot_dataset)
    spot_dataset.write_text(f"{spot_dataset.read_text()}\nlabels: elsewhere")
    assert [len(sample.labels) for sample in load_dataset(spot_dataset).samples] == [0, 1, 1]


def test_a_folder_is_unlabelled_frames_unless_it_is_a_datasets_root(spot_dataset):
    (spot_dataset.parent / "images" / "val" / "._found.png").write_bytes(b"macOS metadata")
    dataset = load_dataset(spot_dataset.parent / "images")
    assert (len(dataset.samples), dataset.classes) == (3, None)
    with refused(spot_dataset.parent, "--data", spot_dataset):
        load_dataset(spot_dataset.parent)


def test_the_key_follows_the_labels(spot_dataset):
    before = load_dataset(spot_dataset).key
    (spot_dataset.parent / "labels" / "val" / "alarm.txt").write_text("0 .5 .5 .1 .1")
    assert load_dataset(spot_dataset).key != before


@pytest.mark.parametrize(
    ("own", "model", "numbers"),
    [
        (["person", "Car"], ["person", "car"], [0, 1]),
        (["person", "Car"], ["car", "person"], [1, 0]),
        (["person", "Car"], ["0", "1"], [0, 1]),
        (["person", "Car"], ["car"], [0]),
        (["boat", "buoy"], ["item"], [0, 0]),
        (["Don't care", "ship"], ["target"], [-1, 0]),
        (["boat", "buoy"], ["target"], None),
        (["person", "car"], ["person", "bicycle"], None),
    ],
)
def test_labels_are_numbered_as_the_models_classes(tmp_path, own, model, numbers):
    dataset = Dataset(
        tmp_path, [Sample(tmp_path, "", np.array([[0, 0.2, 0.2, 0.1, 0.1], [1, 0.6, 0.6, 0.1, 0.1]]))], own
    )
    if numbers is None:
        with refused(tmp_path, own, model):
            dataset.for_model(model)
    else:
        assert dataset.for_model(model).samples[0].labels[:, 0].tolist() == numbers


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (b"val: " + b"[" * 100_000, " 32 "),
        (
            b"a: &a [1, 1]\n" + b"".join(b"%c: &%c [*%c, *%c]\n" % (n + 1, n + 1, n, n) for n in range(97, 121)),
            "200,000",
        ),
        (b"#" * 300_000, "256 KiB"),
        ("val: images/val # 目标".encode("gbk"), "UTF-8"),
    ],
    ids=["nesting", "aliases", "size", "encoding"],
)
def test_a_yaml_past_the_limits_is_refused(spot_dataset, content, limit):
    spot_dataset.write_bytes(content)
    with refused(spot_dataset, limit):
        load_dataset(spot_dataset)


def test_generated_scenes_read_back_with_their_targets(tmp_path):
    write_scenes(tmp_path, "test", 5, 96, 128)
    for index, sample in enumerate(load_dataset(write_dataset_yaml(tmp_path, val="test")).samples):
        frame, boxes = generate_scene("test", index, 96, 128)
        assert np.array_equal(read_frame(sample.image), frame)
        assert not np.array_equal(generate_scene("train", index, 96, 128)[0], frame)
        np.testing.assert_allclose(targets_in_pixels(sample.labels, 96, 128).boxes, boxes, atol=1e-3)
