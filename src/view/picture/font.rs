//! The one typeface, DejaVu Sans, carried in the binary so that pictures are the same everywhere.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

/// The height of a capital, as a fraction of the size.
pub const CAP_HEIGHT: f32 = 0.73;

static FACE: LazyLock<Face> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the bundled font is valid"));

/// Each glyph of a text with its advance. One that the font lacks shows as an empty box.
fn glyphs(text: &str) -> impl Iterator<Item = (GlyphId, f32)> {
    text.chars().map(|c| {
        let glyph = FACE.glyph_index(c).unwrap_or_default();
        (glyph, f32::from(FACE.glyph_hor_advance(glyph).unwrap_or(0)))
    })
}

/// The width of a text at this size.
pub fn width(text: &str, size: f32) -> f32 {
    glyphs(text).map(|(_, advance)| advance).sum::<f32>() * size / f32::from(FACE.units_per_em())
}

/// The outline of a text whose baseline starts at the origin, or `None` if it is blank.
pub fn outline(text: &str, size: f32) -> Option<Path> {
    let scale = size / f32::from(FACE.units_per_em());
    let mut tracer = Tracer { path: PathBuilder::new(), left: 0.0 };
    for (glyph, advance) in glyphs(text) {
        FACE.outline_glyph(glyph, &mut tracer);
        tracer.left += advance;
    }
    tracer.path.finish()?.transform(tiny_skia::Transform::from_scale(scale, -scale))
}

struct Tracer {
    path: PathBuilder,
    left: f32,
}

impl OutlineBuilder for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.left + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.left + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.left + x1, y1, self.left + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.left + x1, y1, self.left + x2, y2, self.left + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
