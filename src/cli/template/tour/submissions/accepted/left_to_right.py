"""Takes the points from left to right."""

points = [tuple(map(int, input().split())) for _ in range(int(input()))]
print(*sorted(range(1, len(points) + 1), key=lambda number: points[number - 1]))
