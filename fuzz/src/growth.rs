//! Looks for time that grows faster than the input, by repeating pieces of a parser's seeds.

use std::time::{Duration, Instant};
use std::{process, sync::mpsc, thread};

use crate::targets::{BETWEEN, Target};

const PATIENCE: Duration = Duration::from_secs(20);

/// Gives the number of findings.
pub fn search(target: &'static Target, seconds: u64) -> i32 {
    let name = target.name;
    let (began, mut tried, mut found) = (Instant::now(), 0, 0);
    while began.elapsed().as_secs() < seconds && found < 5 {
        let seed = fastrand::choice(target.seeds).expect("it has seeds");
        let texts = seed.split(BETWEEN).map(|text| {
            let cut = |from: usize, most: usize| text.floor_char_boundary(from + fastrand::usize(..=most));
            let (start, longest) = (cut(0, text.len()), fastrand::choice([2, 6, 40, 200]).expect("there are some"));
            let end = cut(start, longest);
            (&text[..start], &text[start..end], &text[end..])
        });
        let texts = Vec::from_iter(texts);
        let time = |bytes: usize| {
            let grown = texts
                .iter()
                .map(|(before, piece, after)| format!("{before}{}{after}", piece.repeat(bytes / piece.len().max(1))));
            let (input, began) = (Vec::from_iter(grown).join(&BETWEEN.to_string()), Instant::now());
            let (done, wait) = mpsc::channel();
            thread::spawn(move || {
                target.run(&input);
                done.send(())
            });
            if wait.recv_timeout(PATIENCE).is_err() {
                println!("{name}: it hangs or panics on repeats of the middle part of {texts:?}");
                process::exit(1);
            }
            began.elapsed().as_secs_f64()
        };
        // Eight times the input takes 64 times as long if time is quadratic. Doing so twice rules out a busy
        // machine, and a library that changes its method at some size.
        let grows = |bytes| time(8 * bytes) > 0.004 + 22.0 * time(bytes);
        if grows(4_000) && grows(32_000) {
            println!("{name}: time grows faster than the middle part of {texts:?}");
            found += 1;
        }
        tried += 1;
    }
    println!("{name}: {found} of {tried} repetitions grow too fast");
    found
}
