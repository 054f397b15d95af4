//! Exact cover with the `dlx` crate, branching on the item with the fewest options.
//!
//! `dlx FILE` reads Knuth's format and prints the number of answers and of nodes. `dlx FILE list`
//! first prints each answer, as the numbers of its options' lines.

use dlx::choose::{mrv_chooser, no_tiebreak, prefer_any};
use dlx::x::Problem;
use dlx::{OptOrder, Solver, Spec};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let text = std::fs::read_to_string(arguments.next().ok_or("usage: dlx FILE [list]")?)?;
    let lists = arguments.next().is_some();
    let mut problem = Problem::from_spec(&Spec::new(&text, false)?, OptOrder::Seq)?;
    let mut chooser = mrv_chooser(prefer_any(), no_tiebreak());
    let (mut solver, mut answers) = (Solver::new(&mut problem), 0u64);
    while solver.next_solution(&mut chooser) {
        answers += 1;
        if lists {
            println!("{:?}", solver.fmt_solution());
        }
    }
    println!("{answers} answers, {} nodes", solver.get_profile().iter().sum::<usize>());
    Ok(())
}
