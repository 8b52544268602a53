"""Says whether the input on standard input is one that the problem allows."""

import re
import sys

MOST_POINTS = 2000
SIDE = 10_000
INVALID = 3


def require(condition: object, rule: str) -> None:
    if not condition:
        print(rule)
        sys.exit(INVALID)


def main() -> None:
    text = sys.stdin.buffer.read()
    layout = rb"N\n(?:N N\n)*".replace(b"N", rb"(?:0|[1-9][0-9]{0,8})")
    require(re.fullmatch(layout, text), "expected a line `n`, and then lines `x y`")
    count, *numbers = map(int, text.split())
    require(2 <= count <= MOST_POINTS, f"n must be from 2 to {MOST_POINTS}")
    require(len(numbers) == 2 * count, "there must be n points")
    require(max(numbers) < SIDE, f"coordinates must be below {SIDE}")
    require(len(set(zip(numbers[0::2], numbers[1::2]))) == count, "points must differ")


main()
