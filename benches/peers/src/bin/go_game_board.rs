//! Light playouts with the `go_game_board` crate, through its own sampler with even weights.
//!
//! `go_game_board SIZE PLAYOUTS` prints the seconds, the mean number of moves and the mean score
//! before komi.

use std::time::Instant;

use go_game_board::fast_random::FastRandom;
use go_game_board::{Board, Gammas, Sampler};

fn main() {
    let numbers: Vec<usize> =
        std::env::args().skip(1).filter_map(|word| word.parse().ok()).collect();
    let [size, playouts] = numbers[..] else { panic!("usage: go_game_board SIZE PLAYOUTS") };
    let (empty, gammas) = (Board::with_size(size, size), Gammas::new());
    let mut board = Board::with_size(size, size);
    let (mut sampler, mut random) = (Sampler::new(&board, &gammas), FastRandom::new(1));
    let (mut moves, mut score) = (0, 0);

    let start = Instant::now();
    for _ in 0..playouts {
        board.load(&empty);
        sampler.new_playout(&board, &gammas);
        while !board.both_player_pass() {
            let vertex = sampler.sample_move(&board, &mut random);
            board.play_legal(board.act_player(), vertex);
            sampler.move_played(&board, &gammas);
            moves += 1;
        }
        score += i64::from(board.playout_score() - empty.playout_score());
    }
    let seconds = start.elapsed().as_secs_f64();
    println!("{seconds} {} {}", f64::from(moves) / playouts as f64, score as f64 / playouts as f64);
}
