//! Searching a small subtree a level at a time.
//!
//! A depth-first walk spends most of its time waiting: each node needs the one before, and the
//! processor cannot foresee which nodes are dead or how many children the others have. A *batch*
//! visits the same nodes, but takes all those of one level together. They do not depend on each
//! other, and the loops over them have no branch that depends on a node.
//!
//! A node that is worth a narrower table is put aside, and its subtree is searched later in the
//! same way. Children are tried in the order of their rows, so sorting the answers by their rows
//! restores the order of the walk.
//!
//! A batch gives up before it lists a level that would take it past its steps. Only the children of
//! a single node, which are at most the rows of a table, are listed unchecked. Every other list has
//! at most one set of rows, or one path, for each step.

use std::ops::Range;
use std::sync::Arc;

use super::choice::Choice;
use super::costs::is_worth_narrowing_in_batch;
use super::kernel::{ItemCounts, Kernel, Routine};
use super::row_tables::RowTables;
use super::subtrees::SubtreeSizes;
use super::tables::{Tables, grow};
use crate::cover::bits::ones;
use crate::cover::ids::Row;
use crate::cover::problem::Problem;
use crate::job::stop;

/// The node whose subtree is to be searched, as the backtracker knows it.
pub struct Start<'a> {
    pub level: usize,
    pub children: &'a [Choice],
    /// How many rows of each kind the path has.
    pub used: &'a [u32],
    /// The bits left to cover that the rows still required will not need.
    pub slack: i64,
    /// A path is of interest if it adds more pieces than this.
    pub known_depth: usize,
    pub max_steps: u64,
}

/// What was found. Paths and depths begin at the [`Start`].
#[derive(Default)]
pub struct Batch {
    /// How many rows were tried.
    pub steps: u64,
    /// By the number of pieces added.
    pub nodes: Vec<u64>,
    /// The first path to add the most pieces, and how many that is, if it beats the known depth.
    pub deepest: Vec<Row>,
    pub depth: usize,
    rows: Vec<Row>,
    answers: Vec<Range<usize>>,
}

impl Batch {
    /// In the order of a depth-first walk.
    pub fn answer(&self, number: usize) -> Option<&[Row]> {
        self.answers.get(number).map(|rows| &self.rows[rows.clone()])
    }
}

/// What taking a row of some kind does to a node.
#[derive(Clone, Copy)]
struct Effect {
    items: u32,
    bits: i32,
    pieces: u32,
    /// The field of [`Usage::used`] that counts the kind, and one in that field. Both are 0 if the
    /// kind can be treated as never used before.
    field: u64,
    one: u64,
    /// The values of the field from which a row uses up slack, and at which it is the last.
    spare_from: u64,
    last_at: u64,
}

/// A row that is tried, and the node that it leads to.
#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    local: u32,
    row: Row,
    /// How many items are uncovered, or [`NO_SLACK`].
    open: u32,
}

/// Marks a node whose row leaves no room for those that are still required.
const NO_SLACK: u32 = u32::MAX;

/// What a node has of each kind, and how many pieces it adds to the start.
#[derive(Clone, Copy, Default)]
struct Usage {
    used: u64,
    slack: i32,
    depth: u32,
}

/// Some options of a node: one word of a set of rows, and the number of its lowest bit.
#[derive(Clone, Copy, Default)]
struct Options {
    set: u64,
    parent: u32,
    first: u32,
}

/// A node that waits for a narrower table.
struct Deferred {
    node: usize,
    level: usize,
    table: usize,
    item: usize,
}

/// The memory for batches of one problem.
#[derive(Default)]
pub struct Batcher {
    problem: Arc<Problem>,
    effects: Vec<Effect>,
    /// Whether every row is a piece and no bound on a kind can be broken, so that nodes need no
    /// [`Usage`].
    is_plain: bool,
    /// The start, and then a level at a time. Like the next six lists, it is longer than the part in
    /// use.
    nodes: Vec<Node>,
    usages: Vec<Usage>,
    /// The live rows of each node of the level above, and of this level.
    parents_live: Vec<u64>,
    live: Vec<u64>,
    counts: Vec<[ItemCounts; 4]>,
    /// The positions in the level of the nodes that are not dead.
    living: Vec<u32>,
    options: Vec<Options>,
    deferred: Vec<Deferred>,
    deferred_live: Vec<u64>,
}

impl Batcher {
    /// None if the counts of the kinds do not fit one word.
    pub fn new(problem: &Arc<Problem>, root: &RowTables) -> Option<Self> {
        let bits: u32 = problem.cells.iter().map(|bits| bits.count_ones()).sum();
        let (mut effects, mut shift) = (Vec::new(), 0);
        for (kind, &items) in problem.kinds.iter().zip(&root.kind_sizes) {
            let most = kind.max.min(bits / kind.size.max(1));
            let is_limited = most < bits / kind.size.max(1) && (kind.min, kind.max) != (1, 1);
            let is_counted = kind.max > 1 && (is_limited || kind.min > 0);
            let width = if is_counted { most.max(kind.min).ilog2() + 1 } else { 0 };
            if shift + width >= u64::BITS {
                return None;
            }
            effects.push(Effect {
                items,
                bits: kind.size as i32,
                pieces: (!kind.is_hole).into(),
                field: ((1 << width) - 1) << shift,
                one: u64::from(is_counted) << shift,
                spare_from: u64::from(kind.min) << shift,
                last_at: if is_limited {
                    u64::from(most.saturating_sub(1)) << shift
                } else {
                    u64::MAX
                },
            });
            shift += width;
        }
        let all = |bounds: &dyn Fn(u32, u32) -> bool| {
            problem.kinds.iter().all(|kind| bounds(kind.min, kind.max))
        };
        let is_plain =
            effects.iter().all(|effect| effect.pieces == 1 && effect.last_at == u64::MAX)
                && (all(&|min, max| (min, max) == (1, 1)) || all(&|min, _| min == 0));
        Some(Self { problem: problem.clone(), effects, is_plain, ..Self::default() })
    }

    /// `place` has the start's table, its live rows and how many items it has open. The routine
    /// gives false if it gave up. It replaces the tables after the start's.
    pub fn search<'a>(
        &'a mut self,
        tables: &'a mut Tables,
        subtrees: &'a mut SubtreeSizes,
        (table, live, open): (usize, &[u64], usize),
        start: &Start,
        batch: &'a mut Batch,
    ) -> impl Routine<Output = bool> {
        let uses = self.effects.iter().zip(start.used);
        let used = uses.map(|(effect, &used)| effect.one * u64::from(used)).sum();
        grow(&mut self.usages, 1);
        self.usages[0] = Usage { used, slack: start.slack as i32, depth: 0 };
        grow(&mut self.parents_live, live.len());
        self.parents_live[..live.len()].copy_from_slice(live);
        grow(&mut self.nodes, 1 + start.children.len());
        self.nodes[0].open = open as u32;
        for (node, child) in self.nodes[1..].iter_mut().zip(start.children) {
            (node.parent, node.local) = (0, child.local);
        }
        self.deferred.clear();
        self.deferred_live.clear();
        batch.nodes.clear();
        batch.deepest.clear();
        batch.rows.clear();
        batch.answers.clear();
        (batch.steps, batch.depth) = (0, start.known_depth);
        Search {
            memory: self,
            tables,
            subtrees,
            batch,
            max_steps: start.max_steps,
            first_level: start.level,
            table,
            level: start.level,
            first_parent: 0,
            current: 1..1 + start.children.len(),
        }
    }
}

struct Search<'a> {
    memory: &'a mut Batcher,
    tables: &'a mut Tables,
    subtrees: &'a mut SubtreeSizes,
    batch: &'a mut Batch,
    max_steps: u64,
    first_level: usize,
    /// The nodes that come next, of which only the parents and the local rows are known yet.
    current: Range<usize>,
    /// Their table, the level of their parents, and the first node of that level.
    table: usize,
    level: usize,
    first_parent: usize,
}

impl Routine for Search<'_> {
    type Output = bool;

    #[inline(always)]
    fn run(mut self, kernel: impl Kernel) -> bool {
        while !self.current.is_empty() || self.take_deferred(kernel) {
            self.batch.steps += self.current.len() as u64;
            if self.batch.steps > self.max_steps || stop::check().is_err() {
                return false;
            }
            self.subtrees.count_nodes(self.level, self.current.len());
            self.level += 1;
            let nodes = &self.memory.nodes[self.current.clone()];
            self.tables.fetch(kernel, self.table, nodes.iter().map(|node| node.local));
            // The commonest widths each get their own code, with every loop over words unrolled.
            match self.tables[self.table].words {
                1 => self.take_rows(1),
                2 => self.take_rows(2),
                3 => self.take_rows(3),
                4 => self.take_rows(4),
                words => self.take_rows(words),
            }
            self.tally(kernel);
            let fits = match self.tables[self.table].words {
                1 => self.branch(kernel, 1),
                2 => self.branch(kernel, 2),
                3 => self.branch(kernel, 3),
                4 => self.branch(kernel, 4),
                words => self.branch(kernel, words),
            };
            if !fits {
                return false;
            }
        }
        let Batch { rows, answers, .. } = self.batch;
        answers.sort_by(|a, b| rows[a.clone()].cmp(&rows[b.clone()]));
        true
    }
}

impl Search<'_> {
    /// Goes on with the children of the latest deferred node, in a table of their own. The tables and
    /// the nodes that the earlier ones need all come before these, and stay as they are.
    #[inline(always)]
    fn take_deferred(&mut self, kernel: impl Kernel) -> bool {
        let Batcher { deferred, deferred_live, parents_live, nodes, .. } = self.memory;
        let Some(Deferred { node, level, table, item }) = deferred.pop() else { return false };
        let start = deferred_live.len() - self.tables[table].words;
        let item = self.tables.narrow(kernel, table, &mut deferred_live[start..], item);
        (self.table, self.level, self.first_parent) = (table + 1, level, node);
        let table = &self.tables[self.table];
        grow(parents_live, table.words);
        parents_live[..table.words].copy_from_slice(&deferred_live[start..][..table.words]);
        deferred_live.truncate(start);
        self.current = node + 1..node + 1;
        grow(nodes, node + 1 + table.rows.len());
        for word in 0..table.words {
            for bit in ones(table.rows_of_item(item, word)) {
                let child = &mut nodes[self.current.end];
                (child.parent, child.local) = (node as u32, (64 * word + bit) as u32);
                self.current.end += 1;
            }
        }
        true
    }

    /// Completes the current nodes, and finds their live rows.
    #[inline(always)]
    fn take_rows(&mut self, words: usize) {
        let Batcher { problem, effects, nodes, parents_live, live, .. } = self.memory;
        grow(live, self.current.len().next_multiple_of(4) * words);
        let (earlier, nodes) = nodes[..self.current.end].split_at_mut(self.current.start);
        let (table, first_parent) = (&self.tables[self.table], self.first_parent);
        let (rows, conflicts, effects) = (&table.rows[..], table.fetched(), &effects[..]);
        let parents_live = &parents_live[..];
        for (node, live) in nodes.iter_mut().zip(live.chunks_exact_mut(words)) {
            let (parent, local) = (node.parent as usize, node.local as usize);
            node.row = rows[local].row;
            node.open = earlier[parent].open - effects[problem.kind_of(node.row)].items;
            let before = &parents_live[(parent - first_parent) * words..][..words];
            subtract(live, before, &conflicts[local * words..][..words]);
        }
    }

    /// Counts the current nodes, and applies the bounds on their kinds.
    #[inline(always)]
    fn tally(&mut self, kernel: impl Kernel) {
        let Batcher { problem, effects, is_plain, nodes, usages, live, .. } = self.memory;
        let (batch, added) = (&mut *self.batch, self.level - self.first_level);
        grow(&mut batch.nodes, added + 1);
        if *is_plain {
            batch.nodes[added] += self.current.len() as u64;
            return batch.note_depth(nodes, self.current.start, added);
        }
        grow(usages, self.current.end);
        let words = self.tables[self.table].words;
        for (node, live) in self.current.clone().zip(live.chunks_exact_mut(words)) {
            let (before, kind) =
                (usages[nodes[node].parent as usize], problem.kind_of(nodes[node].row));
            let (effect, used) = (&effects[kind], before.used & effects[kind].field);
            let slack = before.slack - effect.bits * i32::from(used >= effect.spare_from);
            let depth = before.depth + effect.pieces;
            usages[node] = Usage { used: before.used + effect.one, slack, depth };
            if slack < 0 {
                nodes[node].open = NO_SLACK;
                continue;
            }
            batch.nodes[depth as usize] += u64::from(effect.pieces);
            if effect.pieces > 0 {
                batch.note_depth(nodes, node, depth as usize);
            }
            if used == effect.last_at {
                let lost = self.tables.rows_of_kind(kernel, self.table, kind);
                live.iter_mut().zip(lost).for_each(|(live, lost)| *live &= !lost);
            }
        }
    }

    /// Makes the children of the current nodes the current ones. Returns false instead if they would
    /// take the batch past its steps.
    #[inline(always)]
    fn branch(&mut self, kernel: impl Kernel, words: usize) -> bool {
        let living = self.find_living(kernel, words);
        let (options, children) = self.find_options(kernel, words, living);
        if self.batch.steps + children as u64 > self.max_steps {
            return false;
        }
        self.list_children(options, children);
        true
    }

    /// Counts each node's rows by item, and lists the nodes that are not dead. Returns their number.
    #[inline(always)]
    fn find_living(&mut self, kernel: impl Kernel, words: usize) -> usize {
        let Batcher { nodes, live, counts, living, .. } = self.memory;
        let fours = self.current.len().div_ceil(4);
        grow(counts, fours);
        let lives = (&live[..], words, self.current.len());
        self.tables.count_each(kernel, self.table, lives, &mut counts[..fours]);
        grow(living, self.current.len());
        let (living, mut kept) = (&mut living[..], 0);
        let found = nodes[self.current.clone()].iter().zip(counts.as_flattened());
        for (position, (node, counts)) in found.enumerate() {
            living[kept] = position as u32;
            kept += usize::from(counts.open == node.open as usize);
        }
        kept
    }

    /// Lists the options of each living node's scarcest item, unless the node is an answer or is
    /// deferred. Returns the length of that list, and how many rows it holds.
    #[inline(always)]
    fn find_options(&mut self, kernel: impl Kernel, words: usize, count: usize) -> (usize, usize) {
        let Batcher { nodes, live, counts, living, options, deferred, deferred_live, .. } =
            self.memory;
        let (table, child_nodes) = (&self.tables[self.table], self.subtrees.at(self.level));
        let items = table.items.len();
        grow(options, count * words);
        let (options, live, counts) = (&mut options[..], &live[..], counts.as_flattened());
        let (mut filled, mut children) = (0, 0);
        for &position in &living[..count] {
            let (node, counts) =
                (self.current.start + position as usize, counts[position as usize]);
            let live = &live[position as usize * words..][..words];
            if counts.open == 0 {
                self.batch.note_answer(nodes, node);
            } else if is_worth_narrowing_in_batch(kernel, items, live, counts, child_nodes) {
                deferred.push(Deferred {
                    node,
                    level: self.level,
                    table: self.table,
                    item: counts.scarcest,
                });
                deferred_live.extend_from_slice(live);
            } else {
                for (word, live) in live.iter().enumerate() {
                    let set = table.rows_of_item(counts.scarcest, word) & live;
                    options[filled] = Options { set, parent: node as u32, first: 64 * word as u32 };
                    filled += usize::from(set != 0);
                }
                children += counts.rows;
            }
        }
        (filled, children)
    }

    #[inline(always)]
    fn list_children(&mut self, filled: usize, children: usize) {
        /// So many children are written for each word, whether it has them or not.
        const AT_ONCE: usize = 4;
        let Batcher { nodes, parents_live, live, options, .. } = self.memory;
        std::mem::swap(parents_live, live);
        self.first_parent = self.current.start;
        self.current = self.current.end..self.current.end + children;
        grow(nodes, self.current.end + AT_ONCE);
        let (nodes, mut at) = (&mut nodes[..], self.current.start);
        for &Options { mut set, parent, first } in &options[..filled] {
            let mut next = at;
            at += set.count_ones() as usize;
            while next < at {
                for child in &mut nodes[next..next + AT_ONCE] {
                    (child.parent, child.local) = (parent, first + set.trailing_zeros());
                    set &= set.wrapping_sub(1);
                }
                next += AT_ONCE;
            }
        }
    }
}

#[inline(always)]
fn subtract(rest: &mut [u64], set: &[u64], lost: &[u64]) {
    for (rest, (set, lost)) in rest.iter_mut().zip(set.iter().zip(lost)) {
        *rest = set & !lost;
    }
}

/// Appends the rows from the start to a node.
fn write_path(nodes: &[Node], mut node: usize, rows: &mut Vec<Row>) -> Range<usize> {
    let start = rows.len();
    while node > 0 {
        rows.push(nodes[node].row);
        node = nodes[node].parent as usize;
    }
    rows[start..].reverse();
    start..rows.len()
}

impl Batch {
    #[inline(never)]
    fn note_answer(&mut self, nodes: &[Node], node: usize) {
        self.answers.push(write_path(nodes, node, &mut self.rows));
    }

    /// Keeps the path to a node that ends with a piece, if it is the first of the deepest so far.
    #[inline(always)]
    fn note_depth(&mut self, nodes: &[Node], node: usize, depth: usize) {
        if depth > self.depth || (depth == self.depth && !self.deepest.is_empty()) {
            let path = write_path(nodes, node, &mut self.rows);
            if depth > self.depth || self.rows[path.clone()] < self.deepest[..] {
                (self.deepest, self.depth) = (self.rows[path.clone()].to_vec(), depth);
            }
            self.rows.truncate(path.start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cover::engine::Method;
    use crate::cover::engine::kernel::Portable;
    use crate::cover::{CellBits, CellId, Kind, KindId};

    /// Three cells have 50 rows each, so the levels have 50, 2,500 and 125,000 nodes.
    #[test]
    fn a_batch_gives_up_before_it_lists_too_many_nodes() {
        let mut problem = Problem::new(vec![1; 3]);
        problem.kinds.push(Kind { min: 0, max: 3, size: 1, is_hole: false });
        for cell in 0..3 {
            for _ in 0..50 {
                problem.add_row(KindId::new(0), &[CellBits::new(CellId::new(cell), 1)]);
            }
            problem.end_cell();
        }
        let (rows, problem) = (Vec::from_iter(problem.rows()), Arc::new(problem));
        let root = Arc::new(RowTables::new(&problem, &rows, Method::default()).unwrap().unwrap());
        let live = [u64::MAX, u64::MAX, (1 << (150 - 128)) - 1];
        for (max_steps, finishes) in [(500, false), (127_549, false), (127_550, true)] {
            let (mut tables, mut children) = (Tables::new(root.clone()), Vec::new());
            tables[0].options(0, &live, &mut children);
            let start = Start {
                level: 0,
                children: &children,
                used: &[0],
                slack: 3,
                known_depth: 0,
                max_steps,
            };
            let mut batcher = Batcher::new(&problem, &root).unwrap();
            let (subtrees, batch) = (&mut SubtreeSizes::default(), &mut Batch::default());
            let search = batcher.search(&mut tables, subtrees, (0, &live, 3), &start, batch);
            assert_eq!(search.run(Portable), finishes, "{max_steps} steps");
            let listed = batcher.nodes.len() as u64;
            assert!(finishes || listed <= max_steps, "{listed} nodes for {max_steps} steps");
        }
    }
}
