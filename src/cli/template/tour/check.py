"""Scores a tour by its length: check.py INPUT OUTPUT"""

import math
import sys
from pathlib import Path
from typing import NoReturn


def reject(reason: str) -> NoReturn:
    """A wrong answer still exits with 0. Any other code says that the checker failed."""
    print(reason)
    print("Score = 0")
    sys.exit(0)


def main() -> None:
    count, *numbers = map(int, Path(sys.argv[1]).read_text().split())
    points = list(zip(numbers[0::2], numbers[1::2]))
    try:
        tour = [int(word) for word in Path(sys.argv[2]).read_bytes().split()]
    except ValueError:
        reject("the output holds something that is not a whole number")
    if sorted(tour) != list(range(1, count + 1)):
        reject(f"the tour must name each of the points 1 to {count} once")
    stops = [points[number - 1] for number in tour]
    length = sum(map(math.dist, stops, stops[1:] + stops[:1]))
    print(f"Score = {round(length)}")


main()
