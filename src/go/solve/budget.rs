//! The limit on a search, in nodes and in time.

use std::time::Instant;

use crate::job::stop;

/// What a search may spend, and has spent.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub nodes: u64,
    pub deadline: Option<Instant>,
    pub spent: u64,
}

impl Budget {
    pub fn of(nodes: u64) -> Budget {
        Budget { nodes, deadline: None, spent: 0 }
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent >= self.nodes
    }

    /// Counts a node. A deadline or a request to stop uses up all that is left.
    #[inline]
    pub(super) fn spend(&mut self) {
        self.spent += 1;
        if self.spent % 1024 == 1
            && (stop::requested() || self.deadline.is_some_and(|end| Instant::now() >= end))
        {
            self.nodes = self.spent;
        }
    }

    /// Runs `search` with at most `nodes` of this budget, and says whether that was enough.
    pub fn within<T>(&mut self, nodes: u64, search: impl FnOnce(&mut Budget) -> T) -> (T, bool) {
        let limit = self.nodes.min(self.spent.saturating_add(nodes));
        let mut share = Budget { nodes: limit, ..*self };
        let result = search(&mut share);
        self.spent = share.spent;
        // A deadline or a request to stop ends the whole budget.
        if share.nodes < limit {
            self.nodes = share.nodes;
        }
        (result, !share.is_spent())
    }
}
