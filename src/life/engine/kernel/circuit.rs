//! Choosing the logic for a rule.

#[cfg(target_arch = "x86_64")]
use super::avx2;
use super::diagram::Diagram;
use super::dispatch::on_this_processor;
#[cfg(target_arch = "x86_64")]
use super::dispatch::simd;
use super::logic::{Life, Task};
use super::patched::Patched;
#[cfg(target_arch = "x86_64")]
use super::shuffles::Shuffles;
use super::totalistic::Totalistic;
#[cfg(target_arch = "x86_64")]
use crate::base::simd::Simd;
use crate::life::rule::Rule;
use crate::life::rule::table::{self, Table};

/// A diagram of this many cells has at most 17 nodes.
#[cfg(target_arch = "x86_64")]
const MAX_CELLS_OF_A_SMALL_DIAGRAM: usize = 5;

/// The cheapest logic that computes a table.
#[derive(Clone)]
pub enum Circuit {
    Life,
    Totalistic(Totalistic),
    Patched(Patched),
    Diagram(Diagram),
    #[cfg(target_arch = "x86_64")]
    Shuffled(Box<Shuffled>),
}

/// Shuffles, and gates for the tasks that cannot use them, which are made when one is first run.
#[cfg(target_arch = "x86_64")]
#[derive(Clone)]
pub struct Shuffled {
    shuffles: Shuffles,
    table: Table,
    gates: std::sync::OnceLock<Circuit>,
}

impl Circuit {
    /// The circuit that takes `generation` to the next. It is made once for each rule.
    #[inline]
    pub fn of(rule: &Rule, generation: u64) -> &Circuit {
        let circuits: &[Circuit; 2] = rule.compiled(|| {
            let even = Circuit::new(rule.table(0));
            let odd = if rule.alternates() { Circuit::new(rule.table(1)) } else { even.clone() };
            [even, odd]
        });
        &circuits[(generation % 2) as usize]
    }

    pub(super) fn new(table: &Table) -> Circuit {
        let life =
            [std::array::from_fn(|count| count == 3), std::array::from_fn(|count| count / 2 == 1)];
        match table::totals(table, table::MOORE) {
            Some(totals) if totals == life => Circuit::Life,
            Some(totals) => Circuit::Totalistic(Totalistic::new(totals)),
            None => Circuit::for_arrangements(table),
        }
    }

    /// For a rule in which it matters where the live neighbours are.
    fn for_arrangements(table: &Table) -> Circuit {
        // A diagram takes long to make, so it is not tried where it cannot beat the shuffles.
        #[cfg(target_arch = "x86_64")]
        if simd() != Simd::Portable
            && table::cells_that_matter(table).count() > MAX_CELLS_OF_A_SMALL_DIAGRAM
        {
            if let Some(patched) = Patched::new(table).filter(|it| it.cost() < Shuffles::COST) {
                return Circuit::Patched(patched);
            }
            if let Some(shuffles) = Shuffles::new(table) {
                let gates = Default::default();
                return Circuit::Shuffled(Box::new(Shuffled { shuffles, table: *table, gates }));
            }
        }
        Circuit::of_gates(table)
    }

    /// The same, with only operations that treat each bit by itself.
    fn of_gates(table: &Table) -> Circuit {
        match (Patched::new(table), Diagram::new(table)) {
            (Some(patched), diagram) if patched.cost() < diagram.cost() => {
                Circuit::Patched(patched)
            }
            (_, diagram) => Circuit::Diagram(diagram),
        }
    }

    /// Roughly how many times as slow as Conway's rule it is.
    pub fn cost(&self) -> usize {
        match self {
            Circuit::Life => 1,
            Circuit::Totalistic(_) => 2,
            _ => 4,
        }
    }

    #[inline]
    pub fn run<T: Task>(&self, task: T) -> T::Output {
        match self {
            Circuit::Life => on_this_processor(task, &Life),
            Circuit::Totalistic(logic) => on_this_processor(task, logic),
            Circuit::Patched(logic) => on_this_processor(task, logic),
            Circuit::Diagram(logic) => on_this_processor(task, logic),
            #[cfg(target_arch = "x86_64")]
            Circuit::Shuffled(logic) => logic.run(task),
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Shuffled {
    fn run<T: Task>(&self, task: T) -> T::Output {
        if T::HAS_CELLS_IN_ROWS {
            match simd() {
                Simd::Portable | Simd::Neon => {}
                // SAFETY: `simd` gives only what the processor has.
                Simd::Avx512 => return unsafe { avx2::with_avx512(task, &self.shuffles) },
                Simd::Avx2 | Simd::Avx2Pext => {
                    // SAFETY: as above.
                    return unsafe { avx2::with_avx2(task, &self.shuffles) };
                }
            }
        }
        self.gates.get_or_init(|| Circuit::of_gates(&self.table)).run(task)
    }
}
