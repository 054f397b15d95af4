use super::*;
use crate::iamond::Shape;

pub fn drawn(rows: &str) -> Shape {
    drawing::read(&Source::new("text", rows)).unwrap()
}
