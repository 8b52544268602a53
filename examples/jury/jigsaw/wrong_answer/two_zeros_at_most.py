"""Wrong on purpose: it forgets boards one cell wide, which have no corner pieces."""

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
        fitting.setdefault(edges[0] + edges[3], {})[edges] = min(turns)


def fill(board: list[tuple[str, str]]) -> list[tuple[str, str]]:
    row, col = divmod(len(board), cols)
    if row == rows:
        return board
    top = board[-cols][1][2] if row > 0 else "0"
    left = board[-1][1][1] if col > 0 else "0"
    zeros = (row in (0, rows - 1)) + (col in (0, cols - 1))  # The mistake.
    for edges, kind in fitting.get(top + left, {}).items():
        if serials[kind] and edges.count("0") == zeros:
            serial = serials[kind].pop()
            if full := fill([*board, (serial, edges)]):
                return full
            serials[kind].append(serial)
    return []


sys.setrecursionlimit(rows * cols + 100)
for serial, edges in fill([]):
    print(serial, *edges)
