"""What the user must still run to finish an artifact whose compiler is on another machine."""

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.tensorrt_files import ENGINE, ENGINE_HEADER, PLAN
from pconv_edge.export.targets import Target

HAILO_COMMANDS = (
    "hailo parser onnx model.onnx --hw-arch hailo8l --har-path model.har -y",
    "hailo optimize model.har --hw-arch hailo8l --calib-set-path calibration.npy --model-script model.alls "
    "--output-har-path optimized.har",
    "hailo compiler optimized.har --hw-arch hailo8l",
)


def next_steps(manifest: Manifest, preset: Target | None) -> list[str]:
    if manifest.format == "hailo":
        where = "where Hailo's Dataflow Compiler is, in this artifact's folder, run these (unverified):"
        return [where, *(f"  {line}" for line in HAILO_COMMANDS), "for the 26 TOPS chip, write hailo8 for hailo8l"]
    if manifest.format != "tensorrt":
        return []
    command = preset.commands.get(manifest.precision) if preset else None
    if manifest.interface == "dropin" and command:
        command = f"{command.replace(ENGINE, PLAN)} && cat {ENGINE_HEADER} {PLAN} > {ENGINE}"
    elif manifest.interface == "dropin":
        command = "pconv-edge build-engine ."
    return [f"on the board, in this artifact's folder, run: {command}"] if command else []
