//! Grading a class: from a course site's download to feedback and the gradebook.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use crate::common::{Finished, Row, TestDir};

const RIGHT: &[u8] = b"print(int(input()) * 2)\n";
/// Right only for the input 2, which is one case of the four.
const SQUARE: &[u8] = b"print(int(input()) ** 2)\n";
const CALLER: &[u8] = b"from helper import twice\nprint(twice(int(input())))\n";
const HELPER: &[u8] = b"def twice(n):\n    return 2 * n\n";
const SECRET: &str = "918273";

const WORKSHEET: &str =
    "\u{feff}Identifier,\"Full name\",Status,Grade,\"Maximum Grade\",\"Feedback comments\"
\"Participant 1\",\"Ann Lee\",\"Submitted for grading\",,10.00,\"two\nlines, kept\"
\"Participant 2\",\"Ann Lee\",\"Submitted for grading - 2 hours late\",,10.00,
\"Participant 3\",\"Zoë O'Neil\",\"No submission\",,10.00,
";

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(*name, options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Four tests, and `files` as `download.zip`.
fn course(files: &[(&str, &[u8])]) -> TestDir {
    let dir = TestDir::new();
    for (name, number) in [("a", 2), ("open", 5), ("trap", 918_273), ("z", 7)] {
        dir.write(&format!("tests/{name}.in"), format!("{number}\n"));
        dir.write(&format!("tests/{name}.ans"), format!("{}\n", number * 2));
    }
    dir.write("download.zip", zipped(files));
    dir
}

/// As [`course`], with only one test, for what does not count points.
fn short_course(files: &[(&str, &[u8])]) -> TestDir {
    let dir = TestDir::new();
    dir.write("tests/a.in", "5\n");
    dir.write("tests/a.ans", "10\n");
    dir.write("download.zip", zipped(files));
    dir
}

fn run(dir: &TestDir, flags: &str) -> Finished {
    dir.run(&format!("run tests --time-limit 20s --out hw {flags}"))
}

/// Each solver's worst row.
fn rows(dir: &TestDir) -> BTreeMap<String, Row> {
    let mut rows = dir.rows("hw/results.csv");
    rows.sort_by_key(|row| row["verdict"] != "AC");
    BTreeMap::from_iter(rows.into_iter().map(|row| (row["solver"].clone(), row)))
}

/// Checks that the solvers are just these, each with a verdict and a part of its message.
#[track_caller]
fn expect(dir: &TestDir, expected: &[(&str, &str, &str)]) {
    let rows = rows(dir);
    assert!(
        rows.keys().eq(expected.iter().map(|row| row.0)),
        "{:?}",
        rows.keys()
    );
    for (solver, verdict, message) in expected {
        let row = &rows[*solver];
        assert!(
            row["verdict"] == *verdict && row["message"].contains(message),
            "{row:?}"
        );
    }
}

/// A run of two namesakes, one of them right and one nearly wrong, and one who handed in nothing.
fn graded() -> TestDir {
    let dir = course(&[
        ("Ann Lee_1_assignsubmission_file/a.py", RIGHT),
        ("Ann Lee_2_assignsubmission_file/a.py", SQUARE),
    ]);
    dir.write("worksheet.csv", WORKSHEET);
    run(&dir, "--submissions download.zip --roster worksheet.csv")
        .exits(1)
        .says("handed in nothing: Zoë O'Neil");
    dir
}

#[test]
fn a_moodle_download_gives_each_student_one_row() {
    let project = zipped(&[
        ("hw/solve.py", CALLER),
        ("hw/helper.py", HELPER),
        ("hw/test_solve.py", b"import solve\nprint('ok')"),
        ("__MACOSX/hw/._solve.py", b""),
    ]);
    let nested = zipped(&[("inner.zip", &project), ("solve.py", CALLER)]);
    let escaping = zipped(&[("../a.py", RIGHT)]);
    let dir = short_course(&[
        ("Ann_1_assignsubmission_file/Project.ZIP", &project),
        (
            "Ann_1_assignsubmission_onlinetext/onlinetext.html",
            b"Hello",
        ),
        ("Bob_2_assignsubmission_file_/outer.zip", &nested),
        ("Cy_3_assignsubmission_file_solve.py", CALLER),
        ("Cy_3_assignsubmission_file_helper.py", HELPER),
        ("Di_4_assignsubmission_file/essay.pdf", b"%PDF"),
        ("Ed_5_assignsubmission_file/cut.zip", &project[..60]),
        ("Fay_6_assignsubmission_file/up.zip", &escaping),
        ("Gus_7_assignsubmission_file/new.py", RIGHT),
        ("Gus_7_assignsubmission_file/old.py", SQUARE),
    ]);
    run(&dir, "--submissions download.zip --sandbox").exits(1);
    expect(
        &dir,
        &[
            ("Ann", "AC", ""),
            ("Bob", "AC", ""),
            ("Cy", "AC", ""),
            ("Di", "MISSING", "essay.pdf"),
            ("Ed", "MISSING", "cut.zip is damaged"),
            ("Fay", "MISSING", "outside itself"),
            ("Gus", "AC", "started from new.py"),
        ],
    );
}

#[test]
fn a_canvas_download_reads_the_same_zipped_or_not() {
    let files: [(&str, &[u8]); 7] = [
        ("leeann_11_501_solve-1.py", CALLER),
        ("leeann_11_502_helper-1.py", HELPER),
        ("leeann_LATE_12_999_a.py", SQUARE),
        ("leeann_LATE_12_1000_a-1.py", RIGHT),
        ("o_neilzoë_13_text.html", b"Sorry"),
        ("ngbo_14_7_part-1.c", b"#include \"all-2.h\""),
        (
            "ngbo_14_8_all-2.h",
            b"#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", 2 * n); }",
        ),
    ];
    for source in ["download.zip", "unpacked"] {
        let dir = short_course(&files);
        for (name, content) in files {
            dir.write(&format!("unpacked/submissions/{name}"), content);
        }
        run(&dir, &format!("--submissions {source}")).exits(1);
        expect(
            &dir,
            &[
                ("leeann (11)", "AC", ""),
                ("leeann (12)", "AC", ""),
                ("ngbo", "AC", ""),
                ("o_neilzoë", "MISSING", "text.html"),
            ],
        );
        let grades = dir.rows("hw/grades.csv");
        assert_eq!(
            crate::common::column(&grades, "id"),
            ["11", "12", "14", "13"]
        );
        assert_ne!(grades[0]["late"], grades[1]["late"]);
    }
}

#[test]
fn names_with_numbers_are_not_taken_for_canvas() {
    let dir = short_course(&[("ann_2024_01_a.py", RIGHT), ("bob_2024_01_a.py", RIGHT)]);
    run(&dir, "--submissions download.zip").exits(0);
    expect(
        &dir,
        &[("ann_2024_01_a", "AC", ""), ("bob_2024_01_a", "AC", "")],
    );
}

#[test]
fn any_table_of_names_is_a_roster() {
    let files: [(&str, &[u8]); 4] = [
        ("class/lee_ann/solve.py", CALLER),
        ("class/lee_ann/helper.py", HELPER),
        ("class/Zoe\u{308} Ng.py", RIGHT),
        ("class/guest.py", RIGHT),
    ];
    let rosters = [
        "Ann Lee\r\nZoë Ng\r\n\r\nBob Wu\r\n",
        "Week 1\nLast name;First name;Room\nLee;Ann;1\nNg;Zoë;1\nWu;Bob;2\n;;\n",
    ];
    for roster in rosters {
        let dir = short_course(&files);
        dir.write("names.csv", roster);
        run(&dir, "--submissions download.zip --roster names.csv").says("not in the roster: guest");
        expect(
            &dir,
            &[
                ("Ann Lee", "AC", ""),
                ("Bob Wu", "MISSING", "nothing"),
                ("Zoë Ng", "AC", ""),
                ("guest", "AC", ""),
            ],
        );
    }
}

#[test]
fn a_roster_that_could_give_one_anothers_grade_is_refused() {
    let dir = course(&[("Ann Lee.py", RIGHT), ("José.py", RIGHT)]);
    let rosters: [(&[u8], &str); 3] = [
        (b"name\nAnn Lee\nAnn Lee\n", "line 3"),
        (b"id,name\n1,Ann Lee\n2,Ann Lee\n", "the one in line 2"),
        (b"name\nBob\n", "none of the students"),
    ];
    for (roster, message) in rosters {
        dir.write("names.csv", roster);
        run(&dir, "--submissions download.zip --roster names.csv")
            .exits(2)
            .says(message);
    }
}

#[test]
fn the_gradebook_changes_in_its_grades_alone() {
    let dir = graded();
    let grades = dir.rows("hw/grades.csv");
    assert_ne!(grades[0]["late"], grades[1]["late"]);
    let filled = |sheet: &str, empty: &str, cells: [&str; 3]| {
        (cells.iter()).fold(sheet.to_owned(), |sheet, cell| {
            sheet.replacen(empty, cell, 1)
        })
    };
    let english = filled(WORKSHEET, ",,10", [",10.00,10", ",2.50,10", ",0.00,10"]);
    let european = WORKSHEET
        .replace(',', ";")
        .replace('.', ",")
        .replace('\n', "\r\n");
    let with_commas = filled(&european, ";;10", [";10,00;10", ";2,50;10", ";0,00;10"]);
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().skip(1).map(|latin| latin as u8).collect(),
    ];
    for (sheet, expected) in [(WORKSHEET, &english), (&european, &with_commas)] {
        for encode in encodings {
            dir.write("sheet.csv", encode(sheet));
            dir.run("report hw --gradebook sheet.csv").exits(1);
            let written = std::fs::read(dir.path("hw/gradebook.csv")).unwrap();
            assert_eq!(written, encode(expected), "{}", written.escape_ascii());
        }
    }
    dir.write("sheet.csv", "id;name;Grade;Maximum\n2;Ann Lee;;1.000");
    dir.run("report hw --gradebook sheet.csv")
        .exits(2)
        .says("line 2");
    dir.write("sheet.csv", "id,name\n2,Ann Lee");
    dir.run("report hw --gradebook sheet.csv --column HW1")
        .exits(1);
    assert_eq!(dir.read("hw/gradebook.csv"), "id,name,HW1\n2,Ann Lee,1.00");
}

#[test]
fn canvas_needs_its_column_named_and_keeps_its_marks() {
    let dir = graded();
    let sheet = "Student,ID,SIS Login ID,Section,Quiz (7),HW 1 (8),Final Score
,,,,Manual Posting,,
    Points Possible,,,,5.00,\"1,000.00\",(read only)
\"Lee, Ann\",2,al,A,4.00,GRADE,80.00
\"O'Neil, Zoë\",3,zo,A,,EX,
\"Wu, Bob\",9,bw,A,,3.00,
";
    dir.write("canvas.csv", sheet.replace("GRADE", "1.00"));
    let report = |flags| dir.run(&format!("report hw --gradebook canvas.csv {flags}"));
    for flags in ["", "--column HW1"] {
        report(flags).exits(2).says("`Quiz (7)`, `HW 1 (8)`");
    }
    report("--column 'hw 1'")
        .says("not in the gradebook: Ann Lee (1)")
        .says("left as they were: Wu, Bob")
        .says("O'Neil, Zoë (EX)")
        .says("Lee, Ann (1.00 to 250.00)");
    assert_eq!(
        dir.read("hw/gradebook.csv"),
        sheet.replace("GRADE", "250.00")
    );
}

#[test]
fn feedback_shows_public_cases_and_nothing_else() {
    let leak = b"import sys\nn = input()\nprint('<b>', n)\nprint('saw', n, file=sys.stderr)\n";
    let dir = course(&[
        ("leaky.py", leak),
        ("broken.py", b"print("),
        ("other.py", RIGHT),
    ]);
    run(&dir, "--submissions download.zip").exits(1);
    dir.run("report hw --feedback back --public 'opem*'")
        .exits(2)
        .says("matches no case");
    dir.run("report hw --feedback back --public 'op*'").exits(1);
    for extension in ["txt", "html"] {
        let read = |student| dir.read(&format!("back/{student}/feedback.{extension}"));
        let leaky = read("leaky");
        for shown in [
            "0 of 4",
            "saw 5",
            "First difference",
            "Expected output",
            "hidden case 3",
        ] {
            assert!(leaky.contains(shown), "{shown} is not in\n{leaky}");
        }
        for hidden in [SECRET, "1836546", "trap", "saw 7", "other", "broken"] {
            assert!(!leaky.contains(hidden), "{hidden} is in\n{leaky}");
        }
        assert_eq!(leaky.contains("<b>"), extension == "txt");
        assert!(read("broken").contains("SyntaxError") && read("other").contains("4 of 4"));
    }
}

#[test]
fn feedback_has_every_public_failure_however_many_fail() {
    let dir = course(&[("wrong.sh", b"#!/bin/sh\necho none")]);
    for number in 0..60 {
        for case in [format!("hidden/{number}"), format!("sample/{number}")] {
            dir.write(&format!("many/{case}.in"), "1\n");
            dir.write(&format!("many/{case}.ans"), "2\n");
        }
    }
    dir.run("run many --submissions download.zip --out hw")
        .exits(1);
    dir.run("report hw --feedback back").says("60 public cases");
    assert_eq!(
        dir.read("back/wrong/feedback.txt")
            .matches("Expected output")
            .count(),
        60
    );
}

#[test]
fn a_program_finds_its_data_files() {
    let dir = short_course(&[
        (
            "Ann_1_assignsubmission_file/a.py",
            b"print(int(input()) * int(open('data/factor').read()))",
        ),
        ("Ann_1_assignsubmission_file/data/factor", b"2"),
    ]);
    run(&dir, "--submissions download.zip --sandbox").exits(0);
}

#[test]
fn a_new_download_regrades_only_who_handed_in_again() {
    let dir = graded();
    let before = dir.rows("hw/results.csv");
    dir.run("report hw --gradebook worksheet.csv").exits(1);
    dir.write(
        "download.zip",
        zipped(&[
            ("Ann Lee_1_assignsubmission_file/a.py", RIGHT),
            ("Ann Lee_2_assignsubmission_file/b.py", RIGHT),
            ("Zoë O'Neil_3_assignsubmission_file/a.py", RIGHT),
        ]),
    );
    run(
        &dir,
        "--submissions download.zip --roster worksheet.csv --regrade",
    )
    .exits(0);
    assert!(!dir.path("hw/gradebook.csv").exists());
    assert!(dir.read("hw/earlier/1/gradebook.csv").contains("2.50"));
    let untouched = |rows: Vec<Row>| {
        Vec::from_iter(
            rows.into_iter()
                .filter(|row| row["solver"] == "Ann Lee (1)"),
        )
    };
    assert_eq!(untouched(dir.rows("hw/results.csv")), untouched(before));
}
