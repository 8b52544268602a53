"""Wrong on purpose: it never compares the last row with the row above it."""

import sys

header, *lines = sys.stdin.read().splitlines()
rows, cols = map(int, header.split())
serials: dict[str, list[str]] = {}  # Equal pieces share a list.
fitting: dict[str, dict[str, str]] = {}  # By top and left, each turn and its kind.
for line in lines:
    serial, given = line.split()[0], "".join(line.split()[1:])
    turns = [given[turn:] + given[:turn] for turn in range(4)]
    serials.setdefault(min(turns), []).append(serial)
    for edges in turns:
        top = edges[0] if edges[2] != "0" else "any"  # The mistake.
        fitting.setdefault(top + edges[3], {})[edges] = min(turns)


def fill(board: list[tuple[str, str]]) -> list[tuple[str, str]]:
    row, col = divmod(len(board), cols)
    if row == rows:
        return board
    top = board[-cols][1][2] if row > 0 else "0"
    top = top if row < rows - 1 else "any"
    left = board[-1][1][1] if col > 0 else "0"
    frame = (col == cols - 1, row == rows - 1)
    for edges, kind in fitting.get(top + left, {}).items():
        if serials[kind] and (edges[1] == "0", edges[2] == "0") == frame:
            serial = serials[kind].pop()
            if full := fill([*board, (serial, edges)]):
                return full
            serials[kind].append(serial)
    return []


sys.setrecursionlimit(rows * cols + 100)
for serial, edges in fill([]):
    print(serial, *edges)
