"""Wrong on purpose: it turns BACK clockwise as seen from the front, not from behind.

It searches four moves deep, and answers with no moves beyond that.
"""

import sys

DEPTH = 4
FACES = ["UP", "FRONT", "LEFT", "RIGHT", "BACK", "DOWN"]
# Stickers are numbered in the input's order. Both tables go clockwise round a face.
BORDER = [0, 1, 2, 5, 8, 7, 6, 3]
NEIGHBOURS = [
    [9, 10, 11, 18, 19, 20, 36, 37, 38, 27, 28, 29],
    [6, 7, 8, 27, 30, 33, 47, 46, 45, 26, 23, 20],
    [0, 3, 6, 9, 12, 15, 45, 48, 51, 44, 41, 38],
    [11, 14, 17, 2, 5, 8, 42, 39, 36, 47, 50, 53],
    [2, 1, 0, 18, 21, 24, 51, 52, 53, 35, 32, 29],
    [15, 16, 17, 33, 34, 35, 42, 43, 44, 24, 25, 26],
]


def sources(face: int, direction: int) -> list[int]:
    """Where each sticker comes from in a quarter turn."""
    if FACES[face] == "BACK":
        direction = -direction  # The mistake.
    result = list(range(54))
    for ring in (NEIGHBOURS[face], [9 * face + place for place in BORDER]):
        for index, sticker in enumerate(ring):
            result[sticker] = ring[(index - direction * len(ring) // 4) % len(ring)]
    return result


def search(start: str) -> list[str]:
    moves = {
        name[0] + suffix: sources(face, direction)
        for face, name in enumerate(FACES)
        for suffix, direction in (("", 1), ("i", -1))
    }
    solved = "".join(centre * 9 for centre in start[4::9])
    paths: dict[str, list[str]] = {start: []}
    for _ in range(DEPTH):
        if solved in paths:
            break
        for cube, path in list(paths.items()):
            for name, move in moves.items():
                turned = "".join([cube[source] for source in move])
                paths.setdefault(turned, [*path, name])
    return paths.get(solved, [])


def main() -> None:
    tokens = sys.stdin.read().split()
    path = search("".join(token for token in tokens if token not in FACES))
    print(len(path))
    print(*path)


if __name__ == "__main__":
    main()
