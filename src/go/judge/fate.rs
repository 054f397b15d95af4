//! Whether an army lives if it moves first and if the enemy does, and the odds and stakes of that.
//!
//! An army that is plainly safe or plainly lost is not searched. An enclosed one with eye space or
//! in a race gets a long search, since reading can settle it; one in the open gets a short one,
//! since reading cannot. A proof then overrules the samples where it can. The chance of living
//! keeps to the samples, since players often give up stones that could live, and let others live
//! that could be killed.

use super::army::{Army, Fate};
use super::fight::MAX_SACRIFICE;
use super::judgement::Judge;
use super::play::Kos;
use super::tree::{FirstMove, Length, Tree};
use super::zone::Width;
use crate::go::board::{Color, Point};

/// The rollouts for an enclosed army, times the square of the empty points in its fight.
const LONG_SEARCH: f32 = 4e6;
/// A second opinion in a wider zone gets this many times as much.
const SECOND_OPINION: f32 = 4.0;
/// The rollouts for any other army, times the empty points in its fight.
const SHORT_SEARCH: f32 = 5600.0;

/// The nodes for a proof, and the most empty points in the tightest region of one that is tried.
const SHORT_PROOF: u64 = 50_000;
const MAX_PROOF_ROOM: usize = 16;
/// The nodes for a kill that the short proof finds and the samples do not.
const LONG_PROOF: u64 = 500_000;

/// Below this running ability an army is enclosed, and from the next it runs easily.
pub const ENCLOSED: u8 = 16;
pub const RUNS_EASILY: u8 = 50;

impl Judge {
    /// What proofs show of an army, and for the rest what sampling does.
    pub(super) fn fate(&self, army: &Army) -> Fate {
        *self.remember(&army.fate, || self.prove_fate(army))
    }

    pub(super) fn sampled_fate(&self, army: &Army) -> Fate {
        *self.remember(&army.sampled_fate, || self.search_fate(army))
    }

    fn prove_fate(&self, army: &Army) -> Fate {
        let sampled = self.sampled_fate(army);
        let Fate { owner_first, enemy_first, .. } = sampled;
        let is_plain = owner_first == 0.0 || enemy_first == 1.0;
        if is_plain || army.stones.len() < 2 || self.running(army) >= 2 * ENCLOSED {
            return sampled;
        }
        let region = self.region_around(&army.stones, 1);
        let room = region.points.iter().filter(|&&point| self.reading.is_empty(point)).count();
        if room > MAX_PROOF_ROOM {
            return sampled;
        }
        let settle = |mover: Color, rate: f32| {
            // Only sampling allows for a few stones being given up and played under.
            let is_large = army.stones.len() > MAX_SACRIFICE;
            let more = (is_large && mover != army.color && rate > 0.5).then_some(LONG_PROOF);
            match self.lives_by_proof(army, mover, SHORT_PROOF, more) {
                Some(true) => 1.0,
                Some(false) if rate < 0.5 || is_large => 0.0,
                _ => rate,
            }
        };
        // The likelier half of the question often makes the other needless.
        let (owner_first, enemy_first) = if sampled.is_safe() {
            let enemy_first = settle(!army.color, enemy_first);
            (
                if enemy_first > 0.5 { owner_first } else { settle(army.color, owner_first) },
                enemy_first,
            )
        } else {
            let owner_first = settle(army.color, owner_first);
            (
                owner_first,
                if owner_first < 0.4 {
                    enemy_first.min(owner_first)
                } else {
                    settle(!army.color, enemy_first)
                },
            )
        };
        Fate { owner_first: owner_first.max(enemy_first), enemy_first, ..sampled }
    }

    fn search_fate(&self, army: &Army) -> Fate {
        let certain = |rate| Fate { owner_first: rate, enemy_first: rate, read_out: false };
        if self.is_army_pass_alive(army) {
            return certain(1.0);
        }
        let held = self.ownership().mean(army.color, &army.stones);
        let (eyes, running) = (self.eyes(army), self.running(army));
        let threatened = army.chains.iter().all(|&chain| self.threat(chain).level > 0);
        let captured = army
            .chains
            .iter()
            .all(|&chain| self.threat(chain).hopeless && !self.may_be_sacrifice(chain));
        if captured || held < -0.9 && eyes.owner_first == 0 || held < -0.98 {
            return certain(0.0);
        }
        let roomy = eyes.enemy_first >= 2 && (eyes.space >= 12 || held > 0.9 && eyes.pieces >= 2);
        let free = running >= RUNS_EASILY && held > 0.2 || running >= ENCLOSED + 8 && held > 0.7;
        if !threatened && (roomy && held > 0.6 || free || held > 0.97) {
            return certain(1.0);
        }
        let has_shape = eyes.owner_first > 0 && (!threatened || eyes.owner_first >= 2);
        let is_racing = || army.stones.len() > 3 && !threatened && self.rival(army).is_some();
        let readable = running < ENCLOSED && army.stones.len() > 1 && (has_shape || is_racing());
        let search_in = |mover: Color, width: Width, times: f32| {
            let fight = self.life_fight(&army.chains, mover, width);
            // A wider fight costs more for each rollout, and gains less from it.
            let room = fight.zone.iter().filter(|&&point| fight.reading.is_empty(point)).count();
            let budget = if readable {
                times * LONG_SEARCH * (1.4 - held).clamp(0.3, 1.0) / room.max(30).pow(2) as f32
            } else {
                SHORT_SEARCH / room.max(16) as f32
            };
            let tree = Tree::new(&fight, mover, Kos::Starter, Length::SHORT);
            let FirstMove { rate, visits, .. } = tree.finish((budget as u64).max(32)).leader();
            // A short search leans on what the rollouts of the whole board say.
            let guess = (0.7 + 0.6 * held * if mover == army.color { 1.0 } else { -1.0 }
                - 0.2 * f32::from(mover != army.color))
            .clamp(0.0, 1.0);
            (rate * visits + guess * 6.0) / (visits + 6.0)
        };
        // A result that goes against the count of eyes gets a second opinion, with more room.
        let search = |mover: Color| {
            let rate = search_in(mover, Width::NARROW, 1.0);
            let is_surprise = match mover == army.color {
                true => eyes.owner_first >= 2 && rate < 0.4,
                false => eyes.enemy_first >= 2 && rate > 0.5,
            };
            if readable && is_surprise {
                search_in(mover, Width::WIDE, SECOND_OPINION)
            } else {
                rate
            }
        };
        let (live, kill) = (|| search(army.color), || search(!army.color));
        // The likelier half of the question often makes the other needless.
        let (owner_first, enemy_first) = if held >= 0.0 {
            let enemy_first = 1.0 - kill();
            (if enemy_first > 0.6 { 0.75 + enemy_first / 4.0 } else { live() }, enemy_first)
        } else {
            let owner_first = live();
            (owner_first, if owner_first < 0.35 { owner_first / 4.0 } else { 1.0 - kill() })
        };

        Fate { owner_first: owner_first.max(enemy_first), enemy_first, read_out: readable }
    }

    /// Whether a chain is shut in where taking it gains nothing, as a dead shape inside an eye is.
    pub(super) fn may_be_sacrifice(&self, stone: Point) -> bool {
        let (reading, color) = (&self.reading, self.reading.color(stone));
        let liberties = reading.liberties(stone);
        let ways_out = liberties
            .iter()
            .flat_map(|&liberty| reading.gaps(liberty))
            .filter(|gap| !liberties.contains(gap));
        ways_out.count() <= 3 && self.ownership().of(color, stone) > -0.3
    }

    /// Whether a chain stands among dead enemies, on ground that stays its owner's whatever they
    /// take.
    pub(super) fn is_among_the_dead(&self, stone: Point) -> bool {
        let ours = |point: Point| self.ownership().of(self.reading.color(stone), point) > 0.9;
        ours(stone) && self.reading.enemies(stone, usize::MAX).iter().all(|&enemy| ours(enemy))
    }

    /// The probability that a chain is alive at the end of the game, if `mover` plays next.
    ///
    /// The figures are a logistic fit to the groups of professional games at move 150. In those,
    /// stones are often given up that could be saved, so the rollouts weigh more than the searches,
    /// except where a search has read the army out.
    pub fn chance(&self, stone: Point, mover: Color) -> f32 {
        if self.is_pass_alive(stone) {
            return 1.0;
        }
        let (color, threat) = (self.reading.color(stone), self.threat(stone));
        let Fate { owner_first, enemy_first, read_out } = self.sampled_fate(self.army(stone));
        let stones: Vec<_> = self.reading.stones(stone).collect();
        let held = self.ownership().mean(color, &stones);
        let standing = -0.6
            + 2.1 * (0.98 * held).atanh()
            + 1.3 * held * (stones.len() as f32).ln()
            + 1.25 * (owner_first + enemy_first)
            - 0.5 * f32::from(threat.hopeless);
        let turn = 0.8 * (owner_first - enemy_first)
            + 0.4 * f32::from(threat.level > 0 && !threat.hopeless);
        let (odds, rate) = if mover == color {
            (standing + turn, owner_first)
        } else {
            (standing - turn, enemy_first)
        };
        let fitted = 1.0 / (1.0 + (-odds).exp());
        let trust = if read_out && (threat.level == 0 || self.army(stone).chains.len() == 1) {
            0.8 * (2.0 * owner_first - 1.0).abs() * (2.0 * enemy_first - 1.0).abs()
        } else {
            0.0
        };
        let chance = fitted + trust * (rate - fitted);
        // The fit overrates groups that are only likely to live, so favourable odds are tempered.
        if chance > 0.5 { 1.0 / (1.0 + (1.0 / chance - 1.0).max(0.0).powf(0.7)) } else { chance }
    }

    /// The enemy army with which an army is in a capturing race: both are shut in without two eyes.
    pub(super) fn rival(&self, army: &Army) -> Option<&Army> {
        let desperate = |army: &Army| {
            !self.is_army_pass_alive(army)
                && self.eyes(army).enemy_first < 2
                && self.running(army) < ENCLOSED
        };
        // A few stones inside an eye space are a matter of shape rather than a race.
        let matches = |other: &&Army| {
            other.stones.len() >= 2 && other.stones.len() * 5 >= army.stones.len().min(15)
        };
        desperate(army)
            .then(|| {
                self.neighbors(army).into_iter().filter(matches).find(|other| desperate(other))
            })
            .flatten()
    }

    /// How the army's capturing race stands for the side to move, from −1 (lost) to 1 (won).
    pub fn race_lead(&self, army: &Army) -> Option<f32> {
        let rate = |army: &Army| {
            let fate = self.fate(army);
            if army.color == self.position.to_move() { fate.owner_first } else { fate.enemy_first }
        };
        self.rival(army).map(|rival| rate(army) - rate(rival))
    }

    /// The points that change hands with an army's life: its stones and their room, and the enemy
    /// stones that live if it dies.
    fn worth(&self, army: &Army) -> f32 {
        let hostages = self.neighbors(army).into_iter().filter(|other| !self.fate(other).is_safe());
        let stones = army.stones.len() + hostages.map(|other| other.stones.len()).sum::<usize>();
        (2 * stones + self.eyes(army).space + self.liberties(army).len()) as f32
    }

    /// The points that the enemy can expect from attacking an army first. Even an attack that fails
    /// gains something by chasing an army without eyes.
    pub fn attack_value(&self, army: &Army) -> u32 {
        let fate = self.fate(army);
        let chased =
            fate.can_live() && !self.is_army_pass_alive(army) && self.eyes(army).enemy_first < 2;
        let chase = if chased { 0.1 * f32::from(100 - self.running(army)) / 100.0 } else { 0.0 };
        (self.worth(army) * (fate.owner_first - fate.enemy_first + chase)).round() as u32
    }

    /// The points that an army's owner can expect to save by defending it first.
    pub fn defend_value(&self, army: &Army) -> u32 {
        let fate = self.fate(army);
        (self.worth(army) * (fate.owner_first - fate.enemy_first)).round() as u32
    }
}
