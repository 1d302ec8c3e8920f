"""Provide the slim torch model, and build the slim artifacts from it."""

from dataclasses import replace

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.output_folder import ExportOutcome, whole_manifest
from pconv_edge.artifacts.spec import ArtifactSpec
from pconv_edge.data.slimming_frames import FEWEST_FRAMES, SlimmingFrames
from pconv_edge.errors import PconvEdgeError
from pconv_edge.export.jobs import SlimmingJob
from pconv_edge.export.schedule import Schedule
from pconv_edge.runtimes.reference import StoredDetections, with_targets
from pconv_edge.storage import hash_values
from pconv_edge.worker import run_isolated

FEWEST_HELD_OUT_WITH_TARGETS = 20
GIVE_MORE = "Give --data a dataset with a larger `train` split, or --calib a folder of frames. They need no labels."


def build_slim(schedule: Schedule, frames: SlimmingFrames | None, specs: list[ArtifactSpec]) -> list[ExportOutcome]:
    def skipped(reason: str) -> list[ExportOutcome]:
        schedule.progress.note(f"No slim artifact was made: {reason}")
        return [ExportOutcome(artifact=spec.name, status="skipped", reason=reason) for spec in specs]

    if frames is None or len(frames.samples) < FEWEST_FRAMES:
        count = len(frames.samples) if frames else 0
        return skipped(
            f"slimming needs {FEWEST_FRAMES} frames apart from those to be scored, and has {count}. {GIVE_MORE}"
        )
    if reason := _why_too_few_targets(frames, schedule):
        return skipped(reason)
    try:
        model = _slim_model(schedule, frames)
    except PconvEdgeError as error:
        return [schedule.not_made(spec, f"in slimming, {error}", is_failure=True) for spec in specs]
    if isinstance(model, str):
        return skipped(model)
    assert model.slimming
    schedule.progress.note(
        f"slim model: {model.slimming.multiply_adds_kept:.0%} of the multiply-adds are left. It holds its accuracy "
        f"budget on {frames.held_out.describe()}, with targets of {model.slimming.describe_sizes()}"
    )
    return replace(schedule, source=model, frames=frames.held_out).build_all(specs)


def _why_too_few_targets(frames: SlimmingFrames, schedule: Schedule) -> str | None:
    held_out = frames.held_out.dataset.samples
    useful = len(with_targets(held_out, StoredDetections(schedule.out.reference)))
    if useful < FEWEST_HELD_OUT_WITH_TARGETS:
        return (
            f"the model finds targets in only {useful} of the {len(held_out)} frames that were held out to judge "
            f"slimming, and {FEWEST_HELD_OUT_WITH_TARGETS} are needed. {GIVE_MORE}"
        )
    return None


def _slim_model(schedule: Schedule, frames: SlimmingFrames) -> Manifest | str:
    request, out = schedule.request, schedule.out
    passes = request.passes.model_dump(include={"reparam", "skipped"})  # the head is chosen for each artifact
    key = hash_values(schedule.source.key, frames.training.key, frames.held_out.dataset.key, request.max_drop, passes)
    if (manifest := whole_manifest(out.slim)) and manifest.key == key:
        return manifest
    schedule.progress.update("Slimming: loading torch")
    job = SlimmingJob(frames, request.passes, request.max_drop, key, out.reference, out.slim)
    return run_isolated(job, schedule.progress, out.log("slimming"))
