"""The forms that a `stream` argument may take."""

from typing import Protocol, TypeAlias


class _TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _TorchAcceleratorStream(Protocol):
    @property
    def native_handle(self) -> int: ...


class _CuPyStream(Protocol):
    @property
    def ptr(self) -> int: ...


class _AnyStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


Stream: TypeAlias = int | _TorchStream | _TorchAcceleratorStream | _CuPyStream | _AnyStream


def handle_of(stream: Stream) -> int:
    if isinstance(stream, int) and not isinstance(stream, bool):
        return stream
    if hasattr(stream, "cuda_stream"):
        return stream.cuda_stream
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    # CuPy's memory pointers and events have a `ptr` too.
    if hasattr(stream, "ptr") and hasattr(stream, "wait_event"):
        return stream.ptr
    if hasattr(stream, "native_handle"):
        return stream.native_handle
    raise TypeError(f"stream is a {type(stream).__name__}, not a CUDA stream or its handle")
