//! Light playouts with the `go_game_board` crate.
//!
//! `go_game_board SIZE PLAYOUTS` prints the seconds, the mean number of moves and the mean score
//! before komi. The crate's own sampler favours points near the last move, so the moves are drawn
//! here instead, evenly among the legal ones that fill no eye.

use std::time::Instant;

use go_game_board::fast_random::FastRandom;
use go_game_board::{Board, Gammas, Vertex};

/// Draws from the board's list of empty points, never the same one twice. `order` holds 0, 1, 2, …
/// before and after.
fn draw(
    board: &Board,
    gammas: &Gammas,
    random: &mut FastRandom,
    order: &mut [u16],
    changed: &mut [u16],
) -> Vertex {
    let (player, count) = (board.act_player(), board.empty_vertex_count());
    let (mut drawn, mut untried) = (Vertex::pass(), count);
    while untried > 0 {
        let place = (random.get_next_uint() as usize * untried) >> 31;
        let vertex = board.empty_vertex(order[place].into());
        if gammas.get(board.hash3x3_at(vertex), player) > 0.0 && board.is_legal(player, vertex) {
            drawn = vertex;
            break;
        }
        untried -= 1;
        (order[place], changed[untried]) = (order[untried], place as u16);
    }
    changed[untried..count].iter().for_each(|&place| order[usize::from(place)] = place);
    drawn
}

fn main() {
    let numbers: Vec<usize> =
        std::env::args().skip(1).filter_map(|word| word.parse().ok()).collect();
    let [size, playouts] = numbers[..] else { panic!("usage: go_game_board SIZE PLAYOUTS") };
    let (empty, gammas) = (Board::with_size(size, size), Gammas::new());
    let (mut board, mut random) = (Board::with_size(size, size), FastRandom::new(1));
    let mut order: Vec<u16> = (0..).take(size * size).collect();
    let mut changed = order.clone();
    let (mut moves, mut score) = (0, 0);

    let start = Instant::now();
    for _ in 0..playouts {
        board.load(&empty);
        for _ in 0..3 * size * size + 20 {
            let vertex = draw(&board, &gammas, &mut random, &mut order, &mut changed);
            board.play_legal(board.act_player(), vertex);
            moves += 1;
            if board.both_player_pass() {
                break;
            }
        }
        score += i64::from(board.playout_score() - empty.playout_score());
    }
    let seconds = start.elapsed().as_secs_f64();
    println!("{seconds} {} {}", f64::from(moves) / playouts as f64, score as f64 / playouts as f64);
}
