"""Prints n different points: gen.py SEED N"""

import random
import sys

SIDE = 10_000


def main() -> None:
    seed, count = int(sys.argv[1]), int(sys.argv[2])
    if count < 2:
        sys.exit("a tour needs at least 2 points")
    # Everything must follow from the seed.
    places = random.Random(seed).sample(range(SIDE * SIDE), count)
    print(count)
    for place in places:
        print(*divmod(place, SIDE))


main()
