from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pconv_edge import Detector
from pconv_edge.runtimes.tiles.layout import lay_out
from pconv_edge.runtimes.tiles.merge import merge
from tests.support import detections, spot_frame

sides = st.integers(1, 900)
input_sides = st.sampled_from([64, 96, 160, 320, 416, 512])


@given(sides, sides, input_sides, input_sides)
def test_tiles_cover_the_frame_and_overlap_by_enough(height, width, input_height, input_width):
    layout = lay_out((height, width), (input_height, input_width))
    for axis, length, side in (0, width, input_width), (1, height, input_height):
        spans = np.array(sorted({(tile[axis], tile[axis + 2]) for tile in layout.tiles}))
        assert (spans[0, 0], spans[-1, 1]) == (0, length)
        assert (spans[:, 1] - spans[:, 0] == min(side, length)).all()
        assert (spans[:-1, 1] - spans[1:, 0] >= min(64, side // 4)).all()
    assert sorted(layout.overlapping) == [
        (a, b)
        for (a, one), (b, other) in combinations(enumerate(layout.tiles), 2)
        if max(one.left, other.left) < min(one.right, other.right)
        and max(one.top, other.top) < min(one.bottom, other.bottom)
    ]


def as_tiles_see(boxes, layout, random, jitter):
    """Each tile reports whatever part of a box it has, with any score."""
    per_tile = []
    for left, top, right, bottom in layout.tiles:
        parts = np.subtract(boxes, [left, top] * 2) + random.uniform(-jitter, jitter, np.shape(boxes))
        parts = parts.clip(0, [right - left, bottom - top] * 2)
        per_tile.append(
            detections(*([*part, random.uniform(0.3, 0.9), 0] for part in parts if (part[2:] > part[:2]).all()))
        )
    return per_tile


@given(st.integers(0, 10**6), st.sampled_from([3, 8, 20, 47, 64, 70, 130, 190]), st.sampled_from([1000, 1088, 1280]))
def test_a_target_of_any_size_on_any_seam_comes_back_once_and_whole(seed, size, width):
    random, layout = np.random.default_rng(seed), lay_out((1024, width), (320, 320))
    for _ in range(10):
        corner = np.array(layout.tiles[random.integers(len(layout.tiles))]).reshape(2, 2)[random.integers(2)]
        start = (corner + random.uniform(-size - 2, 2, 2)).clip(0, [width - size, 1024 - size])
        box = [*start, *(start + size)]
        found = merge(as_tiles_see([box], layout, random, jitter=0.7), layout)
        np.testing.assert_allclose(found.boxes, [box], atol=1.5)


@given(st.integers(0, 10**6))
def test_neighbours_in_a_crowd_on_a_seam_all_stay(seed):
    random, layout = np.random.default_rng(seed), lay_out((320, 576), (320, 320))
    boxes = [[x, 100, x + 8, 116] for x in random.uniform(0, 6) + np.arange(230, 350, 6)]
    found = merge(as_tiles_see(boxes, layout, random, jitter=0), layout)
    np.testing.assert_allclose(np.sort(found.boxes[:, 0]), np.array(boxes)[:, 0], atol=0.01)


def test_a_small_target_in_front_of_a_large_one_stays():
    layout, boxes = lay_out((320, 576), (320, 320)), [[270, 10, 310, 50], [280, 20, 286, 26]]
    for seed in range(8):
        assert (
            sorted(merge(as_tiles_see(boxes, layout, np.random.default_rng(seed), 0), layout).boxes.tolist()) == boxes
        )


def test_two_classes_in_one_place_both_stay():
    layout = lay_out((320, 576), (320, 320))
    found = merge([detections([280, 9, 290, 19, 0.9, 0]), detections([24, 9, 34, 19, 0.8, 1])], layout)
    assert found.classes.tolist() == [0, 1]


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_the_detector_finds_each_spot_once_where_shrinking_loses_them(spot_artifact, threads):
    frame, cells = np.zeros((208, 256), np.uint8), [(y, x) for y in range(0, 208, 24) for x in range(0, 256, 24)]
    frame[tuple(np.transpose(cells) + 4)] = 255
    assert not len(Detector.load(spot_artifact)(frame))
    with Detector.load(spot_artifact, threads, tile=True) as detector:
        assert sorted(detector(frame).boxes.tolist()) == sorted([x, y, x + 8, y + 8] for y, x in cells)
        assert detector(spot_frame((1, 2))).boxes.tolist() == [[16, 8, 24, 16]]


def test_a_scale_is_taken_from_the_whole_frame(spot_artifact):
    counts = np.full((64, 160), 7000, np.uint16)
    counts[4, 4], counts[4, 156] = 7400, 7100  # alone in its tile, the second would be as bright as the first
    assert len(Detector.load(spot_artifact, scale="minmax", tile=True)(counts)) == 1
