"""The permutation suite's cases, and its verdicts."""

import itertools
import math
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "bench"))

from permutation_cases import Permutation, published, random_permutations, summary
from results import Case


def verdicts(*times):
    cases = [
        Case("random", f"case{number}", "d2d", "paced", "a GPU", times=each)
        for number, each in enumerate(times)
    ]
    return [line.split()[0] for line in summary(cases) if not line.startswith(" ")]


class Cases(unittest.TestCase):
    def test_the_published_ones_are_whole(self):
        cases = published()
        self.assertEqual(len({case.name for case in cases}), 57)
        for case in cases:
            self.assertEqual(sorted(case.perm), list(range(len(case.sizes))))
            self.assertTrue(180 << 20 < case.bytes < 240 << 20, case.name)

    def test_random_ones_cover_every_rank_and_element(self):
        cases = random_permutations(7, 40, 128 << 20)
        self.assertEqual(
            {(len(case.sizes), case.element_size) for case in cases},
            set(itertools.product(range(2, 9), (1, 2, 4, 8))),
        )
        for case in cases:
            self.assertTrue(math.isclose(case.bytes, 128 << 20, rel_tol=0.05), case.name)
            self.assertEqual(sorted(case.perm), list(range(len(case.sizes))))
            self.assertNotEqual(list(case.perm), sorted(case.perm))

    def test_the_seed_decides(self):
        first = random_permutations(1, 10, 1 << 20)
        self.assertEqual(first, random_permutations(1, 10, 1 << 20))
        self.assertNotEqual(first, random_permutations(2, 10, 1 << 20))

    def test_numpy_has_the_axes_backwards(self):
        case = Permutation(4, (2, 3, 5), (1, 2, 0))
        self.assertEqual(case.shape, (5, 3, 2))
        self.assertEqual([case.shape[axis] for axis in case.axes], [2, 5, 3])


class Verdicts(unittest.TestCase):
    def test_the_mean_and_the_worst_both_count(self):
        fast, slow = {"dense": 10, "pitchcopy": 10}, {"dense": 10, "pitchcopy": 26}
        self.assertEqual(verdicts(fast, fast), ["met"])
        self.assertEqual(verdicts(*[fast] * 9, slow), ["MISSED"])
        self.assertEqual(verdicts({"dense": 10, "pitchcopy": 14}), ["MISSED"])

    def test_a_failed_case_is_not_met(self):
        times = ({"dense": 10, "pitchcopy": 10}, {"dense": 10, "pitchcopy": None})
        self.assertEqual(verdicts(*times), ["partial"])

    def test_a_peer_may_lead_by_a_twentieth(self):
        ours = {"dense": 100, "pitchcopy": 104}
        self.assertEqual(verdicts(ours | {"jax": 100}), ["met", "met"])
        self.assertEqual(verdicts(ours | {"jax": 98}), ["met", "MISSED"])


if __name__ == "__main__":
    unittest.main()
