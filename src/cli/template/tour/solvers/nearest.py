"""Always goes on to the nearest point that is left."""

import math
import sys


def main() -> None:
    _, *numbers = map(int, sys.stdin.read().split())
    left = dict(enumerate(zip(numbers[0::2], numbers[1::2]), start=1))
    here = left[1]
    while left:
        number = min(left, key=lambda number: math.dist(here, left[number]))
        here = left.pop(number)
        print(number)


main()
