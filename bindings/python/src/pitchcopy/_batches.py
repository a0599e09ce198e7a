"""Many copies in one call: by indices, or from lists."""

from collections.abc import Iterable

from . import _native
from ._streams import Stream


def copy_indexed(
    dst: object,
    src: object,
    dst_indices: object,
    src_indices: object,
    skip_negative: bool = False,
    *,
    count: object = None,
    rejected: object = None,
    disjoint: bool = False,
    allow_overlap: bool = False,
    stream: Stream | None = None,
    blocking: bool = False,
    deferred: bool = False,
    max_blocks: int = 0,
    max_host_threads: int = 0,
    no_kernels: bool = False,
) -> None:
    """Copies `src[j]` to `dst[i]` for each pair of indices: a gather, a scatter, or both.

    Indices on the host are read now, and one out of range raises IndexError. Indices on a device
    are read when the stream reaches the copy, and at each replay of a graph; a pair with one out
    of range is skipped. If a `dst` index repeats there, each byte of that block comes from one of
    its sources. The other options, and the ordering, are those of `copy`.

    Args:
        dst, src: Two arrays, or two lists of as many arrays, such as a model's layers. All of one
            list have one length along axis 0, and each pair has one shape after it.
        dst_indices, src_indices: Integers on the host, in any sequence or array; or a contiguous
            int32 or int64 array on a device; or None for 0, 1, 2, ...
        skip_negative: A pair with a negative index is padding. Otherwise, as in NumPy, a negative
            index counts from the end.
        count: A device array of one int32 or int64, read with the indices. Only that many pairs
            are copied.
        rejected: A device or pinned array of one int64 or uint64. Each pair that is skipped for
            an index out of range adds 1 to it.
        disjoint: Promise that no block is written twice, or both read and written. Moving blocks
            within one array by device indices needs this or `allow_overlap`.
    """
    request = (
        dst,
        src,
        dst_indices,
        src_indices,
        skip_negative,
        count,
        rejected,
        allow_overlap,
        disjoint,
    )
    options = stream, blocking, max_blocks, max_host_threads, no_kernels, deferred
    _native.copy_indexed(request, options)


def copy_many(
    dsts: Iterable[object] | object,
    srcs: Iterable[object] | object,
    stream: Stream | None = None,
    blocking: bool = False,
    max_blocks: int = 0,
    max_host_threads: int = 0,
    no_kernels: bool = False,
    *,
    deferred: bool = False,
    allow_overlap: bool = False,
    disjoint: bool = False,
) -> None:
    """Copies each of `srcs` to its place in `dsts`, together and in no order.

    Either may be one array, which is taken along axis 0. If any pair is refused, nothing is
    written. The other options, and the ordering, are those of `copy`.

    Args:
        allow_overlap: Copy as if all of `srcs` were read before any of `dsts` is written.
        disjoint: Promise that the copies do not overlap each other, which saves checking it.
    """
    options = stream, blocking, max_blocks, max_host_threads, no_kernels, deferred
    _native.copy_many(dsts, srcs, options, allow_overlap, disjoint)
