//! A point's neighbours packed two bits each, so that all four are asked a question at once.

use crate::go::{Cell, Color, Point};

/// Bit `2 * i` is set for each neighbour `i` that holds `cell`.
#[inline]
pub const fn holding(around: u8, cell: Cell) -> u8 {
    let differs = around ^ (cell as u8 * 0x55);
    !(differs | differs >> 1) & 0x55
}

/// Bit `2 * i` is set for each side `i` that is true.
#[inline(always)]
pub fn mask(sides: [bool; 4]) -> u8 {
    sides.into_iter().rev().fold(0, |mask, side| mask * 4 + u32::from(side)) as u8
}

/// The points `i` for which bit `2 * i` of `mask` is set.
#[inline(always)]
pub fn picked<const N: usize>(points: [Point; N], mut mask: u16) -> impl Iterator<Item = Point> {
    std::iter::from_fn(move || {
        let point = (mask != 0).then(|| points[mask.trailing_zeros() as usize / 2 % N]);
        mask &= mask.wrapping_sub(1);
        point
    })
}

/// Whether the point with this shape round it is an eye of `color`.
#[inline(always)]
pub fn is_eye(shape: u16, color: Color) -> bool {
    /// For each byte of a shape, what it allows: bit 0 or 1 as the sides of Black's or White's eye,
    /// and bit 2 or 3 as the corners.
    const ALLOWS: [u8; 256] = {
        let mut table = [0; 256];
        let mut i = 0;
        while i < 512 {
            let (cells, color) = ((i / 2) as u8, i % 2);
            let enemies =
                holding(cells, if color == 0 { Cell::White } else { Cell::Black }).count_ones();
            let sides = enemies == 0 && holding(cells, Cell::Empty) == 0;
            let corners = enemies + ((holding(cells, Cell::Edge) != 0) as u32) < 2;
            table[i / 2] |= (sides as u8 | (corners as u8) << 2) << color;
            i += 1;
        }
        table
    };
    let [sides, corners] = shape.to_le_bytes().map(|cells| ALLOWS[usize::from(cells)]);
    sides & corners >> 2 & (1 + color as u8) != 0
}
