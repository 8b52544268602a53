//! Stamp numbers read the same wherever a chunk of the stream ends.

use gradebench_checkers::stamps::{Boards, Press};
use gradebench_checkers::{Instance, decode};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// How many bytes the reader takes at a time.
const CHUNK: usize = 1 << 16;

/// A number of one to four digits, and its text with the white space before it.
fn number() -> impl Strategy<Value = (u16, String)> {
    let value = prop_oneof![1..10_u16, 10..100_u16, 100..1000_u16, 1000..2000_u16];
    let unusual = select(
        &[
            "\n", "\r\n", " \n", "\t", "  ", "\u{a0}", "\u{2003}", " 0", " +",
        ][..],
    );
    let gap = prop_oneof![4 => Just(" "), 1 => unusual];
    (value, gap).prop_map(|(value, gap)| (value, format!("{gap}{value}")))
}

/// Presses, and their text.
fn presses() -> impl Strategy<Value = (Vec<Press>, String)> {
    let press = [number(), number(), number(), number()].prop_map(|numbers| {
        let [height, width, top, left] = numbers.each_ref().map(|number| number.0);
        let text = numbers.map(|number| number.1).concat();
        (
            Press {
                height,
                width,
                top,
                left,
            },
            text.replacen(' ', "\n", 1),
        )
    });
    prop::collection::vec(press, 1..20).prop_map(|presses| presses.into_iter().unzip())
}

/// An input in which a chunk ends at byte `cut` of `body`.
fn input(presses: usize, body: &[u8], cut: Index) -> Vec<u8> {
    let header = format!("1\n4000 {presses}");
    let padding = " ".repeat(CHUNK - header.len() - cut.index(body.len() + 1));
    [padding.as_bytes(), header.as_bytes(), body].concat()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn presses_are_read_as_written((presses, text) in presses(), cut: Index) {
        let bytes = input(presses.len(), text.as_bytes(), cut);
        let boards = Boards::read(&mut bytes.as_slice())??;
        prop_assert_eq!(boards.iter().next().unwrap().given, presses);
    }

    #[test]
    fn damage_reads_as_in_the_whole_text(
        (presses, text) in presses(),
        cut: Index,
        place: Index,
        byte: u8,
    ) {
        let mut body = text.into_bytes();
        *place.get_mut(&mut body) = byte;
        let bytes = input(presses.len(), &body, cut);
        prop_assert_eq!(Boards::read(&mut bytes.as_slice())?, Boards::parse(&decode(&bytes)));
    }
}
