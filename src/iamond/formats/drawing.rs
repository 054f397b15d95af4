//! Shapes drawn in text: `#` is a cell, `.` is none, and a digit is the half that it names.

use anyhow::Result;

use super::read_code;
use crate::base::source::{Line, Source};
use crate::iamond::grid::{Cell, Part};
use crate::iamond::shape::{MAX_CELLS, MAX_SPAN, Shape};

/// The first character, once shared indentation is dropped, is cell (0, 0). A `/` starts a new row.
pub fn read(source: &Source) -> Result<Shape> {
    read_lines(source, source.lines())
}

pub(super) fn read_lines<'a>(
    source: &Source,
    lines: impl Iterator<Item = Line<'a>> + Clone,
) -> Result<Shape> {
    let is_blank = |line: &Line| line.text.trim().is_empty();
    let indents = lines
        .clone()
        .filter(|line| !is_blank(line))
        .map(|line| line.text.chars().take_while(|c| c.is_whitespace()).count());
    let indent = indents.min().unwrap_or(0);
    let (mut cells, mut y, mut last) = (Vec::new(), 0, 0);
    for line in lines.skip_while(is_blank) {
        let mut x = 0;
        for (c, column) in line.text.trim_end().chars().zip(1..).skip(indent) {
            let error = |cause: String| source.error(line.number, column, cause);
            let part = match c {
                '/' => {
                    (x, y) = (0, y + 1);
                    continue;
                }
                '#' => Part::WHOLE,
                '.' | ' ' => Part::NONE,
                '0'..='9' => read_code(source, line.number, column, c as u32 - '0' as u32)?,
                _ => Err(error(format!("expected #, . or the digit of a half cell, not {c:?}")))?,
            };
            if part != Part::NONE {
                if x >= MAX_SPAN || y >= MAX_SPAN || cells.len() == MAX_CELLS {
                    Err(error(format!(
                        "a shape may have at most {MAX_SPAN} columns and rows, and {MAX_CELLS} cells"
                    )))?;
                }
                cells.push((Cell::new(x, y), part));
            }
            x += 1;
        }
        (y, last) = (y + 1, line.number);
    }
    Ok(Shape::new(cells).map_err(|cause| source.error(last, 0, cause))?)
}

/// The rows of a shape from cell (0, 0). One with negative coordinates is moved to the origin first.
pub fn rows(shape: &Shape) -> Vec<String> {
    let (low, high) = shape.bounds().unwrap_or_default();
    if low.x < 0 || low.y < 0 || high.x.max(high.y) >= MAX_SPAN {
        return rows_in_place(&shape.normalized());
    }
    rows_in_place(shape)
}

fn rows_in_place(shape: &Shape) -> Vec<String> {
    let (_, high) = shape.bounds().unwrap_or_default();
    let mut rows = vec![String::new(); high.y as usize + 1];
    for &(cell, part) in shape.cells() {
        let row = &mut rows[cell.y as usize];
        row.extend(std::iter::repeat_n('.', cell.x as usize - row.len()));
        row.push(if part == Part::WHOLE { '#' } else { char::from(b'0' + part.code()) });
    }
    // Digits alone would read as a `.box`, where they mark the wall, and a blank first row as none.
    rows.iter_mut().filter(|row| !row.contains(['#', '.'])).for_each(|row| row.push('.'));
    rows
}
