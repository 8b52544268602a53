"""Lets Optuna choose C for solver.py, with gradebench as its runner.

pip install optuna scipy
gradebench init tour
python3 tune.py tour [TRIALS [CASES]]
"""

import json
import math
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import optuna

SOLVER = Path(__file__).resolve().with_name("solver.py")


def mean_score(trial: optuna.Trial, problem: str, cases: int) -> float:
    weight = trial.suggest_float("C", -1, 2)
    solver = shlex.join(["python3", str(SOLVER), str(weight)])
    scores = []
    with tempfile.TemporaryDirectory() as out:
        command = ["gradebench", "run", problem, "--seeds", f"0-{cases - 1}"]
        command += ["--solver", solver, "--out", out]
        command += ["--jsonl", "--no-reports", "--no-defaults"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            for row in map(json.loads, run.stdout or []):
                if row["verdict"] != "AC":
                    run.terminate()
                    return math.inf
                scores.append(row["score"])
                trial.report(row["score"], step=row["seed"])
                if trial.should_prune():
                    run.terminate()
                    raise optuna.TrialPruned
    if run.returncode != 0:
        sys.exit("gradebench could not finish the run")
    return float(statistics.mean(scores))


def main(problem: str, trials: str = "30", cases: str = "100") -> None:
    study = optuna.create_study(
        direction="minimize",
        sampler=optuna.samplers.TPESampler(seed=1),
        # The pruner looks after every case, so its threshold has to be strict.
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.005),
    )
    study.optimize(lambda trial: mean_score(trial, problem, int(cases)), int(trials))
    print(json.dumps({"C": study.best_params["C"], "mean_score": study.best_value}))


main(*sys.argv[1:])
