//! `gradebench show`

use crate::common::{Finished, TestDir};

const CUBE: &str = include_str!("../../datasets/samples/cube/sample.in");

fn dir() -> TestDir {
    let dir = TestDir::new();
    dir.write("cube.in", CUBE);
    dir.write(
        "stamps.in",
        include_str!("../../datasets/samples/stamps/sample.in"),
    );
    dir.write(
        "stamps.ans",
        include_str!("../../datasets/samples/stamps/sample.ans"),
    );
    dir
}

#[test]
fn an_input_alone_is_drawn_with_no_verdict() {
    let net = dir()
        .pipe("show cube", CUBE)
        .exits(0)
        .says("| Y  O  W | | G  G  R | | B  G  R | | G  R  O |");
    assert!(net.stdout.ends_with("+---------+\n"));
    dir()
        .pipe("show jigsaw", "1 1  7 0 0 0 0")
        .exits(0)
        .says("|0 7 0|");
}

#[test]
fn an_answer_is_drawn_with_its_verdict() {
    let dir = dir();
    dir.run("show stamps stamps.in stamps.ans")
        .exits(0)
        .says("Board 4, 5 x 5, after 10 more")
        .says("AC, score 1");
    dir.pipe("show stamps stamps.in -", "2 1 1 1  1 1 1 2")
        .exits(1)
        .says("# 1*#")
        .says("WA, score 0: board 1: cells");
    let junk = dir
        .pipe("show cube cube.in -", "1 \x1b[2J")
        .exits(1)
        .says("not drawn")
        .says("PE");
    assert!(!junk.stdout.contains('\x1b'));
}

#[test]
fn an_impossible_input_is_drawn_with_its_cause() {
    let mistyped = CUBE.replacen('G', "Y", 1);
    dir()
        .pipe("show cube", mistyped)
        .exits(1)
        .says("| Y  W  Y |")
        .says("G has 8, Y has 10");
}

#[test]
fn colour_comes_when_it_is_asked_for() {
    let dir = dir();
    let output = dir
        .command("show cube cube.in")
        .env_remove("NO_COLOR")
        .env("CLICOLOR_FORCE", "1")
        .output();
    Finished::from(output.unwrap()).exits(0).says("\x1b[");
}

#[test]
fn out_writes_svg_and_never_replaces_another_kind_of_file() {
    let dir = dir();
    assert_eq!(
        dir.run("show cube cube.in --out net.svg").exits(0).stdout,
        ""
    );
    assert!(dir.read("net.svg") == include_str!("../../docs/images/cube-net.svg"));
    dir.run("show cube cube.in --out cube.in")
        .exits(2)
        .says("must end in .svg");
    assert_eq!(dir.read("cube.in"), CUBE);
}

#[test]
fn what_cannot_be_drawn_is_an_error() {
    let dir = dir();
    dir.pipe("show stamps", "1\n2 x")
        .exits(2)
        .says("standard input: line 2");
    dir.run("show cube cube.in absent.out")
        .exits(2)
        .says("absent.out");
    dir.run("show cube - -").exits(2).says("only one");
}
