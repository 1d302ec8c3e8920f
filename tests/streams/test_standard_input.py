import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import spot_frame

Y16 = "--frame-size", "48x64", "--pixel-format", "y16", "--scale", "7000:7255"


def counts(column, warmer=0):
    return (spot_frame((2, column))[:48].astype("<u2") + 7000 + warmer).tobytes()


def predict(artifact, *arguments, expect=0, **how):
    command = [Path(sys.executable).with_name("pconv-edge"), "predict", artifact, "-", *arguments]
    done = subprocess.run(command, capture_output=True, **how)
    assert (done.returncode, b"Traceback" in done.stderr) == (expect, False), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


def test_a_redirected_file_of_y16_drops_nothing_and_a_warmer_scene_is_marked(spot_artifact, tmp_path):
    (tmp_path / "raw").write_bytes(b"".join(counts(n % 8, warmer=500 * (n >= 200)) for n in range(300)))
    with (tmp_path / "raw").open("rb") as file:
        lines, said = predict(spot_artifact, *Y16, stdin=file)
    assert [[one["box"][0] for one in line["detections"]] for line in lines[:200]] == [[n % 8 * 8] for n in range(200)]
    assert [line["clipped"] for line in lines] == [False] * 200 + [True] * 100
    assert ("7500" in said, said.count("7000:7255"), said.count("100 mostly clipped")) == (True, 1, 1)


def test_a_pipe_is_live_unless_it_is_said_to_be_a_recording(spot_artifact):
    lines, _ = predict(spot_artifact, *Y16, input=counts(1) * 500)
    assert (lines[-1]["frame"], lines[-1]["dropped"]) == (499, 500 - len(lines))
    lines, _ = predict(spot_artifact, *Y16, "--no-drop", input=counts(1) * 500)
    assert [line["frame"] for line in lines] == list(range(500))


def test_a_frame_is_answered_before_the_next_is_written(spot_artifact):
    command = [Path(sys.executable).with_name("pconv-edge"), "predict", spot_artifact, "-", *Y16]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for column in range(3):
            process.stdin.write(counts(column))
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["detections"][0]["box"][0] == 8 * column
        process.terminate()  # while its reader waits for more
        assert process.wait() == 130


def test_a_smooth_sky_in_a_wide_frame_is_not_taken_for_swapped(spot_artifact):
    sky = np.repeat(7000 + 3 * np.arange(72), 128).astype("<u2").tobytes()
    assert len(predict(spot_artifact, "--frame-size", "72x128", *Y16[2:], input=sky)[0]) == 1


STRIPES = np.tile(np.sin(np.arange(48) / 3) * 100 + 7120, (64, 1)).astype("<u2").tobytes()  # 64 high, and 48 wide


@pytest.mark.parametrize(
    ("arguments", "content", "frames", "named"),
    [
        (Y16, counts(1) + b"123", 1, "3 more"),
        (Y16, b"", 0, "first frame"),
        (Y16, STRIPES, 0, "64x48"),
        ((*Y16[:3], "gray"), counts(1), 0, "y16"),
        (Y16[:4], counts(1), 0, "--scale"),
        (Y16[2:], counts(1), 0, "--frame-size"),
    ],
    ids=["cut", "empty", "swapped", "two bytes", "no scale", "no size"],
)
def test_bad_input_names_its_cause(spot_artifact, arguments, content, frames, named):
    lines, said = predict(spot_artifact, *arguments, input=content, expect=2)
    assert (len(lines), named in said) == (frames, True)
