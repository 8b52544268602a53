"""A tour for the problem of `gradebench init`: solver.py C

It goes on to the nearest point, but prefers remote ones by the weight C.
"""

import math
import sys


def main() -> None:
    weight = float(sys.argv[1])
    count, *numbers = map(int, sys.stdin.read().split())
    xs, ys = numbers[0::2], numbers[1::2]
    centre = (sum(xs) / count, sum(ys) / count)
    left = dict(enumerate(zip(xs, ys), start=1))
    bonus = {number: weight * math.dist(left[number], centre) for number in left}
    here = left[1]
    while left:
        number = min(left, key=lambda n: math.dist(here, left[n]) - bonus[n])
        here = left.pop(number)
        print(number)


main()
