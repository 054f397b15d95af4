//! Every way to search, against a brute force that shares only the geometry with it.

mod brute_force;
mod puzzles;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use self::brute_force::Tiling;
use self::puzzles::random_puzzle;
use super::{Switches, instance};
use crate::base::rng::Rng;
use crate::base::simd::Simd;
use crate::base::source::Source;
use crate::cover::solve::{
    self, Distinct, Halt, Heuristic, HeuristicUse, Observer, Outcome, Search, Snapshot, Want,
};
use crate::cover::{self, BatchCounts, CellId, Method};
use crate::job::{Plan, Shard};
use crate::tiling::format::ans;
use crate::tiling::{
    Answer, Cell, Copies, Lattice, Part, PartialTiling, PieceId, Pieces, Placement, Puzzle, Rules,
    Shape, boxes, polyforms,
};

const CASES: u64 = 250;

/// All that can be asked of a search of a puzzle.
type Options = (solve::Options, Switches);

fn is_banned(placement: &Placement) -> bool {
    let numbers = placement.numbers(Lattice::Cube).into_iter().zip([1, 3, 5, 7, 2]);
    numbers.map(|(number, weight)| number * weight).sum::<i64>() % 7 == 0
}

/// Steers arbitrarily, and checks its state against the plain geometry as it goes.
struct Arbitrary(PartialTiling);

impl Arbitrary {
    fn free_cells(&self) -> Vec<(Cell, Part)> {
        let mut cells = Vec::new();
        self.0.free_cells(&mut cells);
        let read = |(x, y, third)| match self.0.model().is_solid() {
            true => (Cell::solid(x, y, third), Part::WHOLE),
            false => (Cell::new(x, y), Part::from_code(third as u8).unwrap()),
        };
        cells.into_iter().map(read).collect()
    }

    /// Compares what the state and its answer say of the copies near the latest one.
    fn check_copies(&self, answer: &Answer, latest: Placement) {
        let (state, mut copies) = (&self.0, Vec::new());
        let own =
            |copies: &[u32]| sorted(copies.iter().map(|&it| state.placements()[it as usize - 1]));
        let theirs = |copies: Vec<usize>| sorted(copies.iter().map(|&it| answer.placements()[it]));
        state.neighbors(state.depth() as u32, &mut copies);
        let copy = answer.placements().binary_search(&latest).unwrap();
        assert_eq!(own(&copies), theirs(answer.neighbors(copy)));
        copies.clear();
        state.around(latest.at.coordinates().map(i64::from), copy % 3, &mut copies);
        assert_eq!(own(&copies), theirs(answer.around(latest.at, copy % 3)));
    }

    fn placement(&self, path: &cover::Path) -> Placement {
        self.0.model().placement_or_hole(path[path.len() - 1])
    }
}

impl Heuristic for Arbitrary {
    fn prune(&mut self, path: &cover::Path) -> Result<bool> {
        self.0.follow(path);
        let (answer, placement) = (self.0.answer(), self.placement(path));
        let (piece, first) = (placement.piece, PieceId::new(0));
        assert_eq!(self.0.touches(piece, first), answer.touches(piece, first));
        assert_eq!(self.0.touches_wall(piece), answer.touches_wall(piece));
        let cell = self.0.model().number(placement.at).unwrap();
        assert_eq!(self.0.piece_at(cell), answer.piece_at(placement.at));
        self.check_copies(&answer, placement);
        if answer.puzzle().wrap().is_none() {
            let free = Shape::new(answer.puzzle().lattice(), self.free_cells())?;
            let mut regions = Vec::new();
            self.0.regions(&mut regions);
            assert_eq!(regions, sorted(free.component_areas()));
        }
        Ok(is_banned(&placement))
    }

    fn choose(&mut self, path: &cover::Path) -> Result<Option<CellId>> {
        self.0.follow(path);
        let cell = self.free_cells().into_iter().rev().nth(path.len() % 4);
        Ok(cell.and_then(|(cell, _)| self.0.model().number(cell)))
    }

    fn order(&mut self, path: &cover::Path) -> Result<f64> {
        Ok(f64::from(self.placement(path).direction.number() % 3))
    }
}

/// Any options that leave the answers as they are.
fn random_options(puzzle: &Puzzle, rng: &mut Rng) -> Options {
    let mut flip = || rng.below(2) == 0;
    let puzzle = puzzle.clone();
    let copy = move || Ok(Box::new(Arbitrary(PartialTiling::new(&puzzle)?)) as Box<dyn Heuristic>);
    let (seed, restarts, sort) = (flip().then_some(7), flip().into(), flip());
    let switches = Switches {
        island: [0, 3, u32::MAX][usize::from(flip()) + usize::from(flip())],
        angle_check: flip(),
    };
    let options = solve::Options {
        seed,
        restarts,
        sort,
        steering: HeuristicUse {
            choose: flip(),
            order: flip(),
            copy: Some(Arc::new(copy)),
            ..HeuristicUse::default()
        },
        method: Method {
            lookahead_from: if flip() { 0 } else { usize::MAX },
            simd: Simd::supported().nth(usize::from(flip()) + 2 * usize::from(flip())),
            max_words: if flip() && flip() { 0 } else { 1 << 20 },
            sparse_from: if flip() { 0 } else { 1024 },
            ..Method::default()
        },
        plan: Plan { threads: if flip() { 1 } else { 3 }, ..Plan::default() },
        ..solve::Options::default()
    };
    (options, switches)
}

fn run(puzzle: &Puzzle, (options, switches): &Options, want: Want) -> (Vec<Tiling>, Outcome) {
    let mut search =
        Search::new(&instance(puzzle, *switches), options.clone(), want, None).unwrap();
    let found = std::iter::from_fn(|| search.next().unwrap())
        .map(|rows| Answer::from_rows(puzzle, &rows).unwrap().placements().to_vec())
        .collect();
    (found, search.finish().unwrap())
}

fn sorted<T: Ord>(list: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::from_iter(list);
    list.sort();
    list
}

#[test]
fn every_switch_gives_the_answers_of_brute_force() {
    let mut rich = 0;
    for seed in 0..CASES {
        let (puzzle, rng) = (random_puzzle(seed), &mut Rng::for_unit(1, seed));
        let all = brute_force::answers(&puzzle);
        let kind = if rng.below(3) == 0 { Distinct::Turns } else { Distinct::Yes };
        let class = brute_force::classes(&puzzle, &all, kind);
        rich += u64::from(all.len() > 3);
        for (prunes, distinct) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut options = random_options(&puzzle, rng);
            options.0.distinct = if distinct { kind } else { Distinct::No };
            options.0.steering.prune = prunes.then_some(1..=usize::MAX);
            let survivors = all.iter().filter(|tiling| !prunes || !tiling.iter().any(is_banned));
            let (found, outcome) = run(&puzzle, &options, Want::Answers);
            if distinct {
                let expected = BTreeSet::from_iter(survivors.map(|tiling| class[tiling]));
                assert_eq!(
                    sorted(found.iter().map(|tiling| class[tiling])),
                    sorted(expected),
                    "seed {seed}"
                );
            } else {
                assert_eq!(sorted(&found), sorted(survivors), "seed {seed}");
            }
            assert_eq!(
                (outcome.total.answers, outcome.halt),
                (found.len() as u64, None),
                "seed {seed}"
            );
            assert_eq!(
                run(&puzzle, &options, Want::Count).1.total.answers,
                found.len() as u64,
                "seed {seed}"
            );
        }
        let hash = |tiling: &Tiling| Answer::new(&puzzle, tiling.clone()).hash(kind).unwrap();
        let hashes = all.iter().take(100).map(|tiling| (hash(tiling), class[tiling]));
        let (hashes, labels): (BTreeSet<_>, BTreeSet<_>) = hashes.unzip();
        assert_eq!(hashes.len(), labels.len(), "seed {seed}");
    }
    assert!(rich > CASES / 2, "only {rich} puzzles had several answers");
}

#[test]
fn the_tables_count_and_draw_the_answers_of_brute_force() {
    let mut tabulated = 0;
    for seed in 0..2 * CASES {
        let (puzzle, options) = (random_puzzle(seed), solve::Options::default());
        let instance = instance(&puzzle, Switches::default());
        if puzzle.pieces().iter().all(|piece| piece.copies.max < 2) {
            continue;
        }
        tabulated += 1;
        let Ok(solve::Counted::Whole(count)) = solve::count(&instance, &options, &|_| ()) else {
            panic!("seed {seed}")
        };
        let all = brute_force::answers(&puzzle);
        assert_eq!(count.to_i64(), Some(all.len() as i64), "seed {seed}");
        let draws = 20 * all.len().min(30);
        let drawn =
            solve::sample(&instance, &options, draws, &mut Rng::new(seed), &|_| ()).unwrap();
        let tiling =
            |rows: &Vec<_>| Answer::from_rows(&puzzle, rows).unwrap().placements().to_vec();
        let drawn = BTreeSet::from_iter(drawn.iter().map(tiling));
        assert!(drawn.is_subset(&all) && (all.len() > 30 || drawn == all), "seed {seed}");
    }
    assert!(tabulated > CASES / 3, "only {tabulated} puzzles had copies");
}

#[test]
fn shards_share_out_the_answers() {
    for seed in 0..CASES / 3 {
        let puzzle = random_puzzle(seed);
        let mut options = random_options(&puzzle, &mut Rng::for_unit(2, seed));
        options.0.distinct = [Distinct::Yes, Distinct::No, Distinct::Turns][seed as usize % 3];
        let whole = run(&puzzle, &options, Want::Answers).0;
        let parts = (1..=3).flat_map(|index| {
            options.0.plan.shard = Shard::new(index, 3).unwrap();
            run(&puzzle, &options, Want::Answers).0
        });
        assert_eq!(sorted(parts), sorted(whole), "seed {seed}");
    }
}

/// Runs to the end a few answers at a time, with `vary` changing the options before each run.
fn in_several_runs(
    puzzle: &Puzzle,
    mut options: Options,
    folder: &Path,
    mut vary: impl FnMut(&mut Options),
) -> (String, Outcome) {
    let (checkpoint, output) = (folder.join("run.ckpt"), folder.join("run.ans"));
    _ = std::fs::remove_file(&checkpoint);
    loop {
        vary(&mut options);
        (options.0.plan.checkpoint, options.0.output) =
            (Some(checkpoint.clone()), Some(output.clone()));
        let (_, outcome) = run(puzzle, &options, Want::Statistics);
        if outcome.halt.is_none() {
            return (std::fs::read_to_string(output).unwrap(), outcome);
        }
    }
}

#[test]
fn a_resumed_search_is_the_same_search_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..CASES / 10 {
        let (puzzle, rng) = (random_puzzle(seed), &mut Rng::for_unit(3, seed));
        let mut options = random_options(&puzzle, rng);
        options.0.distinct = [Distinct::Yes, Distinct::No, Distinct::Turns][seed as usize % 3];
        let (text, whole) = in_several_runs(&puzzle, options.clone(), folder.path(), |options| {
            options.0.plan.threads = 1
        });
        let (resumed_text, resumed) = in_several_runs(&puzzle, options, folder.path(), |options| {
            (options.0.limit, options.0.plan.threads) =
                (Some(1 + rng.below(whole.total.answers / 2)), 1 + rng.below(3) as usize);
        });
        assert_eq!((&resumed_text, resumed.by_depth), (&text, whole.by_depth), "seed {seed}");
        assert_eq!(
            ans::read(&Source::new("text", text), &puzzle).unwrap().len() as u64,
            whole.total.answers
        );
    }
}

#[test]
fn another_engine_can_resume_a_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..CASES / 10 {
        let (puzzle, rng) = (random_puzzle(seed), &mut Rng::for_unit(4, seed));
        let all = brute_force::answers(&puzzle);
        let (text, _) = in_several_runs(&puzzle, Options::default(), folder.path(), |options| {
            *options = random_options(&puzzle, rng);
            options.0.limit = Some(1 + all.len() as u64 / 4);
        });
        let found = ans::read(&Source::new("text", text), &puzzle).unwrap();
        assert_eq!(
            sorted(found.iter().map(|answer| answer.placements().to_vec())),
            sorted(all),
            "seed {seed}"
        );
    }
}

/// These are wide enough for tables to be narrowed, and long enough for threads to split their
/// work.
#[test]
fn large_searches_agree_across_engines_and_threads() {
    let mut mixed = polyforms::named("pentiamonds").unwrap().to_vec();
    mixed.iter_mut().for_each(|piece| piece.copies = Copies { min: 1, max: 3 });
    let puzzles = [
        (boxes::parallelogram(9, 4), polyforms::named("hexiamonds"), Copies::NONE),
        (boxes::with_sides(Lattice::Cube, [3; 3]), polyforms::named("soma"), Copies::NONE),
        (boxes::parallelogram(4, 4), Pieces::new(mixed), Copies { min: 2, max: 2 }),
    ];
    for (region, pieces, holes) in puzzles {
        let puzzle =
            Puzzle::new(region.unwrap(), pieces.unwrap(), Rules { holes, ..Rules::default() })
                .unwrap();
        let with = |threads, method| {
            let mut options = Options::default();
            options.0.method = method;
            options.0.plan.threads = threads;
            let (found, outcome) = run(&puzzle, &options, Want::Answers);
            (found, outcome.by_depth, outcome.deepest)
        };
        let plain = with(1, Method::default());
        for simd in Simd::supported() {
            assert!(plain == with(1, Method { simd: Some(simd), ..Method::default() }), "{simd:?}");
        }
        assert!(plain.0.len() > 100);
        assert!(plain == with(4, Method::default()));
        assert!(
            sorted(
                with(2, Method { max_words: 0, lookahead_from: usize::MAX, ..Method::default() }).0
            ) == sorted(plain.0)
        );
    }
}

/// Puzzles with each kind of bound on their pieces, in which batches narrow their tables. Each search is
/// cut short by a limit, which most often falls in the middle of a batch.
#[test]
fn batches_have_the_nodes_and_the_answers_of_the_walk() {
    let with_copies = |name, min, max| {
        let mut pieces = polyforms::named(name).unwrap().to_vec();
        pieces.iter_mut().for_each(|piece| piece.copies = Copies { min, max });
        Pieces::new(pieces).unwrap()
    };
    let rectangle = |width, height| boxes::with_sides(Lattice::Square, [width, height, 1]);
    let large = [
        (rectangle(15, 4), with_copies("pentominoes", 1, 1), Copies::NONE),
        (rectangle(8, 8), with_copies("pentominoes", 1, 1), Copies { min: 4, max: 4 }),
        (rectangle(8, 5), with_copies("pentominoes", 0, 1), Copies::NONE),
        (rectangle(8, 5), with_copies("tetrominoes", 2, 2), Copies::NONE),
        (rectangle(16, 10), with_copies("tetrominoes", 0, 40), Copies::NONE),
        (boxes::parallelogram(6, 4), with_copies("pentiamonds", 1, 3), Copies { min: 0, max: 8 }),
    ];
    let large = large.map(|(region, pieces, holes)| {
        Puzzle::new(region.unwrap(), pieces, Rules { holes, ..Rules::default() }).unwrap()
    });
    let rng = &mut Rng::new(5);
    let [mut alone, mut on_workers] = [BatchCounts::default(); 2];
    for (case, puzzle) in large.into_iter().chain((0..CASES).map(random_puzzle)).enumerate() {
        let limit = Some(100 + rng.below(400));
        let with = |batch_steps, simd, threads| {
            let method =
                Method { batch_steps, simd, single_threaded: Duration::ZERO, ..Method::default() };
            let plan = Plan { threads, ..Plan::default() };
            let options = solve::Options { method, limit, plan, ..solve::Options::default() };
            let (found, outcome) = run(&puzzle, &(options, Switches::default()), Want::Answers);
            ((found, outcome.by_depth, outcome.deepest, outcome.halt), outcome.batches)
        };
        let (walked, batches) = with(0, Some(Simd::Portable), 1);
        assert_eq!((batches.finished, batches.given_up), (0, 0), "case {case}");
        for simd in Simd::supported() {
            let steps = [30, 2000, 1 << 16, 1 << 16][rng.below(4) as usize];
            let (seen, batches) = with(steps, Some(simd), 1);
            assert!(walked == seen, "case {case}, {simd:?}, {steps} steps");
            alone.add(batches);
        }
        let (seen, batches) = with(2000, None, 3);
        assert!(walked == seen, "case {case}, three threads");
        // At a limit the calling thread searches too, so the batches might be its own.
        if seen.3.is_none() {
            on_workers.add(batches);
        }
    }
    assert!(alone.finished > 100 && alone.given_up > 0, "{alone:?}");
    assert!(on_workers.finished > 0, "{on_workers:?}");
}

#[test]
fn an_observer_sees_the_search_move_and_can_end_it() {
    struct EarlyStop(Vec<u64>);
    impl Observer for EarlyStop {
        fn observe(&mut self, snapshot: &dyn Fn() -> Snapshot) -> Result<bool> {
            let Snapshot { current, total, fraction } = snapshot();
            assert!((0.0..=1.0).contains(&fraction) && self.0.last() <= Some(&total.nodes));
            self.0.push(total.nodes);
            Ok(total.nodes < 1000 || current.is_empty())
        }
    }
    let (region, pieces) =
        (boxes::parallelogram(12, 7).unwrap(), polyforms::named("heptiamonds").unwrap());
    let puzzle = Puzzle::new(region, pieces, Rules::default()).unwrap();
    for threads in [1, 2] {
        let mut options = Options::default();
        options.0.plan.threads = threads;
        let mut search =
            Search::new(&instance(&puzzle, options.1), options.0, Want::Statistics, None).unwrap();
        search.set_observer(Box::new(EarlyStop(Vec::new())));
        assert!(search.next().unwrap().is_none());
        assert_eq!(search.finish().unwrap().halt, Some(Halt::Asked));
    }
}
