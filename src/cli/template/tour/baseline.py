"""A tour to beat: the points in the order given."""

print(*range(1, int(input()) + 1))
