"""Prints n and the secret number: gen.py SEED N"""

import random
import sys

seed, most = int(sys.argv[1]), int(sys.argv[2])
print(most, random.Random(seed).randint(1, most))
