//! `stress`.

use crate::common::TestDir;

/// Right on every board with one row, and silent on the others.
fn one_row_solver(dir: &TestDir) {
    let solve = format!("'{}' solve jigsaw board", crate::common::BINARY);
    dir.write(
        "solve.sh",
        format!("cat > board; read rows cols < board; [ $rows -gt 1 ] || {solve}"),
    );
}

#[test]
fn the_smallest_failing_input_is_saved_with_the_command_that_repeats_it() {
    let dir = TestDir::new();
    one_row_solver(&dir);
    dir.write("found/input.in", "an earlier find");
    dir.write("found/input.ans", "its answer");
    dir.write("found/output.out", "a night's work");
    let ended = dir
        .run("stress jigsaw -s 'sh solve.sh' --out found --for 1min --memory-limit 1GiB")
        .exits(1)
        .says("renamed the earlier found/input.in to input-1.in");
    assert!(dir.read("found/input.in").starts_with("2 1\n"));
    assert_eq!(dir.read("found/input-1.in"), "an earlier find");
    assert_eq!(dir.read("found/input-1.ans"), "its answer");
    assert_eq!(dir.read("found/output.out.~1~"), "a night's work");
    let (_, command) = ended
        .stdout
        .split_once(&format!("repeat it: {}", crate::common::BINARY))
        .unwrap();
    dir.run(command).exits(1).says("PE for sh solve.sh");
}

#[test]
fn with_nothing_found_it_says_how_much_it_tried() {
    let dir = TestDir::new();
    one_row_solver(&dir);
    let command =
        "stress jigsaw rows=1 -s 'sh solve.sh' --out found --for 300ms --memory-limit 1GiB";
    dir.run(command).exits(0).says("no failure in 300ms: tried");
    assert!(!dir.path("found").exists());
    dir.run("stress jigsaw row=1 -s builtin")
        .exits(2)
        .says("unknown parameter `row`");
}
