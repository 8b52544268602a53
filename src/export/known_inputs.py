#!/usr/bin/env python3
"""Stands in for an input validator: it accepts the inputs that were exported, and no other."""

from __future__ import annotations

import hashlib
import sys

ACCEPT, REJECT = 42, 43
KNOWN: list[str] = [
    # digests
]

if hashlib.sha512(sys.stdin.buffer.read()).hexdigest()[:32] in KNOWN:
    sys.exit(ACCEPT)
print(
    "this input was not exported: write an input validator in place of this one",
    file=sys.stderr,
)
sys.exit(REJECT)
