//! Joins chains into armies: those that cannot be cut apart.
//!
//! Chains join over a link that holds, over a short gap with no enemy beside it, and around an enemy
//! chain that is as good as captured. A chain that can itself be captured may hang on to one army
//! but never joins two, and one that is as good as captured joins only its like.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::Judge;
use super::eyes::{Eyes, Room};
use super::fate::Fate;
use super::links::Link;
use crate::go::{Color, Point};

pub struct Army {
    /// Its place among the armies of the position, in reading order.
    pub number: usize,
    pub color: Color,
    /// A stone of each chain.
    pub chains: Vec<Point>,
    pub stones: Vec<Point>,
    room: OnceLock<(Eyes, u8)>,
    pub(super) fate: OnceLock<Fate>,
}

pub struct Armies {
    list: Vec<Army>,
    /// By point.
    number_at: Vec<u16>,
}

/// Disjoint sets of points.
struct Sets(Vec<Point>);

impl Sets {
    fn find(&mut self, mut point: Point) -> Point {
        while self.0[point.index()] != point {
            self.0[point.index()] = self.0[self.0[point.index()].index()];
            point = self.0[point.index()];
        }
        point
    }

    fn join(&mut self, a: Point, b: Point) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.index()] = b;
    }
}

impl Judge {
    pub fn armies(&self) -> &[Army] {
        &self.remember(&self.armies, || self.muster()).list
    }

    pub fn army(&self, stone: Point) -> &Army {
        let armies = self.remember(&self.armies, || self.muster());
        &armies.list[usize::from(armies.number_at[stone.index()])]
    }

    fn muster(&self) -> Armies {
        let (field, grid) = (&self.field, self.field.grid());
        let mut sets = Sets((0..grid.len() as u16).map(Point).collect());
        let rank = |chain| (self.threat(chain).level == 2, self.threat(chain).hopeless);
        let mut hangers = Vec::new();
        for (a, b, open) in self.nearby_pairs() {
            if sets.find(a) == sets.find(b) || rank(a).1 != rank(b).1 {
                continue;
            }
            if rank(a).1 || open || Link::new(field, a, b).holds(field) {
                match (rank(a).0, rank(b).0) {
                    (true, false) => hangers.push((a, b)),
                    (false, true) => hangers.push((b, a)),
                    _ => sets.join(a, b),
                }
            }
        }
        for prey in field.chains().filter(|&chain| self.threat(chain).hopeless) {
            let captors = field.enemies(prey, usize::MAX);
            let mut safe = captors.iter().filter(|&&captor| !rank(captor).0);
            if let Some(&first) = safe.next() {
                safe.for_each(|&captor| sets.join(first, captor));
                hangers.extend(
                    captors
                        .iter()
                        .filter(|&&captor| rank(captor) == (true, false))
                        .map(|&captor| (captor, first)),
                );
            }
        }
        hangers.sort_by_key(|&(_, host)| std::cmp::Reverse(field.size(host)));
        for (hanger, host) in hangers {
            if rank(sets.find(hanger)).0 {
                sets.join(hanger, host);
            }
        }

        let (mut list, mut number_at) = (Vec::<Army>::new(), vec![u16::MAX; grid.len()]);
        for stone in grid.points().filter(|&point| field.at(point).is_stone()) {
            let root = sets.find(field.head(stone)).index();
            if number_at[root] == u16::MAX {
                number_at[root] = list.len() as u16;
                let (number, color) = (list.len(), field.color(stone));
                list.push(Army {
                    number,
                    color,
                    chains: vec![],
                    stones: vec![],
                    room: OnceLock::new(),
                    fate: OnceLock::new(),
                });
            }
            number_at[stone.index()] = number_at[root];
            let army = &mut list[usize::from(number_at[root])];
            army.stones.push(stone);
            if field.head(stone) == stone {
                army.chains.push(stone);
            }
        }
        Armies { list, number_at }
    }

    /// The pairs of friendly chains that share a liberty, or that have a gap of two points with no
    /// enemy beside it. The flag marks gaps that need no reading.
    fn nearby_pairs(&self) -> BTreeSet<(Point, Point, bool)> {
        let (field, mut pairs) = (&self.field, BTreeSet::new());
        for point in field.grid().points().filter(|&point| field.is_empty(point)) {
            for color in Color::BOTH {
                let enemy = |near: Point| field.holds(near, !color) && !self.threat(near).hopeless;
                let quiet = |gap| !field.neighbors(gap).into_iter().any(enemy);
                let pressure = |gap| {
                    field.grid().diagonals(gap).into_iter().filter(|&corner| enemy(corner)).count()
                };
                for a in field.chains_beside(point, color) {
                    let mut add = |gap, open| {
                        pairs.extend(
                            field
                                .chains_beside(gap, color)
                                .into_iter()
                                .filter(|&b| a < b)
                                .map(|b| (a, b, open)),
                        );
                    };
                    add(point, quiet(point) && pressure(point) == 0);
                    for gap in field.gaps(point) {
                        if quiet(point) && quiet(gap) && pressure(point) + pressure(gap) == 0 {
                            add(gap, true);
                        }
                    }
                }
            }
        }
        pairs
    }

    fn room<'a>(&self, army: &'a Army) -> &'a (Eyes, u8) {
        self.remember(&army.room, || {
            let ownership = self.ownership();
            let is_dead =
                |stone| self.threat(stone).hopeless || ownership.of(army.color, stone) > 0.7;
            let room = Room::new(&self.field, &army.stones, is_dead);
            (room.eyes(), room.running(|friend| ownership.of(army.color, friend) > 0.4))
        })
    }

    pub fn eyes<'a>(&self, army: &'a Army) -> &'a Eyes {
        &self.room(army).0
    }

    /// How easily an army reaches open space or friends, from 0 to 100.
    pub fn running(&self, army: &Army) -> u8 {
        self.room(army).1
    }

    pub(super) fn is_army_pass_alive(&self, army: &Army) -> bool {
        2 * army.stones.iter().filter(|&&stone| self.is_pass_alive(stone)).count()
            > army.stones.len()
    }

    /// The enemy armies that touch an army or one of its liberties, those with most contact first.
    pub(super) fn neighbors(&self, army: &Army) -> Vec<&Army> {
        let field = &self.field;
        let mut contact = vec![0; self.armies().len()];
        for near in army.stones.iter().flat_map(|&stone| field.neighbors(stone)) {
            let beyond = field.is_empty(near).then(|| field.neighbors(near)).into_iter().flatten();
            for point in beyond.chain([near, near]).filter(|&point| field.holds(point, !army.color))
            {
                contact[self.army(point).number] += 1;
            }
        }
        let mut found: Vec<_> =
            self.armies().iter().filter(|other| contact[other.number] > 0).collect();
        found.sort_by_key(|other| std::cmp::Reverse(contact[other.number]));
        found
    }

    pub(super) fn liberties(&self, army: &Army) -> BTreeSet<Point> {
        army.stones.iter().flat_map(|&stone| self.field.gaps(stone)).collect()
    }
}
