//! Keeps InfiniBand node descriptions right, on the card and at every subnet manager (SM).
//!
//! Data goes one way: [`linux`] observes, [`engine`] decides, [`linux`] acts. The library exists
//! for the binary, its tests and its benchmarks; it is not a stable interface.

pub mod audit;
pub mod cli;
pub mod config;
mod daemon;
pub mod engine;
pub mod exit;
pub mod facts;
pub mod ids;
pub mod linux;
mod logging;
mod manual;
pub mod naming;
pub mod report;
mod runner;
mod service;
pub mod text;
pub mod time;
pub mod wire;
