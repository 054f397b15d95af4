//! The judges that a board keeps, so that undo brings an analysis back rather than redoing it.

use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Judge;
use crate::go::Board;

/// A board forgets its oldest judges beyond this many.
const MOST_SAVED: usize = 512;

/// Which earlier position is meant.
#[derive(Clone, Copy)]
pub enum Since {
    /// The one before the last move.
    Move,
    /// The latest that was judged, which is where a look-ahead starts; failing that, as `Move`.
    Lookahead,
}

#[derive(Clone)]
struct Entry {
    moves: usize,
    /// Tells the position from one that a set-up made of it.
    hash: u64,
    /// Whether it was judged while it stood on the board, rather than in hindsight.
    asked: bool,
    judge: Arc<Judge>,
}

/// Judges of positions on the way to the present one, by move number.
#[derive(Default)]
pub struct Saved(Mutex<Vec<Entry>>);

impl Clone for Saved {
    fn clone(&self) -> Saved {
        Saved(Mutex::new(self.entries().clone()))
    }
}

impl fmt::Debug for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} saved judges", self.entries().len())
    }
}

impl Saved {
    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets the positions that an undo has left behind.
    #[inline]
    pub fn keep_until(&mut self, moves: usize) {
        let entries = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        while entries.pop_if(|entry| entry.moves > moves).is_some() {}
    }

    /// The judge of a board that has this history.
    pub fn judge(&self, board: &Board) -> Arc<Judge> {
        self.find_or_add(board, true)
    }

    fn find_or_add(&self, board: &Board, asked: bool) -> Arc<Judge> {
        let (moves, hash) = (board.moves().len(), board.position().situation_hash());
        let mut entries = self.entries();
        if let Ok(place) = entries.binary_search_by_key(&moves, |entry| entry.moves) {
            let entry = &mut entries[place];
            if entry.hash == hash && !entry.judge.spoilt.load(Ordering::Relaxed) {
                entry.asked |= asked;
                return entry.judge.clone();
            }
            entries.remove(place);
        } else if entries.len() == MOST_SAVED {
            entries.remove(0);
        }
        let judge = Arc::new(Judge::new(board.position()));
        let place = entries.partition_point(|entry| entry.moves < moves);
        entries.insert(place, Entry { moves, hash, asked, judge: judge.clone() });
        judge
    }

    /// The judge of an earlier position of a board that has this history, and its move number.
    pub fn earlier(&self, board: &Board, since: Since) -> Option<(usize, Arc<Judge>)> {
        let last = board.moves().len().checked_sub(1)?;
        let judged = self
            .entries()
            .iter()
            .rfind(|entry| entry.asked && entry.moves <= last)
            .map(|entry| entry.moves);
        let moves = judged.filter(|_| matches!(since, Since::Lookahead)).unwrap_or(last);
        let mut before = board.clone();
        while before.moves().len() > moves {
            before.undo();
        }
        Some((moves, self.find_or_add(&before, false)))
    }
}
