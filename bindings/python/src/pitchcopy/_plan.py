"""Plans: many copies that run together."""

import array as stdlib_array
from collections.abc import Iterable
from threading import RLock
from typing import Any, NoReturn

from . import _native, _torch
from ._description import View
from ._errors import name_item
from ._streams import Stream
from ._views import array_or_tuple, is_array, read


def _values_now(indices: Any) -> tuple[int, ...] | None:
    """An array is converted whole, not read from its device an element at a time."""
    if indices is None:
        return None
    if hasattr(indices, "tolist"):
        return tuple(indices.tolist())
    if is_array(indices) and (view := read(indices)).gpu is not None:
        name, shape = view.element.name, tuple(view.layout[0])
        if name not in ("int32", "int64"):
            raise TypeError(f"indices on a device are int32 or int64, not {name}")
        if len(shape) != 1:
            raise ValueError(f"indices have one axis, not the shape {shape}")
        values = stdlib_array.array("i" if name == "int32" else "q", [0]) * shape[0]
        _native.copy(values, indices)
        return tuple(values)
    return tuple(indices)


class Plan:
    """Copies that are checked once, then run together, in no order, any number of times.

    A plan keeps its arrays alive. Threads that share one take turns.

    Args:
        disjoint: Promise that the copies do not overlap each other, which saves checking it.
        allow_overlap: Each run is as if it read every source before it wrote anything.
    """

    def __init__(self, disjoint: bool = False, *, allow_overlap: bool = False) -> None:
        self._plan = _native.plan_create(disjoint, allow_overlap)
        self._allow_overlap, self._disjoint = allow_overlap, disjoint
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
        self._written_tensors: dict[int, object] = {}

    def _keep(self, array: Any, view: View, written: bool) -> None:
        self._keepers.append(view.keeper)
        if view.tensor is not None:
            pointer, _, size = view.memory
            self._storages.setdefault(id(view.keeper), (view.keeper, pointer, size))
            if written:
                self._written_tensors[id(array)] = array
        if view.gpu is not None:
            key = (type(array), str(array.device)) if view.gpu.pooled else id(array)
            if key not in self._leaders:
                # Whether autograd minds was settled when the tensor was added.
                self._leaders[key] = array if view.tensor is None else array.detach()

    def _checked_leaders(self) -> tuple[object, ...]:
        for storage, pointer, size in self._storages.values():
            if storage.data_ptr() != pointer or storage.nbytes() != size:
                raise ValueError("a tensor's storage was resized after it was added to the plan")
        return tuple(self._leaders.values())

    def add(self, dst: object, src: object) -> None:
        """Adds the copy of `src` to `dst`. A refused copy leaves the plan as it was."""
        dst_view, src_view = read(dst), read(src)
        with self._lock:
            self._count += _native.plan_add(self._plan, dst_view, src_view)
            self._keep(dst, dst_view, True)
            self._keep(src, src_view, False)

    def add_indexed(
        self,
        dst: object,
        src: object,
        dst_indices: Iterable[int] | object,
        src_indices: Iterable[int] | object,
        skip_negative: bool = False,
        *,
        read_at_run: bool = False,
        count: object = None,
        rejected: object = None,
    ) -> None:
        """Adds a copy of `src[j]` to `dst[i]` for each pair of indices, which are read now.

        The arguments are those of `pitchcopy.copy_indexed`.

        Args:
            read_at_run: Leave indices that are on a device there, to be read by each run.
                `count` and `rejected` need this.
        """
        if not read_at_run:
            if count is not None or rejected is not None:
                raise ValueError("count and rejected need read_at_run=True")
            dst_indices, src_indices = _values_now(dst_indices), _values_now(src_indices)
        held: list[tuple[object, View, bool]] = []

        def view_of(array: object, name: str, written: bool = False) -> View:
            try:
                held.append((array, read(array), written))
            except Exception as error:
                name_item(error, name)
                raise
            return held[-1][1]

        def layers(given: object, name: str, written: bool) -> View | tuple[View, ...]:
            arrays = array_or_tuple(given, name)
            if type(arrays) is not tuple:
                return view_of(arrays, name, written)
            return tuple([view_of(a, f"{name}[{i}]", written) for i, a in enumerate(arrays)])

        def indices(given: object, name: str) -> object:
            values = array_or_tuple(given, name)
            return values if values is None or type(values) is tuple else view_of(values, name)

        sides = layers(dst, "dst", True), layers(src, "src", False)
        pairs = indices(dst_indices, "dst_indices"), indices(src_indices, "src_indices")
        counters = (
            None if count is None else view_of(count, "count"),
            None if rejected is None else view_of(rejected, "rejected", True),
        )
        with self._lock:
            if not read_at_run and isinstance(sides[0], View) and isinstance(sides[1], View):
                added = _native.plan_add_indexed(self._plan, *sides, *pairs, skip_negative)
            else:
                promises = self._allow_overlap, self._disjoint
                request = (*sides, *pairs, skip_negative, *counters, *promises)
                added = _native.plan_add_blocks(self._plan, request)
            self._count += added
            for array, view, written in held:
                self._keep(array, view, written)

    def run(
        self,
        stream: Stream | None = None,
        blocking: bool = False,
        max_blocks: int = 0,
        max_host_threads: int = 0,
        no_kernels: bool = False,
        *,
        deferred: bool = False,
    ) -> None:
        """Runs every copy. The arguments and the ordering are those of `pitchcopy.copy`."""
        options = stream, blocking, max_blocks, max_host_threads, no_kernels, deferred
        with self._lock:
            _native.plan_run(self._plan, self._checked_leaders(), options, self._keepers)
            if self._written_tensors:
                _torch.hooks().bump_versions(self._written_tensors.values())

    def explain(
        self,
        no_kernels: bool = False,
        *,
        stream: Stream | None = None,
        blocking: bool = False,
        deferred: bool = False,
        max_blocks: int = 0,
        max_host_threads: int = 0,
    ) -> str:
        """Makes the checks of a run with these options, and says which route it would take."""
        options = stream, blocking, max_blocks, max_host_threads, no_kernels, deferred
        with self._lock:
            return _native.plan_explain(self._plan, self._checked_leaders(), options)

    def clear(self) -> None:
        """Removes every copy. Runs that are queued are not harmed."""
        with self._lock:
            _native.plan_clear(self._plan)
            self._forget()

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> NoReturn:
        raise TypeError("a plan holds addresses, so it cannot be copied or pickled")


def explain(
    dst: object,
    src: object,
    stream: Stream | None = None,
    blocking: bool = False,
    max_blocks: int = 0,
    max_host_threads: int = 0,
    no_kernels: bool = False,
    *,
    deferred: bool = False,
    allow_overlap: bool = False,
) -> str:
    """Makes the checks of `copy` with these arguments, and says which route it would take."""
    plan = Plan(allow_overlap=allow_overlap)
    plan.add(dst, src)
    return plan.explain(
        no_kernels,
        stream=stream,
        blocking=blocking,
        deferred=deferred,
        max_blocks=max_blocks,
        max_host_threads=max_host_threads,
    )
