//! What compiled code calls for the rarer operations on numbers and strings.
//!
//! Floats pass as their bits. All are for compiled code alone, which passes live values.

use std::cmp::Ordering;

use arrayvec::ArrayVec;

use super::context::Context;
use super::local_table::exact_integer;
use super::tables::FAILED;
use crate::lua::raw::label::Label;
use crate::lua::raw::layout::{Scalar, Slot, Table, Userdata, tag};
use crate::lua::raw::word::Word;

/// A function of floats that Lua leaves to C's library, as Rust does.
#[derive(Clone, Copy, PartialEq, Debug)]
#[repr(u64)]
pub enum FloatFunction {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Exp,
    NaturalLog,
    Log,
    Power,
    /// The remainder of `math.fmod`, which has the sign of the dividend.
    Remainder,
    /// The remainder of `%`, which has the sign of the divisor.
    Modulo,
}

pub extern "C" fn float_function(function: FloatFunction, a: u64, b: u64) -> u64 {
    let (a, b) = (f64::from_bits(a), f64::from_bits(b));
    let result = match function {
        FloatFunction::Sin => a.sin(),
        FloatFunction::Cos => a.cos(),
        FloatFunction::Tan => a.tan(),
        FloatFunction::Asin => a.asin(),
        FloatFunction::Acos => a.acos(),
        FloatFunction::Atan => a.atan2(b),
        FloatFunction::Exp => a.exp(),
        FloatFunction::NaturalLog => a.ln(),
        // On Windows, Lua keeps to C89, which has no `log2`.
        FloatFunction::Log if b == 2.0 && !cfg!(windows) => a.log2(),
        FloatFunction::Log if b == 10.0 => a.log10(),
        FloatFunction::Log => a.ln() / b.ln(),
        FloatFunction::Power if b == 2.0 => a * a,
        FloatFunction::Power => a.powf(b),
        FloatFunction::Remainder => a % b,
        FloatFunction::Modulo => match a % b {
            rest if (rest > 0.0 && b < 0.0) || (rest < 0.0 && b > 0.0) => rest + b,
            rest => rest,
        },
    };
    result.to_bits()
}

/// A float that orders against any other as the integer does against `other`. Converting a large
/// integer rounds it, so a tie is settled among the integers.
pub extern "C" fn comparable_float(integer: i64, other: u64) -> u64 {
    let (rounded, other) = (integer as f64, f64::from_bits(other));
    if rounded != other {
        return rounded.to_bits();
    }
    let result = match exact_integer(other).map_or(Ordering::Less, |other| integer.cmp(&other)) {
        Ordering::Less => rounded.next_down(),
        Ordering::Equal => rounded,
        Ordering::Greater => rounded.next_up(),
    };
    result.to_bits()
}

/// 2 if two values are equal, 1 if they are not.
pub unsafe extern "C" fn equal(a_tag: u64, a: u64, b_tag: u64, b: u64) -> u64 {
    let (a, b) = (Slot { bits: a, tag: a_tag as u8 }, Slot { bits: b, tag: b_tag as u8 });
    let float = |slot: Slot| f64::from_bits(slot.bits);
    // SAFETY: the tags say which kinds of live object these are.
    let is_equal = unsafe {
        match (a.tag, b.tag) {
            (tag::FLOAT, tag::FLOAT) => float(a) == float(b),
            (tag::INTEGER, tag::FLOAT) => exact_integer(float(b)) == Some(a.bits as i64),
            (tag::FLOAT, tag::INTEGER) => exact_integer(float(a)) == Some(b.bits as i64),
            (tag::LOCAL_FUNCTION, tag::LOCAL_FUNCTION) => return FAILED,
            _ if a == b => true,
            (tag::TABLE | tag::LOCAL_TABLE, tag::TABLE | tag::LOCAL_TABLE) => {
                let has_metatable = |slot: Slot| {
                    slot.tag == tag::TABLE && !(*slot.pointer::<Table>()).metatable.is_null()
                };
                if has_metatable(a) || has_metatable(b) {
                    return FAILED;
                }
                false
            }
            (tag::USERDATA, tag::USERDATA | tag::PART)
            | (tag::PART, tag::USERDATA)
            | (tag::LONG_STRING, tag::LONG_STRING) => return FAILED,
            _ => false,
        }
    };
    1 + u64::from(is_equal)
}

fn string_of(context: &mut Context, bytes: &[u8]) -> u64 {
    Word::new(bytes).map_or(FAILED, |word| context.words.slot(word).bits)
}

/// The address of the string that a label spells.
pub extern "C" fn spell(context: &mut Context, label: u64) -> u64 {
    Label::from_bits(label).map_or(FAILED, |label| context.words.label_address(label))
}

/// The address of the string that joins the first `count` slots, which hold integers and strings.
pub unsafe extern "C" fn concatenate(context: &mut Context, count: u64) -> u64 {
    let mut bytes = ArrayVec::<u8, { Word::MAX_BYTES }>::new();
    for slot in &context.slots[..count as usize] {
        // SAFETY: compiled code has put live values in the slots.
        let added = match unsafe { slot.scalar() } {
            Scalar::Text(text) => bytes.try_extend_from_slice(text),
            Scalar::Integer(number) => {
                bytes.try_extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
            }
            Scalar::Label(label) => bytes.try_extend_from_slice(label.word().bytes()),
            _ => return FAILED,
        };
        if added.is_err() {
            return FAILED;
        }
    }
    string_of(context, &bytes)
}

/// The address of the string that `string.sub` gives for a short string.
pub unsafe extern "C" fn substring(
    context: &mut Context,
    string: u64,
    first: i64,
    last: i64,
) -> u64 {
    // SAFETY: compiled code has checked the tag.
    let Scalar::Text(text) = (unsafe { Slot { bits: string, tag: tag::SHORT_STRING }.scalar() })
    else {
        return FAILED;
    };
    let length = text.len() as i64;
    let from_start = |position: i64| if position < 0 { length + position + 1 } else { position };
    let (first, last) = (from_start(first).max(1), from_start(last).min(length));
    string_of(context, if first > last { &[] } else { &text[first as usize - 1..last as usize] })
}

/// Draws from the generator of `math.random`, which is xoshiro256** in the userdata `generator`. It
/// leaves in the first slot a number from 0 to `range`, by drawing again while the bits are too large.
pub unsafe extern "C" fn random(context: &mut Context, generator: u64, range: u64) -> u64 {
    let userdata = Slot { bits: generator, tag: tag::USERDATA }.pointer::<Userdata>();
    // SAFETY: the userdata has no user values, and holds the four words of the generator.
    let state = unsafe {
        let state = (&raw mut (*userdata).contents).cast::<[u64; 4]>();
        if context.journal.save_bytes(state.cast(), size_of::<[u64; 4]>()).is_none() {
            return FAILED;
        }
        &mut *state
    };
    let mask = u64::MAX.checked_shr(range.leading_zeros()).unwrap_or(0);
    loop {
        let [a, b, c, d] = *state;
        *state = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17), (d ^ b).rotate_left(45)];
        let drawn = b.wrapping_mul(5).rotate_left(7).wrapping_mul(9) & mask;
        if drawn <= range {
            context.slots[0] = Slot::integer(drawn as i64);
            return 1;
        }
    }
}
