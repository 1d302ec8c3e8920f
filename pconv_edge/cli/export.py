import typer

from pconv_edge.benchmarks.evaluation import reference_map50
from pconv_edge.cli import options
from pconv_edge.cli.output import say, show_progress
from pconv_edge.data.calibration import CalibrationFrames
from pconv_edge.data.dataset import Dataset, load_dataset
from pconv_edge.decisions.evidence import has_enough_labels
from pconv_edge.decisions.rebuild import judge_rebuild
from pconv_edge.export import pipeline
from pconv_edge.export.options import Head, Reparam
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP
from pconv_edge.reports.deployment import withdraw_report
from pconv_edge.runtimes.output_folder import ExportRecord, OutputFolder, whole_manifest


def export(
    checkpoint: options.Checkpoint,
    out: options.Out,
    data: options.Data = None,
    imgsz: options.Size = None,
    target: options.Target = None,
    formats: options.Formats = None,
    precisions: options.Precisions = None,
    calib: options.Calib = None,
    max_drop: options.MaxDrop = DEFAULT_MAX_DROP,
    nms_free: options.NmsFree = False,
    gray: options.Gray = False,
    reparam: options.ReparamChoice = Reparam.auto,
    head: options.HeadChoice = Head.auto,
    code: options.Code = None,
    model_yaml: options.ModelYaml = None,
    scale: options.ScaleChoice = None,
    config: options.Config = None,
) -> None:
    """Turn a checkpoint into verified artifacts.

    With --data, the reference's detections on those frames are stored too, so that a machine
    without torch can measure drift.
    """
    model = options.model_request(checkpoint, imgsz, nms_free, gray, reparam, head, code, model_yaml, scale)
    request = options.with_artifacts(model, formats, precisions, bool(data), calib, max_drop, target)
    folder, dataset = OutputFolder(out), load_dataset(data) if data else None
    frames = pipeline.prepare(request, dataset)
    with folder.claimed():
        record = export_into(folder, request, dataset, frames)
    reference = folder.read_reference()
    assert reference
    can_judge = dataset and reference.source.training_map50 is not None and has_enough_labels(dataset)
    rebuild = judge_rebuild(
        reference.source, reference_map50(folder.reference, dataset) if dataset and can_judge else None
    )
    say(rebuild.text, "bold yellow" if rebuild.falls_short else "")
    for outcome in record.outcomes:
        if outcome.status == "ok":
            say(f"Artifact: {folder.artifact(outcome.artifact)}")
    raise typer.Exit(int(record.failed))


def export_into(
    folder: OutputFolder, request: ExportRequest, dataset: Dataset | None, frames: CalibrationFrames | None
) -> ExportRecord:
    """A report in the folder goes once an artifact that it may recommend has been replaced."""
    before = _contents(folder)
    try:
        with show_progress() as progress:
            return pipeline.export(request, dataset, frames, folder, progress)
    finally:
        if not before <= _contents(folder) and withdraw_report(folder.root):
            say(f"The report in {folder.root} was of the earlier artifacts, and has been removed.")


def _contents(folder: OutputFolder) -> set[str]:
    artifacts = filter(None, map(whole_manifest, folder.artifacts(may_be_none=True)))
    reference = whole_manifest(folder.reference)
    return {manifest.fingerprint for manifest in artifacts} | ({reference.model_id} if reference else set())
