//! Seeded round trips, and damaged files that must never panic.

use super::*;
use crate::base::rng::Rng;
use crate::life::geometry::Orientation;

const FORMATS: [Format; 5] =
    [Format::Rle, Format::Plaintext, Format::Life105, Format::Life106, Format::Macrocell];

fn sample(rng: &mut Rng, rule: &str) -> Universe {
    let (rule, density) = (Rule::parse(rule).unwrap(), rng.float());
    let mut universe =
        soup::random(rng.below(70), rng.below(70), density, rng.next_u64(), rule.clone()).unwrap();
    let distance =
        if rule.grid().is_bounded() { 0 } else { rng.next_u64() as i64 >> (1 + rng.below(63)) };
    universe.transform(Orientation::ALL[0], distance, -distance / 3).unwrap();
    universe.relabel(rule, rng.below(3) << 40).unwrap();
    *universe.notes_mut() = Notes {
        name: Some("a name".into()),
        author: Some("A. N. Other".into()),
        comments: vec!["x = 1".into(), "  é!".into()],
    };
    universe
}

#[test]
fn every_format_keeps_everything() {
    let mut rng = Rng::new(1);
    for rule in ["B3/S23", "B2-a/S12", "B3/S23:T80,71", "B03/S23"].repeat(10) {
        let universe = sample(&mut rng, rule);
        for format in FORMATS {
            let text = text(&universe, format).unwrap();
            let copy = read(&Source::new("file", text.as_str()), None).unwrap();
            assert!(copy.has_same_cells(&universe).unwrap(), "{text}");
            assert_eq!(
                (copy.to_string(), copy.notes()),
                (universe.to_string(), universe.notes()),
                "{text}"
            );
        }
    }
}

#[test]
fn damaged_files_are_read_or_refused_with_their_name() {
    let mut rng = Rng::new(2);
    for format in FORMATS.repeat(10) {
        let original = text(&sample(&mut rng, "B3/S23"), format).unwrap().into_bytes();
        for _ in 0..20 {
            let mut bytes = original.clone();
            for _ in 0..3 {
                let (at, from) = (
                    rng.below(bytes.len() as u64) as usize,
                    rng.below(bytes.len() as u64) as usize,
                );
                bytes[at] = bytes[from];
            }
            bytes.truncate(rng.below(2 * bytes.len() as u64) as usize);
            if let Err(error) = read(&Source::new("file", String::from_utf8_lossy(&bytes)), None) {
                assert!(format!("{error:#}").starts_with("file"), "{error:#}");
            }
        }
    }
}
