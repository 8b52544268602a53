use super::*;

fn parse(flags: &str) -> Result<Comparison, FlagError> {
    Comparison::from_flags(&Vec::from_iter(flags.split_whitespace().map(String::from)))
}

fn difference(flags: &str, answer: &str, output: &str) -> Option<String> {
    let comparison = parse(flags).unwrap();
    comparison.complaint(answer.as_bytes(), output.as_bytes())
}

#[test]
fn each_flag_means_what_the_format_says() {
    let cases = [
        ("", "Yes 1\n", "\x0b yES\x0c\r\n\t1", true),
        ("", "é", "É", false),
        ("", "1", "1.0", false),
        ("", "1 2", "1", false),
        ("", "1", "1 2", false),
        ("", "", " \n", true),
        ("case_sensitive", "Yes", "yes", false),
        ("space_change_sensitive", "1 2\n", "1 2\n", true),
        ("space_change_sensitive", "1 2\n", "1  2\n", false),
        ("space_change_sensitive", "1 2\n", "1 2", false),
        ("space_change_sensitive", "1", " 1", false),
        ("float_tolerance 0", "0.0314", "3.14000000e-2", true),
        ("float_tolerance 0", "+.5 5.", "0.5 5", true),
        ("float_absolute_tolerance 0.5", "100", "100.5", true),
        ("float_absolute_tolerance 0.5", "100", "100.6", false),
        ("float_relative_tolerance 0.5", "-100", "-150", true),
        ("float_relative_tolerance 0.5", "0", "0.1", false),
        ("float_relative_tolerance 0.5", "100", "200", false),
        ("float_tolerance 0.5", "0 100", "0.5 150", true),
        ("float_tolerance 1", "16", "0x10", false),
        ("float_tolerance 1e300", "1", "nan", false),
        ("float_tolerance 1e300", "1e300", "inf", false),
        ("float_tolerance 1", "1e999", "5", false),
        ("float_tolerance 1", "nan word", "NaN word", true),
    ];
    for (flags, answer, output, accepted) in cases {
        let found = difference(flags, answer, output);
        assert_eq!(found.is_none(), accepted, "{flags}: {answer:?} {output:?}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_agrees_with_splitting_both_texts(answer in "[aA1 \n]{0,5}", output in "[aA1 \r\t]{0,5}") {
        let tokens = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_lowercase));
        for output in [output, answer.to_uppercase().replace(' ', "\r\n")] {
            assert_eq!(difference("", &answer, &output).is_none(), tokens(&answer) == tokens(&output));
            let exact = difference("case_sensitive space_change_sensitive", &answer, &output);
            assert_eq!(exact.is_none(), answer == output);
        }
    }
}

#[test]
fn a_difference_is_placed_in_the_output() {
    assert_eq!(
        difference("", "1 2 3", "1\n2\n\n4").unwrap(),
        "line 4: expected `3`, found `4`"
    );
}

#[test]
fn bad_flags_are_refused() {
    for flags in [
        "float",
        "float_tolerance",
        "float_tolerance -1",
        "float_tolerance nan",
    ] {
        assert!(parse(flags).is_err(), "{flags}");
    }
}

fn complaint(compare: Compare, answer: &str, output: &str) -> Option<String> {
    let comparison = Comparison {
        compare,
        ..Comparison::default()
    };
    comparison.complaint(answer.as_bytes(), output.as_bytes())
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn lines_agrees_with_trimming_each_line(answer in "[a \n]{0,6}", other in "[a \n\t]{0,6}") {
        let lines = |text: &str| Vec::from_iter(text.trim_end().split('\n').map(|it| it.trim_end().to_owned()));
        for output in [other, answer.replace('\n', " \r\n") + "\n", answer.replace('\n', "\n ")] {
            assert_eq!(complaint(Compare::Lines, &answer, &output).is_none(), lines(&answer) == lines(&output));
        }
    }

    #[test]
    fn a_number_is_found_whole_in_any_notation(whole in -99_999..99_999, other in "[-.e0-9x ]{0,8}") {
        let value = f64::from(whole) / 100.0;
        for written in [format!("{value:.4}"), format!("{value:e}"), format!("{whole}E-2")] {
            assert_eq!(complaint(Compare::Numbers, &value.to_string(), &format!("It is:{written}.")), None);
        }
        assert_eq!(complaint(Compare::Numbers, &other, &format!("so {other}!")), None);
    }
}

#[test]
fn numbers_compares_exact_values_and_nothing_else() {
    for (answer, output, accepted) in [
        ("7", "Enter a and b: sum=7.", true),
        ("0.5 0", ".50, -0", true),
        ("2020 1 5", "2020-01-05", true),
        ("5", "wait...5", true),
        ("100", "1e2", true),
        ("-7", "7", false),
        ("7", "7 7", false),
        ("7", "", false),
        ("10", "1", false),
        ("9007199254740993", "9007199254740992", false),
    ] {
        assert_eq!(
            complaint(Compare::Numbers, answer, output).is_none(),
            accepted,
            "{answer} {output}"
        );
    }
}

#[test]
fn a_near_miss_is_named_and_a_wrong_answer_is_not() {
    use {Compare::*, NearMiss::*};
    for (compare, answer, output, miss) in [
        (Tokens, "YES", "yes", Some(Case)),
        (Lines, "a b", "a\nb", Some(Spacing)),
        (Exact, "a\n", "A", Some(CaseAndSpacing)),
        (Tokens, "7", "Enter two numbers: 7", Some(Wording)),
        (Tokens, "a,b", "a, b", Some(Splitting)),
        (Tokens, "olleh", "Word? olleh\n", Some(Prompt)),
        (Tokens, "possible", "not possible", None),
        (Tokens, "12 3", "1 23", None),
        (Tokens, "yes", "no", None),
        (Tokens, "yes", "", None),
    ] {
        let message = complaint(compare, answer, output).unwrap();
        assert_eq!(NearMiss::of_message(&message), miss, "{message}");
    }
}

#[test]
fn flags_come_back_from_the_comparison() {
    for flags in [
        "",
        "case_sensitive float_tolerance 0.5",
        "space_change_sensitive float_relative_tolerance 1",
    ] {
        assert_eq!(parse(flags).unwrap().to_flags().unwrap().join(" "), flags);
    }
}
