"""Build a TensorRT engine from an artifact's ONNX, for TensorRT 10 and 11, and keep it for the next time."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pconv_edge.artifacts.ultralytics_metadata import split_engine
from pconv_edge.errors import PconvEdgeError, VendorError
from pconv_edge.storage import cache_folder, hash_file, hash_values, write_atomically

KEPT_ENGINES = 48  # those used last. Both sides of a comparison of every kind of artifact fit


def cached_engine(trt: Any, logger: Any, runtime: Any, model: Path, gpu: object, dla_core: int | None) -> Any:
    """An engine fits one GPU and one TensorRT, so both are in its name, as are the settings in this file."""
    folder = cache_folder() / "tensorrt" / hash_values(gpu, trt.__version__)[:24]
    path = folder / f"{hash_values(hash_file(model), dla_core, hash_file(Path(__file__)))[:24]}.engine"
    if path.is_file() and (engine := runtime.deserialize_cuda_engine(path.read_bytes())) is not None:
        with suppress(OSError):  # the cache may be read-only
            path.touch()
        return engine
    plan = build_plan(trt, logger, model, dla_core, folder / "timing.cache")
    engine = runtime.deserialize_cuda_engine(plan)
    if engine is None:
        raise VendorError("TensorRT cannot load the engine that it has just built.")
    write_atomically(path, plan)
    for unused in sorted(folder.parent.glob("*/*.engine"), key=lambda one: one.stat().st_mtime)[:-KEPT_ENGINES]:
        unused.unlink(missing_ok=True)
    return engine


def stored_engine(runtime: Any, model: Path) -> Any:
    """One that Ultralytics built."""
    engine = runtime.deserialize_cuda_engine(split_engine(model.read_bytes())[1])
    if engine is None:
        raise VendorError("TensorRT cannot load this .engine. It runs only on the GPU and TensorRT that built it.")
    return engine


def build_plan(
    trt: Any,
    logger: Any,
    model: Path,
    dla_core: int | None,
    timings: Path,
    adjust: Callable[[Any], None] = lambda config: None,
) -> bytes:
    builder = trt.Builder(logger)
    config = builder.create_builder_config()
    # A strongly typed network computes in the file's own types, so it is what was verified. 10's DLA takes none.
    is_weak = dla_core is not None and hasattr(trt.BuilderFlag, "FP16")
    network = builder.create_network(0 if is_weak else 1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(model.read_bytes()):
        raise PconvEdgeError(f"TensorRT {trt.__version__} cannot read {model}: {parser.get_error(0)}")

    config.clear_flag(trt.BuilderFlag.TF32)  # on by default, and it keeps only 10 bits
    config.profiling_verbosity = trt.ProfilingVerbosity.DETAILED  # for each layer's precision and place
    if dla_core is not None:
        config.default_device_type, config.DLA_core = trt.DeviceType.DLA, dla_core
        config.set_flag(trt.BuilderFlag.GPU_FALLBACK)
    if is_weak:
        config.set_flag(trt.BuilderFlag.FP16)
    cache = config.create_timing_cache(timings.read_bytes() if timings.is_file() else b"")
    if cache is None or not config.set_timing_cache(cache, ignore_mismatch=False):
        cache = config.create_timing_cache(b"")  # it must outlive the build
        config.set_timing_cache(cache, ignore_mismatch=False)
    adjust(config)

    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise VendorError(f"TensorRT {trt.__version__} could not build {model}.")
    write_atomically(timings, bytes(config.get_timing_cache().serialize()))
    return bytes(plan)
