"""Make the reference: the captured, unfused model, and its detections on the frames to be measured."""

from pathlib import Path

import numpy as np
import torch
from torch.export import ExportedProgram

from pconv_edge.artifacts.manifest import MANIFEST, Manifest
from pconv_edge.artifacts.model_summary import MODEL_SUMMARY
from pconv_edge.artifacts.output_folder import whole_manifest
from pconv_edge.artifacts.spec import REFERENCE_FORMAT, Precision
from pconv_edge.data.frames import Frame, read_frame
from pconv_edge.data.scenes import write_unlabelled_scenes
from pconv_edge.errors import InputError, naming, summarise
from pconv_edge.export.graph.capture import CameraNetwork, blank_frame, capture
from pconv_edge.export.graph.nodes import editable, location_of
from pconv_edge.export.inspection.manifest_fields import describe_input, describe_output, describe_source
from pconv_edge.export.inspection.model_summary import summarise_model
from pconv_edge.export.jobs import ReferenceJob
from pconv_edge.models.checkpoint import open_checkpoint
from pconv_edge.progress import Progress
from pconv_edge.runtimes import reference
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.preprocess import Letterbox
from pconv_edge.runtimes.verification import verify
from pconv_edge.storage import staged

PLAIN_PROBES = 2
TINT = (1.0, 0.8, 0.6)


def build_reference(job: ReferenceJob, progress: Progress) -> Manifest:
    request, dataset, folder = job.request, job.dataset, job.folder
    progress.update("Opening the checkpoint")
    checkpoint = open_checkpoint(request.checkpoint, request.nms_free, request.code, request.model_yaml, request.size)
    shown = dataset and dataset.for_model(checkpoint.classes)
    manifest = Manifest(
        format=REFERENCE_FORMAT,
        precision=Precision.fp32,
        source=describe_source(checkpoint, request),
        classes=checkpoint.classes,
        input=describe_input(checkpoint, request),
        output=describe_output(checkpoint),
        tools=request.tools(),
        key=request.reference_key(),
        model_file="model.pt2",
    )
    network = CameraNetwork(checkpoint.network, checkpoint.channels, manifest.input)
    earlier = whole_manifest(folder)
    detections = dict(reference.StoredDetections(folder)) if earlier and earlier.key == manifest.key else {}

    with staged(folder, MANIFEST) as scratch:
        progress.update("Capturing the network")
        program = _capture_whole(network, manifest)
        torch.export.save(program, scratch / manifest.model_file)

        # Stored, not generated again by `bench`: another NumPy or OpenCV could change a pixel.
        scenes = write_unlabelled_scenes(scratch, manifest.input.height, manifest.input.width)
        frames = [read_frame(sample.image) for sample in (dataset or scenes).spread(PLAIN_PROBES)]
        # This one fills the input and has unequal channels, so faults at the border or in channel order show.
        frames.append((read_frame(scenes.samples[-1].image)[..., None] * TINT).astype(np.uint8))
        probes = write_probes(scratch, network, manifest, frames)
        summary = summarise_model(network, checkpoint, editable(program), manifest.input, shown or scenes)
        summary.model_copy(update={"key": dataset and dataset.showcase_key}).write(scratch / MODEL_SUMMARY)

        detector = Detector(scratch, manifest, conf=reference.LOWEST_CONF)
        verification = verify(detector, probes)
        unanswered = {s.sha256: s for s in scenes.samples + job.samples if s.sha256 not in detections}
        for sample in progress.track("Running the reference", list(unanswered.values())):
            frame = read_frame(sample.image)
            with naming(sample.image):
                detections[sample.sha256] = detector(frame)
        reference.write_detections(scratch, detections)
        return manifest.seal(scratch, verification)


def _capture_whole(network: CameraNetwork, manifest: Manifest) -> ExportedProgram:
    try:
        program = capture(network, blank_frame(manifest.input))
    except Exception as error:  # torch reports what it cannot trace with many types
        raise InputError(
            f"torch.export cannot capture {manifest.source.name} ({summarise(error)}). A layer whose steps or shapes "
            "depend on its input's values cannot be exported; write it without such a branch."
        ) from None
    for node in program.graph.nodes:
        if getattr(node.target, "namespace", "aten") != "aten":
            raise InputError(
                f"Layer {location_of(node)} uses the operator {node.target}, which is not one of torch's own, so no "
                "format takes it. Replace that layer, as with a plain convolution, and train again."
            )
    return program


def write_probes(
    folder: Path, network: torch.nn.Module, manifest: Manifest, frames: list[Frame]
) -> list[reference.Probe]:
    letterbox, probes = Letterbox(manifest.input), []
    for index, frame in enumerate(frames):
        letterbox.fill(frame)
        outputs = [output[0].numpy() for output in network(torch.from_numpy(letterbox.tensor))]
        probes.append(reference.Probe(frame, manifest.output.by_level(outputs)))
        reference.write_probe(folder, index, probes[-1])
    return probes
