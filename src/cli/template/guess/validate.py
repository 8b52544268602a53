"""Says whether the input on standard input is one that the problem allows."""

import re
import sys

INVALID = 3

found = re.fullmatch(rb"([1-9][0-9]{0,9}) ([1-9][0-9]{0,9})\n", sys.stdin.buffer.read())
if not found or not int(found[2]) <= int(found[1]) <= 10**9:
    print("expected a line `n secret`, with 1 <= secret <= n <= 1000000000")
    sys.exit(INVALID)
