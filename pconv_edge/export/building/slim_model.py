"""Make the slim torch model, which slim artifacts are then made from as the others are from the reference."""

import shutil
from pathlib import Path

from pconv_edge.artifacts.manifest import MANIFEST, Manifest, read_manifest
from pconv_edge.artifacts.slimming import Slimming
from pconv_edge.data.dataset import spread
from pconv_edge.data.detections import Targets
from pconv_edge.data.frames import read_frame
from pconv_edge.export.building.reference import write_probes
from pconv_edge.export.graph.cost import multiply_adds
from pconv_edge.export.jobs import SlimmingJob
from pconv_edge.export.slimming.batches import Batches, takes_crops
from pconv_edge.export.slimming.check import SlimCheck
from pconv_edge.export.slimming.search import Round, Search
from pconv_edge.export.slimming.student import Student
from pconv_edge.metrics.budget import describe_miss
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import DEFAULT_CONF, Detector
from pconv_edge.runtimes.preprocess import Letterbox
from pconv_edge.runtimes.reference import StoredDetections, read_probes, write_detections
from pconv_edge.runtimes.verification import verify
from pconv_edge.storage import staged

MOST_FRAME_BYTES = 600e6  # the training frames are held in memory
LEAST_SAVING = 0.05  # of the multiply-adds


def build_slim_model(job: SlimmingJob, progress: Progress) -> Manifest | str:
    """Its manifest, or why none was made."""
    reference = read_manifest(job.reference)
    whole = Student.of_reference(job.reference / reference.model_file, reference.output, job.passes)
    check = SlimCheck(job.frames.held_out, job.reference, job.max_drop, progress)
    search = Search(whole, reference, _batches(job, whole, reference), check, _rounds_folder(job), progress)
    rounds = list(search.rounds())
    best = next((one for one in reversed(rounds) if one.holds), None)
    if best:
        student = Student.load(search.folder / best.model_file, whole.with_levels(best.strides).head)
        if _work_of(student) <= (1 - LEAST_SAVING) * _work_of(whole):
            manifest = _publish(job, search, best, student)
            shutil.rmtree(search.folder.parent)
            return manifest
    return _why_none(rounds)


def _rounds_folder(job: SlimmingJob) -> Path:
    """It keeps the finished rounds of this very job, and of no other."""
    folder = job.folder.with_name(".slimming-rounds") / job.key[:24]
    if not folder.is_dir():
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.mkdir(parents=True)
    return folder


def _batches(job: SlimmingJob, whole: Student, reference: Manifest) -> Batches:
    letterbox, stored, frames = Letterbox(reference.input), StoredDetections(job.reference), []
    for sample in spread(job.frames.training.samples, int(MOST_FRAME_BYTES / letterbox.tensor.size)):
        placement = letterbox.fill(read_frame(sample.image))
        found = stored[sample.sha256].above(DEFAULT_CONF / 2)
        frames.append((letterbox.tensor[0].copy(), Targets(placement.to_input(found.boxes), found.classes)))
    return Batches(frames, reference.input, takes_crops(whole, reference.input))


def _work_of(student: Student) -> int:
    return sum(map(multiply_adds, student.network.graph.nodes))


def _publish(job: SlimmingJob, search: Search, best: Round, student: Student) -> Manifest:
    reference, check = search.reference, search.check
    found = check.detect_all("Slimming: scoring each class", search.detector(student, best.number))
    slimming = Slimming(
        key=job.key,
        multiply_adds_kept=_work_of(student) / _work_of(search.whole),
        dropped_strides=[stride for stride in reference.output.strides if stride not in best.strides],
        trained_on=[sample.sha256 for sample in job.frames.training.samples],
        target_sizes_px=check.target_sizes(),
        condition_losses=best.condition_losses,
        class_losses={name: check.class_loss(found, label) for label, name in enumerate(reference.classes)},
    )
    changed = {"slim": True, "output": student.head, "key": job.key, "budget": best.budget, "slimming": slimming}
    manifest = reference.model_copy(update=changed)
    with staged(job.folder, MANIFEST) as scratch:
        shutil.copyfile(search.folder / best.model_file, scratch / manifest.model_file)
        probes = write_probes(scratch, student.network, manifest, [one.frame for one in read_probes(job.reference)])
        write_detections(scratch, check.expected_in_views)
        return manifest.seal(scratch, verify(Detector(scratch, manifest), probes))


def _why_none(rounds: list[Round]) -> str:
    missed = max((one for one in rounds if not one.holds), key=lambda one: one.time, default=None)
    if missed is None:
        return "the model has no head level, block or group of channels that can be removed."
    misses = [describe_miss(line.metric, line.loss, line.allowed_loss) for line in missed.budget.lines if not line.held]
    why = " and ".join(misses) or "may lose more than that on other frames, or on zoomed, dimmed or noisier ones"
    return (
        f"no smaller model holds the accuracy budget; the largest that was tried {why}. "
        "Give it more frames, or raise --max-drop."
    )
