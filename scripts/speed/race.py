"""Race pconv-edge against stock Ultralytics, or against itself with fewer rewrites. See docs/speed.md.

Prints Markdown tables, and exits with 1 if any two sides' FP32 detections differ.
"""

import argparse
import shutil
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from cases import PEER_FORMATS, Case
from entrants import Record, race

from pconv_edge.api.parsing import parse_size
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.artifacts.spec import Precision
from pconv_edge.benchmarks.machine import describe_machine
from pconv_edge.data.dataset import load_dataset
from pconv_edge.export.formats import DEFAULT_FORMATS
from pconv_edge.export.passes.options import HeadChoice, PassOptions, Reparam
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.accuracy import METRIC_TITLES
from pconv_edge.metrics.budget import allowed_drops

LEAST_KEPT = 0.98  # of mAP50, for an artifact to count as a side's fastest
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
        for name in options.formats:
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


def lossy_against_peer(cases: list[Case], slim: bool, options: argparse.Namespace) -> None:
    """All of a model's artifacts and all of the peer's take turns in one race, so that any two can be compared.

    They do not all fit in memory, so most are compared through an anchor. The fastest of each side then meet directly.
    """
    precisions = (Precision.fp32, Precision.bf16, Precision.int8) if slim else (Precision.int8,)
    outs = [case.export("lossy", PassOptions(), precisions, slim) for case in cases]
    kept = [f"{METRIC_TITLES[metric]}, peer / ours" for metric in allowed_drops(0)]
    print_header("Model", "Artifact", "Peer, ms", "Ours, ms", "Speed-up", "Range", *kept, "Integer", "Budget")
    speed_ups, remarks = defaultdict(list), []
    for case, out in zip(cases, outs, strict=True):
        made = (read_manifest(out.artifact(one.artifact)) for one in out.read_record().outcomes if one.status == "ok")
        manifests = {one.name: one for one in made if not one.spec.is_exact}
        held = {name for name, one in manifests.items() if one.budget and one.budget.held}
        rival = {name: f"the peer's {one.format}-{one.precision}" for name, one in manifests.items()}
        runners = {name: case.ours(out.artifact(name)) for name in manifests}
        for name, one in manifests.items():
            side = "peer-stock" if one.precision.is_reduced else "peer"
            runners[rival[name]] = case.peer(side, one.format, one, options.setup)
        reference = case.accuracy(case.ours(out.reference))
        shares = {
            name: {metric: value / reference[metric] for metric, value in case.accuracy(runner).items()}
            for name, runner in runners.items()
        }
        records = race(runners, options.processes, options.rounds)
        for name, one in manifests.items():
            ours, peer = records[name], records[rival[name]]
            speed_ups[name.removeprefix(f"{one.format}-")].append(ours.speed_up_over(peer))
            print_row(
                case.folder.name,
                name,
                *timing_columns(ours, peer),
                *(f"{shares[rival[name]][metric]:.1%} / {shares[name][metric]:.1%}" for metric in allowed_drops(0)),
                f"{one.quantization.integer_share if one.quantization else 0:.0%}",
                "held" if name in held else "OVER",
            )
        accurate = [name for name in records if shares[name]["map50"] >= LEAST_KEPT]
        accurate.sort(key=lambda name: next(iter(records.values())).speed_up_over(records[name]))
        our_best = next((name for name in accurate if name in held), None)
        if our_best and (their_best := next((name for name in accurate if name not in manifests), None)):
            final = race({name: runners[name] for name in (our_best, their_best)}, options.processes, options.rounds)
            speed_up = final[our_best].speed_up_over(final[their_best])
            remarks.append(f"{case.folder.name}, fastest of each side: {our_best} is {speed_up:.2f}× {their_best}.")
    means = (f"Geometric mean of {kind}: {geometric_mean(own):.2f}×" for kind, own in speed_ups.items())
    print("", *means, *remarks, sep="\n")


def drop_ins_against_peer(cases: list[Case], options: argparse.Namespace) -> bool:
    """Both sides run inside Ultralytics' `predict`. Each of the peer's exports meets its exact and its slim rival."""
    precisions = Precision.fp32, Precision.int8
    cases = [replace(case, request=replace(case.request, drop_in=True)) for case in cases]
    outs = [case.export("lossy", PassOptions(), precisions, slim=True) for case in cases]
    print_header(
        "Model", "Artifact", "Peer, ms", "Ours, ms", "Speed-up", "Range", "mAP50 kept, peer / ours", "Detections"
    )
    speed_ups, agreed = defaultdict(list), True
    for case, out in zip(cases, outs, strict=True):
        made = (read_manifest(out.artifact(one.artifact)) for one in out.read_record().outcomes if one.status == "ok")
        rivals = defaultdict(list)
        for one in (one for one in made if one.interface == "dropin"):
            rivals[one.format, one.precision].append(one)
        reference = case.accuracy(case.ours(out.reference))["map50"]
        for (name, precision), own in rivals.items():
            runners = {"peer": case.peer("peer-stock" if precision.is_reduced else "peer", name, own[0], options.setup)}
            runners |= {one.name: case.in_yolo(out.artifact(one.name)) for one in own}
            kept = {side: case.accuracy(runner)["map50"] / reference for side, runner in runners.items()}
            for one in own:
                records = race({side: runners[side] for side in ("peer", one.name)}, options.processes, options.rounds)
                peer, ours = records.values()
                speed_ups[one.name.removeprefix(f"{name}-")].append(ours.speed_up_over(peer))
                different = disagreements(ours, peer) if one.spec.is_exact else None
                agreed &= not different
                detections = "" if different is None else f"{different} DIFFER" if different else "all agree"
                shares = f"{kept['peer']:.1%} / {kept[one.name]:.1%}"
                print_row(case.folder.name, one.name, *timing_columns(ours, peer), shares, detections)
    print("", *(f"Geometric mean of {kind}: {geometric_mean(own):.2f}×" for kind, own in speed_ups.items()), sep="\n")
    return agreed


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
    for name in options.formats:
        runners = {label: case.ours(out.artifact(f"{name}-fp32")) for label, out in outs.items()}
        records = list(race(runners, options.processes, options.rounds).values())
        columns.append([f"{record.speed_up_over(records[0]):.2f}×" for record in records])
        agreed &= not any(disagreements(record, records[0]) for record in records)
    print_header(case.folder.name, *options.formats)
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
    parser.add_argument("mode", choices=["peer", "int8", "slim", "drop-in", "steps", "reparam"])
    parser.add_argument("--case", nargs=3, action="append", required=True, metavar=("CHECKPOINT", "DATA", "HxW"))
    parser.add_argument("--setup", default="", help="a Python file that lets Ultralytics open the checkpoints")
    parser.add_argument("--formats", nargs="+", choices=PEER_FORMATS, default=DEFAULT_FORMATS)
    parser.add_argument("--gray", action="store_true")
    parser.add_argument("--processes", type=int, default=3, help="fresh sets of processes")
    parser.add_argument("--rounds", type=int, default=24, help="turns of each process")
    parser.add_argument("--out", type=Path, default=Path("out/race"))
    options = parser.parse_args()

    cases = [
        Case(
            ExportRequest(Path(checkpoint), parse_size(size), tuple(options.formats), gray=options.gray),
            load_dataset(Path(data)),
            options.out / Path(checkpoint).stem,
        )
        for checkpoint, data, size in options.case
    ]
    if len({case.folder for case in cases}) < len(cases):
        parser.error("give the checkpoints different file names")
    machine = describe_machine()
    print(f"{machine.cpu}, {machine.cores} cores: {', '.join(machine.cpu_features)}")
    if options.mode in ("int8", "slim"):
        lossy_against_peer(cases, options.mode == "slim", options)
        return
    if options.mode == "drop-in":
        agreed = drop_ins_against_peer(cases, options)
    elif options.mode == "peer":
        agreed = against_peer(cases, options)
    else:
        agreed = all([against_ourselves(case, options) for case in cases])  # noqa: C419  (run every case)
    sys.exit(0 if agreed else "The detections differ.")


if __name__ == "__main__":
    main()
