//! A class's builds share work, and each comes out as it would alone.

use crate::programs::{Run, TestDir, has};
use crate::submissions::{FLAGS, class};

/// Says whether its build used a precompiled header, which leaves a file beside the program.
const CPP: &str = "#include <iostream>
    #include <unistd.h>
    int main(int, char **argv) {
        std::string rule = argv[0];
        rule.replace(rule.rfind('/') + 1, rule.npos, \"precompiled.h.d\");
        std::cerr << \"[DATA] shared = \" << !access(rule.c_str(), R_OK) << std::endl;
        std::cout << \"1 0 0 0 0\";
    }";

fn shared(run: &Run, student: &str) -> bool {
    run.expect(student, "AC", &[]);
    run.rows[student]["data_shared"] == "1"
}

/// Runs `student`'s file without the rest of the class.
fn alone(dir: &TestDir, student: &str) -> Run {
    dir.run(&FLAGS.replace("class", &format!("class/{student}")))
}

#[test]
fn precompiled_headers_change_nothing_that_compiles() {
    let dir = class(&[
        ("ann.cpp", CPP),
        ("bob.cpp", &format!("/* Bob */\n#include <cstdio>\n{CPP}")),
        ("macro.cpp", &format!("#define _GLIBCXX_ASSERTIONS\n{CPP}")),
        ("lacking.cpp", "#include <iostream>\nstd::map<int, int> m;"),
        (
            "template.cpp",
            "#include <iostream>\nstd::ostream copy = std::cout;",
        ),
        ("broken.cpp", "#include <iostream>\n#error"),
    ]);
    let message = |run: &Run| run.rows["template"]["message"].clone();
    let own = alone(&dir, "template.cpp");
    assert!(!dir.path("cache/builds").exists());

    let run = dir.run(FLAGS);
    let is_gcc = !cfg!(target_os = "macos");
    assert_eq!(
        ["ann", "bob", "macro"].map(|it| shared(&run, it)),
        [is_gcc, is_gcc, false]
    );
    run.expect("lacking", "CE", &["map"]);
    assert_eq!(message(&run), message(&own));

    // The cached header serves a single program, but only under the same command.
    dir.write("class/ann.cpp", format!("{CPP} // again"));
    assert_eq!(shared(&alone(&dir, "ann.cpp"), "ann"), is_gcc);
    let flags = FLAGS.replace("class", "class/ann.cpp --compiler-args cpp=-O0");
    assert!(!shared(&dir.run(&flags), "ann"));
}

#[test]
fn java_programs_are_compiled_together_and_see_nothing_of_each_other() {
    if !has("javac") {
        return;
    }
    let main = |body: &str| {
        format!("public class Main {{ public static void main(String[] args) {{ {body} }} }}")
    };
    let caller = main("System.out.println(Helper.answer());");
    let helper =
        |text| format!("class Helper {{ static String answer() {{ return \"{text}\"; }} }}");
    let dir = class(&[
        ("ann/Main.java", &caller),
        ("ann/Helper.java", &helper("1 0 0 0 0")),
        ("bob/Main.java", &caller),
        ("cy/Main.java", &caller),
        ("cy/Helper.java", &helper("wrong")),
    ]);
    std::fs::create_dir(dir.path("logs")).unwrap();
    let log = format!("-Xlog:gc:file={}/%p", dir.path("logs").display());
    let mut command = dir.command(&format!("{FLAGS} --no-sandbox"));
    let run = dir.finish(command.env("JAVA_TOOL_OPTIONS", log).output().unwrap());
    run.expect("ann", "AC", &[]);
    run.expect("bob", "CE", &["Main.java:1: error: cannot find symbol"]);
    assert!(["WA", "PE"].contains(&&*run.rows["cy"]["verdict"]));
    // Each JVM leaves a log: for the version, the batch, Bob's errors and the two solvers.
    assert_eq!(std::fs::read_dir(dir.path("logs")).unwrap().count(), 5);
}
