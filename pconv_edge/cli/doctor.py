from collections.abc import Sequence
from functools import partial
from importlib import import_module

from pconv_edge import packages
from pconv_edge.benchmarks.machine import describe_machine
from pconv_edge.cli.output import say, show_progress
from pconv_edge.errors import PconvEdgeError
from pconv_edge.export.formats import CAPTURE_MODULES, FORMATS
from pconv_edge.progress import Progress
from pconv_edge.reports import deployment
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.engines import ENGINES
from pconv_edge.worker import run_isolated


def doctor() -> None:
    """Show what runs here, and how to add the rest."""
    machine = describe_machine()
    say(f"pconv-edge {packages.own_version()}, Python {machine.python}, {machine.system}")
    say(f"{machine.board or machine.cpu or machine.architecture}, default threads: {default_threads()}\n")

    # Each job: why it cannot be done, the modules that must import, and the extra that brings them.
    jobs: dict[str, tuple[str | None, Sequence[str], str]] = {}
    for name, engine in ENGINES.items():
        if name not in ("rknn-simulator", "hailo"):  # the first comes with `export rknn`, and the second never runs
            jobs[f"run {name}"] = engine.why_missing(), engine.installed_modules()[:1], engine.extra
    no_capture = packages.why_missing(CAPTURE_MODULES, "export")
    jobs["open checkpoints"] = no_capture, CAPTURE_MODULES, "export"
    for name, entry in FORMATS.items():
        missing = "it needs what opens checkpoints, above" if no_capture else entry.why_missing()
        jobs[f"export {name}"] = missing, entry.modules, entry.extra
    jobs["write reports"] = packages.why_missing(deployment.MODULES, "report"), deployment.MODULES, "report"

    with show_progress() as progress:
        progress.update("Importing each package")
        states = {job: _state(*needs) for job, needs in jobs.items()}
    for job, (works, detail) in states.items():
        say(f"{'yes' if works else 'no':<4}{job:<18}{detail}", "" if works else "yellow")


def _state(missing: str | None, modules: Sequence[str], extra: str) -> tuple[bool, str]:
    if missing:
        return False, missing
    try:
        return True, run_isolated(partial(import_all, modules), Progress()) if modules else ""
    except PconvEdgeError as error:
        return False, f"it is installed but does not load ({error}). Run: {packages.install_command(extra)} --upgrade"


def import_all(modules: Sequence[str], progress: Progress) -> str:
    """Being installed is not enough: a wheel for another NumPy or CPU fails, or crashes, on import."""
    return ", ".join(f"{name} {getattr(import_module(name), '__version__', '')}".strip() for name in modules)
