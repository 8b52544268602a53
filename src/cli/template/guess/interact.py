"""Answers the solver's guesses: interact.py INPUT ANSWER FEEDBACK_DIR"""

import re
import sys
from pathlib import Path
from typing import NoReturn

MOST_GUESSES = 30
ACCEPT, REJECT = 42, 43


def finish(code: int, message: str) -> NoReturn:
    Path(sys.argv[3], "judgemessage.txt").write_text(message)
    sys.exit(code)


def say(text: object) -> None:
    """Unbuffered, or both sides would wait. A solver that has ended is found at the next read."""
    try:
        with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as stream:
            stream.write(f"{text}\n".encode())
    except BrokenPipeError:
        pass


def main() -> None:
    most, secret = map(int, Path(sys.argv[1]).read_text().split())
    say(most)
    for number in range(1, MOST_GUESSES + 1):
        line = sys.stdin.buffer.readline().strip()
        if not re.fullmatch(rb"[0-9]{1,18}", line):
            finish(REJECT, f"guess {number} is missing, or is not a number")
        if int(line) == secret:
            say("correct")
            finish(ACCEPT, f"found at guess {number}")
        say("higher" if secret > int(line) else "lower")
    finish(REJECT, f"not found in {MOST_GUESSES} guesses")


main()
