//! What goes wrong for one student of a class costs no other anything.

use crate::common::{TestDir, column};

const WORKSHEET: &str = "Identifier,Full name,Grade,Maximum Grade\n\
    Participant 1,Ann Lee,,10.00\nParticipant 2,Bob Wu,,10.00\n";
const RUN: &str = "run tests --submissions download --roster sheet.csv --out run";

/// Ann's program is right.
fn class() -> TestDir {
    let dir = TestDir::new();
    dir.write("tests/1.in", "7\n");
    dir.write("tests/1.ans", "7\n");
    dir.write("sheet.csv", WORKSHEET);
    hand_in(&dir, "Ann Lee_1", "#!/bin/sh\ncat\n");
    dir
}

fn hand_in(dir: &TestDir, student: &str, script: &str) {
    dir.write(
        &format!("download/{student}_assignsubmission_file/echo"),
        script,
    );
}

fn grades(dir: &TestDir) -> Vec<String> {
    dir.run("report run --gradebook sheet.csv");
    let rows = dir.rows("run/gradebook.csv");
    column(&rows, "Grade")
        .into_iter()
        .map(String::from)
        .collect()
}

#[test]
fn an_interpreter_is_found_though_its_path_is_another_machines() {
    let dir = class();
    hand_in(&dir, "Bob Wu_2", "#!/opt/elsewhere/bin/sh -e\r\ncat\r\n");
    dir.run(RUN).exits(0);
}

#[test]
fn a_language_that_is_not_installed_leaves_only_its_own_grade_open() {
    let dir = class();
    hand_in(&dir, "Bob Wu_2", "#!/usr/bin/absent-language\n");
    dir.run(RUN).exits(2);
    assert_eq!(grades(&dir), ["10.00", ""]);
}

#[test]
fn one_id_under_two_names_is_refused() {
    let dir = class();
    hand_in(&dir, "Robert Ng_2", "#!/bin/sh\ncat\n");
    dir.run(RUN)
        .exits(2)
        .says("line 3: `Bob Wu` has the ID of the work by `Robert Ng`");
}

#[test]
fn a_grade_for_work_that_is_missing_stays() {
    let dir = class();
    dir.run(RUN).exits(1);
    assert_eq!(grades(&dir), ["10.00", "0.00"]);
    dir.write("sheet.csv", WORKSHEET.replace(",,", ",8.00,"));
    assert_eq!(grades(&dir), ["10.00", "8.00"]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_unreadable_file_stops_only_a_program_that_may_use_it() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    /// `CAP_DAC_OVERRIDE` and `CAP_DAC_READ_SEARCH`, with which root reads any file.
    const CAPABILITIES: [libc::c_ulong; 2] = [1, 2];
    let dir = class();
    hand_in(&dir, "Bob Wu_2", "#!/bin/sh\ncat table.txt\n");
    for (student, name) in [
        ("Ann Lee_1", "report.pdf"),
        ("Ann Lee_1", "notes.txt"),
        ("Bob Wu_2", "table.txt"),
    ] {
        let file = format!("download/{student}_assignsubmission_file/{name}");
        dir.write(&file, "7\n");
        std::fs::set_permissions(dir.path(&file), PermissionsExt::from_mode(0o0)).unwrap();
    }
    let mut command = dir.command(&format!("{RUN} --no-sandbox"));
    // SAFETY: `prctl` may be called between `fork` and `exec`. It fails, harmlessly, unless we are root.
    unsafe {
        command.pre_exec(|| {
            for capability in CAPABILITIES {
                libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0);
            }
            Ok(())
        })
    };
    crate::common::Finished::from(command.output().unwrap())
        .exits(2)
        .says("Ann Lee: notes.txt cannot be read, and was left out")
        .says("table.txt");
    assert_eq!(grades(&dir), ["10.00", ""]);
}
