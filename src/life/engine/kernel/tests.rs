//! Every kind of logic and of vector, against the table and the naive engine.

use super::diagram::Diagram;
use super::dispatch::{on_this_processor, portably};
use super::leap::{Leap, Square};
use super::logic::Life;
use super::patched::Patched;
#[cfg(target_arch = "x86_64")]
use super::shuffles::Shuffles;
use super::totalistic::Totalistic;
use super::*;
use crate::base::rng::Rng;
use crate::life::cells::block::{Block, Place};
use crate::life::cells::block_map::BlockMap;
use crate::life::engine::naive;
use crate::life::rule::Rule;
use crate::life::rule::table::Table;

fn agrees_with_the_table(rule: &str, logic: &impl Logic) {
    let rule = Rule::parse(rule).unwrap();
    let mut rng = Rng::new(7);
    let blocks: [Block; 9] = std::array::from_fn(|_| Block::from_rows(|_| rng.next_u64() as u32));
    let mut block_map: BlockMap =
        (0..9).map(|i| (Place { x: i % 3, y: i / 3 }, blocks[i as usize])).collect();
    block_map = naive::step(&block_map, &rule, 0).unwrap();
    for turn in 0..3 {
        use_vectors_in_turn(turn);
        assert_eq!(on_this_processor(StepBlock(&blocks), logic), block_map.window(32, 32));
    }

    (1..16).for_each(|generation| block_map = naive::step(&block_map, &rule, generation).unwrap());
    let group = [0, 1, 3, 4].map(|i| &blocks[i]);
    let mut square = Square::new(group);
    portably(Leap { square: &mut square, generations: 16 }, logic);
    assert_eq!(square.middle(), block_map.window(16, 16));
    assert_eq!(leap(&rule, 0, group, 16), block_map.window(16, 16));
}

/// Tries each of the 512 neighbourhoods in each of a block's four vectors.
fn every_neighborhood_is_right(table: &Table, logic: &impl Logic) {
    for (first, top) in (0..512).step_by(8).flat_map(|first| (0..4).map(move |top| (first, top))) {
        let mut blocks = [Block::EMPTY; 9];
        for (i, bit) in (0..8).flat_map(|i| (0..9).map(move |bit| (i, bit))) {
            blocks[4].set(3 * i + bit % 3, top + bit / 3, (first + i) >> bit & 1 == 1);
        }
        let next = on_this_processor(StepBlock(&blocks), logic);
        assert!((0..8).all(|i| next.get(3 * i + 1, top + 1) == table[(first + i) as usize]));
    }
}

#[test]
fn circuits_are_right_for_every_neighborhood() {
    for turn in 0..3 {
        use_vectors_in_turn(turn);
        every_neighborhood_is_right(Rule::default().table(0), &Life);
    }
    let mut rng = Rng::new(8);
    for turn in 0..200 {
        use_vectors_in_turn(turn);
        let totals = [(); 2].map(|()| [(); 9].map(|()| rng.below(2) == 1));
        let mut table: Table =
            std::array::from_fn(|i| totals[i >> 4 & 1][(i & !16).count_ones() as usize]);
        every_neighborhood_is_right(&table, &Totalistic::new(totals));
        for _ in 0..rng.below(20) {
            let neighborhood = rng.below(512) as i128;
            let images = crate::life::cells::geometry::Orientation::ALL.map(|turn| {
                let cells = (0..9).filter(|bit| neighborhood >> bit & 1 == 1);
                let cells = cells.map(|bit| turn.apply(bit % 3 - 1, bit / 3 - 1));
                cells.map(|(x, y)| 1 << (3 * y + x + 4)).sum::<usize>()
            });
            let flipped = !table[images[0]];
            images.into_iter().for_each(|image| table[image] = flipped);
        }
        every_neighborhood_is_right(&table, &Patched::new(&table).unwrap());
    }
}

#[test]
fn any_table_is_right_for_every_neighborhood() {
    let mut rng = Rng::new(9);
    for turn in 0..20 {
        use_vectors_in_turn(turn);
        let table: Table = std::array::from_fn(|_| rng.below(2) == 1);
        every_neighborhood_is_right(&table, &Diagram::new(&table));
        #[cfg(target_arch = "x86_64")]
        if let Some(shuffles) = Shuffles::new(&table) {
            every_neighborhood_is_right(&table, &shuffles);
        }
    }
}

/// Each bit is a neighbourhood of its own, so shuffles would be wrong.
#[test]
fn a_task_without_rows_of_cells_is_given_gates() {
    struct Unrelated([u32; 9]);
    impl Task for Unrelated {
        type Output = u32;

        fn run<V: Lanes>(self, logic: &impl Logic) -> u32 {
            let cell = |bit: usize| V::splat(self.0[bit % 9]);
            let row = |y: usize| Row::new(cell(3 * y), cell(3 * y + 1), cell(3 * y + 2));
            logic.next(&std::array::from_fn(row))[0].store()[0]
        }
    }
    let mut rng = Rng::new(10);
    let table: Table = std::array::from_fn(|_| rng.below(2) == 1);
    let cells = [(); 9].map(|()| rng.next_u64() as u32);
    let next = Circuit::new(&table).run(Unrelated(cells));
    for i in 0..32 {
        let neighborhood: u32 = (0..9).map(|bit| (cells[bit] >> i & 1) << bit).sum();
        assert_eq!(next >> i & 1 == 1, table[neighborhood as usize]);
    }
}

#[test]
fn portable_and_native_kernels_match_the_naive_engine() {
    for name in ["B3/S23", "B3678/S34678", "B1358/S0247", "B2-a4wz/S12k5-j8", "B24/S35H", "B/S"] {
        let rule = Rule::parse(name).unwrap();
        let patched = Patched::new(rule.table(0));
        assert_eq!(patched.is_none(), name.ends_with('H'));
        if let Some(patched) = &patched {
            agrees_with_the_table(name, patched);
        }
        agrees_with_the_table(name, &Diagram::new(rule.table(0)));
        #[cfg(target_arch = "x86_64")]
        if let Some(shuffles) = Shuffles::new(rule.table(0)) {
            agrees_with_the_table(name, &shuffles);
        }
        match Circuit::of(&rule, 0) {
            Circuit::Life => agrees_with_the_table(name, &Life),
            Circuit::Totalistic(logic) => agrees_with_the_table(name, logic),
            _ => {}
        }
    }
}
