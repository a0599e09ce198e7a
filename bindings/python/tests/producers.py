"""Wrappers that offer a NumPy array through one protocol alone."""

from types import SimpleNamespace


class DLPack:
    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__
        self.__dlpack_device__ = values.__dlpack_device__


class OldDLPack(DLPack):
    def __init__(self, values):
        super().__init__(values)
        self.__dlpack__ = lambda stream=None: values.__dlpack__(stream=stream)


def interface(values, **changes):
    return SimpleNamespace(values=values, __array_interface__=values.__array_interface__ | changes)


def cuda_interface(values, **changes):
    described = values.__array_interface__ | changes
    return SimpleNamespace(values=values, __cuda_array_interface__=described)
