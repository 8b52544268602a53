//! What rows come to: relative scores, totals, comparisons, races and history.

pub(crate) mod bins;
pub(crate) mod history;
pub(crate) mod paired;
pub(crate) mod race;
pub(crate) mod statistics;
