//! The Rubik's cube.
