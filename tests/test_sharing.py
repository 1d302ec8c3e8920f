import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pconv_edge.sharing import without_passwords, without_paths


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("bench /home/a/out --data=/mnt/x/data.yaml", "bench …/out --data=…/data.yaml"),
        ("it died (details in /home/a/out/logs/x.log)", "it died (details in …/x.log)"),
        ("../../home/a/data.yaml and ~/sets/b.yaml", "…/data.yaml and …/b.yaml"),
        (r"C:\Users\a\data.yaml", "…/data.yaml"),
        ("out/artifacts/onnx-fp32, a / b, and 1/2", "out/artifacts/onnx-fp32, a / b, and 1/2"),
    ],
)
def test_only_paths_that_leave_the_working_directory_are_cut(text, kept):
    assert without_paths(text) == kept


def test_a_folder_with_spaces_is_cut_too(tmp_path):
    (folder := tmp_path / "my secret" / "project x").mkdir(parents=True)
    assert without_paths(f"NaN on {folder}/1.png, see docs/ci.md") == "NaN on …/1.png, see docs/ci.md"


@given(st.lists(st.text("xy 目-_", min_size=1).map(lambda part: f"x{part}"), min_size=1))
def test_no_folder_of_a_commands_path_is_left(folders):
    kept = without_paths(shlex.join(["bench", "/" + "/".join([*folders, "out"]), "--data", "a/b"]))
    assert shlex.split(kept) == ["bench", "…/out", "--data", "a/b"]


@given(st.text(st.characters(codec="ascii", categories=["L", "N", "P", "S"]), max_size=12))
def test_no_part_of_a_password_is_left(middle):
    password = f"zq{middle}qz"
    assert without_passwords(f"rtsp://admin:{password}@cam:554/a") == "rtsp://***@cam:554/a"
    assert without_passwords(f"at admin:{password}@cam/a") == "at ***@cam/a"


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("http://cam/video.cgi?user=a&pwd=horse&rate=1", "http://cam/video.cgi?user=a&pwd=***&rate=1"),
        (
            'rtspsrc location=rtsp://a:horse@cam user-pw="a horse" ! appsink',
            "rtspsrc location=rtsp://***@cam user-pw=*** ! appsink",
        ),
        ("rtsp:/a:horse@cam is no artifact", "rtsp:/***@cam is no artifact"),
        ("onnx-fp32@cuda failed on pi@board: rtsp://cam:554/a", None),
    ],
)
def test_passwords_in_settings_are_hidden_and_other_text_stays(text, hidden):
    assert without_passwords(text) == (hidden or text)
