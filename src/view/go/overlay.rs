//! What the engine knows of a position, painted over its stones.

use anyhow::Result;

use crate::go::Board;
use crate::view::color::{self, Rgb};
use crate::view::scene::board::Spot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Liberties,
    Armies,
    Aliveness,
    Ownership,
}

impl Overlay {
    pub const ALL: [Self; 4] = [Self::Liberties, Self::Armies, Self::Aliveness, Self::Ownership];

    pub fn name(self) -> &'static str {
        ["liberties", "armies", "aliveness", "ownership"][self as usize]
    }

    /// How to read it.
    pub fn legend(self) -> &'static str {
        match self {
            Self::Liberties => "Liberties: red in atari, yellow with two.",
            Self::Armies => "Armies: a letter and a colour for each.",
            Self::Aliveness => {
                "Aliveness: 1-7 alive (blue), 8-15 unsettled (yellow), 16-19 weak (pink), 20-25 dead (red)."
            }
            Self::Ownership => "Ownership: who ends up with each point.",
        }
    }

    /// Paints the spots of a board, which are in reading order.
    pub(super) fn paint(self, board: &Board, spots: &mut [Spot]) -> Result<()> {
        let [blue, pink, red, yellow]: [Rgb; 4] = [4, 3, 5, 6].map(color::nth);
        let groups = board.groups();
        for (point, spot) in board.grid().points().zip(spots) {
            let Some(group) = groups.at(point) else { continue };
            let liberties = groups.liberties(group).len();
            spot.label = Some(liberties.to_string());
            spot.tint = [red, yellow].get(liberties - 1).copied();
        }
        Ok(())
    }
}
