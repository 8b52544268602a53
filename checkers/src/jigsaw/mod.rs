//! Framed edge-matching jigsaws.
