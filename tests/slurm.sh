#!/usr/bin/env bash
# Tests --slurm against a real two-node Slurm on loopback. Run it as root, with
# Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
#
# Usage: tests/slurm.sh GRADEBENCH
set -euo pipefail

# Slurm's daemons listen on every address, so they get a network of their own.
# They also end with this script, the first process of their PID namespace.
if [[ ${1:-} != --inside ]]; then
    exec unshare --net --uts --pid --fork --mount-proc --kill-child "$0" --inside "$@"
fi
gradebench=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
passed=0

fail() {
    echo "FAILED: $1"
    tail -n 20 log ./*/slurm/*.log cluster/*.log
    exit 1
}
pass() {
    echo "ok: $1"
    passed=$((passed + 1))
}
eventually() {
    for _ in {1..600}; do
        if "$@"; then return; fi
        sleep 0.1
    done
    fail "waiting for: $*"
}
# Waits for the run that was started last.
ends_with() {
    local status=0
    wait "$run" || status=$?
    ((status == $1)) || fail "exit code $status, not $1"
}
start() {
    "$gradebench" run "${arguments[@]}" "$@" >log 2>&1 &
    run=$!
}
same_rows() {
    cmp <(cut -d, -f1-7,11- plain/results.csv) <(cut -d, -f1-7,11- "$1/results.csv") ||
        fail "$1 differs from the plain run"
}
has_rows() { (($(stat -c %s "$1/shards/1/journal.bin" 2>/dev/null || echo 0) > 100)); }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
nodes_are_idle() { [[ $(sinfo --noheader --states=idle --format=%D 2>/dev/null) == 2 ]]; }

start_cluster() {
    hostname localhost
    ip link set lo up
    # With a single address, getaddrinfo's AI_ADDRCONFIG resolves nothing.
    ip address add 127.0.0.2/8 dev lo
    mkdir -p cluster/state
    local home=$work/cluster
    mungekey --create --keyfile "$home/munge.key"
    munged --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
        --pid-file "$home/munge.pid" --log-file "$home/munge.log" --seed-file "$home/munge.seed"
    echo CgroupPlugin=cgroup/v1 >cluster/cgroup.conf
    cat >cluster/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmctldPidFile=$home/slurmctld.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdSpoolDir=$home/spool-%n
SlurmdPidFile=$home/%n.pid
SlurmdLogFile=$home/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=1 RealMemory=4000
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=1 RealMemory=4000
PartitionName=all Nodes=one,two Default=YES State=UP
PartitionName=brief Nodes=one MaxTime=1 State=UP
CONF
    export SLURM_CONF=$home/slurm.conf
    slurmctld
    slurmd -N one
    slurmd -N two
    eventually nodes_are_idle
}
start_cluster

# While the file gate/closed exists, this solver holds its task in the middle of a shard.
mkdir gate
cat >'a solver.sh' <<'SOLVER'
while [ -e "$1/closed" ]; do sleep 0.1; done
echo 0
SOLVER
arguments=(smoke --time-limit 5min --solver 'builtin --effort 1' --solver "wrong=sh 'a solver.sh' gate")

export GRADEBENCH_CACHE=$work/tables
start --out 'with space' --slurm 3 -- --job-name=mine --time=10
ends_with 1
grep -q 'submitting it again' log && fail "wrong answers were taken for a failed task"
scontrol show jobs | grep 'JobName=mine' >/dev/null || fail "the options did not reach sbatch"
scontrol show jobs | grep 'MinMemoryCPU=[0-9]\{3\}' >/dev/null || fail "no memory was asked for"
[[ $(scontrol show jobs | grep -c 'JobState=COMPLETED') == 3 ]] || fail "not every task completed"
[[ -z $(find tables -type f -size +0 -newer 'with space/slurm/task.sh') ]] || fail "a task built tables"
start --out plain
ends_with 1
same_rows 'with space'
pass "a Slurm run equals the plain run, with the tables built once"

touch gate/closed
start --out killed --slurm 3
eventually has_rows killed
scancel --signal=KILL --full "$(squeue --noheader --array --format=%i | grep '_1$')"
eventually grep -q 'shard 1/3 ended early' log
rm gate/closed
ends_with 1
same_rows killed
pass "a killed task is submitted again and resumes"

touch gate/closed
start --out interrupted --slurm 3
eventually has_rows interrupted
kill -INT "$run"
ends_with 130
queue_is_empty || fail "Ctrl-C left tasks in the queue"
grep -q 'partial' log || fail "the reports did not say that they are partial"
rm gate/closed
start --out interrupted --slurm 2 --resume
ends_with 2
start --out interrupted --slurm 3 --resume
ends_with 1
same_rows interrupted
pass "Ctrl-C cancels the array, and --resume picks it up"

touch gate/closed
start --out orphaned --slurm 2
eventually has_rows orphaned
kill -KILL "$run"
ends_with 137 2>/dev/null
start --out orphaned --slurm 2 --resume
sleep 2
rm gate/closed
ends_with 1
grep -q 'submitted' log && fail "tasks that were alive were submitted again"
same_rows orphaned
pass "after SIGKILL, --resume finds the tasks that are still in the queue"

SCANCEL_PARTITION=all start --out pending --slurm 1 -- --partition=brief --time=10
eventually grep -q 'pending, for the reason PartitionTimeLimit' log
kill -INT "$run"
ends_with 130
queue_is_empty || fail "a filter kept the job from being cancelled"
pass "a job that cannot start says why, and is cancelled"

touch gate/closed
start --out signalled --slurm 2
eventually has_rows signalled
scancel --signal=TERM --batch "$(squeue --noheader --array --format=%i | grep '_1$')"
eventually grep -q 'shard 1/2 ended early' log
grep -q 'partial' signalled/slurm/1.log || fail "the task did not stop cleanly"
rm gate/closed
ends_with 1
same_rows signalled
pass "a task stops cleanly when only its shell is signalled"

# No task can start with its log in a folder that does not exist.
start --out doomed --slurm 1 -- --output=absent/log
ends_with 2
grep -q 'gave up on shard 1/1 after 4 submissions' log || fail "a dying task was not given up"
start --out refused --slurm 1 -- --partition=absent
ends_with 2
grep -q 'invalid partition' log || fail "sbatch's words were not passed on"
pass "submissions are bounded, and sbatch's refusal is shown"

echo "$passed passed, 0 failed"
