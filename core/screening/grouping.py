"""Grouping many rows at once by whole numbers that stand for their details. A detail of 0 is missing."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from core.exchange.tables.coded import Flags

Numbers = NDArray[np.int64]


def groups_of(*details: Numbers) -> Numbers:
    """A number from 0 for each row, which is the same for rows that agree in all of these details."""
    return reduce(_groups_of_two, details)


def _groups_of_two(one: Numbers, other: Numbers) -> Numbers:
    _distinct, groups = np.unique(one * (other.max(initial=0) + 1) + other, return_inverse=True)
    return groups


def count_in_group(groups: Numbers, counted: Flags) -> Numbers:
    """For each row, how many rows of its group are counted."""
    return np.bincount(groups[counted], minlength=groups.max(initial=0) + 1)[groups]


def any_in_group(groups: Numbers, marked: Flags) -> Flags:
    return count_in_group(groups, marked) > 0


def first_in_group(groups: Numbers) -> Numbers:
    """For each row, the position of the first row of its group."""
    _distinct, firsts, which = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[which]


def is_shared(detail: Numbers) -> Flags:
    """The rows that have this detail, and share it with another."""
    return count_in_group(detail, detail > 0) > 1
