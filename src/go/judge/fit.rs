//! Fits `weights.txt` to the games of Debian's `goban-original-games`, by softmax regression.
//!
//! Run it after a change to `features.rs`: `cargo test --release --lib fit_weights -- --ignored`.

use std::fmt::Write;
use std::path::Path;

use super::features::{ANSWERS, DISTANCES, EFFECTS, answers, describe, distance, shape_classes};
use super::field::Field;
use crate::go::record::Collection;
use crate::go::{Color, Point};

const EPOCHS: usize = 3;
const FIRST_DISTANCE: usize = EFFECTS;
const FIRST_ANSWER: usize = FIRST_DISTANCE + DISTANCES;
const FIRST_SHAPE: usize = FIRST_ANSWER + ANSWERS;

/// The logarithms of the weights, with AdaGrad's running sums.
struct Model {
    class_of: Vec<u16>,
    logs: Vec<f32>,
    squares: Vec<f32>,
}

impl Model {
    /// Takes one step towards the move played, and returns the log of the odds that it had.
    fn learn(&mut self, field: &Field, color: Color, last: Point, played: Point) -> Option<f32> {
        let mut responses = Vec::new();
        answers(field, color, last, |point, response| {
            responses.push((point, FIRST_ANSWER + response as usize))
        });
        let mut terms = Vec::new();
        for point in
            field.grid().points().filter(|&point| field.is_empty(point) && point != field.ko)
        {
            if let Some(features) = describe(field, color, point) {
                terms.push((point, usize::from(features.effect)));
                terms.push((point, FIRST_DISTANCE + distance(field.grid(), last, point)));
                terms.push((
                    point,
                    FIRST_SHAPE + usize::from(self.class_of[usize::from(features.shape)]),
                ));
                terms.extend(responses.iter().filter(|response| response.0 == point));
            }
        }
        let moves = || terms.chunk_by(|a, b| a.0 == b.0);
        let odds: Vec<_> = moves()
            .map(|terms| terms.iter().map(|term| self.logs[term.1]).sum::<f32>().exp())
            .collect();
        let (total, chosen) =
            (odds.iter().sum::<f32>(), moves().position(|terms| terms[0].0 == played)?);
        let mut gradient = vec![0.0; self.logs.len()];
        for (i, terms) in moves().enumerate() {
            terms
                .iter()
                .for_each(|term| gradient[term.1] += f32::from(i == chosen) - odds[i] / total);
        }
        for ((log, squares), gradient) in self.logs.iter_mut().zip(&mut self.squares).zip(gradient)
        {
            *squares += gradient * gradient;
            *log += 0.3 * gradient / squares.sqrt();
        }
        Some((odds[chosen] / total).ln())
    }

    fn text(&self) -> String {
        let mut text = "# Natural logarithms, in tenths, written by fit.rs.\n".to_owned();
        let starts = [0, FIRST_DISTANCE, FIRST_ANSWER, FIRST_SHAPE, self.logs.len()];
        for (name, range) in
            ["effects", "distances", "answers", "shapes"].iter().zip(starts.windows(2))
        {
            writeln!(text, "# {name}").unwrap();
            for row in self.logs[range[0]..range[1]].chunks(27) {
                let words: Vec<_> =
                    row.iter().map(|log| ((log * 10.0).round() as i32).to_string()).collect();
                writeln!(text, "{}", words.join(" ")).unwrap();
            }
        }
        text
    }
}

#[test]
#[ignore = "rewrites weights.txt, and needs Debian's goban-original-games"]
fn fit_weights() {
    let parts = Collection::open(Path::new("/usr/share/goban")).unwrap().parts();
    let games: Vec<_> = parts
        .flat_map(|part| part.games())
        .flatten()
        .map(|game| (game.board(0).unwrap(), game.final_board().unwrap()))
        .collect();
    let (class_of, classes) = shape_classes();
    let mut model = Model {
        class_of,
        logs: vec![0.0; FIRST_SHAPE + classes],
        squares: vec![1.0; FIRST_SHAPE + classes],
    };
    let mut fit = Vec::new();
    for _ in 0..EPOCHS {
        fit.clear();
        for (start, end) in &games {
            let mut field = Field::new(start.grid(), |point| start.position().cell(point));
            let mut last = Point::PASS;
            for (number, played) in end.moves().iter().enumerate() {
                if !field.is_playable(played.color, played.point) {
                    break;
                }
                // The opening has few fights to learn from.
                if number >= 30 {
                    fit.extend(model.learn(&field, played.color, last, played.point));
                }
                field.play(played.color, played.point);
                last = played.point;
            }
        }
    }
    let mean = fit.iter().sum::<f32>() / fit.len() as f32;
    assert!(mean > -4.0, "the mean log likelihood is only {mean}");
    std::fs::write("src/go/judge/weights.txt", model.text()).unwrap();
}
