"""Write the gate's comparison: Markdown, JUnit XML and JSON."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.reports.render.junit import as_junit
from pconv_edge.reports.render.markdown import comparison_as_markdown
from pconv_edge.sharing import Sharing
from pconv_edge.storage import check_replaceable, has_mark, write_atomically

IS_OURS: dict[str, Callable[[Path], bool]] = {
    "compare.md": partial(has_mark, mark=b"## pconv-edge"),
    "compare.xml": partial(has_mark, mark=b"pconv-edge compare"),
    "compare.json": Comparison.is_at,
}


def check_can_write_comparison(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, is_ours in IS_OURS.items():
        check_replaceable(folder / name, is_ours)


def withdraw_comparison(folder: Path) -> None:
    """An earlier verdict must not be taken for that of a run that ends without one."""
    for name, is_ours in IS_OURS.items():
        if (folder / name).is_file() and is_ours(folder / name):
            (folder / name).unlink()


def write_comparison(comparison: Comparison, folder: Path) -> list[Path]:
    """The files hold no path of this machine and no picture."""
    paths = [folder / name for name in IS_OURS]
    comparison = Comparison.model_validate_json(comparison.model_dump_json(context=Sharing()))
    write_atomically(paths[0], comparison_as_markdown(comparison).encode())
    write_atomically(paths[1], as_junit(comparison))
    comparison.write(paths[2])
    return paths
