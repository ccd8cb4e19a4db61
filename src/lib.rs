//! Keeps InfiniBand node descriptions right, on the card and at every subnet manager (SM).
//!
//! docs/design.md explains the folders, and which may import which. The library exists for the
//! binary, its tests and its benchmarks; it is not a stable interface.

pub mod analysis;
pub mod app;
pub mod config;
pub mod engine;
pub mod linux;
pub mod model;
pub mod naming;
pub mod output;
pub mod wire;
