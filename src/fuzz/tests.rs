use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use super::check;
use crate::base::rng::Rng;

/// Each seed, and copies of it with a few spans replaced by the target's words or by other spans.
#[test]
fn every_parser_stands_its_seeds_and_damaged_copies() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz");
    for target in fs::read_dir(folder.join("targets")).unwrap() {
        let path = target.unwrap().path();
        let target = path.file_stem().unwrap().to_str().unwrap();
        let words = fs::read_to_string(folder.join("words").join(target)).unwrap();
        let words = words + "\n" + &fs::read_to_string(folder.join("words/all")).unwrap();
        let words = Vec::from_iter(words.split('\n').flat_map(|word| [word, "\n"]));
        for seed in fs::read_dir(folder.join("seeds").join(target)).unwrap() {
            let (seed, mut rng) = (fs::read(seed.unwrap().path()).unwrap(), Rng::new(1));
            assert!(check(target, &seed), "{target}: {}", seed.escape_ascii());
            for _ in 0..200 {
                let mut bytes = seed.clone();
                for _ in 0..=rng.below(3) {
                    let mut below = |count: usize| rng.below(count as u64) as usize;
                    let (at, from) = (below(bytes.len()), below(seed.len()));
                    let new = match below(2) {
                        0 => words[below(words.len())].as_bytes(),
                        _ => &seed[from..seed.len().min(from + below(8))],
                    };
                    bytes.splice(at..bytes.len().min(at + below(3)), new.iter().copied());
                }
                let outcome = catch_unwind(|| check(target, &bytes));
                assert!(outcome.is_ok(), "{target}: {}", bytes.escape_ascii());
            }
        }
    }
}
