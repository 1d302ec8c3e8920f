import tomli
from packaging.requirements import Requirement

from pconv_edge import packages
from tests.support import ROOT


def test_a_venvs_package_hides_the_systems(tmp_path, monkeypatch):
    for place, version in ("system", "1.0"), ("venv", "2.0"):
        (folder := tmp_path / place / f"engine-{version}.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: engine\nVersion: {version}\n")
        monkeypatch.syspath_prepend(tmp_path / place)
    assert packages.versions("engine", "absent") == {"engine": "2.0"}


def test_an_install_on_a_jetson_keeps_jetpacks_opencv_and_numpy_1():
    declared = map(Requirement, tomli.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    jetson = {"platform_release": "5.15.148-tegra", "python_version": "3.10"}
    wanted = [one for one in declared if not one.marker or one.marker.evaluate(jetson)]
    assert not any("opencv" in one.name for one in wanted)
    assert not all("2.0" in one.specifier for one in wanted if one.name == "numpy")


def test_a_runners_own_environment_gets_opencv_and_an_extra_only_its_own_packages():
    assert any("opencv" in one for one in packages.requirements())
    assert [Requirement(one).name for one in packages.requirements("ncnn")] == ["ncnn"]
    assert [Requirement(one).name for one in packages.requirements("rknn")] == ["rknn-toolkit-lite2"]
