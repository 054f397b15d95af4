//! How large the subtrees at each level have lately been.

/// The sizes are worked out anew after so many nodes, or as many as there are levels.
const PERIOD: usize = 1024;
/// What is kept of the counts from one period to the next.
const DECAY: f32 = 0.875;
/// The size of a subtree at a level that has not been seen lately.
const UNKNOWN: f32 = 100.0;

/// It depends on what one thread happens to have searched, so it may guide the speed of a search
/// but never its course.
#[derive(Default)]
pub struct SubtreeSizes {
    /// By level, with the older ones counting for less.
    nodes: Vec<f32>,
    sizes: Vec<f32>,
    until_update: usize,
}

impl SubtreeSizes {
    #[inline(always)]
    pub fn count_node(&mut self, level: usize) {
        if self.until_update == 0 || level >= self.nodes.len() {
            self.catch_up(level);
        }
        self.nodes[level] += 1.0;
        self.until_update -= 1;
    }

    /// As [`Self::count_node`], except that the sizes are not worked out in the middle of a batch.
    #[inline(always)]
    pub fn count_nodes(&mut self, level: usize, nodes: usize) {
        if level >= self.nodes.len() {
            self.nodes.resize(level + 1, 0.0);
        }
        self.nodes[level] += nodes as f32;
        self.until_update = self.until_update.saturating_sub(nodes);
    }

    /// The mean number of nodes in the subtree of a node at this level, itself among them.
    #[inline(always)]
    pub fn at(&self, level: usize) -> f32 {
        self.sizes.get(level).copied().unwrap_or(UNKNOWN)
    }

    #[cold]
    fn catch_up(&mut self, level: usize) {
        if self.until_update == 0 {
            self.sizes.resize(self.nodes.len(), 0.0);
            let mut below = 0.0;
            for (nodes, size) in self.nodes.iter_mut().zip(&mut self.sizes).rev() {
                below += *nodes;
                *size = (below + UNKNOWN) / (*nodes + 1.0);
                // Arithmetic on the smallest floats is slow, so a count must not fade that far.
                *nodes = (*nodes * DECAY).max(0.01);
            }
            self.until_update = PERIOD.max(self.nodes.len());
        }
        self.nodes.resize(self.nodes.len().max(level + 1), 0.0);
    }
}

#[test]
fn the_sizes_follow_the_tree_that_is_being_searched() {
    let mut sizes = SubtreeSizes::default();
    for children in [9, 3] {
        for _ in 0..20_000 {
            sizes.count_node(0);
            (0..children).for_each(|_| sizes.count_node(1));
        }
        assert_eq!([0, 1].map(|level| sizes.at(level).round()), [1.0 + children as f32, 1.0]);
    }
    assert_eq!(sizes.at(2), UNKNOWN);
}
