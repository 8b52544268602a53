"""Too slow: it works out the nested intervals afresh for each press, in O(N^3) in all."""

import sys


class Axis:
    """Rows or columns. A stamp has its length along the axis and its breadth across it."""

    def __init__(self, side: int) -> None:
        # By breadth, the length of the next such press, and its least start.
        self.length, self.least = [side] * (side + 1), [1] * (side + 1)

    def press(self, breadth: int, size: int, start: int) -> None:
        self.length[breadth], self.least[breadth] = size - 1, start
        bound = start + size - self.length[breadth - 1]
        self.least[breadth - 1] = max(self.least[breadth - 1], bound)

    def start(self, size: int) -> int:
        """The least start from which this length nests with every press to come."""
        coming = zip(self.length[1:], self.least[1:], strict=True)
        return max(least - max(size - length, 0) for length, least in coming if length)


numbers = map(int, sys.stdin.read().split())
for _ in range(next(numbers)):
    side, given = next(numbers), next(numbers)
    rows, columns = Axis(side), Axis(side)
    for _ in range(given):
        height, width, top, left = (next(numbers) for _ in range(4))
        rows.press(width, height, top)
        columns.press(height, width, left)
    for height in range(side, 0, -1):
        for width in range(columns.length[height], 0, -1):
            top, left = rows.start(height), columns.start(width)
            rows.press(width, height, top)
            columns.press(height, width, left)
            print(height, width, top, left)
