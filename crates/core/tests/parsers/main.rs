//! Seeded mutations of each parser's input. `scripts/fuzz` searches further, guided by coverage.

mod targets;

use targets::{BETWEEN, TARGETS};

#[test]
fn no_mutation_breaks_a_parser() {
    const AWKWARD: &str = "\"'\\[]{}()*`~.,:?-/01 \n\r\0é\u{301}İßﬁ’“…🚌\u{200b}\u{a0}½";
    let (mut random, awkward) = (fastrand::Rng::with_seed(1), Vec::from_iter(AWKWARD.chars().chain([BETWEEN])));
    for target in TARGETS {
        for seed in target.seeds.iter().cycle().take(if target.name == "language" { 30 } else { 400 }) {
            let mut input = Vec::from_iter(seed.chars());
            for _ in 0..random.usize(..4) {
                let [at, from] = [(); 2].map(|()| random.usize(..=input.len()));
                let [end, to] = [at, from].map(|start| input.len().min(start + random.usize(..12)));
                let put = if random.bool() {
                    input[from..to].to_vec()
                } else {
                    Vec::from_iter(random.choice(awkward.clone()))
                };
                input.splice(at..if random.bool() { at } else { end }, put);
            }
            let input = String::from_iter(input);
            assert!(std::panic::catch_unwind(|| target.run(&input)).is_ok(), "{}: {input:?}", target.name);
        }
    }
}

#[test]
fn an_overlong_phrase_is_refused() {
    let words = "so? well? ".repeat(21);
    for entry in [format!("confirmations: ['i {words} X']"), format!("parts: {{ LONG: ['{words}'] }}")] {
        let problem = moot_core::phrases::Language::from_yaml(&format!("extends: english\n{entry}")).unwrap_err();
        assert!(problem.message.ends_with("has more than 40 words"), "{problem:?}");
    }
}
