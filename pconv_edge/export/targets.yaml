# What --target picks. An option that the user gives comes first. Every ONNX graph has opset 17 and IR 8.
# `board` says which wheels `bundle` packs: those for the system's Python, processor and C library.
# `device` tells a measurement on that hardware from one on the workstation.

raspberry-pi:
  device: {name: Raspberry Pi, architectures: [aarch64], board: Raspberry Pi}
  formats: [ncnn, openvino, tflite, onnx]
  precisions: [fp32, fp16, int8]
  without: {openvino: [int8], tflite: [fp16], onnx: [fp16]} # on Arm, these engines would compute them in another
  board: {python: "3.11", machine: aarch64, glibc: 36}

hailo:
  device: {name: Hailo NPU, architectures: [aarch64, x86_64], device: hailo, has_runner: false}
  formats: [hailo]
  precisions: [fp32]

x86:
  device: {name: x86 computer, architectures: [x86_64, AMD64]}
  formats: [openvino, onnx, tflite]
  precisions: [fp32, bf16, int8]
  board: {python: "3.12", machine: x86_64, glibc: 35}

jetson-jp5:
  device: {name: Jetson, architectures: [aarch64], has_runner: false}
  formats: [tensorrt]
  precisions: [fp32, fp16, int8]
  # Its Python 3.8 is too old for the runner. These are TensorRT 8.5's flags.
  commands:
    fp32: /usr/src/tensorrt/bin/trtexec --onnx=model.onnx --saveEngine=model.engine --noTF32
    fp16: /usr/src/tensorrt/bin/trtexec --onnx=model.onnx --saveEngine=model.engine --fp16
    int8: /usr/src/tensorrt/bin/trtexec --onnx=model.onnx --saveEngine=model.engine --int8 --fp16

jetson-jp6:
  device: {name: Jetson, architectures: [aarch64]}
  formats: [tensorrt]
  precisions: [fp32, fp16, int8]
  board: {python: "3.10", machine: aarch64, glibc: 35, pins: [cuda-python<13]}

jetson-jp7:
  device: {name: Jetson, architectures: [aarch64]}
  formats: [tensorrt]
  precisions: [fp32, fp16, int8]
  board: {python: "3.12", machine: aarch64, glibc: 39}

intel-npu:
  device: {name: Intel NPU, architectures: [x86_64, AMD64], device: npu}
  formats: [openvino]
  precisions: [fp16, int8]
  head: dense
  board: {python: "3.12", machine: x86_64, glibc: 35}

ethos-u65:
  device: {name: Ethos-U65 board, architectures: [aarch64]}
  formats: [ethos-u]
  precisions: [int8]
  board: {python: "3.12", machine: aarch64, glibc: 39}

rk3588:
  device: {name: RK3588 board, architectures: [aarch64]}
  formats: [rknn]
  precisions: [int8]
  board: {python: "3.11", machine: aarch64, glibc: 36}
