//! Uniform and scrambled cubes.
