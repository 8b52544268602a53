//! The answers to 2 × 2 boards, each worked out when it is first met.
//!
//! A file may hold tens of thousands of these boards, but only 30 of them can be completed.

use gradebench_checkers::stamps::{Board, Lines, Press};

use super::linear::Frontier;
use super::{Method, Pace, press_unused};
use crate::Unsolved;

/// A sequence of presses, as its place in the [`Memo`].
pub(super) type Node = u8;
/// The empty sequence, which is no other's child.
const ROOT: Node = 0;

/// A trie of the sequences met so far. It stays small, as the first without a completion ends the job.
#[derive(Default)]
pub(super) struct Memo(Vec<Entry>);

#[derive(Default)]
struct Entry {
    /// By the next press's [`code`].
    children: [Node; 16],
    answer: Option<Lines>,
}

impl Memo {
    /// 2-SAT is there to be independent of the linear method, so it takes nothing from here.
    #[inline]
    pub(super) fn serves(board: Board<'_>, method: Method) -> bool {
        board.side == 2 && method == Method::Linear
    }

    /// Where the board's answer is, if it has a completion.
    #[inline]
    pub(super) fn find(
        &mut self,
        board: Board<'_>,
        pace: &mut Pace<'_>,
    ) -> Result<Option<Node>, Unsolved> {
        if self.0.is_empty() {
            self.0.push(Entry::default());
        }
        let mut node = ROOT;
        for &press in board.given {
            let fresh = self.0.len() as Node;
            let child = &mut self.0[usize::from(node)].children[code(press)];
            node = *child;
            if node == ROOT {
                (node, *child) = (fresh, fresh);
                self.0.push(Entry::default());
            }
        }
        let answer = &mut self.0[usize::from(node)].answer;
        if answer.is_none() {
            *answer = complete(board, pace)?;
        }
        Ok(answer.is_some().then_some(node))
    }

    /// The answer that [`Self::find`] found.
    #[inline]
    pub(super) fn answer(&self, node: Node) -> &Lines {
        let answer = self.0[usize::from(node)].answer.as_ref();
        answer.expect("only a node with an answer is handed out")
    }
}

/// Each of a press's four numbers is 1 or 2.
#[inline]
fn code(press: Press) -> usize {
    usize::from(8 * press.height + 4 * press.width + 2 * press.top + press.left + 1) % 16
}

#[cold]
fn complete(board: Board<'_>, pace: &mut Pace<'_>) -> Result<Option<Lines>, Unsolved> {
    let (mut plan, mut lines) = (Vec::new(), Lines::default());
    if !Frontier::default().plan(board, pace, &mut plan)? {
        return Ok(None);
    }
    for height in (1..=board.side).rev() {
        press_unused(&plan, height, &mut lines);
    }
    Ok(Some(lines))
}
