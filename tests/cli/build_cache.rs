//! A build or a row stands until something that went into it changes.

use std::fs;

use crate::programs::TestDir;
use crate::submissions::{C, FLAGS, class};

/// Writes `languages.toml`, in which C is built by `build` and its version is the file `version`.
/// `HOME` stands for the test's folder.
fn write_table(dir: &crate::common::TestDir, build: &str) {
    let table = format!(
        r#"[c]
        extensions = ["c"]
        headers = ["h"]
        version = "cat HOME/version"
        build = "{build}"
        run = "{{binary}}""#
    );
    dir.write(
        "languages.toml",
        table.replace("HOME", &dir.path("").display().to_string()),
    );
    dir.write("version", "1");
}

/// A class whose compiler is a script: it notes each call, and its version is in a file.
fn counted_builds() -> TestDir {
    let dir = class(&[
        ("a.c", "#include \"own.h\"\n#include <library.h>"),
        ("own.h", C),
    ]);
    dir.write("library/library.h", "");
    write_table(
        &dir,
        "sh -c 'echo >> HOME/calls; cc -MD -IHOME/library -o $0 $1' {binary} {main}",
    );
    dir
}

#[test]
fn a_build_is_cached_until_anything_that_went_into_it_changes() {
    let dir = counted_builds();
    let builds = || {
        dir.write("calls", "");
        let run = dir.run(&format!("{FLAGS} --languages languages.toml --no-sandbox"));
        run.expect("a", "AC", &[]);
        dir.read("calls").len()
    };
    assert_eq!([builds(), builds()], [1, 0]);
    dir.write("class/unused.h", "");
    assert_eq!(builds(), 0);
    for file in ["class/a.c", "class/own.h", "library/library.h", "version"] {
        dir.write(file, dir.read(file) + "\n// more");
        assert_eq!([builds(), builds()], [1, 0], "{file}");
    }
    dir.write(
        "languages.toml",
        dir.read("languages.toml").replace("-MD", "-MD -O1"),
    );
    assert_eq!(builds(), 1);

    for entry in fs::read_dir(dir.path("cache/builds")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        bytes[1000] ^= 1;
        fs::write(path, bytes).unwrap();
    }
    assert_eq!([builds(), builds()], [1, 0]);
    let mut clear = crate::common::TestDir::command(&dir, "cache clear");
    clear.env("GRADEBENCH_CACHE", dir.path("cache"));
    crate::common::Finished::from(clear.output().unwrap())
        .exits(0)
        .says("0 builds");
    assert_eq!(builds(), 1);
}

#[test]
fn a_row_is_done_again_when_anything_outside_the_submission_changes() {
    let dir = crate::common::TestDir::new();
    dir.write("tests/1.in", "");
    dir.write("tests/1.ans", "0\n");
    dir.write("class/a.c", "#include <outer.h>\nint f() { return INNER; }");
    dir.write("class/b.py", "import course\nprint(course.N)");
    write_table(
        &dir,
        "cc -isystem HOME/headers -o {binary} {main} 'HOME/my driver.c'",
    );
    let driver = "#include <stdio.h>\n#include \"beside.h\"\n\
        int f(); int main() { printf(\"%d\", f() + BESIDE + 0); }";
    let outside = [
        ("my driver.c", driver),
        ("beside.h", "#define BESIDE 0"),
        ("headers/inner.h", "#define INNER 0"),
        ("modules/deeper.py", "N = 0"),
    ];
    outside
        .iter()
        .for_each(|(name, text)| dir.write(name, text));
    dir.write("headers/outer.h", "#include \"inner.h\"");
    dir.write("modules/course.py", "from deeper import N");
    let exit_code = |flags| {
        let line = "run tests --submissions class --languages languages.toml --no-sandbox -o run";
        let mut command = dir.command(&format!("{line} {flags}"));
        let output = command.env("PYTHONPATH", dir.path("modules")).output();
        output.unwrap().status.code().unwrap()
    };
    assert_eq!([exit_code(""), exit_code("--resume")], [0, 0]);
    for (name, text) in outside {
        dir.write(name, text.replace('0', "1"));
        assert_eq!(exit_code("--regrade"), 1, "{name}");
        dir.write(name, text);
        assert_eq!(exit_code("--regrade"), 0, "{name}");
    }
    dir.write("version", "2");
    assert_eq!(exit_code("--resume"), 2);
}

#[test]
fn the_cache_is_hidden_in_a_folder_that_a_sandboxed_solver_may_read() {
    if !crate::common::can_confine() {
        return;
    }
    let dir = class(&[("a.c", C)]);
    dir.write("look.sh", "cat $1/answer; cat $1/cache/builds/*");
    let run = dir.run(&format!(
        "{FLAGS} --sandbox --solver 'look=sh look.sh .' --keep-outputs"
    ));
    run.expect("a", "AC", &[]);
    assert_eq!(fs::read_dir(dir.path("cache/builds")).unwrap().count(), 1);
    let run = dir.run("--sandbox --solver 'look=sh look.sh .' --keep-outputs");
    run.expect("look", "RE", &[]);
    assert_eq!(
        dir.read("run/outputs/look/one.out"),
        crate::programs::ANSWER
    );
}
