use std::sync::Arc;

use super::features::{ANSWERS, DISTANCES, EFFECTS, describe, logs, shape_classes};
use super::play::{Kos, Play};
use super::rollout::Rollouts;
use super::*;
use crate::base::rng::Rng;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Board, Cell, Color, Grid, Point, Position, Rules};

fn random_move(position: &Position, color: Color, rng: &mut Rng) -> Point {
    let legal = |&point: &Point| position.check(color, point).is_ok();
    let moves: Vec<_> = position.points_with(Cell::Empty).filter(legal).collect();
    moves.get(rng.below(moves.len() as u64) as usize).copied().unwrap_or(Point::PASS)
}

#[test]
fn a_reading_board_agrees_with_the_group_tables() {
    for seed in 0..30 {
        let mut rng = Rng::new(seed);
        let grid = Grid::new(2 + rng.below(6) as usize, 1 + rng.below(5) as usize).unwrap();
        let mut board = Board::new(grid, Rules::Japanese);
        let mut reading = ReadingBoard::new(grid, |_| Cell::Empty);
        for _ in 0..150 {
            let color = board.to_move();
            let point = random_move(board.position(), color, &mut rng);
            board.force(color, point);
            reading.play(color, point);
            let (position, groups) = (board.position(), board.groups());
            assert_eq!(reading.ko, position.ko().unwrap_or(Point::PASS));
            for point in grid.points() {
                assert_eq!(reading.at(point), position.cell(point));
                assert_eq!(reading.shape(point, Color::Black), position.shape(point));
                if !position.cell(point).is_stone() {
                    let playable = !position.is_suicide(color, point);
                    assert_eq!(reading.is_playable(color, point), playable);
                    continue;
                }
                let mut liberties = reading.liberties(point).to_vec();
                liberties.sort();
                assert_eq!(liberties, Vec::from_iter(groups.liberties(point)));
                assert_eq!(reading.liberty_count(point), liberties.len());
                assert_eq!(reading.size(point), position.chain_size(point));
            }
        }
    }
}

#[test]
fn rollouts_keep_track_of_which_moves_are_possible() {
    for seed in 0..20 {
        let grid = Grid::new(6, 5).unwrap();
        let mut play =
            Play::new(ReadingBoard::new(grid, |_| Cell::Empty), Color::Black, Kos::Ordinary);
        let points: Vec<_> = grid.points().collect();
        let mut rollouts = Rollouts::new(&play.reading, &points, None, seed);
        rollouts.begin(&play);
        for _ in 0..rollouts.move_limit() {
            let (reading, mover) = (&play.reading, play.mover);
            for (&point, odds) in points.iter().zip(&rollouts.odds(&play)[1..]) {
                let legal = reading.is_playable(mover, point) && point != reading.ko;
                // Whether a self-atari is a good sacrifice depends on distant walls, and may lag.
                if !legal || reading.liberties_after(mover, point, 2) == 2 {
                    assert_eq!(*odds > 0.0, legal && describe(reading, mover, point).is_some());
                }
            }
            if rollouts.step(&mut play).is_none() {
                break;
            }
        }
    }
}

#[test]
fn there_is_a_weight_for_each_feature() {
    assert_eq!(logs().count(), EFFECTS + DISTANCES + ANSWERS + shape_classes().1);
}

#[test]
fn undo_brings_back_the_same_judge_and_a_setup_does_not() {
    let grid = Grid::new(5, 5).unwrap();
    let mut board = Board::new(grid, Rules::Japanese);
    board.force(Color::Black, grid.point(2, 2));
    let judge = Judge::of(&board);
    board.force(Color::White, grid.point(1, 2));
    assert!(!Arc::ptr_eq(&judge, &Judge::of(&board)));
    assert!(Arc::ptr_eq(&judge, &Judge::earlier(&board, Since::Move).unwrap().1));
    board.undo();
    assert!(Arc::ptr_eq(&judge, &Judge::of(&board)));
    board.setup(&[(grid.point(0, 0), Some(Color::White))], None).unwrap();
    assert!(!Arc::ptr_eq(&judge, &Judge::of(&board)));
}

#[test]
fn a_challenger_takes_over_the_kos_and_pays_for_each_retake() {
    let grid = Grid::new(4, 2).unwrap();
    let (left, right) = (grid.point(1, 0), grid.point(2, 0));
    let cell = |point| match grid.coordinates(point) {
        (0, 0) | (1, 1) | (0, 1) => Cell::Black,
        (1, 0) | (3, 0) | (2, 1) => Cell::White,
        _ => Cell::Empty,
    };
    let mut reading = ReadingBoard::new(grid, cell);
    for stone in [grid.point(0, 0), grid.point(3, 0), grid.point(2, 1)] {
        reading.anchor(stone);
    }
    let mut play = Play::new(reading, Color::Black, Kos::Challenged);
    play.advance(right, |_| {});
    assert_eq!((play.reading.ko, play.banned()), (left, None));
    play.advance(left, |_| {});
    assert_eq!((play.claim(), play.worth()), (Some(right), 1.0));
    play.advance(right, |_| {});
    let first = play.worth();
    assert_eq!(play.banned(), Some(left));
    for point in [Point::PASS, Point::PASS, left, right] {
        play.advance(point, |_| {});
    }
    assert!(0.0 < play.worth() && play.worth() < first && first < 1.0);
}
