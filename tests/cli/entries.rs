//! Nobody fails on a guess at which of their files is the program.

use std::collections::BTreeMap;

use crate::common::{Finished, TestDir};

pub const ECHO: &str = "print(input())\n";
const ANN: &str = "Ann Lee_71_assignsubmission_file";
const C_MAIN: &str = "#include <stdio.h>\nint same(int);\n\
    int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\", same(n)); }\n";
const C_SAME: &str = "int same(int n) { return n; }\n";

/// One test whose answer is its input, and a class of `files`.
fn class(files: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    add_test(&dir, 1);
    for (name, text) in files {
        dir.write(&format!("class/{}", name.replace("ANN", ANN)), text);
    }
    dir
}

fn add_test(dir: &TestDir, case: u32) {
    dir.write(&format!("tests/{case}.in"), format!("{case}\n"));
    dir.write(&format!("tests/{case}.ans"), format!("{case}\n"));
}

fn run(dir: &TestDir, flags: &str) -> Finished {
    let _ = std::fs::remove_dir_all(dir.path("run"));
    dir.run(&format!(
        "run tests --submissions class --time-limit 20s -o run {flags}"
    ))
}

/// Each solver's last verdict and message.
fn rows(dir: &TestDir) -> BTreeMap<String, String> {
    let rows = dir.rows("run/results.csv").into_iter();
    let shown = rows.map(|row| {
        (
            row["solver"].clone(),
            format!("{} {}", row["verdict"], row["message"]),
        )
    });
    shown.collect()
}

#[track_caller]
fn expect_accepted(files: &[(&str, &str)], solvers: &[&str]) -> TestDir {
    let dir = class(files);
    run(&dir, "").exits(0);
    assert_eq!(Vec::from_iter(rows(&dir).into_keys()), solvers);
    dir
}

#[test]
fn the_file_that_does_best_is_graded_and_named() {
    let solution = "def same(x): return x\nif __name__ == '__main__': print(same(input()))\n";
    let others = [
        ("demo.py", "import echo\nprint('trying', echo.same(3))\n"),
        ("main.py", "print('Hi')\n"),
        ("echo (1).py", "print(min(int(input()), 5))\n"),
        ("scrap.py", "print(\n"),
        ("gen.c", "int main(void) { return 0; }\n"),
    ];
    let folder = |number| format!("S{number}_{number}_assignsubmission_file");
    let dir = class(&[]);
    (2..=6).for_each(|case| add_test(&dir, case));
    for (number, (name, text)) in others.iter().enumerate() {
        dir.write(&format!("class/{}/echo.py", folder(number)), solution);
        dir.write(&format!("class/{}/{name}", folder(number)), text);
    }
    run(&dir, "")
        .exits(0)
        .says("S1: started from echo.py, and not from main.py");
    assert_eq!(
        Vec::from_iter(rows(&dir).into_values()),
        ["AC started from echo.py"; 5]
    );

    std::fs::remove_dir_all(dir.path("tests")).unwrap();
    add_test(&dir, 1);
    run(&dir, "--entry Main").exits(1);
    assert!(rows(&dir)["S1"].starts_with("WA") && rows(&dir)["S0"].starts_with("AC"));
    run(&dir, "--entry mian.py").exits(2).says("mian.py");
}

#[test]
fn what_tools_leave_in_a_folder_is_no_program() {
    let script = "if __name__ == '__main__': print('docutils')\n";
    let files = [
        ("ann/echo.py", ECHO),
        ("ann/e/pyvenv.cfg", "home = /usr/bin\n"),
        ("ann/e/bin/rst2html.py", script),
        ("ann/api/element-list", ""),
        ("ann/api/script.js", "console.log(1)"),
        ("bob.py", ECHO),
        ("bob.py.bak", "#!/bin/sh\n"),
        ("cy.sh.disabled", "#!/bin/sh\n"),
    ];
    expect_accepted(&files, &["ann/echo", "bob"]);
}

#[test]
fn a_folder_with_one_programs_sources_is_one_solver() {
    let caller = "import helper\nprint(helper.same(input()))\n";
    let files = [
        ("ann/echo.c", C_MAIN),
        ("ann/util.c", C_SAME),
        ("ann/util (1).c", C_SAME),
        ("bob/echo.py", "print(0)"),
        ("bob/echo (1).py", ECHO),
        ("group/cy.py", caller),
        ("group/di.py", ECHO),
        ("group/helper.py", "def same(x): return x\n"),
    ];
    expect_accepted(&files, &["ann", "bob", "group/cy", "group/di"]);
    expect_accepted(&[("echo.c", C_MAIN), ("util.c", C_SAME)], &["class"]);
}

#[test]
fn canvas_marks_are_told_from_an_authors_numbers() {
    let files = [
        ("leeann_51_901_part-1.c", C_MAIN),
        ("leeann_51_902_part-2.c", C_SAME),
        (
            "12345_52_903_a.py",
            "import helper\nprint(helper.same(input()))\n",
        ),
        ("12345_52_904_helper-1.py", "def same(x): return 0\n"),
        (
            "12345_52_905_helper-0b7e6c1a-3f52-4d0e-9a41-5c2d8e7f6a90.py",
            "def same(x): return x\n",
        ),
        ("wubo_53_906_a.c", C_MAIN),
        ("wubo_53_907_same.c", "int same(int n) { return 0; }\n"),
        ("wubo_53_908_same-1.c", C_SAME),
    ];
    expect_accepted(&files, &["12345", "leeann", "wubo"]);
}

#[test]
fn a_script_in_a_subfolder_finds_the_data_beside_it() {
    let script = "print(int(input()) * int(open('factor.txt').read()))\n";
    let moodle = [
        ("ANN/src/a.py", script),
        ("ANN/src/factor.txt", "1"),
        ("ANN/notes.txt", ""),
    ];
    expect_accepted(&moodle, &["Ann Lee"]);
    expect_accepted(&[("ann/a.py", script), ("ann/factor.txt", "1")], &["ann/a"]);
}

#[test]
fn a_source_in_a_code_page_keeps_its_strings() {
    let pages = [
        (encoding_rs::WINDOWS_1252, "Größe für Bücher"),
        (encoding_rs::WINDOWS_1251, "Ответ не найден"),
        (encoding_rs::GBK, "没有找到答案，请重新输入"),
    ];
    for (page, text) in pages {
        let dir = TestDir::new();
        dir.write("tests/1.in", "");
        dir.write("tests/1.ans", text);
        dir.write("class/a.py", page.encode(&format!("print('{text}')\n")).0);
        let c = format!("#include <stdio.h>\nint main(void) {{ puts(\"{text}\"); }}\n");
        dir.write("class/b.c", page.encode(&c).0);
        run(&dir, "").exits(0);
    }
}

#[test]
fn links_and_long_names_cost_only_their_student() {
    let archive = |links: &[(&str, &str)], size: usize| {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, text) in [
            ("echo.py", ECHO),
            ("big", &"#".repeat(size)),
            (&"n".repeat(300), ""),
        ] {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            tar.append_data(&mut header, name, text.as_bytes()).unwrap();
        }
        for (name, target) in links {
            let mut header = tar::Header::new_gnu();
            header.set_size(0);
            header.set_entry_type(tar::EntryType::Symlink);
            tar.append_link(&mut header, name, target).unwrap();
        }
        tar.into_inner().unwrap()
    };
    let dir = class(&[]);
    let names = Vec::from_iter((0..300).map(|number| format!("{number}.py")));
    let links = Vec::from_iter(names.iter().map(|name| (&**name, "big")));
    dir.write("class/ann.tar", archive(&[("python", "/usr/bin/env")], 0));
    dir.write("class/bob.tar", archive(&links, 1 << 20));
    dir.write("elsewhere/cy.py", ECHO);
    std::os::unix::fs::symlink("../elsewhere/cy.py", dir.path("class/cy.py")).unwrap();
    run(&dir, "").exits(1);
    let rows = rows(&dir);
    assert_eq!([&rows["ann"], &rows["cy"]], ["AC "; 2]);
    assert!(
        rows["bob"].starts_with("MISSING bob.tar is too large"),
        "{rows:?}"
    );
}

#[test]
fn one_file_is_a_submission() {
    let dir = class(&[("ann.py", ECHO), ("bob.py", "print(0)")]);
    dir.run("run tests --submissions class/ann.py --time-limit 20s -o run")
        .exits(0);
    assert_eq!(Vec::from_iter(rows(&dir).into_keys()), ["ann"]);
    dir.run("run tests --submissions clas")
        .exits(2)
        .says("clas");
}

#[test]
fn an_earlier_upload_is_not_graded_though_it_does_better() {
    let (right, wrong) = ("#!/bin/sh\ncat\n", "#!/bin/sh\necho 0\n");
    let c = format!("{C_MAIN}{C_SAME}");
    let dir = class(&[
        ("ann_1_901_main.py", ECHO),
        ("ann_1_902_main-1.py", "print(0)"),
        ("bob_2_903_a-1.py", ECHO),
        ("bob_2_904_a-2.py", ""),
        ("cy_3_905_a.sh", right),
        ("cy_3_906_a-1.sh", wrong),
        ("di_4_907_a.c", &c),
        ("di_4_908_a-1.c", "int main(void) { return 0; }"),
    ]);
    let archives = [
        ("ed_5_909_hw.tar", "a", right),
        ("ed_5_910_hw-1.tar", "a", wrong),
        ("fay_6_911_hw.tar", "main.py", ECHO),
        ("fay_6_912_hw-1.tar", "b.sh", wrong),
    ];
    for (archive, name, text) in archives {
        let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, name, text.as_bytes()).unwrap();
        dir.write(&format!("class/{archive}"), tar.into_inner().unwrap());
    }
    run(&dir, "").exits(1);
    let rows = rows(&dir);
    assert!(
        rows.len() == 6 && rows.values().all(|row| row.starts_with("WA")),
        "{rows:?}"
    );
}

#[test]
fn a_shell_script_needs_no_first_line() {
    let files = [
        ("ann.sh", "read n\r\n[[ $n ]] && echo $n\r\n"),
        ("bob/echo.py", ECHO),
        ("bob/main.py", ECHO),
        ("bob/test.sh", "python3 main.py < my-own-test\n"),
        ("empty.sh", ""),
    ];
    expect_accepted(&files, &["ann", "bob"]);
}
