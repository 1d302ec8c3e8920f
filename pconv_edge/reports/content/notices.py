"""What must be read before any result, because it may make the results worthless."""

import shlex
from collections.abc import Iterable

from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.evidence import is_on_target
from pconv_edge.decisions.rebuild import rebuild_of


def notices(results: Results, is_off_target: bool, others: Iterable[Results] = ()) -> list[str]:
    """A model that reaches its training accuracy in one of the `others`, at another input size, is rebuilt right."""
    rebuild, target = rebuild_of(results), results.target
    lines = []
    if target and is_off_target:
        lines.append(
            f"No {target.name} was measured. The timings are those of {results.machine.host} "
            f"({results.machine.hardware}), so the artifacts are ranked by accuracy only. {_how_to_measure(results)}"
        )
    elif target and not is_on_target(results.model_copy(update={"over_ssh": False})) and results.over_ssh:
        lines.append(f"{results.machine.host} does not look like the {target.name} that this was exported for.")
    twins = (run for run in others if run.model and results.model and run.model.model_id == results.model.model_id)
    is_confirmed = any(one.is_confirmed for one in map(rebuild_of, twins) if one)
    return [*lines, rebuild.text] if rebuild and rebuild.falls_short and not is_confirmed else lines


def _how_to_measure(results: Results) -> str:
    assert results.target
    if not results.target.has_runner:
        return "To measure the board, take the command that `pconv-edge export` printed and run it there."
    command = ["pconv-edge", "bench", str(results.folder or results.name)]
    command += ["--data", results.frames.dataset] if results.frames.dataset else []
    command += ["--device", results.target.device] if results.target.device else []
    return f"To measure the board, run this with its SSH name as HOST: {shlex.join([*command, '--host', 'HOST'])}"
