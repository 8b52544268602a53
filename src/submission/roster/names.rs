//! Comparing names and headings without regard to case, accents, punctuation or order.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A text's words, in lower case and without accents.
pub(super) fn words(text: &str) -> Vec<String> {
    let plain = text.nfkd().filter(|&letter| !is_combining_mark(letter));
    let plain = String::from_iter(plain).to_lowercase();
    let words = plain.split(|letter: char| !letter.is_alphanumeric());
    (words.filter(|word| !word.is_empty()).map(String::from)).collect()
}

/// The [`words`] run together.
pub(super) fn fold(text: &str) -> String {
    words(text).concat()
}

/// Whether `text` is among `choices`, which spaces separate.
pub(super) fn is_one_of(text: &str, choices: &str) -> bool {
    let text = fold(text);
    choices.split(' ').any(|choice| match choice.is_ascii() {
        true => choice == text,
        false => fold(choice) == text,
    })
}

/// A name's words run together, starting from each: `Lee, Ann`, `ann_lee` and `leeann` meet.
pub(super) fn keys(name: &str) -> Vec<String> {
    let words = words(name);
    let starting = |at| [&words[at..], &words[..at]].concat().concat();
    (0..words.len().min(8)).map(starting).collect()
}

/// What is left of a name in whichever code page it is saved and read.
pub(super) fn ascii_part(name: &str) -> String {
    let is_kept = |&letter: &char| letter.is_ascii() && letter != '?';
    name.nfc().filter(is_kept).collect()
}

/// Whether two names may be one person's: they are alike, or one adds to the other, as a middle
/// name or a team's prefix does. One shared word, such as a surname, is not enough.
pub(super) fn agree(one: &str, other: &str) -> bool {
    let is_within = |short: &str, long: &str| {
        let (parts, whole) = (words(short), words(long));
        parts.len() > 1 && parts.iter().all(|word| whole.contains(word))
    };
    let other_keys = keys(other);
    keys(one).iter().any(|key| other_keys.contains(key))
        || is_within(one, other)
        || is_within(other, one)
}

/// How many parts of a student's `name` are in the name of a `file`.
pub(super) fn resemblance(file: &str, name: &str) -> usize {
    let (parts, whole) = (words(file), fold(file));
    let is_in = |word: &String| parts.contains(word) || word.len() > 2 && whole.contains(word);
    words(name)
        .iter()
        .filter(|word| word.len() > 1 && is_in(word))
        .count()
}

#[test]
fn a_surname_alone_does_not_make_two_names_agree() {
    for name in ["leeann", "LEE, Ann", "Ann Marie Lee", "Team 1-Ann Lee"] {
        assert!(agree(name, "Ann Lee") && agree("Ann Lee", name), "{name}");
    }
    for name in ["Bo Lee", "Lee", "Joann Lee", "Ann Leeds", ""] {
        assert!(!agree(name, "Ann Lee") && !agree("Ann Lee", name), "{name}");
    }
}
