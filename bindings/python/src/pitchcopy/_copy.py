"""Single copies."""

from . import _native
from ._streams import Stream, handle_of
from ._views import READERS


def copy(
    dst: object,
    src: object,
    stream: Stream | None = None,
    blocking: bool = False,
    max_blocks: int = 0,
    max_host_threads: int = 0,
    no_kernels: bool = False,
) -> None:
    """Copies `src` to `dst`, which have one shape and element type, and any strides.

    The copy is queued on the current stream of the arrays' framework, and a host destination may
    be read on return. With `stream`, it is queued there instead, and a pinned destination may be
    read once that stream has been waited for. A capturing stream records the copy.

    Args:
        blocking: Return only when every byte has landed.
        max_blocks: A cap on a kernel's thread blocks; 0 is no cap.
        max_host_threads: A cap on host threads, the caller's included; 0 lets the library pick.
        no_kernels: Use the copy engines alone.

    Raises:
        TypeError: The element types differ, or an argument is no array.
        ValueError: The shapes differ, or `dst` is read-only.
        Error: The library refused the copy, for instance for overlap, or the driver failed.
    """
    handle = None if stream is None else handle_of(stream)
    _native.copy(
        (READERS[type(dst)](dst, handle), READERS[type(src)](src, handle)),
        (handle, blocking, max_blocks, max_host_threads, no_kernels),
    )


def trim() -> None:
    """Lets go of arrays kept for queued copies, and of staging buffers and threads. May wait."""
    _native.trim()
