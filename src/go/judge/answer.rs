//! What a search says when it is asked for a move.

use crate::go::board::Point;

/// Why an answer is less than certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It holds only if the asker wins a ko.
    Ko,
    /// The budget ran out first.
    Unsure,
}

impl Doubt {
    pub fn name(self) -> &'static str {
        match self {
            Doubt::Ko => "ko",
            Doubt::Unsure => "unsure",
        }
    }
}

/// The answer to "which move does this?".
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub point: Option<Point>,
    pub doubt: Option<Doubt>,
    /// That move and the play expected after it; empty if no move works.
    pub line: Vec<Point>,
}

impl Answer {
    pub(super) fn unsure(self) -> Answer {
        Answer { doubt: Some(Doubt::Unsure), ..self }
    }

    pub(super) fn works_outright(&self) -> bool {
        self.point.is_some() && self.doubt.is_none()
    }
}
