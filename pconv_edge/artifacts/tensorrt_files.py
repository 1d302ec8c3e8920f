"""The files of a TensorRT drop-in beside its ONNX, and those that are built from them on the board."""

ENGINE_HEADER = "engine-header.bin"  # Ultralytics' metadata, which goes before the plan
DEEPSTREAM_MODEL = "deepstream/deepstream.onnx"
BUILT_ON_THE_BOARD = PLAN, ENGINE, DEEPSTREAM_ENGINE = "model.plan", "model.engine", "deepstream/deepstream.engine"
