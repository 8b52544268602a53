//! Planted jigsaws.
