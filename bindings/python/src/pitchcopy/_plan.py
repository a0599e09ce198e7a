"""Plans: many copies that run together."""

from collections.abc import Iterable
from threading import RLock
from typing import Any, NoReturn

from . import _native
from ._streams import Stream, handle_of
from ._views import READERS, View, is_tensor, read_pair


def _indices(indices: Iterable[int]) -> tuple[int, ...]:
    """An array is converted whole, not read from its device an element at a time."""
    values = tuple(indices.tolist() if hasattr(indices, "tolist") else indices)
    if any(value is True or value is False for value in values):
        raise TypeError("indices are integers, not a mask")
    return values


class Plan:
    """Copies that are checked once, then run together, in no order, any number of times.

    A plan keeps its arrays alive. Threads that share one take turns.

    Args:
        disjoint: Promise that the copies do not overlap each other, which saves checking it.
    """

    def __init__(self, disjoint: bool = False) -> None:
        self._plan = _native.plan_create(disjoint)
        self._lock = RLock()
        self._forget()

    def _forget(self) -> None:
        self._count = 0
        # A new list each time, since queued runs may hold the old one.
        self._keepers: list[object] = []
        # One array for each stream that a run must be ordered with.
        self._leaders: dict[object, object] = {}
        # PyTorch can move or shrink a storage under its tensors: each, its address and its size.
        self._storages: dict[int, tuple[Any, int, int | None]] = {}

    def _keep(self, array: Any, view: View) -> None:
        keeper, _, _, (pointer, _, size), _, gpu = view
        self._keepers.append(keeper)
        if is_tensor(array):
            self._storages.setdefault(id(keeper), (keeper, pointer, size))
        if gpu is not None:
            _, _, pooled = gpu
            key = (type(array), str(array.device)) if pooled else id(array)
            self._leaders.setdefault(key, array)

    def _read_leaders(self, stream: int | None) -> tuple[View, ...]:
        for storage, pointer, size in self._storages.values():
            if storage.data_ptr() != pointer or storage.nbytes() != size:
                raise ValueError("a tensor's storage was resized after it was added to the plan")
        return tuple([READERS[type(array)](array, stream) for array in self._leaders.values()])

    def _add(
        self, dst: object, src: object, indices: tuple[tuple[int, ...], tuple[int, ...]] | None
    ) -> None:
        dst_view, src_view = read_pair(dst, src, None)
        with self._lock:
            if indices is None:
                _native.plan_add(self._plan, dst_view, src_view)
            else:
                _native.plan_add_indexed(self._plan, dst_view, src_view, *indices)
            self._keep(dst, dst_view)
            self._keep(src, src_view)
            self._count += 1 if indices is None else len(indices[0])

    def add(self, dst: object, src: object) -> None:
        """Adds the copy of `src` to `dst`. A refused copy leaves the plan as it was."""
        self._add(dst, src, None)

    def add_indexed(
        self, dst: object, src: object, dst_indices: Iterable[int], src_indices: Iterable[int]
    ) -> None:
        """Adds a copy of `src[j]` to `dst[i]` for each pair of indices, which are read now."""
        self._add(dst, src, (_indices(dst_indices), _indices(src_indices)))

    def run(
        self,
        stream: Stream | None = None,
        blocking: bool = False,
        max_blocks: int = 0,
        max_host_threads: int = 0,
        no_kernels: bool = False,
    ) -> None:
        """Runs every copy. The arguments and the ordering are those of `pitchcopy.copy`."""
        handle = None if stream is None else handle_of(stream)
        options = handle, blocking, max_blocks, max_host_threads, no_kernels
        with self._lock:
            _native.plan_run(self._plan, self._read_leaders(handle), options, self._keepers)

    def explain(self, no_kernels: bool = False) -> str:
        """Makes a run's checks, and says which route it would take and why."""
        with self._lock:
            options = None, False, 0, 0, no_kernels
            return _native.plan_explain(self._plan, self._read_leaders(None), options)

    def clear(self) -> None:
        """Removes every copy. Runs that are queued are not harmed."""
        with self._lock:
            _native.plan_clear(self._plan)
            self._forget()

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> NoReturn:
        raise TypeError("a plan holds addresses, so it cannot be copied or pickled")
