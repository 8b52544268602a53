//! The headings under which tables keep names and IDs, and what spreadsheets do to their cells.

use std::sync::LazyLock;

use regex::Regex;

use super::names::fold;
use crate::table::Record;

// Each list has the likeliest heading first. The translations are those of Moodle's language packs.
const NAME: &str = "fullname studentname student name names solver vollständigername nomcomplet \
    nombrecompleto nomecompleto volledigenaam fullständigtnamn полноеимя фио 全名 姓名 氏名 \
    フルネーム naam namn nombre nome";
const FIRST_NAME: &str = "firstname firstnames forename forenames givenname givennames first \
    vorname prénom voornaam förnamn nombre nome имя 名 name";
const LAST_NAME: &str = "lastname surname familyname last nachname achternaam efternamn apellidos \
    apellido cognome sobrenome nomdefamille фамилия 姓 nom name";
const ID: &str = "identifier id identifiant identificador studentid userid idnumber studentnumber \
    studentno matrikelnummer sisuserid username login sisloginid email emailaddress";

/// A number whose last mark is the decimal one.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(-?[0-9]+(?:[.,' \u{a0}\u{202f}][0-9]{3})*?)(?:([.,۔])([0-9]+))?$").unwrap()
});

/// The columns under `headings`, which spaces separate, in the order of those.
fn columns(header: &Record, headings: &str) -> impl Iterator<Item = usize> {
    let cells = Vec::from_iter(header.cells.iter().map(fold));
    let headings = headings.split(' ').map(fold);
    headings.filter_map(move |heading| cells.iter().position(|cell| *cell == heading))
}

/// The column under the first of `headings` that `header` has. Spaces separate them.
pub(crate) fn column(header: &Record, headings: &str) -> Option<usize> {
    columns(header, headings).next()
}

/// The columns of the first and the last name, or the one of the whole name.
pub(super) fn names(header: &Record) -> Vec<usize> {
    match [FIRST_NAME, LAST_NAME, NAME].map(|headings| column(header, headings)) {
        [Some(first), Some(last), _] if first != last => vec![first, last],
        [first, last, whole] => Vec::from_iter(whole.or(last).or(first)),
    }
}

/// The columns of IDs, logins and mail addresses, the likeliest to be a site's ID first.
pub(super) fn ids(header: &Record) -> Vec<usize> {
    columns(header, ID).collect()
}

/// How many of a row's cells are headings of names or IDs.
pub(super) fn count_known(row: &Record) -> usize {
    names(row).len() + ids(row).len()
}

/// An ID without the decimals that a spreadsheet adds when it takes it for a quantity.
pub(super) fn identifier(mut cell: String) -> String {
    if let Some((whole, zeros)) = cell.split_once(['.', ','])
        && whole.parse::<u64>().is_ok()
        && zeros.bytes().all(|digit| digit == b'0')
    {
        cell.truncate(whole.len());
    }
    cell
}

/// A cell's number, and its decimal mark if it has one.
pub(crate) fn number(cell: &str) -> Option<(f64, Option<char>)> {
    let Some(parts) = NUMBER.captures(cell) else {
        let number = cell.parse().ok().filter(|number: &f64| number.is_finite());
        return number.map(|number| (number, None));
    };
    let whole = parts[1].replace(|letter: char| !letter.is_ascii_digit() && letter != '-', "");
    let fraction = parts.get(3).map_or("0", |digits| digits.as_str());
    let mark = parts.get(2).and_then(|mark| mark.as_str().chars().next());
    Some((format!("{whole}.{fraction}").parse().ok()?, mark))
}
