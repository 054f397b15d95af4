//! Plaintext (`.cells`), and drawings in scripts: a character for each cell, and `!` comments.

use std::io::Write;

use anyhow::{Result, bail, ensure};

use super::{Builder, Fact, Header, comment_text, write_comments};
use crate::base::source::{Line, Source};
use crate::job::stop;
use crate::life::geometry::coordinate;
use crate::life::{Run, Universe};

/// The largest bounding box that is drawn, which is as much as can be read back.
const LARGEST_AREA: i128 = 1 << 27;

fn state(symbol: char) -> Option<bool> {
    match symbol {
        'O' | 'o' | '*' | 'X' | 'x' | '#' => Some(true),
        '.' | ' ' => Some(false),
        _ => None,
    }
}

pub fn is_row(line: &str) -> bool {
    line.chars().all(|symbol| state(symbol).is_some())
}

/// Whether a line is mostly letters that stand for no cell, and so is no row with a slip in it.
fn is_prose(line: &str) -> bool {
    let letters =
        line.chars().filter(|&c| c.is_alphabetic() && state(c).is_none() && c != 'b').count();
    letters >= 3 && 2 * letters > line.chars().filter(|c| !c.is_whitespace()).count()
}

/// Adds a row of cells that starts at (x, y), once `indent` characters are dropped from its line.
pub fn read_row(
    source: &Source,
    line: Line,
    indent: usize,
    (x, y): (i128, i128),
    sheet: &mut Builder,
) -> Result<()> {
    stop::check()?;
    for (i, symbol) in line.text.trim_end().chars().skip(indent).enumerate() {
        let mut add = || match state(symbol) {
            Some(true) => sheet.add_run(
                coordinate(x + i as i128)?,
                coordinate(x + i as i128)?,
                coordinate(y)?,
            ),
            Some(false) => Ok(()),
            None => bail!("expected . for a dead cell, or O or * for a live one"),
        };
        add().map_err(|cause| source.error(line.number, indent + i + 1, cause))?;
    }
    Ok(())
}

pub fn indentation(line: Line) -> usize {
    line.text.chars().take_while(|symbol| symbol.is_whitespace()).count()
}

pub fn read(source: &Source, header: &mut Header) -> Result<Universe> {
    // `#` is a cell only in a drawing that has no other live cells.
    let draws_hashes =
        source.lines().all(|line| line.text.trim().chars().all(|symbol| ".# ".contains(symbol)));
    let is_comment = |text: &str| text.starts_with('!') || text.starts_with('#') && !draws_hashes;
    let is_drawn = |line: &Line| !line.text.trim().is_empty() && !is_comment(line.text.trim());
    let first_comment =
        source.lines().find(|line| line.text.trim().starts_with('!')).map_or(0, |line| line.number);
    let first_row = source.lines().find(|line| is_drawn(line) && is_row(line.text.trim()));
    let first_row = first_row.map_or(0, |line| line.number);
    let is_title = |line: &Line| {
        line.number < first_comment && !is_row(line.text.trim())
            || line.number < first_row && is_prose(line.text)
    };
    let rows = source.lines().filter(|line| is_drawn(line) && !is_title(line));
    let indent = rows.map(indentation).min().unwrap_or(0);

    let (mut sheet, mut row) = (Builder::default(), 0);
    for line in source.lines() {
        let text = line.text.trim();
        if is_comment(text) && row == 0 {
            header.fact_or_comment(
                source,
                line,
                text.strip_prefix('!').unwrap_or_else(|| comment_text(text)),
            )?;
        } else if is_comment(text) {
            header.comment(source, line, &text[1..])?;
        } else if is_title(&line) {
            header.comment(source, line, text)?;
        } else if row > 0 || is_drawn(&line) {
            let (x, y) = header.position.unwrap_or_default();
            read_row(source, line, indent, (x.into(), i128::from(y) + row), &mut sheet)?;
            row += 1;
        }
    }
    header.place(sheet.finish()?, None)
}

pub fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    write_comments(
        universe,
        "!",
        &[Fact::Name, Fact::Rule, Fact::Generation, Fact::Position],
        out,
    )?;
    let Some(bounds) = universe.bounds() else { return Ok(writeln!(out, ".")?) };
    ensure!(
        bounds.width().saturating_mul(bounds.height()) <= LARGEST_AREA,
        "the pattern, {}x{}, is too large for plaintext; save it as .rle or .mc",
        bounds.width(),
        bounds.height()
    );
    let mut runs = universe.runs();
    let mut next = runs.next()?;
    for row in bounds.top..=bounds.bottom {
        let mut line = vec![b'.'; bounds.width() as usize];
        while let Some(Run { left, right, .. }) = next.filter(|run| run.y == row) {
            line[(left - bounds.left) as usize..=(right - bounds.left) as usize].fill(b'O');
            next = runs.next()?;
        }
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
