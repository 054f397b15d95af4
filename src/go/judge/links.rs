//! Grades the link between two nearby chains by reading the cut.
//!
//! The cutter tries the points between them. The owner answers by connecting elsewhere, by
//! capturing the cutting stones, or by an atari that builds a bridge. This is a glance, quick enough
//! for every connection record of a position; `connect_move` and `cut_move` search much further.

use super::field::{Few, Field};
use super::{Judge, Reader};
use crate::go::{Color, Point};

/// How many moves the owner may spend on a bridge.
const DEPTH: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Cut even if the owner moves first.
    Broken,
    /// Connected if the owner moves first, and cut if the enemy does.
    Cuttable,
    /// Connected whoever moves first.
    Firm,
}

impl Strength {
    pub fn name(self) -> &'static str {
        match self {
            Strength::Broken => "broken",
            Strength::Cuttable => "cuttable",
            Strength::Firm => "firm",
        }
    }
}

impl Judge {
    /// The strength of the link between two chains of one colour.
    pub fn link(&self, a: Point, b: Point) -> Strength {
        let mut link = Link::new(&self.field, a, b);
        if link.holds(&self.field) {
            Strength::Firm
        } else if link.can_join(&self.field, DEPTH) {
            Strength::Cuttable
        } else {
            Strength::Broken
        }
    }
}

pub struct Link {
    ends: [Point; 2],
    color: Color,
    reader: Reader,
}

fn shared_liberties(field: &Field, a: Point, b: Point) -> Few {
    let (short, long) = if field.size(a) <= field.size(b) { (a, b) } else { (b, a) };
    let mut shared = Few::default();
    for liberty in field.stones(short).flat_map(|stone| field.gaps(stone)) {
        if field.neighbors(liberty).into_iter().any(|near| field.head(near) == field.head(long)) {
            shared.add(liberty);
        }
    }
    shared
}

impl Link {
    pub fn new(field: &Field, a: Point, b: Point) -> Link {
        Link { ends: [a.min(b), a.max(b)], color: field.color(a), reader: Reader::default() }
    }

    /// Whether the link survives the enemy moving first.
    pub fn holds(&mut self, field: &Field) -> bool {
        !self.can_cut(field, Point::PASS, DEPTH)
    }

    /// The enemy chains that touch both ends and may be short of liberties.
    fn cutters(&self, field: &Field) -> Vec<Point> {
        let [near_a, near_b] = self.ends.map(|end| field.enemies(end, 3));
        near_a.iter().copied().filter(|chain| near_b.contains(chain)).collect()
    }

    /// `bridge` is the stone that the owner has just played, if any.
    fn can_cut(&mut self, field: &Field, bridge: Point, depth: u8) -> bool {
        let [a, b] = self.ends;
        if field.head(a) == field.head(b) {
            return self.reader.glance(field, a, !self.color);
        }
        let mut moves = shared_liberties(field, a, b);
        for end in self
            .ends
            .into_iter()
            .filter(|&end| !bridge.is_pass() && field.head(end) != field.head(bridge))
        {
            shared_liberties(field, end, bridge).iter().for_each(|&point| moves.add(point));
        }
        let short = self
            .cutters(field)
            .into_iter()
            .chain(self.ends)
            .filter(|&chain| field.liberty_count(chain) == 1);
        short.for_each(|chain| moves.add(field.last_liberty(chain)));
        let cutter = !self.color;
        moves.is_empty()
            || moves.iter().filter(|&&point| field.is_playable(cutter, point)).any(|&point| {
                let mut after = field.clone();
                after.play(cutter, point);
                !self.can_join(&after, depth)
            })
    }

    fn can_join(&mut self, field: &Field, depth: u8) -> bool {
        let ([a, b], color) = (self.ends, self.color);
        if !field.holds(a, color) || !field.holds(b, color) {
            return false;
        }
        let mut moves = shared_liberties(field, a, b);
        if moves.iter().any(|&point| field.liberties_after(color, point, 3) == 3) {
            return true;
        }
        for cutter in self.cutters(field) {
            if self.reader.glance(field, cutter, color) {
                return true;
            }
            if field.liberty_count(cutter) <= 2 {
                field.liberties(cutter).iter().for_each(|&point| moves.add(point));
            }
        }
        // A stone that touches one end and shares two liberties with the other is a bridge too.
        for (end, other) in [(a, b), (b, a)] {
            for &liberty in field.liberties(end).iter() {
                if field
                    .gaps(liberty)
                    .filter(|&gap| field.chains_beside(gap, color).contains(&field.head(other)))
                    .count()
                    >= 2
                {
                    moves.add(liberty);
                }
            }
        }
        depth > 0
            && moves
                .iter()
                .filter(|&&point| point != field.ko && field.liberties_after(color, point, 2) == 2)
                .any(|&point| {
                    let mut after = field.clone();
                    after.play(color, point);
                    !self.can_cut(&after, point, depth - 1)
                })
    }
}
