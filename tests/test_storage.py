import pytest

from pconv_edge.storage import locked, staged
from tests.data.refusal import refused


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def publish(folder, text, fail=False):
    with staged(folder, "index") as scratch:
        (scratch / "index").write_text(text)
        (scratch / "model").write_text(text)
        if fail:
            raise OSError("disk full")


def test_failed_work_leaves_the_earlier_result_whole(tmp_path):
    publish(tmp_path / "artifact", "old")
    with pytest.raises(OSError, match="disk full"):
        publish(tmp_path / "artifact", "new", fail=True)
    assert contents(tmp_path / "artifact") == {"index": "old", "model": "old"}
    assert [path.name for path in tmp_path.iterdir()] == ["artifact"]


def test_publishing_again_keeps_the_users_own_files(tmp_path):
    publish(tmp_path / "artifact", "old")
    (tmp_path / "artifact" / "notes").write_text("mine")
    publish(tmp_path / "artifact", "new")
    assert contents(tmp_path / "artifact") == {"index": "new", "model": "new", "notes": "mine"}


def test_a_folder_takes_one_run_at_a_time(tmp_path):
    with locked(tmp_path), refused(tmp_path), locked(tmp_path):
        pass
