"""What shrinking large frames costs, and what to do about it."""

from pconv_edge.benchmarks.accuracy.shrinking import Shrinking
from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.recommendation import Option
from pconv_edge.wording import plural


def about_tiles(option: Option) -> list[str]:
    """For the first screen, of an artifact that is recommended with tiles."""
    if not option.measurement.tiled:
        return []
    how = f"Run {option.measurement.artifact} with tiles: tile=True for Detector.load, or --tile for predict."
    return [how, *cost_of_shrinking(option.run, advice="You could instead")]


def cost_of_shrinking(results: Results, advice: str = "Use tiles, or") -> list[str]:
    """Nothing unless it costs targets."""
    shrunk = results.shrinking
    if shrunk is None or not shrunk.costs_targets:
        return []
    height, width = shrunk.frame_size
    doubt = " Only labels can tell whether the others are real targets." if shrunk.targets is None else ""
    return [
        f"Shrinking the frames costs targets. {_counts(shrunk)}{doubt} "
        f"{advice} export with a larger --imgsz, such as {height}x{width}, which may be faster than tiles."
    ]


def tile_caveats(results: Results) -> list[str]:
    shrunk, lines = results.shrinking, list[str]()
    tiled = [one for one in results.measurements if one.tiled]
    if shrunk and not shrunk.costs_targets:
        lines.append(f"Shrinking the frames was not seen to cost targets. {_counts(shrunk)}")
    if results.settings.tile and not tiled:
        lines.append(
            "Tiles were not measured. They need an artifact that runs here, and --data with frames that are larger "
            "than its input."
        )
    if tiled and not any(one.is_reference and one.name == results.tiled_reference for one in results.measurements):
        lines.append(
            f"The trained model cannot run here, so with tiles {results.tiled_reference} stands for the reference. "
            "Export verified it against that model."
            if results.tiled_reference
            else "Neither the trained model nor an FP32 artifact runs here, so the drift with tiles is unknown."
        )
    return lines


def _counts(shrunk: Shrinking) -> str:
    height, width = shrunk.frame_size
    start = f"On {plural(shrunk.frames, 'frame')} of about {height}×{width}, shrunk {shrunk.times:.1f} times, the model"
    if shrunk.targets is None:
        return f"{start} makes {plural(shrunk.found_shrunk, 'detection')}, and in tiles {shrunk.found_in_tiles}."
    return f"{start} finds {shrunk.found_shrunk} of {shrunk.targets} targets, and in tiles {shrunk.found_in_tiles}."
