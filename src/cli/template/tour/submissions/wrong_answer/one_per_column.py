"""Loses a point where two have the same x."""

by_x = {int(input().split()[0]): number for number in range(1, int(input()) + 1)}
print(*(by_x[x] for x in sorted(by_x)))
