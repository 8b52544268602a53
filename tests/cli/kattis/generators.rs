//! `generators.yaml`. The names and seeds here are those that `bt generate` gives.

use super::{CURRENT, package, results, script};
use crate::common::TestDir;

const RULES: &str = r#"
solution: /submissions/accepted/copy
data:
  secret:
    test_group.yaml:
      output_validator_args: [case_sensitive, 'space_change_sensitive']
    data:
      - small:
          data:
            - seeded: echo {seed}
            - "":
                generate: "echo {count} #1 {seed:2}"
                random_salt: pepper
                count: 9..=11
      - large:
          include: [small, one]
          data:
            - files: write {name} {{N}}
            - copied: {copy: manual/a}
            - retried: {generate: "odd {seed}", retries: 5}
  sample:
    data:
      - one: {in: "1", ans: "1"}
  invalid_input:
    data:
      empty: {in: ""}
"#;

const INPUTS: &str = r#"invalid_input/empty.in ""
sample/1-one.in "1\n"
secret/1-small/2-seeded.in "1383096658\n"
secret/1-small/3-09.in "9 #1 1598068249\n"
secret/1-small/4-10.in "10 #1 1342338002\n"
secret/1-small/5-11.in "11 #1 1418308582\n"
secret/2-large/1-one.in "1\n"
secret/2-large/2-seeded.in "1383096658\n"
secret/2-large/3-09.in "9 #1 1598068249\n"
secret/2-large/4-10.in "10 #1 1342338002\n"
secret/2-large/5-11.in "11 #1 1418308582\n"
secret/2-large/6-files.in "7\n"
secret/2-large/7-copied.in "a\r\n"
secret/2-large/8-retried.in "424842075\n"
"#;

fn generated(rules: &str) -> TestDir {
    let dir = package(&format!("{CURRENT}constants: {{N: 7}}"), &[]);
    dir.write("pack/generators/generators.yaml", rules);
    let log = dir.path("log");
    script(
        &dir,
        "generators/echo",
        &format!("echo \"$@\" | tee -a {}", log.display()),
    );
    script(
        &dir,
        "generators/write",
        "echo $2 > $1.in; echo $2 > $1.ans; echo ignored",
    );
    script(&dir, "generators/odd", "[ $(($1 % 4)) = 3 ] && echo $1");
    script(&dir, "input_validators/any", "grep -q . && exit 42");
    dir.write("pack/generators/manual/a.in", "a\r\n");
    dir
}

/// Each input below `folder`, as its name and text.
fn inputs(dir: &TestDir, folder: &str) -> String {
    let files = walkdir::WalkDir::new(dir.path(folder))
        .sort_by_file_name()
        .into_iter();
    let files = files.map(|entry| entry.unwrap().into_path());
    let inputs = files
        .filter(|path| path.extension().is_some_and(|it| it == "in"))
        .map(|path| {
            let name = path.strip_prefix(dir.path(folder)).unwrap().display();
            format!("{name} {:?}\n", std::fs::read_to_string(&path).unwrap())
        });
    inputs.collect()
}

#[test]
fn cases_get_the_names_seeds_and_files_that_bapctools_gives() {
    let dir = generated(RULES);
    dir.run("gen pack --out data")
        .exits(0)
        .says("wrote 13 cases");
    assert_eq!(inputs(&dir, "data"), INPUTS);
    assert_eq!(dir.read("data/secret/2-large/7-copied.ans"), "a\r\n");
    let settings = "output_validator_args: [case_sensitive, 'space_change_sensitive']\n";
    assert_eq!(dir.read("data/secret/test_group.yaml"), settings);
    dir.run("verify pack").exits(0).says("1 further check");
    assert!(!dir.path("pack/data").exists());
}

#[test]
fn only_what_an_edit_touches_is_made_again() {
    let dir = generated("data: {secret: {data: {a: echo 1, b: echo 2}}}");
    let calls = || dir.read("log").lines().count();
    dir.run("gen pack --out data").exits(0);
    dir.run("run pack -s cat").exits(0);
    assert_eq!(calls(), 2);

    dir.write(
        "pack/generators/generators.yaml",
        "data: {secret: {data: {a: echo 3, c: echo 2}}}",
    );
    script(&dir, "submissions/accepted/copy", "cat; echo more");
    dir.run("gen pack --out data").exits(0);
    assert_eq!(
        inputs(&dir, "data"),
        "secret/a.in \"3\\n\"\nsecret/c.in \"2\\n\"\n"
    );
    assert_eq!(
        (dir.read("data/secret/c.ans").as_str(), calls()),
        ("2\nmore\n", 3)
    );
    script(&dir, "generators/echo", "echo new");
    dir.run("run pack -s 'echo new more'").exits(0);
}

#[test]
fn a_stored_case_that_no_rule_makes_counts_only_in_a_legacy_package() {
    let dir = generated("data: {secret: {data: {a: echo 1}}}");
    for (name, text) in [("a", "old"), ("renamed", "1"), ("own", "2")] {
        for extension in ["in", "ans"] {
            dir.write(
                &format!("pack/data/secret/{name}.{extension}"),
                format!("{text}\n"),
            );
        }
    }
    dir.run("verify pack")
        .exits(2)
        .says("not in generators/generators.yaml: secret/own.in\n")
        .says("other inputs than data/ holds");
    dir.write("pack/problem.yaml", "");
    dir.run("run pack -s 'echo 1' -o run").exits(1);
    assert_eq!(results(&dir, "case"), "secret/a secret/own");
    assert_eq!(results(&dir, "verdict"), "AC WA");
}

#[test]
fn a_generator_lies_in_a_folder_of_its_own_name() {
    let dir = generated("data: {secret: {data: {a: named}}}");
    script(&dir, "generators/named/run", "basename $(dirname $0)");
    dir.run("gen pack --out data").exits(0);
    assert_eq!(dir.read("data/secret/a.in"), "named\n");
}

#[test]
fn the_solution_that_makes_the_answers_is_confined() {
    let dir = generated("data: {secret: {data: {a: echo 1}}}");
    script(
        &dir,
        "submissions/accepted/copy",
        &format!("echo > {}; cat", dir.path("mark").display()),
    );
    dir.run("gen pack").exits(0);
    assert!(!dir.path("mark").exists());
}

#[test]
fn a_hunt_prints_the_line_that_catches_a_survivor() {
    let rules = "random_salt: x\ndata:\n  secret:\n    data:\n      - a: echo 50 {seed}\n";
    let dir = generated(rules);
    script(
        &dir,
        "submissions/wrong_answer/small",
        "read n rest; [ $n -gt 10 ] && echo $n $rest; exit 0",
    );
    let hunt = dir
        .run("verify pack --hunt 5m")
        .exits(1)
        .says("To catch wrong_answer/small (WA)");
    let line = hunt
        .stdout
        .lines()
        .find(|line| line.starts_with("- hunted"))
        .unwrap();
    dir.write(
        "pack/generators/generators.yaml",
        format!("{rules}      {line}\n"),
    );
    dir.run("verify pack").exits(0);
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    let mistakes = [
        ("a: {generate: echo 1, seeed: 2}", "the key `seeed`"),
        ("a: absent 1", "absent"),
        ("a: echo {seed} {seed}", "only once"),
        ("a: odd 2", "secret/a: the generator odd failed"),
        ("a: {copy: manual/b}", "manual/b.in"),
        ("a: {in: x, count: 101}", "1 to 100"),
        ("a: {in: x, solution: ~}", "no solution makes one"),
        ("../a: echo 1", "no name"),
        (
            "a: {include: [b]}",
            "no earlier case or folder has the key `b`",
        ),
    ];
    for (rule, message) in mistakes {
        let dir = generated(&format!("data:\n  secret:\n    data:\n      {rule}"));
        dir.run("run pack -s cat")
            .exits(2)
            .says("generators.yaml: line 4: ")
            .says(message);
    }
}

#[test]
fn settings_keep_their_comments_where_bapctools_puts_them() {
    let rules = "\
data:
  secret:
    test_group.yaml:
      input_validator_args: [a]

      # between
      output_validator_args: [] # beside
      args: []
      # dropped
    data:
      one:
        in: '1'
        yaml:
          description: |
            first

      two: {in: '2'}
";
    let dir = generated(rules);
    dir.run("gen pack --out data").exits(0);
    assert_eq!(
        dir.read("data/secret/test_group.yaml"),
        "input_validator_args: [a]\n\n      # between\noutput_validator_args: []       # beside\nargs: []\n"
    );
    assert_eq!(
        dir.read("data/secret/one.yaml"),
        "description: |\n  first\n\n"
    );
}

#[test]
fn a_sample_with_nothing_else_to_show_gets_its_solutions_interaction() {
    let next = "[ $n = 1 ] && echo 2 >$3/nextpass.in; exit 42";
    for (kind, talk, wanted) in [
        ("multi-pass", "read said", "<1\n>1!\n---\n<2\n>2!\n"),
        (
            "[interactive, multi-pass]",
            "echo ?$n; read said",
            "<?1\n>?1!\n---\n<?2\n>?2!\n",
        ),
    ] {
        let samples = "{a: {in: '1'}, b: {in: '1', interaction: '<own'}}";
        let dir = generated(&format!(
            "data: {{sample: {{data: {samples}}}, secret: {{data: {{c: echo 1}}}}}}"
        ));
        dir.write("pack/problem.yaml", format!("{CURRENT}type: {kind}\n"));
        script(&dir, "submissions/accepted/copy", "read n; echo $n!");
        script(
            &dir,
            "output_validator/run",
            &format!("read n <$1; {talk}; {next}"),
        );
        dir.run("gen pack --out data").exits(0);
        assert_eq!(dir.read("data/sample/a.interaction"), wanted);
        assert_eq!(dir.read("data/sample/b.interaction"), "<own\n");
        assert!(!dir.path("data/secret/c.interaction").exists());
    }
}

#[test]
fn the_solution_may_be_a_link_to_another_folder_of_the_package() {
    let dir = generated("{solution: /generators/alias, data: {secret: {data: {a: echo 1}}}}");
    script(
        &dir,
        "generators/doubling/main.sh",
        "read n; echo $((2 * n))",
    );
    std::os::unix::fs::symlink("doubling", dir.path("pack/generators/alias")).unwrap();
    dir.run("gen pack --out data").exits(0);
    assert_eq!(dir.read("data/secret/a.ans"), "2\n");
}

#[test]
fn generators_that_differ_only_in_name_do_not_share_their_files() {
    let dir = generated("data: {secret: {data: {a: left, b: right}}}");
    for name in ["left", "right"] {
        script(
            &dir,
            &format!("generators/{name}/main.sh"),
            "basename ${0%/*}",
        );
    }
    dir.run("gen pack --out data").exits(0);
    assert_eq!(dir.read("data/secret/a.in"), "left\n");
    assert_eq!(dir.read("data/secret/b.in"), "right\n");
}
