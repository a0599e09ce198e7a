"""Device arrays, streams and graphs straight from the driver, for tests without a framework."""

import ctypes
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p

import numpy as np


def bytes_of(values):
    """NumPy's own copies leave out the gaps in records. Only a dense array's is a view."""
    whole = values.view(np.dtype((np.void, values.itemsize)))
    return np.ascontiguousarray(whole).reshape(-1).view(np.uint8)


class DeviceArray:
    """`layout` is a NumPy view of a host array that mirrors the allocation."""

    def __init__(self, pointer, mirror, layout, stream=None):
        self.pointer, self.mirror, self.layout, self.stream = pointer, mirror, layout, stream

    def __getitem__(self, index):
        return DeviceArray(self.pointer, self.mirror, self.layout[index], self.stream)

    @property
    def dtype(self):
        return self.layout.dtype

    def apply(self, take_view):
        return DeviceArray(self.pointer, self.mirror, take_view(self.layout), self.stream)

    @property
    def T(self):
        return DeviceArray(self.pointer, self.mirror, self.layout.T, self.stream)

    @property
    def __cuda_array_interface__(self):
        address = self.pointer + self.layout.ctypes.data - self.mirror.ctypes.data
        return self.layout.__array_interface__ | {"data": (address, False), "stream": self.stream}


def _filled(pointer, values):
    buffer = (ctypes.c_char * values.nbytes).from_address(pointer)
    array = np.ndarray(values.shape, values.dtype, buffer)
    bytes_of(array)[...] = bytes_of(values)
    return array


class Driver:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        self.is_mock = hasattr(self.library, "pc_mock_calls")
        self.owned = []
        self.call("cuInit", 0)
        context = c_void_p()
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        if result := getattr(self.library, name)(*arguments):
            raise OSError(f"{name} gave {result}")

    def create(self, name, destroyer, *arguments):
        handle = c_void_p()
        self.call(name, byref(handle), *arguments)
        self.owned.append((destroyer, handle))
        return handle.value

    def free_all(self):
        self.call("cuCtxSynchronize")
        while self.owned:
            self.call(*self.owned.pop())

    def upload(self, values, stream=None):
        mirror = np.empty(values.shape, values.dtype)
        bytes_of(mirror)[...] = bytes_of(values)
        size = c_size_t(mirror.nbytes)
        pointer = self.create("cuMemAlloc_v2", "cuMemFree_v2", size)
        self.call("cuMemcpyHtoD_v2", c_void_p(pointer), c_void_p(mirror.ctypes.data), size)
        self.call("cuCtxSynchronize")
        return DeviceArray(pointer, mirror, mirror, stream)

    def download(self, array):
        """Waits for the legacy stream alone."""
        host, size = c_void_p(array.mirror.ctypes.data), c_size_t(array.mirror.nbytes)
        self.call("cuMemcpyDtoH_v2", host, c_void_p(array.pointer), size)
        return array.layout.copy()

    def pinned(self, values):
        pointer = self.create("cuMemAllocHost_v2", "cuMemFreeHost", c_size_t(values.nbytes))
        return _filled(pointer, values)

    def managed(self, values):
        attach_global = 1
        size = c_size_t(values.nbytes)
        pointer = self.create("cuMemAllocManaged", "cuMemFree_v2", size, attach_global)
        return _filled(pointer, values)

    def stream(self):
        non_blocking = 1
        return self.create("cuStreamCreate", "cuStreamDestroy_v2", non_blocking)

    def synchronize(self, stream):
        self.call("cuStreamSynchronize", c_void_p(stream))

    @contextmanager
    def capture(self, stream):
        """Gives a function that, after the block, replays what it recorded and waits."""
        graph = c_void_p()

        def replay():
            no_flags = ctypes.c_uint64(0)
            ready = self.create(
                "cuGraphInstantiateWithFlags", "cuGraphExecDestroy", graph, no_flags
            )
            self.call("cuGraphLaunch", c_void_p(ready), c_void_p(stream))
            self.synchronize(stream)

        global_mode = 0
        self.call("cuStreamBeginCapture_v2", c_void_p(stream), global_mode)
        try:
            yield replay
        finally:
            self.call("cuStreamEndCapture", c_void_p(stream), byref(graph))
            self.owned.append(("cuGraphDestroy", graph))
