use std::sync::Arc;

use super::features::{ANSWERS, DISTANCES, EFFECTS, describe, logs, shape_classes};
use super::rollout::{Play, Rollouts};
use super::*;
use crate::base::rng::Rng;
use crate::go::{Board, Cell, Grid, Rules};

fn random_move(position: &Position, color: Color, rng: &mut Rng) -> Point {
    let legal = |&point: &Point| position.check(color, point).is_ok();
    let moves: Vec<_> = position.points_with(Cell::Empty).filter(legal).collect();
    moves.get(rng.below(moves.len() as u64) as usize).copied().unwrap_or(Point::PASS)
}

#[test]
fn a_field_agrees_with_the_group_tables() {
    for seed in 0..30 {
        let mut rng = Rng::new(seed);
        let grid = Grid::new(2 + rng.below(6) as usize, 1 + rng.below(5) as usize).unwrap();
        let mut board = Board::new(grid, Rules::Japanese);
        let mut field = Field::new(grid, |_| Cell::Empty);
        for _ in 0..150 {
            let color = board.to_move();
            let point = random_move(board.position(), color, &mut rng);
            board.force(color, point);
            field.play(color, point);
            let (position, groups) = (board.position(), board.groups());
            assert_eq!(field.ko, position.ko().unwrap_or(Point::PASS));
            for point in grid.points() {
                assert_eq!(field.at(point), position.cell(point));
                assert_eq!(field.shape(point, Color::Black), position.shape(point));
                let Some(id) = groups.at(point) else {
                    let playable = !position.is_suicide(color, point);
                    assert_eq!(field.is_playable(color, point), playable);
                    continue;
                };
                let mut liberties = field.liberties(point).to_vec();
                liberties.sort();
                assert_eq!(liberties, groups.liberties(id));
                assert_eq!(field.liberty_count(point), liberties.len());
                assert_eq!(field.size(point), groups.stones(id).len());
            }
        }
    }
}

#[test]
fn rollouts_keep_track_of_which_moves_are_possible() {
    for seed in 0..20 {
        let grid = Grid::new(6, 5).unwrap();
        let mut play = Play::new(Field::new(grid, |_| Cell::Empty), Color::Black, None);
        let points: Vec<_> = grid.points().collect();
        let mut rollouts = Rollouts::new(&play.field, &points, None, seed);
        rollouts.begin(&play);
        for _ in 0..rollouts.move_limit() {
            let (field, mover) = (&play.field, play.mover);
            for (&point, odds) in points.iter().zip(&rollouts.odds(&play)[1..]) {
                let legal = field.is_playable(mover, point) && point != field.ko;
                // Whether a self-atari is a good sacrifice depends on distant walls, and may lag.
                if !legal || field.liberties_after(mover, point, 2) == 2 {
                    assert_eq!(*odds > 0.0, legal && describe(field, mover, point).is_some());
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
    let judge = board.judge();
    board.force(Color::White, grid.point(1, 2));
    assert!(!Arc::ptr_eq(&judge, &board.judge()));
    assert!(Arc::ptr_eq(&judge, &board.earlier_judge(Since::Move).unwrap().1));
    board.undo();
    assert!(Arc::ptr_eq(&judge, &board.judge()));
    board.setup(&[(grid.point(0, 0), Some(Color::White))], None).unwrap();
    assert!(!Arc::ptr_eq(&judge, &board.judge()));
}
