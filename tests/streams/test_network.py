"""`predict` against real servers on this machine."""

import functools
import http.server
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import cv2
import pytest

from pconv_edge import PconvEdgeError, api
from pconv_edge.data.video import read_video, stated_fps
from tests.support import cli, spot_frame

PASSWORD = "s3cr@t-horse"
SYSTEM_PYTHON = "/usr/bin/python3"


@pytest.fixture
def start_camera():
    check = "import gi; gi.require_version('GstRtspServer', '1.0')"
    if not Path(SYSTEM_PYTHON).exists() or subprocess.run([SYSTEM_PYTHON, "-c", check], capture_output=True).returncode:
        pytest.skip("needs GStreamer's RTSP server; .ci/run names Debian's packages")

    def start(port=0):
        command = [SYSTEM_PYTHON, Path(__file__).with_name("rtsp_server.py"), str(port), PASSWORD]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(server.kill)
        return server, int(server.stdout.readline())

    with ExitStack() as stack:
        yield start


def address(port, password=PASSWORD):
    return f"rtsp://admin:{password}@127.0.0.1:{port}/camera"


@pytest.mark.long
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_two_cameras_go_on_while_one_restarts_and_a_signal_ends_cleanly(start_camera, spot_artifact, tmp_path, ending):
    (first, port), (_, other_port) = start_camera(), start_camera()
    command = [Path(sys.executable).with_name("pconv-edge"), "predict", spot_artifact, address(port)]
    command += [address(other_port), "--draw", tmp_path / "drawn" / "out.mp4"]
    lines = []

    def read_five_of(wanted_port, since):
        count, deadline = 0, time.time() + 120
        while count < 5:
            lines.append(line := json.loads(process.stdout.readline()))
            count += f":{wanted_port}/" in line["source"] and line["capture_time"] > since
            assert time.time() < deadline

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            for one in port, other_port:
                read_five_of(one, since=0)
            first.kill()
            first.wait()
            read_five_of(other_port, since=time.time() + 0.5)
            start_camera(port)
            read_five_of(port, since=time.time())
            process.send_signal(ending)
            lines += map(json.loads, process.stdout)
            said = process.stderr.read()
            assert process.wait() == 130
        finally:
            process.kill()

    name = f"rtsp://***@127.0.0.1:{port}/camera"
    own = [line for line in lines if line["source"] == name]
    assert [line["frame"] - line["dropped"] for line in own] == list(range(len(own)))
    assert own[-1]["detections"]
    assert [line.split()[1] for line in said.splitlines() if line.startswith(f"{name} ")] == ["was", "is"]
    assert len(said.splitlines()) == 4  # lost, back, and each camera's counts
    assert "horse" not in said + str(lines) + str(list(tmp_path.rglob("*")))
    drawn = cv2.VideoCapture(str(tmp_path / "drawn" / "out-1.mp4")).get(cv2.CAP_PROP_FRAME_COUNT)
    assert drawn - len(own) in (0, 1)  # the signal may fall between a frame's picture and its line


@pytest.mark.long
def test_a_wrong_password_or_a_slip_is_an_error_that_does_not_repeat_it(start_camera, spot_artifact):
    url = address(start_camera()[1], "wrong-horse")
    for arguments in (spot_artifact, url), (url, spot_artifact), (spot_artifact, url.replace("rtsp:", "rtsp")):
        done = cli("predict", *arguments, expect=2, env={"OPENCV_FFMPEG_DEBUG": "1", "OPENCV_LOG_LEVEL": "INFO"})
        assert "127.0.0.1" in done.stderr
        assert "horse" not in done.stdout + done.stderr


@pytest.fixture
def served(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def write_clip(path):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 64), isColor=False)
    for _ in range(200):
        video.write(spot_frame((2, 3)))
    video.release()
    return path


def test_ffmpeg_quotes_no_password_after_a_file_was_opened(spot_artifact, served, tmp_path):
    (tmp_path / "a.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ngone.ts\n#EXT-X-ENDLIST\n")
    url = f"{served}/a.m3u8".replace("://", "://admin:horse@")
    for arguments in ("predict", spot_artifact, write_clip(tmp_path / "clip.avi"), url), (url,):
        done = cli(*arguments, expect=2, env={"OPENCV_FFMPEG_LOGLEVEL": "32"})
        assert "horse" not in done.stdout + done.stderr


def test_a_camera_that_is_late_does_not_stop_the_other_and_a_video_plays_in_real_time(spot_artifact, served, tmp_path):
    cv2.imwrite(str(tmp_path / "early.png"), spot_frame())
    times = []
    for one in api.predict(spot_artifact, [f"{served}/early.png", f"{served}/late.png"], draw=tmp_path / "out.mp4"):
        if "late" in one.source:
            break
        times.append(one.capture_time)
        if len(times) == 6:
            shutil.copy(tmp_path / "early.png", tmp_path / "late.png")
    assert stated_fps(tmp_path / "out-1.mp4") == pytest.approx((len(times) - 1) / (times[-1] - times[0]), rel=0.1)
    assert len(list(read_video(tmp_path / "out-1.mp4"))) == len(times)


def test_a_video_file_over_http_is_read_whole_and_once(spot_artifact, served, tmp_path):
    content = write_clip(tmp_path / "clip.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(content[: len(content) // 2])
    predictions = list(api.predict(spot_artifact, f"{served}/clip.avi?token=horse"))
    for name, cause in ("absent", "no frames"), ("cut", "of the 200"):
        with pytest.raises(PconvEdgeError, match=cause):
            list(api.predict(spot_artifact, f"{served}/{name}.avi"))
    assert [(one.frame, len(one.detections)) for one in predictions] == [(number, 1) for number in range(200)]
    assert predictions[0].source == f"{served}/clip.avi?token=***"


@pytest.mark.long
def test_a_program_that_never_closes_its_stream_still_ends_and_gets_its_video(start_camera, spot_artifact, tmp_path):
    program = "import sys; from pconv_edge import api; kept = api.predict(*sys.argv[1:3], draw=sys.argv[3]); next(kept)"
    arguments = spot_artifact, address(start_camera()[1]), tmp_path / "out.mp4"
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")
    assert cv2.VideoCapture(str(tmp_path / "out.mp4")).read()[0]
