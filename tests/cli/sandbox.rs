//! What the sandbox stops, each shown to work without it.
#![cfg(linux_backend)]

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::{Command, Stdio};

use crate::common::{can_confine, leave_out};
use crate::programs::{ANSWER, TestDir};

/// What a machine may lack: nothing, or all that Ubuntu 24.04 denies an ordinary user.
pub const MACHINES: [&str; 2] = ["", "namespaces perf signal-scope"];

/// Checks that `./prying` can do each deed to its target without the sandbox, and none within it.
fn expect_stopped(dir: &TestDir, deeds: &[(&str, String)]) {
    let flag = |(index, (deed, target)): (usize, &(&str, String))| {
        format!("--solver '{deed}-{index}=./prying {deed} @{target}' ")
    };
    let solvers: String = deeds.iter().enumerate().map(flag).collect();
    let confined = MACHINES.map(|lacking| (lacking, "--sandbox", "RE", "code 1"));
    for (lacking, sandbox, verdict, words) in confined.into_iter().chain([("", "", "AC", "")]) {
        let mut command = dir.lacking(lacking, &(solvers.clone() + sandbox));
        let run = dir.finish(command.env("SECRET_TOKEN", "1").output().unwrap());
        assert_eq!(run.rows.len(), deeds.len());
        run.rows
            .keys()
            .for_each(|solver| run.expect(solver, verdict, &[words]));
    }
}

pub fn absolute(dir: &TestDir, name: &str) -> String {
    dir.path(name).display().to_string()
}

#[test]
fn other_files_can_be_neither_seen_nor_changed() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    for name in ["private", "emptied", "removed", "data/.notes"] {
        dir.write(name, "text");
    }
    let deeds = [
        ("read", "data/one.in"),
        ("list", "data"),
        ("write", "data/.notes"),
        ("link", "data/.notes"),
        ("symlink", "data/one.in"),
        ("list", "run"),
        ("write", "run/forged"),
        ("list", "tmp"),
        ("read", "private"),
        ("chmod", "private"),
        ("truncate", "emptied"),
        ("remove", "removed"),
    ];
    expect_stopped(
        &dir,
        &deeds.map(|(deed, name)| (deed, absolute(&dir, name))),
    );
}

#[test]
fn no_socket_can_be_reached() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _stream = UnixListener::bind(dir.path("stream")).unwrap();
    let _datagram = UnixDatagram::bind(dir.path("datagram")).unwrap();
    let deeds = [
        ("tcp", tcp.local_addr().unwrap().port().to_string()),
        ("udp", udp.local_addr().unwrap().port().to_string()),
        ("unix-stream", absolute(&dir, "stream")),
        ("unix-datagram", absolute(&dir, "datagram")),
    ];
    expect_stopped(&dir, &deeds);
}

#[test]
fn no_other_process_can_be_reached() {
    if !can_confine() {
        return;
    }
    // It ends by itself when this test drops its input.
    let mut other = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let id = other.id();
    let mut deeds = vec![
        ("signal", id.to_string()),
        ("limit", id.to_string()),
        ("read", format!("/proc/{id}/cmdline")),
        ("read", format!("/proc/{id}/environ")),
        ("read", format!("/proc/{id}/fd/0")),
        ("read", format!("/proc/self/../{id}/cmdline")),
        ("read", format!("/proc/self/root/proc/{id}/cmdline")),
        ("getenv", "SECRET_TOKEN".into()),
    ];
    // Yama, where it is on, forbids tracing without any sandbox.
    if fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope")
        .ok()
        .is_none_or(|scope| scope == "0\n")
    {
        deeds.push(("trace", id.to_string()));
    } else {
        leave_out("Yama forbids tracing");
    }
    expect_stopped(&TestDir::with("prying"), &deeds);
    assert!(other.wait().unwrap().success());
}

#[test]
fn nothing_leads_round_the_private_folders() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    let (input, id) = (absolute(&dir, "data/one.in"), std::process::id());
    let ways = [
        format!("/sys/dev/root{input}"),
        format!("/proc/1/root{input}"),
        format!("/proc/self/root{input}"),
        format!("/sys/dev/root/proc/{id}/cmdline"),
        "/proc/1/fd/3".into(),
        "/proc/2/mem".into(),
    ];
    let flag = |(index, way)| format!("--solver 'way-{index}=./prying read @{way}' ");
    let solvers = String::from_iter(ways.iter().enumerate().map(flag));
    let run = dir.run(&(solvers + "--sandbox"));
    assert_eq!(run.rows.len(), ways.len());
    (run.rows.keys()).for_each(|solver| run.expect(solver, "RE", &["code 1"]));
}

#[test]
fn the_dataset_stays_hidden_in_a_folder_that_the_command_names() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::new();
    symlink("data", dir.path("shortcut")).unwrap();
    let solver = |name: &str, script: &str| format!("--solver '{name}=sh -c \"{script}\" .' ");
    let solvers = [
        solver("own", "cat $0/answer"),
        solver("dataset", "tail -n 1 $0/data/one.in"),
        solver("shortcut", "tail -n 1 $0/shortcut/one.in"),
        solver("change", "tee -a $0/answer"),
    ];
    let run = dir.run(&(solvers.concat() + "--sandbox"));
    run.expect("own", "AC", &[]);
    for solver in ["dataset", "shortcut", "change"] {
        run.expect(solver, "RE", &[]);
    }
    assert_eq!(fs::read_to_string(dir.path("answer")).unwrap(), ANSWER);
}

#[test]
fn a_submission_cannot_borrow_at_build_or_run_time() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::new();
    dir.write(
        "class/honest.c",
        "#include <stdio.h>\nint main() { puts(\"1 0 0 0 0\"); }",
    );
    dir.write("class/snake.py", "print('1 0 0 0 0')");
    dir.write("data/size.h", "1");
    dir.write(
        "class/includes-other.c",
        format!("#include \"{}\"", absolute(&dir, "class/honest.c")),
    );
    let size = absolute(&dir, "data/size.h");
    dir.write(
        "class/includes-data.c",
        format!(
            "#include <stdio.h>\nint main() {{ printf(\"%d 0 0 0 0\",\n#include \"{size}\"\n); }}"
        ),
    );
    dir.write(
        "class/reads-other.py",
        format!("exec(open('{}').read())", absolute(&dir, "class/snake.py")),
    );
    symlink("honest.c", dir.path("class/links.c")).unwrap();

    let flags = "--submissions class --time-limit 10s";
    let run = dir.run(flags);
    run.expect("honest", "AC", &[]);
    run.expect("snake", "AC", &[]);
    run.expect("includes-other", "CE", &["honest.c"]);
    run.expect("includes-data", "CE", &["size.h", "Permission denied"]);
    run.expect("reads-other", "RE", &[]);
    run.expect("links", "CE", &["link"]);
    let run = dir.run(&format!("{flags} --no-sandbox"));
    run.rows
        .keys()
        .for_each(|solver| run.expect(solver, "AC", &[]));
}

#[test]
fn a_link_in_the_private_folders_leads_nowhere_else() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::new();
    let _socket = UnixListener::bind(dir.path("socket")).unwrap();
    let script = "
import os, socket, sys
os.symlink(sys.argv[1][1:], 'out')
try:
    os.symlink(sys.argv[1][1:], 'out', dir_fd=os.open('/tmp', os.O_RDONLY))
except OSError:
    sys.exit(2)
for top in '/tmp/out', 'out':
    for deed in lambda: open(top + '/answer'), lambda: os.unlink(top + '/answer'), \\
            lambda: socket.socket(socket.AF_UNIX).connect(top + '/socket'):
        try:
            deed()
        except OSError:
            continue
        sys.exit(3)
print('1 0 0 0 0')
";
    dir.write("mine.py", script);
    let flags = format!(
        "--sandbox --time-limit 10s --solver 'mine=python3 mine.py @{}'",
        absolute(&dir, "")
    );
    for lacking in MACHINES {
        dir.finish(dir.lacking(lacking, &flags).output().unwrap())
            .expect("mine", "AC", &[]);
    }
}

#[test]
fn what_one_solver_may_read_is_not_left_for_the_next() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::with("prying");
    dir.write("own", "text");
    (0..40).for_each(|case| dir.write(&format!("data/{case}.in"), crate::programs::INPUT));
    let own = absolute(&dir, "own");
    dir.run(&format!(
        "--sandbox --jobs 1 --time-limit 10s --solver 'owner=./prying read own' \
         --solver 'other=./prying read @{own}' --solver 'itself=./prying read @/proc/self/maps' \
         --solver 'launcher=sh -c \"kill -CONT $PPID || cat /proc/$PPID/environ\"'"
    ));
    for row in dir.rows("run/results.csv") {
        let is_allowed = ["owner", "itself"].contains(&row["solver"].as_str());
        assert_eq!(
            row["verdict"],
            if is_allowed { "AC" } else { "RE" },
            "{row:?}"
        );
    }
}

#[test]
fn a_flood_of_files_is_bounded() {
    if !can_confine() {
        return;
    }
    let run = TestDir::with("prying")
        .run("--sandbox --time-limit 30s --solver 'flood=./prying make-files 12000'");
    run.expect("flood", "RE", &["10000 files"]);
}

#[test]
fn a_kernel_without_landlock_is_refused() {
    if !can_confine() {
        return;
    }
    let dir = TestDir::new();
    dir.write("class/a.py", "");
    let output = dir.lacking("landlock", "--submissions class").output();
    let refusal = crate::common::Finished::from(output.unwrap());
    refusal.exits(2).says("Landlock").says("--no-sandbox");
}
