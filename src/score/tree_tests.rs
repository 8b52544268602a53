//! The rules of groups against a naive oracle.
