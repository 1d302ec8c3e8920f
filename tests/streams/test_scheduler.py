import threading
import time
from contextlib import closing
from itertools import count, islice

import numpy as np
import pytest

from pconv_edge.data.streams import Capture, Stream
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.runtimes.scheduler import detect_in_streams
from tests.support import wait_for


class Numbers(Stream):
    """Each frame is its own number. It gives them as fast as they are taken."""

    def __init__(self, is_live, total=None, error=None):
        self.is_live, self.total, self.error = is_live, total, error
        self.read, self.ended = 0, threading.Event()

    def captures(self, stop):
        try:
            for number in islice(count(), self.total):
                self.read += 1
                yield Capture(np.array(number), "numbers", number)
                time.sleep(0)
        finally:
            self.ended.set()
        if self.error:
            raise self.error


def unevenly(frame):
    time.sleep(0.001 * (frame % 3))
    return int(frame)


def test_a_file_keeps_every_frame_and_its_order_on_several_detectors():
    answers = list(detect_in_streams([Numbers(False, 100)], [unevenly] * 3))
    assert [(one.capture.number, one.found, one.dropped) for one in answers] == [(n, n, 0) for n in range(100)]


def test_a_live_stream_gives_its_newest_frame_and_counts_the_others():
    stream = Numbers(True, 100)
    answers = list(detect_in_streams([stream], [lambda frame: stream.ended.wait()]))
    assert len(answers) <= 2
    assert (answers[-1].capture.number, answers[-1].dropped) == (99, 100 - len(answers))


def test_no_stream_is_starved_and_closing_stops_them_all():
    streams = [Numbers(True), Numbers(True), Numbers(False)]
    with closing(detect_in_streams(streams, [lambda frame: time.sleep(0.003)])) as answers:
        served = np.bincount([one.stream for one in islice(answers, 90)], minlength=3)
    assert served.min() >= 15
    assert all(stream.ended.wait(30) for stream in streams)


def test_a_consumer_that_waits_holds_a_file_up():
    stream = Numbers(False)
    with closing(detect_in_streams([stream], [int, int])) as answers:
        next(answers)
        time.sleep(0.2)
        assert stream.read <= 7


def test_a_consumer_that_waits_gets_a_frame_from_after_its_wait():
    stream = Numbers(True)
    with closing(detect_in_streams([stream], [int])) as answers:
        later = next(answers).found + 100
        wait_for(lambda: stream.read > later + 1)
        assert next(answers).found >= later


def test_a_streams_error_follows_its_frames_and_a_detectors_names_the_source():
    found = []
    with pytest.raises(InputError, match="cut"):
        found.extend(one.found for one in detect_in_streams([Numbers(False, 20, InputError("cut"))], [unevenly] * 2))
    assert found == list(range(20))

    def broken(frame):
        raise PconvEdgeError("NaN")

    with pytest.raises(PconvEdgeError, match="NaN on numbers"):
        list(detect_in_streams([Numbers(True)], [broken]))
