//! What a program can do in the sandbox, and what becomes of one that needs more.
#![cfg(linux_backend)]

use std::process::Command;

use crate::common::can_confine;
use crate::programs::{INPUT, TestDir};
use crate::sandbox::{MACHINES, absolute};

#[test]
fn ordinary_programs_work() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    let script = "
import subprocess, tempfile, threading
with tempfile.NamedTemporaryFile('w') as file:
    print('1 0 0 0 0', file=file, flush=True)
    thread = threading.Thread(target=subprocess.run, args=[['cat', file.name]])
    thread.start()
    thread.join()
";
    dir.write("mine.py", script);
    let run = dir.run(
        "--sandbox --time-limit 10s --solver 'python=python3 mine.py' --solver 'scratch=./prying write file' \
         --solver 'itself=./prying read @/proc/self/maps' --solver 'null=./prying write @/dev/null' \
         --solver 'stdin=tail -n 1 /dev/stdin' --solver 'stdout=dd if=/dev/stdin of=/dev/stdout bs=4 skip=1'",
    );
    run.rows
        .keys()
        .for_each(|solver| run.expect(solver, "AC", &[]));
}

#[test]
fn each_case_has_temporary_folders_sockets_and_signals_of_its_own() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    dir.write("data/two.in", INPUT);
    let script = "
import multiprocessing, os, shutil, signal, socket, sys, threading
for top in '/tmp', '/dev/shm':
    assert not os.path.exists(top + '/left')
for top in '/tmp', '/dev/shm':
    os.makedirs(top + '/a/b')
    with open(top + '/a/b/c', 'w') as file:
        file.write('text')
    os.rename(top + '/a/b/c', top + '/left')
    assert open(top + '/left').read() == 'text' and os.path.getsize(top + '/left') == 4
    shutil.rmtree(top + '/a')
with multiprocessing.get_context('fork').Pool(1) as pool:
    assert pool.map(abs, [-1]) == [1]
server = socket.socket(socket.AF_UNIX)
server.bind('socket')
server.listen()
socket.socket(socket.AF_UNIX).connect('socket')
signal.signal(signal.SIGUSR1, lambda *_: print('1 0 0 0 0'))
signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
";
    dir.write("mine.py", script);
    for lacking in MACHINES {
        let flags = "--sandbox --jobs 1 --time-limit 10s --solver 'python3 mine.py' --solver 'c=./prying tmpfile -'";
        dir.finish(dir.lacking(lacking, flags).output().unwrap());
        for row in dir.rows("run/results.csv") {
            assert_eq!(row["verdict"], "AC", "{lacking}: {row:?}");
        }
    }
}

#[test]
fn installed_modules_are_found() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::new();
    let python = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(dir.path(""))
            .env("PYTHONUSERBASE", dir.path("user"));
        String::from_utf8(command.output().unwrap().stdout)
            .unwrap()
            .trim()
            .to_owned()
    };
    python(
        "python3",
        &[
            "-m",
            "venv",
            "--without-pip",
            "--system-site-packages",
            "venv",
        ],
    );
    let find = "import site; print(site.getsitepackages()[0]); print(site.getusersitepackages())";
    let sites = python(&absolute(&dir, "venv/bin/python"), &["-c", find]);
    for (site, module) in sites
        .lines()
        .chain(["lib"])
        .zip(["in_venv", "for_user", "on_path"])
    {
        dir.write(&format!("{site}/{module}.py"), "");
    }
    dir.write(
        "mine.py",
        "import in_venv, for_user, on_path\nprint('1 0 0 0 0')",
    );
    let mut command =
        dir.command("--sandbox --time-limit 10s --solver 'mine=venv/bin/python mine.py'");
    command
        .env("PYTHONUSERBASE", dir.path("user"))
        .env("PYTHONPATH", dir.path("lib"));
    dir.finish(command.output().unwrap())
        .expect("mine", "AC", &[]);
}

#[test]
fn terminals_files_in_memory_and_facts_about_children_are_there() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::new();
    let script = "
import mmap, os, pty, subprocess
master, slave = os.openpty()
os.write(os.open(os.ttyname(slave), os.O_WRONLY), b'text')
assert os.isatty(slave) and os.read(master, 4) == b'text'
child, master = pty.fork()
if child == 0:
    os.execvp('sh', ['sh', '-c', 'printf asked > /dev/tty'])
assert os.read(master, 5) == b'asked'
file = os.memfd_create('mine')
os.write(file, b'text')
assert mmap.mmap(file, 4)[:] == b'text'
assert b'cat' in subprocess.check_output(['cat', '/proc/self/status'])
sleeper = subprocess.Popen(['sleep', '9'])
assert open(f'/proc/{sleeper.pid}/stat').read().split()[3] == str(os.getpid())
assert os.listdir('/proc/self/task') == [str(os.getpid())] and open('/proc/loadavg').read()
print('1 0 0 0 0')
";
    dir.write("mine.py", script);
    for lacking in MACHINES {
        let flags = "--sandbox --time-limit 10s --solver 'mine=python3 mine.py'";
        (dir.finish(dir.lacking(lacking, flags).output().unwrap())).expect("mine", "AC", &[]);
    }
}

#[test]
fn each_case_has_ipc_objects_of_its_own() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    (0..3).for_each(|case| dir.write(&format!("data/{case}.in"), INPUT));
    dir.run("--sandbox --jobs 1 --solver './prying make-objects 4096'");
    let rows = dir.rows("run/results.csv");
    assert_eq!(rows.len(), 4);
    for row in rows {
        // Only where the machine itself denies namespaces.
        if row["message"].contains("user namespaces") {
            return crate::common::leave_out("this machine denies user namespaces");
        }
        assert_eq!(row["verdict"], "AC", "{row:?}");
    }
}

#[test]
fn what_the_sandbox_cannot_offer_is_not_the_solvers_fault() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    let mut needs = vec![
        (
            "namespaces",
            "sh -c \"cd /tmp && cat > file && tail -n 1 file\"",
            "enter /tmp",
        ),
        ("namespaces", "./prying make-objects 4096", "System V"),
        ("namespaces", "./prying read @/dev/pts/0", "terminal"),
        ("", "./prying make-objects 2000000000", "System V"),
        ("", "./prying watch @.", "watch files"),
        ("", "./prying datagram-pair -", "datagram"),
        // A failure that the program hides is no better.
        ("", "sh -c \"$0 watch @.; echo 0\" ./prying", "watch files"),
    ];
    if cfg!(target_arch = "x86_64") {
        needs.push(("", "./prying call-32-bit -", "32-bit"));
    }
    for (lacking, command, words) in needs {
        let flags = format!("--sandbox --solver 'mine={command}'");
        dir.lacking(lacking, &flags).output().unwrap();
        let row = &dir.rows("run/results.csv")[0];
        let message = &row["message"];
        assert!(
            row["verdict"] == "JE" && message.contains(words) && message.contains("--no-sandbox"),
            "{row:?}"
        );
    }
}
