"""copy_indexed and copy_many. test_properties.py compares them with loops on random input."""

import weakref

import numpy as np
import pitchcopy
import pytest
from pitchcopy import Status

PAGES = np.arange(1, 16 * 6 * 8 + 1, dtype=np.int16).reshape(16, 6, 8)
ZEROS = np.zeros_like(PAGES)


@pytest.mark.parametrize(
    "indices",
    [
        [5, 3, 1],
        (5, -13, np.int8(1)),
        range(5, 0, -2),
        iter([5, 3, 1]),
        np.array([1, 0, 3, 0, 5], np.uint8)[::-2],
        np.array([-11, 3, 1], np.int16),
        np.array([5, 3, 1], np.uint64),
    ],
)
def test_host_indices_in_any_form(indices):
    dst = ZEROS[:4].copy()
    pitchcopy.copy_indexed(dst, PAGES, None, indices)
    assert np.array_equal(dst[:3], PAGES[[5, 3, 1]]) and not dst[3].any()


def test_a_scatter_with_padding():
    dst = ZEROS.copy()
    pitchcopy.copy_indexed(dst, PAGES[:3], [7, -99, 2], None, skip_negative=True)
    assert np.array_equal(dst[[7, 2]], PAGES[[0, 2]]) and dst.any((1, 2)).sum() == 2


def test_nothing_to_copy():
    dst = ZEROS.copy()
    pitchcopy.copy_indexed(dst, PAGES, [], np.array([]))
    pitchcopy.copy_indexed([], [], [1], [2])
    pitchcopy.copy_indexed(dst[:0], PAGES[:0], None, None)
    pitchcopy.copy_indexed(dst[:, :0], PAGES[:, :0], [1], [2])
    pitchcopy.copy_many([], [])
    pitchcopy.copy_many(dst[:0], [])
    assert not dst.any()


def test_layers_of_different_layouts_and_types():
    srcs = [PAGES, PAGES[:, 0].astype("f8"), PAGES[::-1]]
    dsts = [np.zeros_like(src) for src in srcs]
    pitchcopy.copy_indexed(dsts, srcs, [1, 9], [4, 4])
    for dst, src in zip(dsts, srcs, strict=True):
        assert np.array_equal(dst[[1, 9]], src[[4, 4]]) and not dst[2:9].any()


@pytest.mark.parametrize(
    "srcs, dst_indices, src_indices, error, text",
    [
        ([PAGES] * 2, [0, 16], [0, 1], IndexError, r"dst_indices\[1\] is 16"),
        ([PAGES] * 2, [0], np.array([-17]), IndexError, r"src_indices\[0\] is -17"),
        ([PAGES] * 2, [0], [1 << 70], IndexError, r"src_indices\[0\]"),
        ([PAGES] * 2, [0], np.array([2**64 - 1], "u8"), IndexError, r"src_indices\[0\]"),
        ([PAGES] * 2, [0, 1], [0], ValueError, "2 dst_indices and 1 src_indices"),
        ([PAGES] * 2, None, [0] * 17, ValueError, "17 src_indices, and dst has length 16"),
        ([PAGES] * 2, [0, 1.0], [0, 1], TypeError, r"dst_indices\[1\] is 1.0"),
        ([PAGES] * 2, [0], [True], TypeError, "mask"),
        ([PAGES] * 2, np.ones(1, bool), [0], TypeError, "dst_indices holds bool"),
        ([PAGES] * 2, [0], np.ones(1), TypeError, "src_indices holds float64"),
        ([PAGES] * 2, [0], np.ones((1, 1), int), ValueError, "one axis"),
        ([PAGES] * 2, 0, [0], TypeError, "dst_indices is a int"),
        ([PAGES] * 2, [3, -13], [0, 1], pitchcopy.Error, "twice|overlap|repeat"),
        ([PAGES] * 3, [0], [0], ValueError, "dst has 2 arrays and src has 3"),
        ([PAGES, PAGES[:, 1:]], [0], [0], ValueError, r"src\[1\] has shape \(16, 5, 8\)"),
        ([PAGES, PAGES[1:]], [0], [0], ValueError, r"src\[1\] has length 15"),
        ([PAGES, PAGES.view("u2")], [0], [0], TypeError, r"src\[1\] holds uint16"),
        ([PAGES, None], [0], [0], TypeError, r"src\[1\]: a NoneType is no array"),
        ([PAGES, np.int16(1)], [0], [0], ValueError, r"src\[1\] has no axis"),
    ],
)
def test_refused_indexed_copies(srcs, dst_indices, src_indices, error, text):
    dsts = np.zeros((2, *PAGES.shape), PAGES.dtype)
    with pytest.raises(error, match=text):
        pitchcopy.copy_indexed(list(dsts), srcs, dst_indices, src_indices)
    assert not dsts.any()


@pytest.mark.parametrize("on_device", [False, True])
def test_blocks_move_within_one_array(gpu, on_device):
    cache, expected = gpu.upload(PAGES), PAGES.copy()
    to, sources = ((gpu.upload if on_device else list)(np.array(i)) for i in ([1, 2], [0, 1]))
    with pytest.raises(pitchcopy.Error) as refusal:
        pitchcopy.copy_indexed(cache, cache, to, sources)
    assert refusal.value.status is Status.OVERLAP
    pitchcopy.copy_indexed(cache, cache, to, sources, allow_overlap=True)
    expected[[1, 2]] = PAGES[[0, 1]]
    assert np.array_equal(gpu.download(cache), expected)
    pitchcopy.copy_indexed(cache, cache, to, gpu.upload(np.array([8, 9])), disjoint=True)
    assert np.array_equal(gpu.download(cache)[[1, 2]], PAGES[[8, 9]])


@pytest.mark.parametrize(
    "changes, error, text",
    [
        ({"src_indices": np.zeros(2, "i2")}, TypeError, "int32 or int64"),
        ({"src_indices": np.zeros(2, "u4")}, TypeError, "int32 or int64"),
        ({"count": np.zeros(1, "f4")}, TypeError, "count holds float32"),
        ({"count": np.zeros(2, "i4")}, ValueError, "one element"),
        ({"rejected": np.zeros(1, "i4")}, TypeError, "rejected holds int32"),
    ],
)
def test_refused_device_arguments(gpu, changes, error, text):
    dst = gpu.upload(ZEROS)
    arguments = {"dst_indices": np.arange(2), "src_indices": np.arange(2)} | changes
    with pytest.raises(error, match=text):
        on_device = {name: gpu.upload(values) for name, values in arguments.items()}
        pitchcopy.copy_indexed(dst, gpu.upload(PAGES), **on_device)
    with pytest.raises(ValueError, match="contiguous"):
        pitchcopy.copy_indexed(dst, gpu.upload(PAGES), None, gpu.upload(np.arange(4))[::2])
    assert not gpu.download(dst).any()


@pytest.mark.parametrize("planned", [False, True])
def test_each_replay_reads_the_indices_and_count_of_its_moment(gpu, planned):
    stream = gpu.stream()
    dst, src = gpu.upload(ZEROS[:3], stream), gpu.pinned(PAGES)
    indices, count = gpu.upload(np.zeros(3, "i4"), stream), gpu.upload(np.zeros((), "i4"), stream)
    rejected = gpu.pinned(np.zeros(1, "i8"))
    pitchcopy.prepare()
    with gpu.capture(stream) as replay:
        if planned:
            plan = pitchcopy.Plan()
            plan.add_indexed(
                dst, src, None, indices, read_at_run=True, count=count, rejected=rejected
            )
            plan.run()
        else:
            pitchcopy.copy_indexed(dst, src, None, indices, count=count, rejected=rejected)
    for values, used, expected in [([4, 5, 6], 3, [4, 5, 6]), ([-1, 16, 2], 2, [15, 5, 6])]:
        pitchcopy.copy(indices, np.array(values, "i4"))
        pitchcopy.fill(count, used)
        replay()
        assert np.array_equal(gpu.download(dst), PAGES[expected])
    assert rejected[0] == 1


def test_a_plan_reads_device_indices_now_unless_told(gpu):
    dst, indices, plan = gpu.upload(ZEROS[:2]), gpu.upload(np.array([4, 5])), pitchcopy.Plan()
    plan.add_indexed(dst, gpu.upload(PAGES), None, indices)
    pitchcopy.fill(indices, 0)
    plan.run()
    assert np.array_equal(gpu.download(dst), PAGES[[4, 5]])


def test_index_arrays_live_while_their_copy_is_queued(mock):
    stream = mock.stream()
    dst, indices = mock.upload(ZEROS[:2]), mock.upload(np.array([4, 5]))
    reference, layers = weakref.ref(indices), [mock.upload(PAGES)]
    pitchcopy.copy_indexed([dst], layers, None, indices, stream=stream)
    layer = weakref.ref(layers.pop())
    del indices
    assert reference() is not None and layer() is not None
    pitchcopy.synchronize(stream)
    assert reference() is None and layer() is None
    assert np.array_equal(mock.download(dst), PAGES[[4, 5]])


def test_crops_are_collated_into_one_array(gpu):
    batch = gpu.upload(np.zeros((16, 3, 4), np.int16))
    pitchcopy.copy_many(batch[::-1], (page[1:5, 2:5].T for page in PAGES))
    assert np.array_equal(gpu.download(batch)[::-1], PAGES[:, 1:5, 2:5].transpose(0, 2, 1))


@pytest.mark.parametrize(
    "srcs, error, text",
    [
        (PAGES[:3], ValueError, "2 dsts and 3 srcs"),
        ([PAGES[0], PAGES[1].T], ValueError, r"dsts\[1\] has shape \(6, 8\) and srcs\[1\]"),
        ([PAGES[0], PAGES[1].view("f2")], TypeError, r"srcs\[1\] holds float16"),
        ([PAGES[0], "text"], TypeError, r"srcs\[1\]: a str is no array"),
        (np.array(1), ValueError, "no axis"),
        (7, TypeError, "srcs is a int"),
    ],
)
def test_refused_lists(srcs, error, text):
    dsts = ZEROS[:2].copy()
    with pytest.raises(error, match=text):
        pitchcopy.copy_many(list(dsts), srcs)
    assert not dsts.any()


def test_a_list_past_the_limit_is_refused_at_once():
    endless = np.lib.stride_tricks.as_strided(np.zeros(1), (1 << 40,), (0,))
    with pytest.raises(pitchcopy.Error, match=r"2\^24") as refusal:
        pitchcopy.copy_many(endless, endless)
    assert refusal.value.status is Status.NOT_SUPPORTED


def test_a_list_may_overlap_if_allowed():
    one, other = PAGES[0].copy(), PAGES[1].copy()
    with pytest.raises(pitchcopy.Error) as refusal:
        pitchcopy.copy_many([one, other], [other, one])
    assert refusal.value.status is Status.OVERLAP and np.array_equal(one, PAGES[0])
    pitchcopy.copy_many([one, other], [other, one], allow_overlap=True)
    assert np.array_equal([other, one], PAGES[:2])
