"""Shapes that nobody chose, from the seed of the module `random`."""

import math
import random


def between(low: int, high: int) -> int:
    return round(math.exp(random.uniform(math.log(low), math.log(high))))


def smooth(low: int, high: int) -> int:
    """A length with no prime factor above 7."""
    length = between(low, high)
    while pow(2 * 3 * 5 * 7, 64, length):
        length += 1
    return length


def shape_and_axis(size: int) -> tuple[tuple[int, ...], int]:
    columns = between(2, size // 2)
    matrix = (size // columns, columns)
    return random.choice((((size,), 0), (matrix, 1), (matrix, 0)))
