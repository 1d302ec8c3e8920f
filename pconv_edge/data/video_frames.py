"""A video as a folder of frames, so that it can be scored, calibrated on and sent to a board like any other."""

import shutil
import tempfile
from pathlib import Path

from pconv_edge.data.frames import write_png
from pconv_edge.data.video import read_video
from pconv_edge.storage import cache_folder, hash_file

MOST_FRAMES = 1024
KEPT_VIDEOS = 4  # those used last


def frames_folder(video: Path) -> Path:
    """Every frame, or every second, fourth, … of a long video. Each file is named by its frame's number."""
    cache = cache_folder() / "videos"
    folder = cache / hash_file(video)[:24]
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache, prefix=".") as scratch:
            _write_frames(video, Path(scratch, "frames"))
            if not folder.is_dir():  # another run may have been faster
                Path(scratch, "frames").rename(folder)
    folder.touch()
    for unused in sorted(cache.glob("[!.]*"), key=lambda one: one.stat().st_mtime)[:-KEPT_VIDEOS]:
        shutil.rmtree(unused, ignore_errors=True)
    return folder


def _write_frames(video: Path, folder: Path) -> None:
    """A header's count of frames cannot be trusted, so the step doubles whenever there are too many."""
    written, step = list[Path](), 1
    for number, frame in enumerate(read_video(video)):
        if number % step == 0:
            written.append(folder / f"{number:08}.png")
            write_png(written[-1], frame)
        if len(written) > MOST_FRAMES:
            for path in written[1::2]:
                path.unlink()
            written, step = written[::2], 2 * step
