//! Random patterns: rectangles of any density, and the soups that Catagolue gives to its seeds.

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::block::{Block, Place, SetOp};
use super::geometry::{Orientation, Rect};
use super::limit;
use super::rule::Rule;
use super::sheet::Sheet;
use super::universe::Universe;
use crate::base::rng::Rng;
use crate::job::stop;

/// A rectangle that starts at (0, 0), or is centred on a bounded grid.
pub fn random(width: u64, height: u64, density: f64, seed: u64, rule: Rule) -> Result<Universe> {
    let mut sheet = Sheet::default();
    if let Some(rect) = Rect::clipped(0, 0, width.into(), height.into()) {
        let last = Place::of(rect.right, rect.bottom);
        limit::check_blocks((last.x + 1) as u128 * (last.y + 1) as u128)?;
        let mut rng = Rng::new(seed);
        // Each binary digit of the density, from the last, halves the chance or halves its lack.
        let digits = (density * f64::from(1 << 24)).round() as u32;
        let mut row = || match digits {
            0x100_0000.. => u32::MAX,
            _ => (digits.trailing_zeros()..24).fold(0, |row, digit| {
                let coins = (rng.next_u64() >> 32) as u32;
                if digits >> digit & 1 == 1 { row | coins } else { row & coins }
            }),
        };
        for place in Place::covering(rect) {
            stop::check()?;
            let block = Block::from_rows(|_| row())
                .combined(SetOp::Intersection, &Block::mask(place, rect));
            sheet.merge(SetOp::Union, place, &block);
        }
    }
    Universe::from_sheet(centred(sheet, width.into(), height.into(), &rule), rule, 0)
}

/// Moves a box that starts at (0, 0) to the middle of a bounded grid, as Golly does.
pub fn centred(sheet: Sheet, width: i128, height: i128, rule: &Rule) -> Sheet {
    if rule.grid().is_bounded() { sheet.shifted(-(width / 2), -(height / 2)) } else { sheet }
}

/// An orientation, by its number, and then a shift.
type Map = (usize, i128, i128);

const TRANSPOSE: Map = (7, 0, 0);

/// Each symmetry's name, and the maps under which a soup gains its own image, in turn.
const SYMMETRIES: [(&str, &[Map]); 16] = [
    ("C1", &[]),
    ("C2_1", &[(2, 0, 0)]),
    ("C2_2", &[(2, 0, -1)]),
    ("C2_4", &[(2, -1, -1)]),
    ("C4_1", &[(3, 0, 0), (2, 0, 0)]),
    ("C4_4", &[(3, 0, -1), (2, -1, -1)]),
    ("D2_+1", &[(6, 0, 0)]),
    ("D2_+2", &[(6, 0, -1)]),
    ("D2_x", &[TRANSPOSE]),
    ("D4_+1", &[(6, 0, 0), (4, 0, 0)]),
    ("D4_+2", &[(6, 0, 0), (4, -1, 0)]),
    ("D4_+4", &[(6, 0, -1), (4, -1, 0)]),
    ("D4_x1", &[TRANSPOSE, (2, 0, 0)]),
    ("D4_x4", &[TRANSPOSE, (2, -1, -1)]),
    ("D8_1", &[TRANSPOSE, (3, 0, 0), (2, 0, 0)]),
    ("D8_4", &[TRANSPOSE, (3, 0, -1), (2, -1, -1)]),
];

/// One of Catagolue's sixteen symmetries of a square soup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symmetry(usize);

impl Symmetry {
    pub fn all() -> impl Iterator<Item = Symmetry> {
        (0..SYMMETRIES.len()).map(Symmetry)
    }

    pub fn name(self) -> &'static str {
        SYMMETRIES[self.0].0
    }
}

/// The SHA-256 of the seed as 16×16 cells, with their images under the symmetry.
pub fn soup(seed: &[u8], symmetry: Symmetry, rule: Rule) -> Result<Universe> {
    let digest = Sha256::digest(seed);
    let rows = |keep: fn(usize) -> u32| -> Sheet {
        let row = |y: usize| {
            u32::from(u16::from_be_bytes([digest[2 * y], digest[2 * y + 1]]).reverse_bits())
                & keep(y)
        };
        Sheet::from_iter([(
            Place::default(),
            Block::from_rows(|y| if y < 16 { row(y) } else { 0 }),
        )])
    };
    let with_image = |sheet: Sheet, of: &Sheet, (turn, dx, dy): Map| {
        sheet.combined(SetOp::Union, &of.transformed(Orientation::ALL[turn], dx, dy))
    };
    let (name, maps) = SYMMETRIES[symmetry.0];
    let mut sheet =
        if maps.contains(&TRANSPOSE) { rows(|y| u32::MAX << y) } else { rows(|_| u32::MAX) };
    if name.starts_with("D4_x") {
        sheet = with_image(
            sheet,
            &rows(|y| (2 << y) - 1),
            (3, 0, if name == "D4_x4" { -1 } else { 0 }),
        );
    }
    for &map in maps {
        sheet = with_image(sheet.clone(), &sheet, map);
    }
    if symmetry == Symmetry::default() {
        sheet = centred(sheet, 16, 16, &rule);
    }
    Universe::from_sheet(sheet, rule, 0)
}
