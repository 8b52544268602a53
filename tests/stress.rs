//! `stress`.

mod common;

use common::Desk;

/// Right on every board with one row, and silent on the others.
fn one_row_solver(desk: &Desk) {
    let solve = format!("'{}' solve jigsaw board", common::BINARY);
    desk.write(
        "solve.sh",
        format!("cat > board; read rows cols < board; [ $rows -gt 1 ] || {solve}"),
    );
}

#[test]
fn the_smallest_failing_input_is_saved_with_the_command_that_repeats_it() {
    let desk = Desk::new();
    one_row_solver(&desk);
    desk.write("found/input.in", "an earlier find");
    let ended = desk
        .run("stress jigsaw -s 'sh solve.sh' --out found --for 1min --memory-limit 1GiB")
        .exits(1);
    assert!(desk.read("found/input.in").starts_with("2 1\n"));
    assert_eq!(desk.read("found/input-1.in"), "an earlier find");
    let (_, command) = ended
        .stdout
        .split_once(&format!("repeat it: {}", common::BINARY))
        .unwrap();
    desk.run(command).exits(1).says("PE for sh solve.sh");
}

#[test]
fn with_nothing_found_it_says_how_much_it_tried() {
    let desk = Desk::new();
    one_row_solver(&desk);
    let command =
        "stress jigsaw rows=1 -s 'sh solve.sh' --out found --for 300ms --memory-limit 1GiB";
    desk.run(command)
        .exits(0)
        .says("no failure in 300ms: tried");
    assert!(!desk.path("found").exists());
    desk.run("stress jigsaw row=1 -s builtin")
        .exits(2)
        .says("unknown parameter `row`");
}
