"""Wrong on purpose: it may flip a piece over, and pieces can only be turned."""

import sys

Edges = tuple[str, ...]  # top, right, bottom, left


def orientations(edges: Edges) -> list[Edges]:
    faces = [edges, edges[::-1]]  # The mistake: the second is a mirror image.
    return [face[turn:] + face[:turn] for turn in range(4) for face in faces]


def main() -> None:
    header, *lines = sys.stdin.read().splitlines()
    rows, cols = map(int, header.split())
    by_top_and_left: dict[Edges, list[tuple[str, Edges]]] = {}
    for line in lines:
        serial, *given = line.split()
        for edges in dict.fromkeys(orientations(tuple(given))):
            by_top_and_left.setdefault((edges[0], edges[3]), []).append((serial, edges))

    placed: list[Edges] = []
    serials: list[str] = []

    def fill() -> bool:
        row, col = divmod(len(placed), cols)
        if row == rows:
            return True
        top = placed[-cols][2] if row > 0 else "0"
        left = placed[-1][1] if col > 0 else "0"
        frame = (col == cols - 1, row == rows - 1)
        for serial, edges in by_top_and_left.get((top, left), []):
            if (edges[1] == "0", edges[2] == "0") == frame and serial not in serials:
                placed.append(edges)
                serials.append(serial)
                if fill():
                    return True
                placed.pop()
                serials.pop()
        return False

    sys.setrecursionlimit(rows * cols + 100)
    fill()
    for serial, edges in zip(serials, placed, strict=True):
        print(serial, *edges)


if __name__ == "__main__":
    main()
