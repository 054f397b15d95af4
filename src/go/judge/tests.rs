use std::sync::Arc;

use super::choice::Choice;
use super::features::{ANSWERS, DISTANCES, EFFECTS, describe, logs, shape_classes};
use super::play::{Kos, Play};
use super::rollout::Rollouts;
use super::tree::{Length, Tree};
use super::zone::Width;
use super::*;
use crate::base::rng::Rng;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Board, Cell, Color, Grid, Point, Position, Rules};
use crate::go::solve::{Budget, Status};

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

/// A judge of some stones on a 9×9 board, and a way to name its points.
fn judge_of(black: &str, white: &str) -> (Judge, impl Fn(&str) -> Point) {
    let grid = Grid::new(9, 9).unwrap();
    let at = move |vertex: &str| grid.parse_vertex(vertex).unwrap();
    let mut position = Position::new(grid);
    for (stones, color) in [(black, Color::Black), (white, Color::White)] {
        position.edit_all(stones.split(' ').map(|vertex| (at(vertex), Some(color))));
    }
    (Judge::new(&position), at)
}

#[test]
fn a_favorite_replaces_the_proved_move_only_if_it_does_as_well() {
    let (judge, at) = judge_of("B2 B3 C3 D3 E3 F3 G3 H3 H2", "C2 D2 E2 F2 G2");
    let kill = |judge: &Judge, favorites: &[&str]| {
        let favorites: Vec<_> = favorites.iter().map(|vertex| at(vertex)).collect();
        let (stones, mut budget) = (&judge.army(at("C2")).stones, Budget::of(100_000));
        let proved = judge.prove_widely(stones, Color::Black, &favorites, &mut budget).unwrap();
        assert_eq!(proved.solution.point.as_ref(), proved.solution.line.first());
        proved.solution.line[0]
    };
    assert_eq!((kill(&judge, &["C1"]), kill(&judge, &["J9", "G1", "C1"])), (at("C1"), at("G1")));
    // Only the middle point kills a straight three.
    let (judge, _) = judge_of("B1 B2 B3 C3 D3 E3 F3 G3 H3 H2 H1", "C1 C2 D2 E2 F2 G2 G1");
    assert_eq!(kill(&judge, &["D1", "F1"]), at("E1"));
}

#[test]
fn a_defender_takes_a_favorite_only_if_it_lives() {
    // Either middle point of a straight four makes two eyes, and an end point leaves a dead shape.
    let (judge, at) = judge_of("A1 A2 A3 B3 C3 D3 E3 F3 G3 H3 H2 H1", "B1 B2 C2 D2 E2 F2 G2 G1");
    let (stones, mut budget) = (&judge.army(at("B2")).stones, Budget::of(100_000));
    let mut proved = judge.prove(stones, Color::White, true, &mut budget).unwrap();
    for middle in ["D1", "E1"] {
        proved.prefer(&[at("C1"), at(middle)], true, &mut budget);
        assert_eq!(proved.solution.line, [at(middle)]);
    }
}

#[test]
fn the_line_of_a_ko_is_the_one_in_which_the_asker_wins() {
    // Four points bent in the corner, with no outside liberty.
    let (judge, at) = judge_of("A4 B4 C4 C3 D3 E3 E2 E1", "A3 B3 B2 C2 D2 D1");
    let (stones, mut budget) = (&judge.army(at("B2")).stones, Budget::of(100_000));
    let mut proved = judge.prove(stones, Color::Black, false, &mut budget).unwrap();
    assert_eq!(proved.solution.status(), Some(Status::Ko));
    let line = proved.solver.solve_with(proved.solution.point.unwrap(), false, &mut budget).line;
    assert_eq!(line, proved.solution.line);
}

#[test]
fn a_sampled_move_that_is_known_to_fail_is_never_chosen() {
    let (judge, at) = judge_of("B2 B3 C3 D3 E3 F3 G3 H3 H2", "C2 D2 E2 F2 G2");
    let fight = judge.life_fight(&[at("C2")], Color::Black, Width::NARROW);
    let trees = [Tree::new(&fight, Color::Black, Kos::Challenged, Length::SHORT).finish(500)];
    let choice = Choice { trees: &trees, wide: &fight, mover: Color::Black, rollouts: 500 };
    let best = choice.best(None, |_| false).unwrap().answer.point.unwrap();
    let second = choice.best(None, |point| point == best).unwrap().answer;
    assert_ne!(second.point.unwrap(), best);
    assert_eq!(second.line.first(), second.point.as_ref());
    assert!(choice.best(None, |_| true).is_none());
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
