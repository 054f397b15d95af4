use super::*;
use crate::base::rng::Rng;
use crate::iamond::{Cell, Copies, Piece, Puzzle, Shape, polyforms};

pub fn drawn(rows: &str) -> Shape {
    drawing::read(&Source::new("text", rows)).unwrap()
}

fn written(write: impl FnOnce(&mut dyn std::io::Write) -> Result<()>) -> Source {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    Source::new("text", String::from_utf8(bytes).unwrap())
}

fn random_shape(rng: &mut Rng, size: u64) -> Shape {
    let cells =
        (0..size * size).map(|at| Cell::new((1 + at % size) as i32, (1 + at / size) as i32));
    let mut part = || Part::from_code(rng.below(12) as u8).unwrap_or(Part::WHOLE);
    Shape::new(
        cells.map(|cell| (cell, part())).chain([(Cell::new(size as i32 + 1, 1), Part::half(0))]),
    )
    .unwrap()
}

#[test]
fn boxes_come_back_as_they_were_written() {
    for size in 0..60 {
        let shape = random_shape(&mut Rng::new(size), size);
        let file = written(|out| box_file::write(&shape, out));
        assert_eq!(box_file::read(&file).unwrap().0, shape);
        assert_eq!(file.text().len() == 57 * 32, size <= 30);
        assert_eq!(
            box_file::read(&Source::new("text", drawing::rows(&shape).join("\n"))).unwrap().0,
            shape
        );
    }
}

#[test]
fn pieces_come_back_as_they_were_written() {
    let rng = &mut Rng::new(1);
    let mut pieces =
        Vec::from_iter((0..40).map(|number| Piece::new(random_shape(rng, number % 12)).unwrap()));
    let facts =
        |pieces: &[Piece]| {
            Vec::from_iter(pieces.iter().map(|piece| {
                (piece.shape().clone(), piece.copies, piece.flips, piece.name.clone())
            }))
        };
    let (read, warnings) =
        read_pieces(&written(|out| inp::write(&Pieces::new(pieces.clone())?, out))).unwrap();
    assert_eq!((facts(&read), warnings), (facts(&pieces), Vec::new()));
    for piece in &mut pieces {
        piece.copies = Copies::new(rng.below(3), 2 + rng.below(3)).unwrap();
        (piece.flips, piece.name) = (rng.below(2) == 0, Some("a \"b\"\ncount é".into()));
    }
    let (read, _) =
        read_pieces(&written(|out| pie::write(&Pieces::new(pieces.clone())?, out))).unwrap();
    assert_eq!(facts(&read), facts(&pieces));
}

#[test]
fn damage_never_panics() {
    let pieces = polyforms::polydrafters(2, false).unwrap();
    let puzzle = Puzzle::new(drawn("###/###"), pieces.clone(), Copies::NONE, Vec::new()).unwrap();
    let files = [
        written(|out| box_file::write(puzzle.region(), out)),
        written(|out| inp::write(&pieces, out)),
        written(|out| pie::write(&pieces, out)),
        Source::new("text", "***0***\n 0 ( 0  0)  0\n 1 ( 1  1) 11\n"),
    ];
    let (rng, mut refused) = (&mut Rng::new(2), 0);
    for file in files.iter().cycle().take(2000) {
        let mut text: Vec<char> = file.text().chars().collect();
        let at = rng.below(text.len() as u64) as usize;
        let new =
            ["", "4", "\n", "é", "-", "*", "99999999999999999999", "#", " "][rng.below(9) as usize];
        text.splice(at..(at + rng.below(3) as usize).min(text.len()), new.chars());
        let source = Source::new("text", String::from_iter(text));
        let errors = [
            box_file::read(&source).err(),
            read_pieces(&source).err(),
            ans::read(&source, &puzzle).err(),
        ];
        assert!(
            errors.iter().flatten().all(|error| error.to_string().starts_with("text:")),
            "{errors:?}"
        );
        refused += usize::from(errors.iter().all(Option::is_some));
    }
    assert!(refused > 1000);
}
