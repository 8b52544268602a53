//! Prefixes of valid stamp sequences.
