"""Makes a problem's checker and interactor a Kattis output validator.

    adapter.py INPUT ANSWER FEEDBACK_DIR/ [MODE WORTH FULL] [ARGUMENT...] < OUTPUT

adapter.json, beside this file, names the programs and their protocols. Where it says `scores`, MODE
tells what an accepted case earns. FULL is its full score, or `none`.

    pass        the format's own rules decide
    fixed       WORTH
    share       WORTH times its score over FULL
    multiplier  the same, as a multiplier
    score       WORTH times its score
"""

from __future__ import annotations

import codecs
import contextlib
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple

ACCEPT, REJECT, JUDGE_ERROR = 42, 43, 1
STDOUT = 1
# How long an interactor that is ending may take to do so, once its output is closed.
EXIT_SECONDS = 0.1
# Not resolved: BAPCtools builds in a folder of links to the sources.
HERE = Path(__file__).absolute().parent
SETTINGS = json.loads((HERE / "adapter.json").read_text(encoding="utf-8"))
NUMBER = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
NUMBER_IN_TEXT = re.compile(
    rb"(?:(?<!\d)-)?(?:(?<![A-Za-z\d.])\.\d+|\d+(?:\.\d+)?)(?:[eE][+-]?\d+)?"
)

# BAPCtools adds these to check an answer file. testlib would take them for names of files.
STRICT = ("case_sensitive", "space_change_sensitive")

# testlib's exit codes, with how their messages start.
TESTLIB = {
    0: "ok",
    1: "wrong answer",
    2: "wrong output format",
    3: "FAIL",
    4: "wrong output format",
    7: "points",
    8: "unexpected eof",
}


class JudgeError(Exception):
    """One of the problem's programs failed."""


class Judgement(NamedTuple):
    verdict: str  # "accepted", "partial" or "rejected"
    message: str
    score: float | None = None
    multiplier: float | None = None


def clean(output: bytes) -> bytes:
    """Text with Unix line ends, no byte-order mark and not in UTF-16. Binary data stays."""
    text = output
    if output.startswith(codecs.BOM_UTF8):
        text = output[len(codecs.BOM_UTF8) :]
    elif output.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = output.decode("utf-16", "replace").encode()
    is_utf8 = text.decode(errors="ignore").encode() == text
    if b"\0" in text or (not is_utf8 and re.search(rb"[\x00-\x08\x0e-\x1f]", text)):
        return output
    if b"\r" not in text:
        return text
    *lines, last = text.split(b"\n")
    return b"\n".join([*(line.rstrip(b"\r") for line in lines), last])


def read_score(text: str) -> float:
    try:
        score = float(text)
    except ValueError:
        score = math.nan
    if not 0 <= score < math.inf:
        raise JudgeError(f"the score `{text}` is not a finite number, 0 or more")
    return abs(score)


def read_testlib(code: int, said: str) -> Judgement:
    """The exit code alone will not do: an interpreter that dies exits with 1 too."""
    if not said and code in (0, 1, 2):
        return Judgement("rejected" if code else "accepted", said)
    for line in said.split("\n"):
        partial = re.match(r"partially correct \((\d+)\)", line)
        if partial and code in (int(partial[1]) % 256, (int(partial[1]) + 50) % 256):
            return Judgement("partial", said, float(partial[1]))
        if code not in TESTLIB:
            continue
        found = re.match(TESTLIB[code] + r"(?![^\W_]):*\s*(\S*)", line, re.IGNORECASE)
        if not found:
            continue
        if TESTLIB[code] == "FAIL":
            break
        if TESTLIB[code] != "points":
            return Judgement("rejected" if code else "accepted", said)
        score = read_score(found[1])
        if score > 0 and SETTINGS["objective"] == "pass-fail":
            raise JudgeError(f"a score, and the problem has no objective: {said}")
        return Judgement("accepted" if score > 0 else "rejected", said, score)
    raise JudgeError(f"exit code {code}: {said}")


def read_score_line(code: int, said: str, pattern: str | None) -> Judgement:
    if code != 0:
        raise JudgeError(f"exit code {code}: {said}")
    # The last one counts, as a complaint before it may quote the solver.
    for line in reversed(said.split("\n")):
        found = re.search(pattern or r"^\s*Score\s*=(.*)", line.rstrip("\r"))
        if found and found[1] is not None:
            score = read_score(found[1])
            return Judgement("accepted" if score > 0 else "rejected", said, score)
    raise JudgeError(f"no line with a score: {said}")


def read_kattis(code: int, said: str, feedback: Path) -> Judgement:
    def take(name: str) -> str | None:
        path = feedback / name
        if not path.is_file():
            return None
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        path.unlink()
        return text.strip()

    message = take("judgemessage.txt") or said
    stated = [take("score.txt"), take("score_multiplier.txt")]
    if code == REJECT:
        return Judgement("rejected", message)
    if code != ACCEPT:
        raise JudgeError(f"exit code {code}: {message}")
    if None not in stated:
        raise JudgeError("both score.txt and score_multiplier.txt were written")
    score, multiplier = (None if text is None else read_score(text) for text in stated)
    return Judgement("accepted", message, score, multiplier)


def read_cms(command: list[Any], folder: Path) -> Judgement:
    """Runs a checker that prints a score from 0 to 1, and its message on standard error."""
    ended = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, cwd=folder, check=False
    )
    said = ended.stderr.decode(errors="replace").strip()
    if ended.returncode != 0:
        raise JudgeError(f"exit code {ended.returncode}: {said}")
    score = read_score(ended.stdout.decode(errors="replace").strip().split("\n")[0])
    if score > 1:
        raise JudgeError(f"the score {score} is over 1")
    verdict = "accepted" if score == 1 else "partial" if score > 0 else "rejected"
    return Judgement(verdict, said, score)


def white_diff(answer: bytes, output: bytes) -> Judgement:
    """Each line must have the same tokens. Empty lines at the end do not count."""
    expected, given = (
        [line.split() for line in text.rstrip().split(b"\n")]
        for text in (answer, output)
    )
    return Judgement("accepted" if expected == given else "rejected", "")


def pieces(text: bytes, compare: str) -> list[bytes]:
    """The parts of a text that must agree."""
    if compare == "numbers":
        return NUMBER_IN_TEXT.findall(text)
    if compare == "lines":
        text = b"\n".join(line.rstrip() for line in text.rstrip().split(b"\n"))
    return re.findall(rb"\S+" if compare == "tokens" else rb"\S+|\s+", text)


def compare(answer: bytes, output: bytes, rule: dict[str, Any]) -> Judgement:
    """The built-in checkers, for where the default validator will not do."""

    def agree(wanted: bytes, found: bytes) -> bool:
        if wanted == found or (rule["ignore_case"] and wanted.lower() == found.lower()):
            return True
        if not (NUMBER.fullmatch(wanted) and NUMBER.fullmatch(found)):
            return False
        if rule["absolute"] is None and rule["relative"] is None:
            with contextlib.suppress(ArithmeticError):
                same = Decimal(wanted.decode()) == Decimal(found.decode())
                return same and rule["compare"] == "numbers"
            return False
        most = max(rule["absolute"] or 0, (rule["relative"] or 0) * abs(float(wanted)))
        gap = abs(float(found) - float(wanted))
        return math.isfinite(gap) and bool(gap <= most)

    expected, given = pieces(answer, rule["compare"]), pieces(output, rule["compare"])
    if len(expected) == len(given) and all(map(agree, expected, given)):
        return Judgement("accepted", "")
    return Judgement("rejected", "the output differs from the answer")


def converse(command: list[Any], log: IO[bytes], folder: Path) -> int:
    """Runs an interactor, and passes on what it says.

    Judges blame the side that ends first. So the solver must not see the end of its input before
    this process ends, unless the interactor has closed its output and goes on.
    """
    ours, theirs = os.pipe()
    interactor = subprocess.Popen(command, stdout=theirs, stderr=log, cwd=folder)
    os.close(theirs)
    while said := os.read(ours, 1 << 16):
        with contextlib.suppress(BrokenPipeError):
            while said:
                said = said[os.write(STDOUT, said) :]
    try:
        return interactor.wait(EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)
        return interactor.wait()


def call(role: str, case: list[Path], output: Path, extra: list[str]) -> Judgement:
    """Runs the checker on `output`, or the interactor, which writes it."""
    program: dict[str, Any] = SETTINGS[role]
    given, answer, feedback = case
    flags = program.get("flags", []) + extra
    rule = program.get("comparison")
    is_exact = rule and rule["compare"] == "exact"
    if role == "checker" and SETTINGS["cleans"] and not is_exact:
        output.write_bytes(clean(output.read_bytes()))
    if rule:
        return compare(answer.read_bytes(), output.read_bytes(), rule)
    if program["protocol"] == "white-diff":
        return white_diff(answer.read_bytes(), output.read_bytes())
    if program["protocol"] == "testlib":
        flags = [flag for flag in flags if flag not in STRICT]
    args = {
        "cms": [given, answer, output],
        "testlib": [given, output, answer, *(flags if role == "checker" else [])],
        "score-line": [given, output],
        "kattis": [given, answer, f"{feedback}/", *flags],
    }[program["protocol"]]
    words = program["command"]
    command = [
        word["text"] if "text" in word else HERE / word["path"] for word in words
    ]
    if program["protocol"] == "cms":
        return read_cms(command + args, output.parent)
    stdin = output if program["protocol"] == "kattis" else Path(os.devnull)
    with tempfile.TemporaryFile() as log, stdin.open("rb") as source:
        if role == "interactor":
            code = converse(command + args, log, output.parent)
        else:
            code = subprocess.call(
                command + args, stdin=source, stdout=log, stderr=log, cwd=output.parent
            )
        log.seek(0)
        said = log.read().decode(errors="replace").strip()
    if program["protocol"] == "testlib":
        return read_testlib(code, said)
    if program["protocol"] == "kattis":
        return read_kattis(code, said, feedback)
    return read_score_line(code, said, program["pattern"])


def judge(case: list[Path], output: Path, extra: list[str]) -> Judgement:
    if SETTINGS["interactor"] is None:
        output.write_bytes(sys.stdin.buffer.read())
        return call("checker", case, output, extra)
    output.touch()
    talked = call("interactor", case, output, extra)
    if talked.verdict != "accepted" or SETTINGS["checker"] is None:
        return talked
    checked = call("checker", case, output, extra)
    has_score = (talked.score, talked.multiplier) != (None, None)
    return talked if checked.verdict == "accepted" and has_score else checked


def score_of(judgement: Judgement, full: float | None) -> float:
    multiplier = 1 if judgement.multiplier is None else judgement.multiplier
    if judgement.score is not None:
        return judgement.score
    if full is None or multiplier > 1:
        raise JudgeError("accepted without a score that the case can have")
    return multiplier * full


def report(judgement: Judgement, feedback: Path, scoring: list[str]) -> int:
    """Kattis has no partial verdict: an answer that earns something is accepted."""
    mode, lower_is_better = scoring[0], SETTINGS["objective"] == "min"
    if judgement.verdict == "rejected":
        return REJECT
    if judgement.verdict == "partial" and (
        mode in ("pass", "fixed") or lower_is_better
    ):
        return REJECT
    if mode == "pass" or (feedback / "nextpass.in").exists():
        return ACCEPT
    earned, full = (
        float(scoring[1]),
        None if scoring[2] == "none" else float(scoring[2]),
    )
    if mode == "score":
        earned *= score_of(judgement, full)
    elif full is not None:
        score = score_of(judgement, full)
        over, under = (full, score) if lower_is_better else (score, full)
        earned *= over / under if over < under else 1
    name = "score_multiplier.txt" if mode == "multiplier" else "score.txt"
    (feedback / name).write_text(f"{earned!r}\n")
    return ACCEPT


def main() -> int:
    case = [Path(arg).absolute() for arg in sys.argv[1:4]]
    feedback, args = case[2], sys.argv[4:]
    scoring, extra = (args[:3], args[3:]) if SETTINGS["scores"] else ([], args)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            judgement = judge(case, Path(scratch) / "output", extra)
        message = judgement.message
        code = report(judgement, feedback, scoring or ["pass"])
    except (JudgeError, OSError, re.error) as error:
        message, code = f"the problem's own program failed: {error}", JUDGE_ERROR
    (feedback / "judgemessage.txt").write_text(message + "\n", encoding="utf-8")
    return code


if __name__ == "__main__":
    sys.exit(main())
