//! Colorful Stamps.
