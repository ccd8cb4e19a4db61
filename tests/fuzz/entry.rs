//! Fuzz targets for every parser that we wrote. `tests/fuzz/run` drives one with libFuzzer.
//!
//! Under `cargo test` this only gives each target its seeds.

#![cfg_attr(fuzzing, no_main)]

#[path = "../fixtures/mod.rs"]
mod fixtures;
mod targets;

use std::sync::LazyLock;

use targets::{TARGETS, Target};

fn target(name: &str) -> &'static Target {
    TARGETS.iter().find(|target| target.name == name).expect("there is no such target")
}

static CHOSEN: LazyLock<&Target> = LazyLock::new(|| {
    let target = target(&std::env::var("FUZZ_TARGET").unwrap());
    let corpus = std::path::PathBuf::from(std::env::var_os("FUZZ_CORPUS").unwrap());
    for (number, seed) in (target.seeds)().into_iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
    target
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&CHOSEN); }, |bytes: &[u8]| (CHOSEN.run)(bytes));

#[cfg(not(fuzzing))]
fn main() {
    for target in &TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{} has no seeds", target.name);
        seeds.iter().for_each(|seed| (target.run)(seed));
    }
}
