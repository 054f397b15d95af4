//! Parsing records with the `sgf-parse` crate and replaying them on `go_game_board`.
//!
//! `sgf_parse FOLDER ROUNDS` prints the seconds, the moves played and the stones left on the boards.

use std::fs;
use std::time::Instant;

use go_game_board::{Board, Color, Player, Vertex};
use sgf_parse::go::{Move, Point, Prop};

fn vertex(point: &Point) -> Vertex {
    Vertex::from_coords(point.y.into(), point.x.into())
}

/// Plays the main line up to the first move on an occupied point, and returns the number of moves.
fn replay(text: &str, board: &mut Board) -> usize {
    let games = sgf_parse::go::parse(text).expect("a record that the crate can parse");
    let mut moves = 0;
    for property in games[0].main_variation().flat_map(|node| node.properties()) {
        let (player, play) = match property {
            Prop::B(play) => (Player::Black, *play),
            Prop::W(play) => (Player::White, *play),
            // Two records have a line break inside a move, which the crate leaves to its user.
            Prop::Invalid(name, values) if name == "B" || name == "W" => {
                let play = values[0].replace(char::is_whitespace, "").parse().expect("a move");
                (if name == "B" { Player::Black } else { Player::White }, play)
            }
            Prop::AB(points) | Prop::AW(points) => {
                let player =
                    if matches!(property, Prop::AB(_)) { Player::Black } else { Player::White };
                points.iter().for_each(|point| board.play_legal(player, vertex(point)));
                continue;
            }
            _ => continue,
        };
        match &play {
            Move::Move(point) if point.x < 19 && board.color_at(vertex(point)) != Color::Empty => {
                break;
            }
            Move::Move(point) if point.x < 19 => board.play_legal(player, vertex(point)),
            _ => board.play_legal(player, Vertex::pass()),
        }
        moves += 1;
    }
    moves
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, rounds] = &arguments[..] else { panic!("usage: sgf_parse FOLDER ROUNDS") };
    let (empty, mut board) = (Board::with_size(19, 19), Board::with_size(19, 19));
    let (mut moves, mut stones) = (0, 0);

    let start = Instant::now();
    for _ in 0..rounds.parse().expect("a number of rounds") {
        for entry in fs::read_dir(folder).expect("a folder") {
            let text =
                fs::read_to_string(entry.expect("a file").path()).expect("a record in UTF-8");
            board.load(&empty);
            moves += replay(&text, &mut board);
            stones += 19 * 19 - board.empty_vertex_count();
        }
    }
    println!("{} {moves} {stones}", start.elapsed().as_secs_f64());
}
