//! The scene model: what is to be seen, apart from the world it came from and the place it goes to.
//!
//! There are five kinds of figure. Each can lay itself out in two ways, as characters and as
//! shapes, and every back end is fed by one of the two.

pub mod board;
pub mod cells;
pub mod plot;
pub mod sheet;
pub mod tiles;

use super::picture::drawing::Drawing;
use super::text::{Canvas, Room, Style, width_of, wrap};
use crate::base::text::printable;

/// A layout may be left unfinished when a stop has been requested.
pub trait Figure {
    /// The figure in characters, within the room as far as it can be.
    fn text(&self, room: Room) -> Canvas;

    /// The figure in shapes, at its natural size.
    fn drawing(&self) -> Drawing;
}

/// A figure with the line that describes it.
pub struct Scene {
    pub figure: Box<dyn Figure>,
    pub caption: String,
}

impl Scene {
    pub fn new(figure: impl Figure + 'static, caption: impl Into<String>) -> Self {
        Self { figure: Box::new(figure), caption: caption.into() }
    }

    /// The figure over its caption, as it is printed, without a final line end.
    pub fn to_text(&self, room: Room) -> String {
        let lines = wrap(&one_line(&self.caption), room.columns, width_of);
        let rows = room.rows.saturating_sub(lines.len()).max(1);
        let figure = self.figure.text(Room { rows, ..room });
        figure.above(&Canvas::of_lines(&lines, Style::NONE)).to_text(room.look)
    }
}

/// The space that a figure is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Text(Room),
    Pixels { width: usize, height: usize },
}

/// Where a figure's own grid lies in a layout, so that a click can be traced back to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    /// The top left corner of the grid's first square.
    pub origin: (f32, f32),
    pub pitch: (f32, f32),
}

impl Lattice {
    pub const UNIT: Self = Self { origin: (0.0, 0.0), pitch: (1.0, 1.0) };

    /// The lattice after its layout has been scaled and then moved.
    pub fn placed(self, (left, top): (f32, f32), scale: f32) -> Self {
        Self {
            origin: (left + self.origin.0 * scale, top + self.origin.1 * scale),
            pitch: (self.pitch.0 * scale, self.pitch.1 * scale),
        }
    }

    /// The column and row of the grid at a point of the layout.
    pub fn locate(self, x: f32, y: f32) -> (i64, i64) {
        let index = |at: f32, origin: f32, pitch: f32| ((at - origin) / pitch).floor() as i64;
        (index(x, self.origin.0, self.pitch.0), index(y, self.origin.1, self.pitch.1))
    }
}

/// Any text as one line without control characters, cut where it is longer than any screen or page.
pub fn one_line(text: &str) -> String {
    const LONGEST: usize = 4096;
    printable(&text[..text.floor_char_boundary(LONGEST)]).replace(['\n', '\t'], " ")
}
