#!/usr/bin/env bash
# Exports each built-in problem and the examples of `init`. problemtools must find no error in a
# package, and its submissions must read back to the verdicts and points that they had.
#
#     tests/export.sh GRADEBENCH VERIFYPROBLEM [NAME...]
#
# verifyproblem needs pypy3, LuaLaTeX, Ghostscript and tidy.
set -euo pipefail
gradebench=$(realpath "$1")
verifyproblem=$(realpath "$2")
project=$(realpath "$(dirname "$0")/..")
shift 2
(($#)) || set -- jigsaw stamps cube tour guess
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints each solver's verdicts and points, in the terms that Kattis has.
outcome() {
    local out=$1
    shift
    "$gradebench" run "$@" --out "$out" >"$out.log" 2>&1 || (($? == 1))
    python3 - "$out" <<'PYTHON' | sort -u
import csv, sys
from pathlib import Path

def rows(name):
    return csv.DictReader(Path(sys.argv[1], name).open())

for row in rows("results.csv"):
    verdict = {"PE": "WA", "PARTIAL": "WA"}.get(row["verdict"], row["verdict"])
    print(row["solver"], Path(row["case"]).name, verdict)
scores = {row["solver"]: row["total_score"] for row in rows("summary.csv")}
failed = {row["solver"] for row in rows("results.csv") if row["verdict"] != "AC"}
for row in rows("leaderboard.csv"):
    solver = row["solver"]
    # Without points, the scores of a solver that never fails add up to the package's points.
    print(solver, "points", round(float(row["points"] or (solver not in failed and scores[solver])), 4))
PYTHON
}

for name; do
    case $name in
    tour | guess)
        flags=()
        [[ $name == tour ]] || flags=(--interactive)
        "$gradebench" init "own/$name" "${flags[@]}" >/dev/null
        dataset=("own/$name/cases.toml")
        jury=own/$name/submissions
        ;;
    *)
        dataset=("$project/datasets/contest.toml" --problem "$name")
        jury=$project/examples/jury/$name
        ;;
    esac
    "$gradebench" export "${dataset[@]}" --format kattis --submissions "$jury" --out "$name"
    PATH=/usr/bin:/bin "$verifyproblem" "$name"
    outcome "$name-before" "${dataset[@]}" --submissions "$jury" >before
    outcome "$name-after" "$name" --submissions "$jury" >after
    diff before after
    echo "$name: $(wc -l <after) verdicts and points read back the same"
done
