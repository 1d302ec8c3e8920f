import os
import pickle
import shutil
import tempfile

import pytest
from filelock import FileLock
from hypothesis import settings

from pconv_edge.benchmarks.results import Results
from pconv_edge.packages import NO_TELEMETRY

pytest.register_assert_rewrite("tests.graphs", "tests.support")
from tests.support import BRIEF, RELEASED, cli, write_sky, write_spot_artifact, write_spot_dataset  # noqa: E402

_ultralytics_settings = tempfile.TemporaryDirectory()
os.environ.update(NO_TELEMETRY, YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=_ultralytics_settings.name)
os.environ["GOMP_SPINCOUNT"] = "1000"  # two tests run at once, and torch's spinning threads would starve the other

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Files with long tests start first, so that the short ones fill the end and both workers finish together."""
    first = {item.path for item in items if item.get_closest_marker("long")}
    items.sort(key=lambda item: item.path not in first)


@pytest.fixture
def spot_artifact(tmp_path):
    return write_spot_artifact(tmp_path / "out" / "artifacts" / "onnx-fp32")


@pytest.fixture
def spot_dataset(tmp_path):
    return write_spot_dataset(tmp_path / "data")


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "my folder")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The finished demo's process and folder. Tests that change the folder use `demo_copy`."""
    base = tmp_path_factory.getbasetemp()
    here = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"  # the workers share one
    with FileLock(here.with_suffix(".lock")):
        if not (record := here / "process.pickle").exists():
            here.mkdir(exist_ok=True)
            # A training fork in the working directory must not be imported, by us or by our workers.
            (here / "ultralytics.py").write_text("raise SystemExit('the fork was imported')")
            record.write_bytes(pickle.dumps(cli("demo", cwd=here)))
    return pickle.loads(record.read_bytes()), here / "pconv-edge-demo"


@pytest.fixture
def demo_copy(demo, tmp_path):
    return shutil.copytree(demo[1], tmp_path / "copy of 演示")


@pytest.fixture(scope="session")
def spot_results(tmp_path_factory):
    """A real run, from which tests/results.py makes others. Do not change it."""
    folder = tmp_path_factory.mktemp("spot")
    write_spot_artifact(folder / "artifacts" / "onnx-fp32")
    cli("bench", folder, "--data", write_sky(folder / "data"), "--threads", "1", *BRIEF)
    return Results.read(folder / "results.json")
