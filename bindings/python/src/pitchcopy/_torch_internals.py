"""What the extension must know of PyTorch's C++ tensors, to read them without Python code.

No layout is assumed. It is found by comparing memory with PyTorch's own answers for a few tensors,
and if it is not found, _torch.py reads every tensor.
"""

import ctypes
import os
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

# PyTorch asserts at compile time that a TensorImpl is no larger.
_MOST_IMPL_BYTES = 208
# Of no back end, since a key's back end is a bit that it shares with that back end's other keys.
_AUTOGRAD_KEYS = ("ADInplaceOrView", "AutogradOther", "AutogradFunctionality")
_ORDINARY_KEYS = ("CPU", "CUDA", "AutocastCPU", "AutocastCUDA", *_AUTOGRAD_KEYS)


class Internals(NamedTuple):
    """The extension reads these by position."""

    # A library through which those of libtorch are found.
    library: bytes
    # Where a TensorImpl keeps its dispatch keys, its storage and its version counter.
    keys_offset: int
    storage_offset: int
    version_offset: int
    # A tensor with any other key is more than its bytes: sparse, say, or lazily negated.
    ordinary_keys: int
    # A tensor with none of these was made in inference mode, and has no version.
    versioned_keys: int


def _word_at(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value


def _probe(torch: Any) -> Internals | None:
    def bits_of(*names: str) -> int:
        keys = (getattr(torch._C.DispatchKey, name) for name in names)
        return reduce(or_, (int(torch._C.DispatchKeySet(key).raw_repr()) for key in keys))

    with torch.inference_mode(False):
        plain = torch.empty(1, dtype=torch.complex64, device="cpu")
        # All four share a storage, and the first three a version counter.
        probes = plain, plain._neg_view(), plain.conj(), plain.data
    impls = [probe._cdata for probe in probes]
    keys = [torch._C._dispatch_keys(probe).raw_repr() for probe in probes]
    ordinary = bits_of(*_ORDINARY_KEYS)
    if [_word_at(id(probe) + object.__basicsize__) for probe in probes] != impls:
        return None
    if not all(lazy & ~ordinary for lazy in keys[1:3]):
        return None

    storage = plain.untyped_storage()._cdata
    words = {at: [_word_at(impl + at) for impl in impls] for at in range(0, _MOST_IMPL_BYTES, 8)}
    return Internals(
        os.fsencode(torch._C.__file__),
        next(at for at, found in words.items() if found == keys),
        next(at for at, found in words.items() if set(found) == {storage}),
        next(at for at, (a, b, c, d) in words.items() if a == b == c != d),
        ordinary,
        bits_of(*_AUTOGRAD_KEYS),
    )


def find_internals(torch: Any) -> Internals | None:
    try:
        return _probe(torch)
    except (AttributeError, RuntimeError, StopIteration, TypeError):
        return None
