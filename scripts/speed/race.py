"""Race pconv-edge against stock Ultralytics, or against itself with fewer rewrites. See docs/speed.md.

Prints Markdown tables, and exits with 1 if any two sides' FP32 detections differ.
"""

import argparse
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from cases import Case
from entrants import Record, race

from pconv_edge.api.parsing import parse_size
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.artifacts.spec import ArtifactSpec, Precision
from pconv_edge.benchmarks.machine import describe_machine
from pconv_edge.data.dataset import load_dataset
from pconv_edge.export.formats import CPU_FORMATS
from pconv_edge.export.passes.options import HeadChoice, PassOptions, Reparam
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.accuracy import METRIC_TITLES
from pconv_edge.metrics.budget import allowed_drops

LOSSY_MODES = {"int8": (Precision.int8, False), "slim": (Precision.fp32, True), "slim-int8": (Precision.int8, True)}
STEPS = {
    "fold masks and BatchNorm": ("fold_masks", "fold_batchnorm"),
    "fold the input": ("fold_input", "pair_columns"),
    "crop kernels": ("merge_pairs", "crop_kernels"),
    "split crosses": ("split_crosses",),
    "join blades": ("join_blades", "share_blades"),
    "delay upsampling": ("delay_upsampling",),
    "fewer copies": ("unpack_attention", "split_filters", "rejoin_slices", "sum_concats"),
}


def against_peer(cases: list[Case], options: argparse.Namespace) -> bool:
    outs = [case.export("default", PassOptions()) for case in cases]
    header = "Peer, ms", "Ours, ms", "Speed-up", "Range", "Peak MB, peer / ours", "Start, s, peer / ours", "Detections"
    print_header("Model", "Engine", *header)
    speed_ups, remarks, agreed = [], [], True
    for case, out in zip(cases, outs, strict=True):
        for name in CPU_FORMATS:
            artifact = out.artifact(f"{name}-fp32")
            sides = ["peer", "peer-stock"] if name == "openvino" else ["peer"]
            runners = {side: case.peer(side, name, read_manifest(artifact), options.setup) for side in sides}
            records = race(runners | {"ours": case.ours(artifact)}, options.processes, options.rounds)
            ours, peer = records["ours"], records["peer"]
            speed_ups.append(ours.speed_up_over(peer))
            different = disagreements(ours, peer)
            agreed &= not different
            print_row(
                case.folder.name,
                name,
                *timing_columns(ours, peer),
                f"{peer.solo.peak_mb:.0f} / {ours.solo.peak_mb:.0f}",
                f"{peer.solo.start_s:.2f} / {ours.solo.start_s:.2f}",
                f"{different} DIFFER" if different else f"all {sum(map(len, peer.solo.detections))} agree",
            )
            if stock := records.get("peer-stock"):
                remarks.append(
                    f"{case.folder.name}, with the peer at OpenVINO's own precision: {ours.speed_up_over(stock):.2f}×;"
                    f" {disagreements(stock, peer)} detections differ from the peer's own in FP32."
                )
    print(f"\nGeometric mean: {geometric_mean(speed_ups):.2f}×", *remarks, sep="\n")
    return agreed


def lossy_against_peer(cases: list[Case], precision: Precision, slim: bool, options: argparse.Namespace) -> None:
    outs = [case.export("lossy", PassOptions(), precision, slim) for case in cases]
    kept = [f"{METRIC_TITLES[metric]}, peer / ours" for metric in allowed_drops(0)]
    print_header("Model", "Engine", "Peer, ms", "Ours, ms", "Speed-up", "Range", *kept, "Integer")
    speed_ups = []
    for case, out in zip(cases, outs, strict=True):
        reference = case.accuracy(case.ours(out.reference))
        for name in CPU_FORMATS:
            spec = ArtifactSpec(format=name, precision=precision, slim=slim, input_size=case.request.size or (1, 1))
            manifest = read_manifest(out.artifact(spec.name))
            integer_share = manifest.quantization.integer_share if manifest.quantization else 0
            runners = {
                "peer": case.peer("peer-stock" if precision.is_reduced else "peer", name, manifest, options.setup),
                "ours": case.ours(out.artifact(manifest.name)),
            }
            scored = [case.accuracy(runner) for runner in runners.values()]
            peer, ours = race(runners, options.processes, options.rounds).values()
            speed_ups.append(ours.speed_up_over(peer))
            shares = [" / ".join(f"{one[m] / reference[m]:.1%}" for one in scored) for m in allowed_drops(0)]
            print_row(
                case.folder.name,
                name,
                *timing_columns(ours, peer),
                *shares,
                f"{integer_share:.0%}",
            )
    print(f"\nGeometric mean: {geometric_mean(speed_ups):.2f}×")


def timing_columns(ours: Record, peer: Record) -> list[str]:
    each = ours.speed_ups_over(peer)
    speed_up = f"{ours.speed_up_over(peer):.2f}×"
    return [f"{peer.median_ms:.1f}", f"{ours.median_ms:.1f}", speed_up, f"{min(each):.2f}–{max(each):.2f}"]


def against_ourselves(case: Case, options: argparse.Namespace) -> bool:
    final = case.export("default", PassOptions())
    variants = {"never": PassOptions(reparam=Reparam.never), "always": PassOptions(reparam=Reparam.always)}
    if options.mode == "steps":
        variants = cumulative_steps(final)
    for label in variants:
        shutil.copytree(final.reference, OutputFolder(case.folder / label).reference, dirs_exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        outs = dict(zip(variants, pool.map(case.export, variants, variants.values()), strict=True))
    outs["+ sparse head" if options.mode == "steps" else "auto"] = final

    columns, agreed = [], True
    for name in CPU_FORMATS:
        runners = {label: case.ours(out.artifact(f"{name}-fp32")) for label, out in outs.items()}
        records = list(race(runners, options.processes, options.rounds).values())
        columns.append([f"{record.speed_up_over(records[0]):.2f}×" for record in records])
        agreed &= not any(disagreements(record, records[0]) for record in records)
    print_header(case.folder.name, *CPU_FORMATS)
    for row in zip(outs, *columns, strict=True):
        print_row(*row)
    return agreed


def cumulative_steps(final: OutputFolder) -> dict[str, PassOptions]:
    """From no rewrite to all but the sparse head, leaving out the steps that find nothing in this model."""
    used = {record.name for folder in final.artifacts() for record in read_manifest(folder).passes if record.rewrites}
    remaining = [name for names in STEPS.values() for name in names]
    variants = {"as captured": PassOptions(head=HeadChoice.dense, skipped=tuple(remaining))}
    for label, names in STEPS.items():
        remaining = [name for name in remaining if name not in names]
        if used.intersection(names):
            variants[f"+ {label}"] = PassOptions(head=HeadChoice.dense, skipped=tuple(remaining))
    return variants


def disagreements(one: Record, other: Record) -> int:
    """Detections of either side with no twin within 0.5 px and 0.01 score, apart from those on the threshold."""
    count = 0
    for frame in zip(one.solo.detections, other.solo.detections, strict=True):
        for rows, twins in frame, frame[::-1]:
            for row in rows:
                near = (np.abs(np.reshape(twins, (-1, 6)) - row) <= [0.5, 0.5, 0.5, 0.5, 0.01, 0]).all(axis=1)
                count += not near.any() and row[4] > 0.26
    return count


def print_header(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def print_row(*columns: str) -> None:
    print(f"| {' | '.join(columns)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["peer", *LOSSY_MODES, "steps", "reparam"])
    parser.add_argument("--case", nargs=3, action="append", required=True, metavar=("CHECKPOINT", "DATA", "HxW"))
    parser.add_argument("--setup", default="", help="a Python file that lets Ultralytics open the checkpoints")
    parser.add_argument("--gray", action="store_true")
    parser.add_argument("--processes", type=int, default=3, help="fresh sets of processes")
    parser.add_argument("--rounds", type=int, default=24, help="turns of each process")
    parser.add_argument("--out", type=Path, default=Path("out/race"))
    options = parser.parse_args()

    cases = [
        Case(
            ExportRequest(Path(checkpoint), parse_size(size), tuple(CPU_FORMATS), gray=options.gray),
            load_dataset(Path(data)),
            options.out / Path(checkpoint).stem,
        )
        for checkpoint, data, size in options.case
    ]
    if len({case.folder for case in cases}) < len(cases):
        parser.error("give the checkpoints different file names")
    machine = describe_machine()
    print(f"{machine.cpu}, {machine.cores} cores: {', '.join(machine.cpu_features)}")
    if options.mode in LOSSY_MODES:
        lossy_against_peer(cases, *LOSSY_MODES[options.mode], options)
        return
    if options.mode == "peer":
        agreed = against_peer(cases, options)
    else:
        agreed = all([against_ourselves(case, options) for case in cases])  # noqa: C419  (run every case)
    sys.exit(0 if agreed else "The detections differ.")


if __name__ == "__main__":
    main()
