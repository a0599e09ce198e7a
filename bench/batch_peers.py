"""What batches.py sets pitchcopy against: a hand-written kernel, and cuMemcpyBatchAsync."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cupy
import numpy
import torch

WORD_BYTES, THREADS, LOADS_IN_FLIGHT = 16, 1024, 4


@cache
def _kernel() -> Any:
    return cupy.RawKernel(Path(__file__).with_name("hand_kernel.cu").read_text(), "move_blocks")


def _addresses(tensors: Sequence[torch.Tensor]) -> Any:
    return numpy.array([tensor.data_ptr() for tensor in tensors], numpy.int64)


def driver_batch(dsts: Any, srcs: Any, sizes: Any) -> None:
    """Takes three int64 arrays of NumPy, and queues the copies on PyTorch's current stream."""
    read_in_stream_order = 1
    attributes = (ctypes.c_int * 6)(read_in_stream_order)  # a CUmemcpyAttributes
    result = _driver().cuMemcpyBatchAsync_v2(
        *(ctypes.c_void_p(array.ctypes.data) for array in (dsts, srcs, sizes)),
        ctypes.c_size_t(sizes.size),
        attributes,
        ctypes.byref(ctypes.c_size_t(0)),
        ctypes.c_size_t(1),
        ctypes.c_void_p(torch.cuda.current_stream().cuda_stream),
    )
    if result != 0:
        raise RuntimeError(f"cuMemcpyBatchAsync gave {result}")


@cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def driver_list(dsts: Sequence[torch.Tensor], srcs: Sequence[torch.Tensor]) -> None:
    sizes = numpy.array([src.nbytes for src in srcs], numpy.int64)
    driver_batch(_addresses(dsts), _addresses(srcs), sizes)


class BlockMover:
    """Moves rows between pairs of byte matrices. As in a server, its tables are built once."""

    def __init__(self, dsts: Sequence[torch.Tensor], srcs: Sequence[torch.Tensor]) -> None:
        self._bases = _addresses(dsts), _addresses(srcs)
        self._tables = [cupy.asarray(bases) for bases in self._bases]
        self._strides = dsts[0].stride(0), srcs[0].stride(0)
        self._row_bytes = dsts[0].shape[1]
        sizes = (self._row_bytes, *self._strides)
        self._words = [numpy.uint32(size // WORD_BYTES) for size in sizes]

    def by_kernel(self, dst_indices: torch.Tensor, src_indices: torch.Tensor) -> None:
        buffers, count = len(self._bases[0]), len(dst_indices)
        tile_bytes = THREADS * LOADS_IN_FLIGHT * WORD_BYTES
        blocks = -(-buffers * count * self._row_bytes // tile_bytes)
        indices = numpy.uint64(dst_indices.data_ptr()), numpy.uint64(src_indices.data_ptr())
        counts = numpy.uint32(buffers), numpy.uint32(count)
        _kernel()((blocks,), (THREADS,), (*self._tables, *indices, *counts, *self._words))

    def by_driver(self, dst_indices: torch.Tensor, src_indices: torch.Tensor) -> None:
        """The driver takes addresses, so the indices must come to the host first."""
        sides = zip(self._bases, (dst_indices, src_indices), self._strides, strict=True)
        dsts, srcs = (
            numpy.add.outer(bases, indices.cpu().numpy() * stride)
            for bases, indices, stride in sides
        )
        driver_batch(dsts, srcs, numpy.full(dsts.size, self._row_bytes, numpy.int64))
