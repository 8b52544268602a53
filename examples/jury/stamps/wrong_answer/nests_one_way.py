"""Wrong on purpose: it moves short intervals into long ones, but never the reverse."""

import sys

numbers = map(int, sys.stdin.read().split())
for _ in range(next(numbers)):
    side, given = next(numbers), next(numbers)
    # For rows by width and for columns by height: the next press's length and least start.
    lengths = [[side] * (side + 1) for _ in range(2)]
    bounds = [[1] * (side + 1) for _ in range(2)]
    for _ in range(given):
        height, width, top, left = (next(numbers) for _ in range(4))
        for axis, across, size, start in (
            (0, width, height, top),
            (1, height, width, left),
        ):
            length, least = lengths[axis], bounds[axis]
            length[across], least[across] = size - 1, start
            least[across - 1] = max(
                least[across - 1], start + size - length[across - 1]
            )

    # By length, starts such that each interval lies within the longer ones.
    tops, lefts = [1] * (side + 1), [1] * (side + 1)
    for starts, length, least in zip((tops, lefts), lengths, bounds, strict=True):
        for size, start in zip(length[1:], least[1:], strict=True):
            starts[size] = max(starts[size], start)
        # The mistake: a pass upwards must come first.
        for size in range(side - 1, 0, -1):
            starts[size] = max(starts[size], starts[size + 1])
    for height in range(side, 0, -1):
        for width in range(lengths[1][height], 0, -1):
            sys.stdout.write(f"{height} {width} {tops[height]} {lefts[width]}\n")
