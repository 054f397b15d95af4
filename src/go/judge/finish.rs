//! Counts a game by the judge's own opinion of it.
//!
//! Under territory rules, players stop before the neutral points are filled, although filling them
//! forces protective moves that cost a point each. So those are played first: each side in turn
//! mends a chain that has become capturable or a double atari that has become possible, or else
//! fills the neutral point that is worth most. `protect` then adds the moves that take more reading.

use anyhow::Result;

use super::cached_reader::CachedReader;
use super::judgement::Judge;
use super::protect::protect;
use crate::base::rng::Rng;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Board, Cell, Color, Point};
use crate::go::count::{self, Score};
use crate::job::stop;

/// With more neutral points than this share of the board, a game is not near its end.
const MAX_NEUTRAL: f32 = 0.2;

/// How many orders of the last moves are played.
const ORDERS: usize = 7;
/// They differ by adding less than this many sixteenths of a point to the worth of each move.
const JITTER: u64 = 12;
/// A point this many steps from a side's stones is out of its reach.
const FAR: u8 = 12;

/// Finds the dead stones and counts. The totals and the territory allow for protective moves.
pub fn score(board: &Board, seed: Option<u64>) -> Result<Score> {
    if !board.rules().removes_dead_stones() {
        return count::score(board, &[]);
    }
    let judge = Judge::of(board);
    let dead = judge.dead_stones(seed);
    stop::check()?;
    let mut score = count::score(board, &dead)?;
    let neutral_share = || neutral_points(board, &dead).len() as f32 / board.grid().area() as f32;
    if board.rules().counts_area() || neutral_share() > MAX_NEUTRAL {
        return Ok(score);
    }
    // The order of the last moves can be worth a point or two, and no rule always finds the one
    // that the players saw. So several are played, and the one with the middle result is kept.
    let (mut endings, mut reader) = (Vec::new(), CachedReader::default());
    let mut rng = Rng::new(seed.unwrap_or(0));
    // Stones that live although they could be captured are in seki, where nobody fills a liberty.
    let in_seki = |chain: &Point| !dead.contains(chain) && judge.threat(*chain).hopeless;
    let stones =
        judge.reading.chains().filter(in_seki).flat_map(|chain| judge.reading.stones(chain));
    let seki: Vec<_> = stones.flat_map(|stone| judge.reading.gaps(stone)).collect();
    for order in 0..ORDERS {
        let first = if order % 3 == 2 { !board.to_move() } else { board.to_move() };
        let (board, reading, dead) = (board.clone(), judge.reading_for(first), dead.clone());
        let mut end = End { board, reading, dead, seki: &seki, reader: &mut reader, rng: &mut rng };
        end.play_out(first)?;
        let End { board, dead, .. } = end;
        endings.push((count::score(&board, &dead)?.margin(), board, dead));
    }
    endings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (_, mut end, mut dead) = endings.swap_remove(endings.len() / 2);
    let filled: Vec<_> = end.moves()[board.moves().len()..].iter().map(|last| last.point).collect();
    protect(&mut end, &filled, &mut dead);
    stop::check()?;
    let finished = count::score(&end, &dead)?;
    // A protective move that captures dead stones is played on the territory that they stood in.
    for point in board.grid().points() {
        let was_free = judge.reading.is_empty(point) || score.dead.binary_search(&point).is_ok();
        let is_free = !end.position().cell(point).is_stone() || finished.dead.contains(&point);
        if was_free {
            score.owners[point.index()] = if is_free { finished.owners[point.index()] } else { 0 };
        }
    }
    Ok(Score {
        points: finished.points,
        territory: finished.territory,
        prisoners: finished.prisoners,
        ..score
    })
}

/// The empty points that are nobody's territory, once the dead stones are gone.
fn neutral_points(board: &Board, dead: &[Point]) -> Vec<Point> {
    let owners = count::owners_without(board.position(), dead.iter().copied());
    board.position().points_with(Cell::Empty).filter(|point| owners[point.index()] == 0).collect()
}

/// A game in its last moves.
struct End<'a> {
    board: Board,
    reading: ReadingBoard,
    dead: Vec<Point>,
    /// The points that stay empty.
    seki: &'a [Point],
    reader: &'a mut CachedReader,
    rng: &'a mut Rng,
}

impl End<'_> {
    fn play_out(&mut self, mut mover: Color) -> Result<()> {
        let area = self.reading.grid().area();
        let mut passes = 0;
        for _ in 0..area {
            stop::check()?;
            let neutral = neutral_points(&self.board, &self.dead);
            let point = self.rescue(mover, &neutral).or_else(|| self.filler(mover, &neutral));
            passes = if point.is_some() { 0 } else { passes + 1 };
            if passes == 2 {
                break;
            }
            let point = point.unwrap_or(Point::PASS);

            self.board.force(mover, point);
            self.reading.play(mover, point);
            self.dead.retain(|&stone| !self.reading.is_empty(stone));
            mover = !mover;
        }
        Ok(())
    }

    /// The living chains of `color` that the enemy could capture, among those that `matter`.
    fn at_risk(
        &mut self,
        reading: &ReadingBoard,
        color: Color,
        matter: impl Fn(Point) -> bool,
    ) -> Vec<Point> {
        let mut reading = reading.clone();
        reading.ko = Point::PASS;
        let short = |&chain: &Point| {
            reading.holds(chain, color)
                && reading.liberty_count(chain) <= 3
                && !self.dead.contains(&chain)
                && matter(chain)
        };
        let chains: Vec<_> = reading.chains().filter(short).collect();
        chains
            .into_iter()
            .filter(|&chain| self.reader.read(&reading, chain, !color).is_some())
            .collect()
    }

    /// Those of some points on which the enemy would give atari and attack a second chain, so that
    /// no answer saves both.
    fn forks(
        &mut self,
        reading: &ReadingBoard,
        color: Color,
        points: impl Iterator<Item = Point>,
    ) -> Vec<Point> {
        let mut found = Vec::new();
        for point in points.filter(|&point| reading.is_empty(point)) {
            let mut chains = reading.chains_beside(point, color);
            chains.retain(|chain| reading.liberty_count(*chain) <= 3 && !self.dead.contains(chain));
            let least = chains.iter().map(|&chain| reading.liberty_count(chain)).min();
            if chains.len() < 2 || least != Some(2) || reading.liberties_after(!color, point, 2) < 2
            {
                continue;
            }
            let mut attacked = reading.clone();
            attacked.play(!color, point);
            let mut answers = Vec::new();
            for &chain in chains.iter().chain([&point]) {
                answers.extend(self.reader.read(&attacked, chain, color));
                if attacked.liberty_count(chain) <= 2 {
                    answers.extend(attacked.liberties(chain).iter());
                }
            }
            answers.sort_unstable();
            answers.dedup();
            let saves_both = |answer: Point| {
                let mut after = attacked.clone();
                after.play(color, answer);
                let is_attacked = |chain| chains.iter().any(|&stone| after.head(stone) == chain);
                self.at_risk(&after, color, is_attacked).is_empty()
            };
            if !answers
                .into_iter()
                .filter(|&answer| attacked.is_playable(color, answer))
                .any(saves_both)
            {
                found.push(point);
            }
        }
        found
    }

    /// Whether a move would touch the mover's own dead stones, and so be counted as dead with them.
    fn joins_dead(&self, color: Color, point: Point) -> bool {
        self.reading.chains_beside(point, color).iter().any(|friend| self.dead.contains(friend))
    }

    fn after(&self, color: Color, point: Point) -> Option<ReadingBoard> {
        let is_open = point != self.reading.ko
            && !self.seki.contains(&point)
            && !self.joins_dead(color, point);
        (is_open && self.reading.is_playable(color, point)).then(|| {
            let mut reading = self.reading.clone();
            reading.play(color, point);
            reading
        })
    }

    /// The move that leaves the fewest of the mover's chains at risk, on a neutral point if
    /// possible. A chain that stands among dead stones, deep in its territory, is left to `protect`.
    fn rescue(&mut self, mover: Color, neutral: &[Point]) -> Option<Point> {
        let reading = self.reading.clone();
        let dead = self.dead.clone();
        let is_on_border = |chain| {
            reading.enemies(chain, usize::MAX).iter().any(|enemy| !dead.contains(enemy))
                || reading.liberties(chain).iter().any(|liberty| neutral.contains(liberty))
        };
        let risks = self.at_risk(&reading, mover, is_on_border);
        let forks = self.forks(&reading, mover, reading.grid().points());
        let mut candidates = forks.clone();
        for chain in forks.iter().flat_map(|&fork| reading.chains_beside(fork, mover)) {
            if reading.liberty_count(chain) <= 3 {
                candidates.extend(reading.liberties(chain).iter());
            }
        }
        for &chain in &risks {
            candidates.extend(self.reader.read(&reading, chain, mover));
            candidates.extend(self.reader.read(&reading, chain, !mover));
            candidates.extend(reading.liberties(chain).iter());
            candidates.extend(
                reading
                    .enemies(chain, 1)
                    .iter()
                    .map(|&weak_enemy| reading.last_liberty(weak_enemy)),
            );
        }
        candidates.sort_unstable();
        candidates.dedup();
        let mut best = None;
        for point in candidates.into_iter().filter(|point| !point.is_pass()) {
            let Some(after) = self.after(mover, point) else { continue };
            let involved = |chain| {
                chain == after.head(point) || risks.iter().any(|&risk| after.head(risk) == chain)
            };
            let left = self.at_risk(&after, mover, involved);
            let faults = left.len() + self.forks(&after, mover, forks.iter().copied()).len();
            let is_better = faults < risks.len() + forks.len() && left.len() <= risks.len();
            if is_better && !left.contains(&after.head(point)) {
                let later = self.at_risk(&crowded(after, !mover, neutral), mover, |_| true).len();
                let cost = (faults, !neutral.contains(&point), later, point);
                best = Some(best.map_or(cost, |best| cost.min(best)));
            }
        }
        best.map(|(.., point)| point)
    }

    /// The position after a move on a neutral point, if it is a plain one: it stays clear of
    /// atari, and takes no more than two living stones.
    fn after_filling(&self, color: Color, point: Point) -> Option<ReadingBoard> {
        let friends = self.reading.chains_beside(point, color);
        let takes_too_much = |enemy: &Point| {
            self.reading.liberty_count(*enemy) == 1
                && self.reading.size(*enemy) > 2
                && !self.dead.contains(enemy)
        };
        let is_plain = (!friends.is_empty() || self.reading.gaps(point).count() <= 1)
            && !self.reading.chains_beside(point, !color).iter().any(takes_too_much);
        self.after(color, point).filter(|after| is_plain && after.liberty_count(point) >= 2)
    }

    /// Whether a chain of `color` on or beside a point could be captured.
    fn is_at_risk_near(&mut self, reading: &ReadingBoard, color: Color, point: Point) -> bool {
        let stones = reading.neighbors(point);
        let is_near =
            |chain| stones.iter().chain([&point]).any(|&stone| reading.head(stone) == chain);
        !self.at_risk(reading, color, is_near).is_empty()
    }

    /// What `color` gains by filling a neutral point, and whether that threatens a capture.
    fn gain(&mut self, color: Color, point: Point, lead: f32) -> Option<(f32, bool)> {
        let after = self.after_filling(color, point)?;
        let threatens = self.is_at_risk_near(&after, !color, point)
            && !self.is_at_risk_near(&after, color, point);
        let is_inert = after
            .neighbors(point)
            .into_iter()
            .all(|near| !after.is_empty(near) && !self.dead.contains(&near));
        let gain = if is_inert { 0.0 } else { (self.lead(&after) - lead) * color.sign() as f32 };
        Some((gain, threatens))
    }

    /// Black's lead in territory. A point that both can reach counts for the nearer side, by a half
    /// for one step, three quarters for two, and so on, as in a corridor.
    fn lead(&self, reading: &ReadingBoard) -> f32 {
        let grid = reading.grid();
        let mut is_free: Vec<_> =
            (0..grid.len() as u16).map(|index| reading.is_empty(Point(index))).collect();
        self.dead.iter().for_each(|stone| is_free[stone.index()] = true);
        let [black, white] = Color::BOTH.map(|color| {
            let is_source = |&stone: &Point| reading.holds(stone, color) && !is_free[stone.index()];
            let mut pending: Vec<_> = grid.points().filter(is_source).collect();
            let mut steps = vec![FAR; grid.len()];
            for step in 1..FAR {
                let around = pending.iter().flat_map(|&point| grid.neighbors(point));
                pending = around
                    .filter(|near| is_free[near.index()])
                    .filter(|near| {
                        let is_new = steps[near.index()] == FAR;
                        steps[near.index()] = steps[near.index()].min(step);
                        is_new
                    })
                    .collect();
            }
            steps
        });
        let share = |point: Point| {
            let steps = i32::from(white[point.index()]) - i32::from(black[point.index()]);
            steps.signum() as f32 * (1.0 - 1.0 / (1 << steps.abs()) as f32)
        };
        grid.points().filter(|point| is_free[point.index()]).map(share).sum()
    }

    /// The neutral point that is worth most among those that are safe to fill. Its worth is the
    /// difference that it makes to the territory, and more if either side's move there is a threat.
    fn filler(&mut self, mover: Color, neutral: &[Point]) -> Option<Point> {
        let lead = self.lead(&self.reading);
        let mut moves = Vec::new();
        for &point in neutral {
            let Some((gain, threatens)) = self.gain(mover, point, lead) else { continue };
            let (loss, is_threatened) = self.gain(!mover, point, lead).unwrap_or_default();
            let is_attached = !self.reading.chains_beside(point, mover).is_empty();
            let is_contested = self
                .reading
                .chains_beside(point, !mover)
                .iter()
                .any(|enemy| !self.dead.contains(enemy));
            let forced = 2 * u8::from(threatens) + u8::from(is_threatened);
            let worth = gain + loss.max(0.0) + f32::from(forced);
            let sixteenths = (16.0 * worth).round() as i32 + self.rng.below(JITTER) as i32;
            moves.push((is_attached, sixteenths, is_contested, point));
        }
        moves.sort_unstable();
        moves.into_iter().rev().map(|(.., point)| point).find(|&point| {
            let after = self.after(mover, point).expect("it has been played before");
            !self.is_at_risk_near(&after, mover, point)
        })
    }
}

/// A position once `color` has had every neutral point that it can fill without a capture.
fn crowded(mut reading: ReadingBoard, color: Color, neutral: &[Point]) -> ReadingBoard {
    for &point in neutral {
        let captures = reading
            .chains_beside(point, !color)
            .iter()
            .any(|&chain| reading.liberty_count(chain) == 1);
        if reading.is_empty(point) && !captures && reading.liberties_after(color, point, 2) == 2 {
            reading.play(color, point);
        }
    }
    reading
}
