import copy
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pitchcopy
import pytest

PAGES = np.arange(1, 16 * 6 * 8 + 1, dtype=np.int16).reshape(16, 6, 8)


def test_each_run_copies_the_present_values():
    src, dst = PAGES.copy(), np.zeros_like(PAGES)
    plan = pitchcopy.Plan()
    for column in range(8):
        plan.add(dst[..., column], src[..., 7 - column])
    assert len(plan) == 8 and not dst.any() and "host" in plan.explain()
    for _ in range(2):
        src += 1
        plan.run()
        assert np.array_equal(dst, src[..., ::-1])
    plan.clear()
    dst.fill(0)
    plan.run()
    assert len(plan) == 0 and not dst.any()


@pytest.mark.parametrize("step", [1, -2])
def test_indexed_pages(gpu, step):
    dst, expected = gpu.upload(np.zeros_like(PAGES)), np.zeros_like(PAGES)
    plan = pitchcopy.Plan()
    plan.add_indexed(dst[::step], gpu.upload(PAGES)[::-step], np.array([5, 0, -1]), (2, 2, 7))
    plan.run()
    expected[::step][[5, 0, -1]] = PAGES[::-step][[2, 2, 7]]
    assert len(plan) == 3 and np.array_equal(gpu.download(dst), expected)


@pytest.mark.parametrize(
    "dst_indices, src_indices, error",
    [
        ([0, 4], [0, 1], IndexError),
        ([0, 1], [0, -17], IndexError),
        ([0], [0, 1], ValueError),
        ([0.5], [0], TypeError),
        (np.array([True, False]), [0, 1], TypeError),
    ],
)
def test_bad_indices_leave_the_plan_as_it_was(dst_indices, src_indices, error):
    dst, plan = np.zeros_like(PAGES[:4]), pitchcopy.Plan()
    with pytest.raises(error):
        plan.add_indexed(dst, PAGES, dst_indices, src_indices)
    plan.run()
    assert len(plan) == 0 and not dst.any()


def test_overlap_names_both_copies():
    dst, plan = np.zeros_like(PAGES), pitchcopy.Plan()
    plan.add_indexed(dst, PAGES, [3, 4, 3], range(3))
    with pytest.raises(pitchcopy.Error) as refusal:
        plan.run()
    assert (refusal.value.index, refusal.value.other_index) == (2, 0) and not dst.any()


def test_a_plan_holds_its_buffers():
    dst, plan = bytearray(3), pitchcopy.Plan()
    plan.add(dst, b"abc")
    with pytest.raises(BufferError):
        dst.clear()
    with pytest.raises(TypeError):
        copy.copy(plan)
    plan.clear()
    dst.clear()


def test_a_run_follows_the_stream_of_the_moment_and_outlives_its_plan(mock):
    dst, src = mock.upload(np.zeros_like(PAGES)), mock.pinned(PAGES)
    reference, plan = weakref.ref(src), pitchcopy.Plan()
    plan.add(dst, src)
    dst.stream = mock.stream()
    plan.run()
    del plan, src
    assert reference() is not None and not mock.download(dst).any()
    mock.synchronize(dst.stream)
    assert np.array_equal(mock.download(dst), PAGES)


def test_a_pinned_destination_is_ready_on_return(gpu):
    dst, plan = gpu.pinned(np.zeros_like(PAGES)), pitchcopy.Plan()
    plan.add(dst, gpu.upload(PAGES, gpu.stream()))
    plan.run()
    assert np.array_equal(dst, PAGES)


def test_threads_share_a_plan():
    dst, plan = np.zeros_like(PAGES), pitchcopy.Plan()

    def add_and_run(page):
        plan.add(dst[page], PAGES[page])
        plan.run()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_and_run, range(16)))
    assert np.array_equal(dst, PAGES)


def test_padding_is_left_out():
    dst, plan = np.zeros_like(PAGES[:3]), pitchcopy.Plan()
    plan.add_indexed(dst, PAGES, None, [4, -1, 6], skip_negative=True)
    plan.run()
    assert len(plan) == 2 and np.array_equal(dst[::2], PAGES[[4, 6]]) and not dst[1].any()


def test_layers():
    dsts, plan = np.zeros((2, *PAGES.shape), PAGES.dtype), pitchcopy.Plan()
    plan.add_indexed(list(dsts), [PAGES, -PAGES], [0, -1], [3, 4])
    plan.run()
    assert np.array_equal(dsts[:, [0, 15]], [PAGES[3:5], -PAGES[3:5]]) and not dsts[:, 1:15].any()


def test_a_plan_may_allow_overlap():
    cache, plan = PAGES.copy(), pitchcopy.Plan(allow_overlap=True)
    plan.add_indexed(cache, cache, [1, 2], [0, 1])
    plan.add(cache[0], cache[2])
    plan.run()
    assert np.array_equal(cache[:4], PAGES[[2, 0, 1, 3]])
