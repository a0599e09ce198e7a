"""Against PyTorch. The tests that take `cuda` need a GPU."""

import sys
from types import SimpleNamespace

import numpy as np
import pitchcopy
import pytest

torch = pytest.importorskip("torch")

DTYPES = "bool uint8 int16 int64 float16 bfloat16 float32 float8_e4m3fn complex128".split()
VIEWS = [
    lambda t: t,
    lambda t: t[1:, 3:29, 5:],
    lambda t: t.permute(2, 0, 1),
    lambda t: t[::2, ::3, ::5],
    lambda t: t[..., 7],
    lambda t: t[1, 2, 3],
    lambda t: t[:0],
]


@pytest.fixture
def cuda(real_gpu):
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    yield
    pitchcopy.trim()
    torch.cuda.synchronize()


def place(tensor, memory):
    return tensor.pin_memory() if memory == "pinned" else tensor.to(memory, copy=True)


def delay():
    """Holds up the current stream for tens of milliseconds."""
    torch.cuda._sleep(100_000_000)


def same_bytes(one, other):
    return torch.equal(one.cpu().view(torch.uint8), other.cpu().view(torch.uint8))


@pytest.mark.parametrize("dst_memory", ["cpu", "pinned", "cuda"])
@pytest.mark.parametrize("src_memory", ["cpu", "pinned", "cuda"])
def test_views_agree_with_copy_(request, dst_memory, src_memory):
    if (dst_memory, src_memory) != ("cpu", "cpu"):
        request.getfixturevalue("cuda")
    generator = torch.Generator().manual_seed(1)
    for name in DTYPES:
        values = torch.randint(0, 99, (5, 33, 40), generator=generator).to(getattr(torch, name))
        zeros = torch.zeros_like(values)
        for view in VIEWS:
            packed = place(torch.zeros(view(values).shape, dtype=values.dtype), src_memory)
            pitchcopy.copy(packed, view(place(values, dst_memory)))
            dst, expected = place(zeros, dst_memory), zeros.clone()
            pitchcopy.copy(view(dst), packed)
            view(expected).copy_(view(values))
            assert same_bytes(dst, expected), (name, VIEWS.index(view))


@pytest.mark.parametrize("name", DTYPES)
def test_dlpack_names_elements_as_pytorch_does(name):
    src = torch.arange(6).to(getattr(torch, name))
    dst = torch.zeros_like(src)
    hidden = SimpleNamespace(__dlpack__=src.__dlpack__, __dlpack_device__=src.__dlpack_device__)
    pitchcopy.copy(dst, hidden)
    assert same_bytes(dst, src)


@pytest.mark.parametrize("memory", ["cpu", "cuda"])
def test_plain_tensors_are_read_without_python_code(request, memory):
    if not hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):
        pytest.skip("this PyTorch lacks DLPack's exchange API")
    if memory == "cuda":
        request.getfixturevalue("cuda")
    dst, src = torch.zeros(4, device=memory), torch.ones(4, device=memory)
    pitchcopy.copy(dst, src * 2)
    events = []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        pitchcopy.copy(dst, src)
    finally:
        sys.setprofile(None)
    assert "call" not in events and torch.equal(dst, src)


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32, torch.complex64])
def test_lazy_views_are_found_in_a_list(dtype):
    dsts, plain = torch.zeros(2, 4, dtype=dtype), torch.ones(4, dtype=dtype)
    pitchcopy.copy(plain.clone(), plain)
    for lazy in [torch._neg_view(plain).detach()] + [plain.conj()] * dtype.is_complex:
        with pytest.raises(ValueError, match=r"srcs\[1\]: a tensor is a lazy view"):
            pitchcopy.copy_many(dsts, [plain, lazy])
    assert not dsts.any()


def test_the_items_of_a_mask_are_no_indices():
    dst, src = torch.zeros(2), torch.tensor([5.0, 6.0])
    with pytest.raises(TypeError, match="not a mask"):
        pitchcopy.copy_indexed(dst, src, None, list(torch.tensor([True, False])))
    pitchcopy.copy_indexed(dst, src, None, list(torch.tensor([1, 0])))
    assert dst.tolist() == [6, 5]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2])
def test_fill_neither_clamps_nor_overflows(dtype):
    dst, largest = torch.zeros(2, dtype=dtype), torch.finfo(dtype).max
    pitchcopy.fill(dst, -largest)
    with pytest.raises(OverflowError, match="cannot hold"):
        pitchcopy.fill(dst, 1.2 * largest)
    assert dst.tolist() == [-largest] * 2


def test_a_subclass():
    dst = torch.nn.Parameter(torch.zeros(3, 4), requires_grad=False)
    pitchcopy.copy(dst[1:], torch.ones(4, 2).as_subclass(type("Sub", (torch.Tensor,), {})).T)
    assert dst.tolist() == [[0] * 4, [1] * 4, [1] * 4]


def test_numpy_and_expanded_sources():
    dst = torch.zeros(3, 4)
    pitchcopy.copy(dst.numpy()[:, ::-1], torch.arange(4.0).expand(3, 4))
    assert dst.tolist() == [[3, 2, 1, 0]] * 3


@pytest.mark.parametrize(
    "make, error",
    [
        (lambda: torch.ones(4, requires_grad=True), ValueError),
        (lambda: torch.ones(4, dtype=torch.complex64).conj(), ValueError),
        (lambda: torch.ones(4, dtype=torch.complex64).conj().imag, ValueError),
        (lambda: torch._neg_view(torch.ones(4)), ValueError),
        (
            lambda: torch.ones(4, dtype=torch.complex64).conj().imag.as_strided((4,), (1,)),
            ValueError,
        ),
        (lambda: torch._efficientzerotensor(4), RuntimeError),
        (lambda: torch.masked.masked_tensor(torch.ones(4), torch.arange(4) > 1), TypeError),
        (lambda: torch.nested.nested_tensor([torch.ones(4)]), RuntimeError),
        (lambda: torch.ones(4, device="meta"), TypeError),
        (lambda: torch.ones(4, dtype=torch.int32), TypeError),
        (lambda: torch.ones(4).to_sparse(), RuntimeError),
        (lambda: torch.ones(5), ValueError),
    ],
)
@pytest.mark.filterwarnings("ignore:The PyTorch API of")
def test_tensors_that_are_refused(make, error):
    src = make()
    dst = torch.zeros(4, dtype=src.dtype if src.is_complex() else None)
    pitchcopy.copy(dst, dst.clone())
    with pytest.raises(error):
        pitchcopy.copy(dst, src)
    assert not dst.any()


def run_plan(dst, src):
    plan = pitchcopy.Plan()
    plan.add(dst, src)
    plan.run()


WRITERS = [
    pitchcopy.copy,
    pitchcopy.copy_many,
    lambda dst, src: pitchcopy.copy_many(dst.unbind(), src.unbind()),
    lambda dst, src: pitchcopy.copy_indexed([dst], [src], None, torch.arange(4)),
    lambda dst, src: pitchcopy.copy(dst.as_subclass(type("Sub", (torch.Tensor,), {})), src),
    lambda dst, src: pitchcopy.fill(dst, 5),
    run_plan,
]


@pytest.mark.parametrize("write", WRITERS)
def test_autograd_notices_a_write(write):
    weight, saved, src = torch.ones(4, requires_grad=True), torch.ones(4), torch.full((4,), 5.0)
    loss = (weight * saved).sum()
    write(saved, src)
    assert saved.tolist() == [5] * 4 and src._version == 0
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_parameter_is_written_when_autograd_is_off(write, mode):
    parameter = torch.nn.Parameter(torch.zeros(4))
    with pytest.raises(ValueError, match="no_grad"):
        write(parameter, torch.full((4,), 5.0))
    with mode():
        write(parameter, torch.full((4,), 5.0))
    assert parameter.tolist() == [5] * 4


@pytest.mark.parametrize("write", WRITERS)
def test_a_tensor_from_inference_mode_has_no_version_to_bump(write):
    with torch.inference_mode():
        dst = torch.zeros(4)
    write(dst, torch.full((4,), 5.0))
    assert dst.tolist() == [5] * 4


def test_transforms_are_never_dropped():
    dst = torch.zeros(4)
    pitchcopy.copy(dst, dst.clone())
    with torch.autograd.forward_ad.dual_level(), pytest.raises(ValueError, match="tangent"):
        pitchcopy.copy(dst, torch.autograd.forward_ad.make_dual(torch.ones(4), torch.ones(4)))
    with pytest.raises(pitchcopy.Error, match="no memory"):
        torch.vmap(lambda row: pitchcopy.copy(dst, row))(torch.ones(3, 4))
    with pytest.raises(pitchcopy.Error, match="no memory"):
        torch.func.functionalize(lambda row: pitchcopy.copy(dst, row))(torch.ones(4))
    assert not dst.any()


def test_a_lazy_clone_is_left_alone():
    dst = torch.zeros(4)
    pitchcopy.copy(dst, dst.clone())
    clone = torch._lazy_clone(dst)
    pitchcopy.copy(dst, torch.ones(4))
    assert dst.all() and not clone.any()


def test_types_that_dlpack_confuses_are_distinct():
    pitchcopy.copy(torch.zeros(4), torch.ones(4))
    with pytest.raises(TypeError, match="dst holds uint8 and src holds uint4"):
        pitchcopy.copy(torch.zeros(4, dtype=torch.uint8), torch.empty(4, dtype=torch.uint4))


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e5m2fnuz"])
def test_ml_dtypes_names_elements_as_pytorch_does(name):
    dtype = getattr(pytest.importorskip("ml_dtypes"), name)
    src, dst = torch.zeros(3, dtype=getattr(torch, name)), np.zeros(3, dtype)
    pitchcopy.fill(src, 1.5)
    pitchcopy.copy(dst, src)
    assert dst.tolist() == [1.5] * 3


@pytest.mark.parametrize("make", [pitchcopy.pinned_empty, pitchcopy.pitched_empty])
def test_pytorch_takes_our_arrays(cuda, make):
    array = make((5, 7), torch.bfloat16)
    pitchcopy.fill(array, 2.5)
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.from_dlpack(array).tolist() == [[2.5] * 7] * 5


def test_a_deferred_upload_only_queues(cuda):
    values = torch.arange(8 << 20, dtype=torch.int32)
    dst = torch.zeros_like(values, device="cuda")
    pitchcopy.copy(dst, 0 * values, deferred=True)
    torch.cuda.synchronize()
    delay()
    waiting = torch.cuda.Event()
    waiting.record()
    pitchcopy.copy(dst, values, deferred=True)
    assert not waiting.query(), "the copy waited"
    del values
    torch.ones(8 << 20, dtype=torch.int32)  # takes the memory, if it was freed
    assert torch.equal(dst, torch.arange(8 << 20, dtype=torch.int32, device="cuda"))


def test_views_of_one_pinned_storage_are_each_bounded(gpu):
    whole = torch.from_numpy(gpu.pinned(np.arange(12.0)))
    shrunk, dst = torch.zeros(4, dtype=torch.float64), gpu.upload(np.zeros((3, 4)))
    shrunk.untyped_storage().resize_(8)
    with pytest.raises(pitchcopy.Error, match=r"srcs\[2\]: .* of a buffer of 8"):
        pitchcopy.copy_many(dst, [whole[:4], whole[4:8], shrunk])
    pitchcopy.copy_many(dst, whole.view(4, 3).unbind(1))
    assert np.array_equal(gpu.download(dst), whole.view(4, 3).T)


@pytest.mark.parametrize("bytes_left", [0, 16, 256])
@pytest.mark.parametrize("memory", ["cpu", "cuda"])
def test_a_storage_that_shrank_is_refused(request, memory, bytes_left):
    if memory == "cuda":
        request.getfixturevalue("cuda")
    dst, plan = torch.zeros(65, device=memory)[1:], pitchcopy.Plan()
    pitchcopy.copy(dst, torch.ones(64))
    plan.add(dst, torch.ones(64))
    dst.untyped_storage().resize_(bytes_left)
    for copy in (pitchcopy.copy, lambda *pair: pitchcopy.copy_many(*zip(pair, strict=True))):
        with pytest.raises(pitchcopy.Error) as refusal:
            copy(dst, torch.ones(64))
        assert refusal.value.status is pitchcopy.Status.OUT_OF_BOUNDS
    with pytest.raises(ValueError, match="resized"):
        plan.run()


@pytest.mark.parametrize("planned", [False, True])
def test_ordered_on_the_current_stream(cuda, planned):
    src, dst = torch.zeros(2, 64, 64, device="cuda")
    host = torch.zeros(64, 64).pin_memory()
    plan = pitchcopy.Plan()
    plan.add(dst, src.T)
    run = plan.run if planned else lambda: pitchcopy.copy(dst, src.T)
    run()
    src.fill_(0)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        delay()
        src.fill_(7)
        run()
        assert not torch.cuda.current_stream().query(), "the copy waited"
        src.fill_(9)
        pitchcopy.copy(host, dst)
        assert (host == 7).all()


def test_a_named_stream(cuda):
    src, dst = torch.ones(64, 64, device="cuda"), torch.zeros(64, 64).pin_memory()
    stream = torch.cuda.Stream()
    pitchcopy.copy(torch.empty_like(src), src.T)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        delay()
    pitchcopy.copy(dst, src, stream=stream)
    assert not dst.any()
    stream.synchronize()
    assert dst.all()


def test_dropped_pinned_sources_are_not_reused_while_queued(cuda):
    dst = torch.zeros(8, 4096, device="cuda")
    warm = [torch.empty(4096).pin_memory() for _ in range(8)]
    pitchcopy.copy(dst[0], warm[0], blocking=True)
    del warm
    delay()
    for row in range(8):
        pitchcopy.copy(dst[row], torch.full((4096,), float(row)).pin_memory())
    assert torch.equal(dst.cpu(), torch.arange(8.0)[:, None].expand(8, 4096))


def test_inside_a_cuda_graph(cuda):
    src, dst = torch.zeros(2, 16, 48, 48).pin_memory()
    uploaded, gathered = torch.zeros(2, 16, 48, 48, device="cuda")
    plan = pitchcopy.Plan()
    plan.add_indexed(gathered, uploaded, range(16), range(15, -1, -1))
    pitchcopy.copy(uploaded, src)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        pitchcopy.copy(uploaded, src.transpose(1, 2))
        plan.run()
        pitchcopy.copy(dst, gathered + 1)
    assert not dst.any()
    plan.clear()
    for _ in range(2):
        src.random_(1000)
        graph.replay()
        torch.cuda.synchronize()
        assert torch.equal(dst, src.transpose(1, 2).flip(0) + 1)
