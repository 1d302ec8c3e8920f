"""Pre- and post-processing against Ultralytics' own."""

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.ops import batched_nms
from ultralytics.data.augment import LetterBox
from ultralytics.nn.modules import Detect
from ultralytics.utils.nms import non_max_suppression
from ultralytics.utils.ops import scale_boxes

from pconv_edge.artifacts.head import Head, Level
from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.runtimes.postprocess import decode, suppress
from pconv_edge.runtimes.preprocess import Letterbox
from tests.support import assert_same_detections, detections

sides = st.integers(1, 200)


@given(sides, sides, st.sampled_from([(), (1,), (3,)]), st.sampled_from(["gray", "BGR"]))
def test_frames_are_fitted_and_boxes_mapped_back_as_in_ultralytics(height, width, depth, colour):
    rng = np.random.default_rng(height * width)
    frame = rng.integers(0, 256, (height, width, *depth), np.uint8)
    letterbox = Letterbox(InputSpec(height=64, width=96, colour=colour))
    letterbox.fill(np.full((width, height), 255, np.uint8))  # nothing of an earlier frame may stay
    placement = letterbox.fill(frame)

    bgr = frame if depth == (3,) else cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
    source = bgr if colour == "BGR" else cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)[..., None]
    np.testing.assert_array_equal(letterbox.tensor[0], LetterBox((64, 96))(image=source))

    boxes = rng.uniform(-10, 100, (5, 4)).astype(np.float32)
    np.testing.assert_allclose(placement.to_frame(boxes), scale_boxes((64, 96), boxes.copy(), frame.shape), atol=1e-3)


@pytest.mark.parametrize("conf", [0.001, 0.25, 0.999999])
@pytest.mark.parametrize("nms_free", [False, True])
@pytest.mark.parametrize(("bins", "classes"), [(1, 1), (1, 3), (16, 3)])
def test_raw_head_decodes_as_in_ultralytics(bins, classes, nms_free, conf):
    torch.manual_seed(bins + classes)
    head = Detect(classes, bins, end2end=True, ch=(8, 8)).eval()
    head.stride, head.end2end = torch.tensor([8.0, 16.0]), nms_free
    scores = [torch.randn(1, classes, side, side + 4) * 2 - 2 for side in (24, 10)]
    boxes = [torch.rand(1, 4 * bins, *level.shape[2:]) * 5 for level in scores]

    flat = {
        "scores": torch.cat([s.flatten(2) for s in scores], 2),
        "boxes": torch.cat([b.flatten(2) for b in boxes], 2),
    }
    decoded = head._inference(flat | {"feats": scores})
    decoded = head.postprocess(decoded.permute(0, 2, 1)) if nms_free else decoded
    expected = detections(*non_max_suppression(decoded, conf, 0.6, end2end=nms_free)[0].tolist())

    levels = [Level(stride=8, scores="0", boxes="2"), Level(stride=16, scores="1", boxes="3")]
    spec = Head(levels=levels, box_bins=bins, nms_free=nms_free)
    maps = [level[0].permute(1, 2, 0).numpy() for level in scores]
    found = decode(maps, lambda level, cells: boxes[level][0].flatten(1).T.numpy()[cells], spec, conf, 0.6)

    assert len(found) == len(expected)
    assert (len(found) == 0) == (conf > 0.9)
    assert (np.diff(found.scores) <= 0).all()
    assert_same_detections(found, expected, conf, pixels=1e-3, score=1e-6)


@given(st.integers(0, 900), st.integers(0, 10**6))
def test_nms_is_torchvisions_for_few_boxes_and_for_many(count, seed):
    random = torch.Generator().manual_seed(seed)
    corners, classes = torch.rand(count, 2, generator=random) * 40, torch.randint(2, (count,), generator=random)
    boxes = torch.cat([corners, corners + 4 + torch.rand(count, 2, generator=random) * 8], dim=1)
    expected = batched_nms(boxes.double(), -torch.arange(count).double(), classes, 0.5)[:300]
    assert suppress(boxes.double().numpy(), classes.numpy(), 0.5) == expected.tolist()
