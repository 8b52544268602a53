"""Wrong on purpose: it presses every unused stamp into the top left corner.

That works on a bare board, but ignores where the given presses went.
"""

import sys


def main() -> None:
    numbers = map(int, sys.stdin.read().split())
    lines = []
    for _ in range(next(numbers)):
        side, given = next(numbers), next(numbers)
        used = set()
        for _ in range(given):
            height, width, _top, _left = (next(numbers) for _ in range(4))
            used.add((height, width))
        for height in range(side, 0, -1):
            for width in range(side, 0, -1):
                if (height, width) not in used:
                    lines.append(f"{height} {width} 1 1")  # The mistake.
    print("\n".join(lines))


if __name__ == "__main__":
    main()
