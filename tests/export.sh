#!/usr/bin/env bash
# Exports each built-in problem and the examples of `init`. problemtools must find no error in the
# legacy package, and its submissions must read back to the verdicts and points that they had.
# BAPCtools must accept the data and the submissions of the current one.
#
#     tests/export.sh GRADEBENCH VERIFYPROBLEM BT [NAME...]
#
# verifyproblem needs pypy3, and for statements LuaLaTeX, Ghostscript and tidy. NO_STATEMENT=1
# leaves the statements out.
set -euo pipefail
gradebench=$(realpath "$1")
verifyproblem=$(realpath "$2")
bt=$(realpath "$3")
project=$(realpath "$(dirname "$0")/..")
shift 3
parts=(config data graders submissions validators)
[[ ${NO_STATEMENT-} ]] || parts+=(statement)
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
    "$verifyproblem" "$name" --parts "${parts[@]}"
    outcome "$name-before" "${dataset[@]}" --submissions "$jury" >before
    outcome "$name-after" "$name" --submissions "$jury" >after
    diff before after
    echo "$name: $(wc -l <after) verdicts and points read back the same"

    "$gradebench" export "${dataset[@]}" --format kattis-2025-09 --pass-fail --submissions "$jury" --out "current/$name"
    (cd "current/$name" && "$bt" validate --no-bar && "$bt" run --no-bar --no-generate)
done
