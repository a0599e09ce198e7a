"""The tensor transposes that permutations.py times, and the summary of its figures.

permutations.csv holds the 57 transposes of the TTC and HPTT papers (Paul Springer and others), from
HPTT's benchmark. They have 4-byte elements, and about 200 MiB each.
"""

from __future__ import annotations

import csv
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from results import Case

ELEMENT_SIZES = (1, 2, 4, 8)
RANKS = range(2, 9)
PEERS = ("torch", "jax")
# The share of a dense copy's speed that is wanted on an H100 or H200: geometric mean, and worst.
TARGETS = {
    ("published", "d2d"): (0.90, 0.70),
    ("random", "d2d"): (0.75, 0.40),
    ("published", "h2h"): (0.75, 0.45),
    ("random", "h2h"): (0.55, 0.25),
}
MOST_BEHIND_A_PEER = 1.05


@dataclass(frozen=True)
class Permutation:
    """As in the papers, axis 0 is fastest, and output axis i is input axis perm[i]."""

    element_size: int
    sizes: tuple[int, ...]  # the input's
    perm: tuple[int, ...]

    @property
    def name(self) -> str:
        sizes, perm = "x".join(map(str, self.sizes)), "".join(map(str, self.perm))
        return f"{self.element_size}B_{sizes}_{perm}"

    @property
    def bytes(self) -> int:
        return self.element_size * math.prod(self.sizes)

    @property
    def shape(self) -> tuple[int, ...]:
        """The input's, slowest axis first as NumPy has it."""
        return self.sizes[::-1]

    @property
    def axes(self) -> tuple[int, ...]:
        """The argument of numpy.transpose."""
        return tuple(len(self.perm) - 1 - axis for axis in reversed(self.perm))


def published() -> list[Permutation]:
    def numbers(text: str) -> tuple[int, ...]:
        return tuple(map(int, text.split()))

    with Path(__file__).with_name("permutations.csv").open(newline="") as file:
        rows = csv.DictReader(file)
        return [Permutation(4, numbers(row["sizes"]), numbers(row["perm"])) for row in rows]


def random_sizes(source: random.Random, rank: int, elements: float) -> tuple[int, ...]:
    """Each axis takes a random share of the logarithm, and the longest makes up the total."""
    shares = sorted(source.uniform(0.3, 1.3) for _ in range(rank))
    sizes = []
    for axis, share in enumerate(shares):
        sizes.append(max(2, round(elements ** (share / sum(shares[axis:])))))
        elements /= sizes[-1]
    source.shuffle(sizes)
    return tuple(sizes)


def random_permutations(seed: int, count: int, total_bytes: int) -> list[Permutation]:
    """Element sizes and ranks take turns. The order of the axes is any but the input's."""
    source = random.Random(seed)
    cases = []
    for number in range(count):
        element_size = ELEMENT_SIZES[number % len(ELEMENT_SIZES)]
        rank = RANKS[number % len(RANKS)]
        perm = list(range(rank))
        while perm == sorted(perm):
            source.shuffle(perm)
        sizes = random_sizes(source, rank, total_bytes / element_size)
        cases.append(Permutation(element_size, sizes, tuple(perm)))
    return cases


def speeds(cases: list[Case], contender: str, against: str) -> dict[str, float]:
    """The contender's speed as a share of the other's, by shape."""
    return {case.shape: ratio for case in cases if (ratio := case.ratio(against, contender))}


def describe(shares: dict[str, float]) -> str:
    worst = min(shares, key=shares.__getitem__)
    return f"{geometric_mean(shares.values()):.2f}, worst {shares[worst]:.2f} ({worst})"


def summary(cases: list[Case]) -> Iterator[str]:
    """A verdict on each target, which is `partial` where a case has no time."""
    for (suite, direction), (mean, least) in TARGETS.items():
        chosen = [case for case in cases if (case.suite, case.direction) == (suite, direction)]

        def verdict(met: bool, shares: dict[str, float], count: int = len(chosen)) -> str:
            return f"{'MISSED' if not met else 'met' if len(shares) == count else 'partial':7}"

        if ours := speeds(chosen, "pitchcopy", "dense"):
            met = geometric_mean(ours.values()) >= mean and min(ours.values()) >= least
            target = f"{len(chosen)} {suite}, {direction}: share of dense >= {mean}, {least}"
            yield f"{verdict(met, ours)} {target}: {describe(ours)}"
        for peer in PEERS:
            if theirs := speeds(chosen, peer, "dense"):
                yield f"{'':9} {peer}'s share of dense: {describe(theirs)}"
            if direction == "d2d" and (lead := speeds(chosen, "pitchcopy", peer)):
                met = min(lead.values()) * MOST_BEHIND_A_PEER >= 1
                yield f"{verdict(met, lead)}   times as fast as {peer}: {describe(lead)}"
