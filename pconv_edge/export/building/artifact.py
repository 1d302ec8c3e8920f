"""Make one artifact from the reference: run the passes, convert, reduce the precision, verify, publish."""

import pkgutil
from pathlib import Path

import torch

from pconv_edge.artifacts.manifest import MANIFEST, DriftSources, Manifest, Verification
from pconv_edge.artifacts.output_folder import readable_manifest
from pconv_edge.artifacts.tensorrt_files import BUILT_ON_THE_BOARD
from pconv_edge.data.dataset import Sample
from pconv_edge.errors import InputError, PconvEdgeError, summarise
from pconv_edge.export.building.exact import ExactGraph
from pconv_edge.export.building.faulty_operator import name_operator
from pconv_edge.export.building.faulty_pass import blame
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.jobs import ArtifactJob
from pconv_edge.export.quantization.calibration_set import CalibrationSet
from pconv_edge.export.quantization.half import reduce_to_half
from pconv_edge.export.quantization.search import reduce_to_integers
from pconv_edge.export.slimming.check import SlimCheck
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.reference import StoredDetections, with_targets
from pconv_edge.runtimes.verification import difference, expected_of, outputs_on, verify, verify_reduced
from pconv_edge.storage import staged


def build_artifact(job: ArtifactJob, progress: Progress) -> Manifest:
    torch.set_num_threads(job.threads)
    with staged(job.folder, MANIFEST) as scratch:
        graph, detector, verification = _build_in_fp32(job, scratch, progress)
        manifest, probes = graph.manifest, graph.conversion.probes
        rewritten = graph.in_torch()
        sources = DriftSources(
            rewrites=difference(rewritten, expected_of(probes), manifest.output).mean,
            conversion=difference(outputs_on(detector, probes), rewritten, manifest.output).mean,
            precision=0,
        )
        if manifest.precision.is_reduced:
            detector, verification = _reduce(job, graph, progress)
            manifest = detector.manifest
            both = difference(outputs_on(detector, probes), rewritten, manifest.output).mean
            sources.precision = max(both - sources.conversion, 0)
        if add_files := FORMATS[manifest.format].file_adder:
            pkgutil.resolve_name(add_files)(scratch, detector, probes, _frames_with_targets(job))
        sealed = manifest.model_copy(update={"drift_sources": sources}).seal(scratch, verification)
        _remove_outdated_engines(job.folder, sealed)
        return sealed


def _remove_outdated_engines(folder: Path, manifest: Manifest) -> None:
    """What our commands built from the graph that is being replaced would go on running the old model."""
    earlier = readable_manifest(folder)
    if earlier and earlier.format == "tensorrt" and earlier.files != manifest.files:
        for name in BUILT_ON_THE_BOARD:
            (folder / name).unlink(missing_ok=True)


def _build_in_fp32(job: ArtifactJob, scratch: Path, progress: Progress) -> tuple[ExactGraph, Detector, Verification]:
    try:
        progress.update(f"{job.planned.name}: running the passes")
        graph = ExactGraph.of(job.source, job.planned, job.passes, scratch)
        progress.update(f"{job.planned.name}: converting")
        detector = graph.convert()
        return graph, detector, verify(detector, graph.conversion.probes)
    except (InputError, OSError, MemoryError):
        raise  # no pass is at fault for these
    except Exception as error:
        cause = name_operator(job, progress) or f"{summarise(error).rstrip('.')}. {blame(job, progress)}"
        raise PconvEdgeError(cause) from error


def _reduce(job: ArtifactJob, graph: ExactGraph, progress: Progress) -> tuple[Detector, Verification]:
    conversion, planned = graph.conversion, graph.manifest
    frames = _calibration_set(job, progress)
    reduce = reduce_to_integers if planned.precision.is_integer else reduce_to_half
    detector, simulated = reduce(graph.network, planned, conversion, frames, progress)
    if compiler := FORMATS[planned.format].compiler:
        progress.update(f"{planned.name}: compiling")
        detector = conversion.open(pkgutil.resolve_name(compiler)(conversion.folder, detector.manifest))
    return detector, verify_reduced(detector, conversion.probes, simulated)


def _frames_with_targets(job: ArtifactJob) -> list[Sample]:
    return with_targets(job.frames.dataset.samples, StoredDetections(job.reference)) if job.frames else []


def _calibration_set(job: ArtifactJob, progress: Progress) -> CalibrationSet | None:
    """A slim artifact is judged as its torch model was, against the trained model, so that one budget covers both."""
    if job.frames and job.planned.slim:
        return SlimCheck(job.frames, job.reference, job.max_drop, progress, StoredDetections(job.source))
    return CalibrationSet(job.frames, job.reference, job.max_drop, progress) if job.frames else None
