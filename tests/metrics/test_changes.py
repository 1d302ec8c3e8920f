import numpy as np
import pytest

from pconv_edge.metrics.accuracy import AccuracyMeter
from pconv_edge.metrics.changes import metric_changes
from pconv_edge.metrics.lost_targets import lost_targets
from pconv_edge.metrics.snapshots import Snapshots
from tests.support import detections, targets

BOX = [10, 10, 14, 14]


def meter(hits):
    """One small target in each frame."""
    result = AccuracyMeter(0.25)
    for hit in hits:
        result.add(detections(*[[*BOX, 0.9, 0]] * int(hit)), targets([*BOX, 0]))
    return result


@pytest.mark.parametrize(("lost", "is_clear"), [(1, False), (10, True)])
def test_one_target_in_97_is_no_finding_but_ten_are(lost, is_clear):
    changes = metric_changes(meter(np.arange(97) >= lost), meter([True] * 97))
    recall = changes["small_target_recall"]
    assert (recall.reference, recall.change, recall.loss) == pytest.approx((1, -lost / 97, lost / 97))
    assert (recall.is_clear, changes["map50"].is_clear) == (is_clear, is_clear)
    assert "recall, size >32 px" not in changes


def test_the_interval_is_the_binomials():
    recall = metric_changes(meter(np.arange(400) >= 80), meter([True] * 400))["detection_probability"]
    assert (recall.low, recall.high) == pytest.approx((-0.2 - 1.96 * 0.02, -0.2 + 1.96 * 0.02), abs=0.006)


def test_frames_are_paired_so_what_both_miss_adds_no_doubt():
    hits = np.arange(50) % 2
    assert {(one.low, one.high) for one in metric_changes(meter(hits), meter(hits)).values()} == {(0, 0)}


def test_a_lost_target_is_recorded_with_its_contrast_and_scores():
    frame = np.full((40, 60), 100, np.uint8)
    frame[11, 12], frame[31, 51] = 106, 91
    cold, kept, alarm = [50, 30, 53, 32], [30, 10, 34, 14], [20, 30, 24, 34]
    reference = detections([*BOX, 0.6, 0], [*cold, 0.5, 0], [*kept, 0.9, 0], [*alarm, 0.4, 0])
    found = detections([*BOX, 0.125, 0], [*kept, 0.3, 0])

    warm, dark = lost_targets("a.png", frame, found, reference, targets([*BOX, 0], [*cold, 0], [*kept, 0]), 0.25)
    assert (warm.frame, warm.box, warm.size_px, warm.contrast) == ("a.png", BOX, 4, 6)
    assert (warm.score_before, warm.score_after) == pytest.approx((0.6, 0.125))
    assert (dark.size_px, dark.contrast, dark.score_after) == (3, -9, 0)
    assert [one.box for one in lost_targets("a.png", frame, found, reference, None, 0.25)] == [BOX, cold, alarm]


@pytest.mark.parametrize("labelled", [targets([8, 8, 16, 16, 0]), None])
def test_a_second_box_is_shown_beside_the_references_own_and_is_no_lost_target(labelled):
    frame, one = np.zeros((40, 40), np.uint8), detections([*BOX, 0.75, 0])
    two, snapshots = detections([*BOX, 0.75, 0], [11, 9, 16, 14, 0.5, 0]), Snapshots()
    snapshots.note_added("a.png", frame, two, one, labelled, 0.25)
    assert [(crop.is_second_box, crop.score_before) for crop in snapshots.added] == [(True, 0.75)]
    assert lost_targets("a.png", frame, one, two, labelled, 0.25) == []


@pytest.mark.parametrize("box", [[0, 0, 0, 0], [8, 8, 8, 8], [-1, 6, 3, 9]])
def test_a_lost_target_may_lie_on_the_border(box):
    [lost] = lost_targets("", np.zeros((8, 8, 3), np.uint8), detections(), detections([*box, 0.5, 0]), None, 0.25)
    assert lost.contrast == 0
