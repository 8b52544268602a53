//! The gradebook has each student's own grade on the site's scale, or leaves the cell and says why.

use crate::common::{Finished, TestDir};

const RIGHT: &str = "#!/bin/sh\ncat\n";
/// Right on one test of the two.
const HALF: &str = "#!/bin/sh\necho 1\n";
const ANN: &str = "Ann Lee_71_assignsubmission_file/echo";
const BO: &str = "Bo Wu_72_assignsubmission_file/echo";

/// Two tests, and `programs` in `class/`.
fn class(programs: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    for case in ["1.in", "1.ans", "2.in", "2.ans"] {
        dir.write(&format!("tests/{case}"), format!("{}\n", &case[..1]));
    }
    for (name, program) in programs {
        dir.write(&format!("class/{name}"), program);
    }
    dir
}

fn run(dir: &TestDir, flags: &str) -> Finished {
    let _ = std::fs::remove_dir_all(dir.path("out"));
    dir.run(&format!(
        "run tests --submissions class --time-limit 20s --out out {flags}"
    ))
}

/// `sheet` has `{GRADE}` in each cell that must be empty before and hold GRADE after.
#[track_caller]
fn fill_as(dir: &TestDir, sheet: &str, encode: impl Fn(&str) -> Vec<u8>) -> Finished {
    let empty = String::from_iter(sheet.split(['{', '}']).step_by(2));
    dir.write("sheet.csv", encode(&empty));
    let mut finished = None;
    // Whether or not the run knew the roster.
    for flags in ["", "--roster sheet.csv"] {
        let graded = run(dir, flags);
        let report = dir.run("report out --gradebook sheet.csv");
        let written = std::fs::read(dir.path("out/gradebook.csv")).unwrap_or_default();
        assert!(
            written == encode(&sheet.replace(['{', '}'], "")),
            "{flags}\n{}\n{}{}",
            String::from_utf8_lossy(&written),
            graded.stderr,
            report.stderr
        );
        finished = Some(report);
    }
    finished.unwrap()
}

#[track_caller]
fn fill(dir: &TestDir, sheet: &str) -> Finished {
    fill_as(dir, sheet, |text| text.into())
}

#[test]
fn moodles_worksheet_is_read_in_any_language() {
    let dir = class(&[(ANN, RIGHT), (BO, HALF)]);
    let sheets = [
        "Identificatie,Volledige naam,Status,Cijfer,Maximaal cijfer
Deelnemer 71,Ann Lee,Ingestuurd,{\"100,00\"},\"100,00\"
Deelnemer 72,Bo Wu,Ingestuurd - 2 uren laat,{\"50,00\"},\"100,00\"\n",
        "标识符,全名,学号,状态,成绩,最高分,可以更改成绩
参与人71,Ann Lee,1001,已提交请评分 - 延期到：2031年5月3日 23:59,{10.00},10.000,是
参与人72,Bo Wu,1002,已提交请评分 - 迟2 小时,{5.00},10.000,是\n",
        // None of its headings is known.
        "Tunniste,Koko nimi,Osoite,Tila,Arvioija,Arvosana,Enintään,Muutettavissa
Osallistuja71,Ann Lee,a@example.org,Palautettu,,{\"5,00\"},\"5,000\",Kyllä
Osallistuja72,Bo Wu,b@example.org,Palautettu - 3 päivää myöhässä,,{\"2,50\"},\"5,000\",Kyllä\n",
    ];
    for sheet in sheets {
        fill(&dir, sheet).says("Allow updating records");
        let grades = dir.rows("out/grades.csv");
        assert_eq!(crate::common::column(&grades, "late"), ["", "true"]);
    }
}

#[test]
fn a_worksheet_whose_columns_were_moved_is_still_scaled() {
    let sheet =
        "Maximumcijfer;Status;Cijfer;Volledige naam;ID\n10;Ingestuurd;{5,00};Bo Wu;Deelnemer 72\n";
    fill(&class(&[(BO, HALF)]), sheet);
}

#[test]
fn anonymous_grading_goes_by_the_participants_number() {
    let dir = class(&[
        ("Участник_71_assignsubmission_file/echo", HALF),
        ("Участник_72_assignsubmission_file/echo", RIGHT),
    ]);
    fill(
        &dir,
        "Идентификатор;Статус;Оценка;Максимальная оценка
Участник72;Отправлено для оценивания;{30,00};30,00
Участник71;Отправлено для оценивания;{15,00};30,00\n",
    )
    .says("the separator semicolon");
}

#[test]
fn a_worksheet_with_a_scale_of_words_is_refused() {
    let dir = class(&[(ANN, RIGHT)]);
    run(&dir, "").exits(0);
    let sheet = "ID,Naam,Status,Cijfer,Schaal,Wijzigbaar,Gewijzigd (cijfer)
Deelnemer71,Ann Lee,Ingestuurd,,\"Slecht\nGoed\",Ja,-\n";
    dir.write("sheet.csv", sheet);
    let report = |flags| dir.run(&format!("report out --gradebook sheet.csv {flags}"));
    report("").exits(2).says("--column");
    report("--column Cijfer").exits(2).says("`Slecht Goed`");
    assert!(!dir.path("out/gradebook.csv").exists());
}

#[test]
fn every_member_of_a_moodle_team_gets_its_grade() {
    // The first team's number is by chance that of a member of the second.
    let dir = class(&[
        ("Anns team_73_assignsubmission_file/echo", RIGHT),
        ("Default group_assignsubmission_file/echo", HALF),
    ]);
    fill(
        &dir,
        "Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 71,Ann Lee,Submitted for grading,Ann's team,{10.00},10.00
Participant 72,Bo Wu,Submitted for grading,Ann's team,{10.00},10.00
Participant 73,Cy Diaz,Submitted for grading,Default group,{5.00},10.00\n",
    );
    let sheet = dir.read("sheet.csv") + "Participant 74,Di Roth,No submission,Team 3,,10.00\n";
    dir.write("sheet.csv", sheet);
    run(&dir, "--roster sheet.csv").says("handed in nothing: Di Roth\n");
}

#[test]
fn whoever_may_be_in_a_canvas_team_is_left_blank_and_named() {
    let dir = class(&[("teamlee_51_901_echo.sh", RIGHT)]);
    let sheet = "Student,ID,Section,HW (7)\n    Points Possible,,,10
\"Lee, Ann\",51,A,{10.00}\n\"Wu, Bo\",52,A,\n";
    fill(&dir, sheet).says("may be in a team").says("Wu, Bo");
}

#[test]
fn a_draft_gets_no_grade_and_a_locked_grade_is_named() {
    let dir = class(&[(ANN, RIGHT), (BO, HALF)]);
    let sheet = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Bewertung kann geändert werden
Teilnehmer/in71,Ann Lee,Entwurf (nicht abgegeben),,\"8,00\",Ja
Teilnehmer/in72,Bo Wu,Zur Bewertung abgegeben,{\"4,00\"},\"8,00\",Nein\n";
    fill(&dir, sheet)
        .says("Ann Lee (worth 8,00)")
        .says("unlocked: Bo Wu");
}

#[test]
fn moodle_is_told_when_the_worksheet_was_saved() {
    let dir = class(&[(ANN, RIGHT), (BO, HALF)]);
    run(&dir, "").exits(1);
    let sheet = "Identifiant,Nom complet,Statut,Note,Note maximale,Modifié (remise),Modifié (note)
Participant71,Ann Lee,Remis,OLD,7.555,2 mai 2031 10:00,DATE
Participant72,Bo Wu,Remis,NONE,7.555,2 mai 2031 10:00,-\n";
    let with = |old, none, date| {
        let sheet = sheet.replace("OLD", old).replace("NONE", none);
        sheet.replace("DATE", date)
    };
    dir.write("sheet.csv", with("1.000", "", "3 mai 2031 09:00"));
    let saved = humantime::parse_rfc3339("2031-05-04T12:00:00Z").unwrap();
    let file = std::fs::File::open(dir.path("sheet.csv")).unwrap();
    file.set_modified(saved).unwrap();
    dir.run("report out --gradebook sheet.csv").exits(1);
    assert_eq!(
        dir.read("out/gradebook.csv"),
        with("7.55", "3.78", "2031-05-04T12:00:00Z")
    );
}

#[test]
fn a_shared_surname_does_not_settle_an_id() {
    let dir = class(&[
        ("Ann Lee_2_assignsubmission_file/echo", RIGHT),
        ("Bo Lee_1_assignsubmission_file/echo", HALF),
    ]);
    fill(&dir, "id,name,Grade\n1,Ann Lee,{2.00}\n2,Bo Lee,{1.00}\n");
    dir.write("sheet.csv", "id,name\n1,Cy Lee\n2,Ann Lee\n");
    run(&dir, "--roster sheet.csv")
        .exits(2)
        .says("`Cy Lee` has the ID of the work by `Bo Lee`");
}

#[test]
fn a_student_whose_name_is_a_number_is_found() {
    let dir = class(&[("2.sh", RIGHT), ("20417.sh", HALF)]);
    fill(&dir, "name,id,Grade\n20417,2,{1.00}\n2,7,{2.00}\n");
}

#[test]
fn a_roster_as_excel_saves_it_comes_back_in_the_same_form() {
    let saved = [
        (
            encoding_rs::WINDOWS_1252,
            ["Zoë", "Müller", "José", "Núñez"],
        ),
        (
            encoding_rs::WINDOWS_1250,
            ["Łukasz", "Żółć", "Jiří", "Dvořák"],
        ),
        (
            encoding_rs::WINDOWS_1251,
            ["Анна", "Иванова", "Борис", "Петров"],
        ),
        (encoding_rs::SHIFT_JIS, ["さくら", "山田", "ソウタ", "能登"]),
    ];
    for (encoding, [a, b, c, d]) in saved {
        let dir = class(&[
            (&format!("{b}_{a}.sh"), RIGHT),
            (&format!("{c} {d}.sh"), HALF),
        ]);
        let sheet = format!(
            "Student;;\rForename;Surname;Grade\r{a};{b};{{2,00}}\r{c};{d};{{1,00}}\r;;\rMean;;#DIV/0!\rMax;;0\r"
        );
        fill_as(&dir, &sheet, |text| encoding.encode(text).0.into());
        assert_eq!(dir.rows("out/grades.csv").len(), 2);
    }
}

#[test]
fn work_under_a_misspelt_name_does_not_earn_its_author_0() {
    let dir = class(&[("ann_le.sh", RIGHT), ("Bo Wu.sh", HALF)]);
    dir.write("sheet.csv", "name,Grade\nAnn Lee,\nBo Wu,\nMax,\n");
    run(&dir, "--roster sheet.csv").exits(1);
    dir.run("report out --gradebook sheet.csv")
        .says("Ann Lee (ann_le?)");
    assert_eq!(
        dir.read("out/gradebook.csv"),
        "name,Grade\nAnn Lee,\nBo Wu,1.00\nMax,0.00\n"
    );
}

#[test]
fn a_student_is_not_graded_on_a_part_of_their_work() {
    let dir = class(&[
        ("stu_1.sh", HALF),
        ("stu_1/v2/echo.sh", RIGHT),
        ("stu_2.sh", HALF),
        ("stu_37_final.sh", RIGHT),
    ]);
    dir.write("sheet.csv", "name,Grade\nstu_1,\nstu_2,\nstu_37,\n");
    run(&dir, "").exits(1);
    dir.run("report out --gradebook sheet.csv")
        .says("(run --roster joins it), so left as they were: stu_1")
        .says("stu_37 (stu_37_final?)");
    assert_eq!(
        dir.read("out/gradebook.csv"),
        "name,Grade\nstu_1,\nstu_2,1.00\nstu_37,\n"
    );
}

#[test]
fn a_reopened_attempt_gets_no_grade_and_is_not_late() {
    let dir = class(&[(ANN, RIGHT), (BO, HALF)]);
    // Di's status is in a language that is not known.
    let sheet = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 71,Ann Lee,Submitted for grading,{8.00},8.00,2 May 2031 10:00,-
Participant 72,Bo Wu,Reopened - 2 days late,,8.00,4 May 2031 10:00,-
Participant 73,Cy Ng,Erneut geöffnet,,8.00,-,-
Participant 74,Di Oh,Avattu uudelleen,,8.00,4 May 2031 10:00,-
Participant 75,Ed Yu,No submission,{0.00},8.00,-,-\n";
    dir.write(
        "sheet.csv",
        String::from_iter(sheet.split(['{', '}']).step_by(2)),
    );
    run(&dir, "--roster sheet.csv").exits(1);
    dir.run("report out --gradebook sheet.csv")
        .says("still empty, so left as they were: Bo Wu (worth 4.00); Cy Ng")
        .says("reopened, so left as they were: Di Oh");
    assert_eq!(dir.read("out/gradebook.csv"), sheet.replace(['{', '}'], ""));
    let grades = dir.rows("out/grades.csv");
    assert!(
        grades
            .iter()
            .all(|row| row.get("late") == grades[0].get("late"))
    );
}
