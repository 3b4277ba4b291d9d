//! Looks for an input on which the parser named in `PARSER` panics or hangs, or with `GROWTH_SECONDS`, slows down.

#![no_main]

mod growth;
#[path = "../../crates/core/tests/parsers/targets.rs"]
mod targets;

use std::sync::LazyLock;
use std::{env, fs};

use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("PARSER").expect("PARSER names a parser");
    TARGETS.iter().find(|target| target.name == name).expect("targets.rs has that parser")
});

libfuzzer_sys::fuzz_target!(
    init: {
        if let Ok(seconds) = env::var("GROWTH_SECONDS") {
            std::process::exit(growth::search(&TARGET, seconds.parse().expect("it is a number")));
        }
        let corpus = format!("corpus/{}", TARGET.name);
        fs::create_dir_all(&corpus).unwrap();
        TARGET.seeds.iter().zip(0..).for_each(|(seed, at)| fs::write(format!("{corpus}/seed-{at}"), seed).unwrap());
    },
    |input: &[u8]| TARGET.run(&String::from_utf8_lossy(input))
);
