"""PyTorch's tensors, whose protocols tell neither their stream nor their storage."""

import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from . import _elements, _native
from ._description import Gpu, View
from ._errors import Error, Status
from ._torch_internals import Internals, find_internals


class Hooks(NamedTuple):
    """What the extension needs to read tensors without this module. It reads them by position."""

    tensor_type: type
    parameter_type: type
    exchange_api: object
    bump_versions: Callable[[Iterable[object]], None]
    is_grad_enabled: Callable[[], bool]
    forward_ad_globals: dict[str, object]
    internals: Internals | None


@cache
def hooks() -> Hooks:
    torch = sys.modules["torch"]
    bump = torch._C._increment_version
    try:
        bump(())
    except RuntimeError:
        # Before PyTorch 2.5 it takes one tensor, and refuses one made in inference mode.
        def bump(tensors: Iterable[Any]) -> None:
            for tensor in tensors:
                if not tensor.is_inference():
                    torch._C._increment_version(tensor)

    return Hooks(
        torch.Tensor,
        torch.nn.Parameter,
        getattr(torch.Tensor, "__dlpack_c_exchange_api__", None),
        bump,
        torch.is_grad_enabled,
        vars(torch.autograd.forward_ad),
        find_internals(torch),
    )


def _check_meaning(torch: Any, tensor: Any) -> None:
    """Refuses a tensor whose bytes are not the whole of it."""
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(
            f"a {type(tensor).__name__} defines its own operations, so its values are not its "
            "bytes: use copy_(), or pass the plain tensor inside it"
        )
    if tensor.layout is not torch.strided or tensor.is_nested:
        kind = "nested" if tensor.is_nested else tensor.layout
        message = f"a tensor is {kind}, not strided: use to_dense(), or copy its values()"
        raise Error(message, Status.NOT_SUPPORTED)
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(
            "a tensor requires grad, which a copy does not record: use torch.no_grad() or detach()"
        )
    forward_ad = torch.autograd.forward_ad
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError("a tensor has a tangent, which a copy does not carry: use detach()")
    if tensor.is_neg() or tensor.is_conj():
        raise ValueError("a tensor is a lazy view: use resolve_conj() and resolve_neg()")


def read_tensor(tensor: Any, _stream: int | None) -> View:
    torch = sys.modules["torch"]
    _native.use_tensors(hooks())
    _check_meaning(torch, tensor)
    gpu = None
    if tensor.is_cuda:
        device = tensor.get_device()
        gpu = Gpu(device, torch._C._cuda_getCurrentRawStream(device), True)
    elif not tensor.is_cpu:
        raise TypeError(f"a tensor is on {tensor.device}, not in host or CUDA memory: use to()")
    element = _elements.from_dtype(tensor.dtype)
    try:
        storage = tensor.untyped_storage()
        pointer = storage.data_ptr()
    except RuntimeError as error:
        message = "a tensor has no memory of its own, as inside torch.func: use copy_()"
        raise Error(message, Status.NOT_SUPPORTED) from error
    if pointer == 0 and tensor.numel() != 0:
        message = "a tensor has no memory: its storage was freed, or it stands for zeros"
        raise Error(message, Status.OUT_OF_BOUNDS)
    layout = tensor.shape, tensor.stride(), element.size
    memory = pointer, tensor.storage_offset() * element.size, storage.nbytes()
    return View(storage, element, layout, memory, True, gpu, tensor)
