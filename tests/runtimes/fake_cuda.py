"""Fakes of CUDA and TensorRT that compute with onnxruntime. They test our own logic, not NVIDIA's behaviour."""

import ctypes
import enum
import itertools
import json
from types import SimpleNamespace

import numpy as np
import onnxruntime

Status = enum.IntEnum("cudaError_t", {"cudaSuccess": 0, "cudaErrorNoDevice": 100})
OK = Status.cudaSuccess


class Cuda:
    """The part of `cuda.bindings.runtime` that we use. test_fake_cuda.py checks it against the real module.

    Work on the stream happens only when it is synchronised, so reading too early gives stale data.
    """

    cudaError_t = Status
    cudaMemcpyKind = enum.IntEnum("cudaMemcpyKind", {"cudaMemcpyHostToDevice": 1, "cudaMemcpyDeviceToHost": 2})
    cudaStreamCaptureMode = enum.IntEnum("cudaStreamCaptureMode", {"cudaStreamCaptureModeThreadLocal": 1})

    def __init__(self):
        self.gpu, self.queue, self.memory, self.launches = b"Orin", [], {}, 0
        self._handles = itertools.count(1)

    def cudaDriverGetVersion(self):
        return OK, 12060

    def cudaGetDeviceProperties(self, device):
        if not self.gpu:
            return Status.cudaErrorNoDevice, None
        return OK, SimpleNamespace(name=self.gpu, major=8, minor=7, multiProcessorCount=8, totalGlobalMem=2**33)

    def cudaMalloc(self, size):
        block = ctypes.create_string_buffer(size)
        self.memory[ctypes.addressof(block)] = block
        return OK, ctypes.addressof(block)

    def cudaFree(self, address):
        del self.memory[address]
        return (OK,)

    cudaMallocHost, cudaFreeHost = cudaMalloc, cudaFree

    def cudaMemcpyAsync(self, target, source, size, kind, stream):
        self.queue.append(lambda: ctypes.memmove(target, source, size))
        return (OK,)

    def cudaStreamCreate(self):
        return OK, next(self._handles)

    def cudaStreamDestroy(self, stream):
        return (OK,)

    def cudaStreamSynchronize(self, stream):
        while self.queue:
            self.queue.pop(0)()
        return (OK,)

    def cudaStreamBeginCapture(self, stream, mode):
        return (OK,)

    def cudaStreamEndCapture(self, stream):
        graph, self.queue = self.queue, []
        return OK, graph

    def cudaEventCreate(self):
        return OK, next(self._handles)

    def cudaEventDestroy(self, event):
        return (OK,)

    def cudaEventRecord(self, event, stream):
        return (OK,)

    def cudaEventElapsedTime(self, start, end):
        return OK, 1.0

    def cudaGraphInstantiate(self, graph, flags):
        return OK, graph

    def cudaGraphLaunch(self, graph, stream):
        self.launches += 1
        self.queue += graph
        return (OK,)

    def cudaGraphDestroy(self, graph):
        return (OK,)

    def cudaGraphExecDestroy(self, graph):
        return (OK,)


class Engine:
    """Also its own context and inspector."""

    def __init__(self, model, cuda, layers):
        self.session, self.cuda, self.layers, self.addresses = onnxruntime.InferenceSession(model), cuda, layers, {}
        self.tensors = {one.name: one for one in self.session.get_inputs() + self.session.get_outputs()}
        self.create_execution_context = self.create_engine_inspector = lambda: self
        self.set_tensor_address = self.addresses.__setitem__

    def get_tensor_shape(self, name):
        return self.tensors[name].shape

    def get_tensor_dtype(self, name):
        return np.uint8 if "uint8" in self.tensors[name].type else np.float32

    def get_engine_information(self, form):
        return json.dumps({"Layers": self.layers})

    def execute_async_v3(self, stream):
        def compute():
            frame = np.frombuffer(self.cuda.memory[self.addresses["image"]], np.uint8).reshape(1, 64, 64, 1)
            for name, output in zip(["scores", "boxes"], self.session.run(None, {"image": frame}), strict=True):
                ctypes.memmove(self.addresses[name], output.ctypes.data, output.nbytes)

        self.cuda.queue.append(compute)
        return True
