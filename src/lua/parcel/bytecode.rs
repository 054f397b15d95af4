//! Finding out from a function's bytecode which variables it uses.
//!
//! Lua can list a function's upvalues, but not the globals it names or the variables it assigns. The
//! layout read here is that of `string.dump` in Lua 5.4, and the input always comes from our own Lua.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

const HEADER_BYTES: usize = 31;
const GET_UPVALUE: u32 = 9;
const SET_UPVALUE: u32 = 10;
const GET_UPVALUE_FIELD: u32 = 11;
const SET_UPVALUE_FIELD: u32 = 15;

type Name = Vec<u8>;

/// What a function, with those defined inside it, does with one of its upvalues.
#[derive(Clone, Default)]
pub struct Use {
    pub assigned: bool,
    /// It is loaded whole, so any of its fields may be reached.
    pub loaded: bool,
    pub fields_read: BTreeSet<Name>,
    pub fields_assigned: BTreeSet<Name>,
}

pub struct Usage {
    pub upvalues: Vec<Use>,
    /// Every string constant, and so every name of a field or a method.
    pub strings: BTreeSet<Name>,
    /// Of the instructions and constants alone: not of names, lines or comments.
    pub digest: [u8; 32],
}

struct Reader<'a> {
    rest: &'a [u8],
    upvalues: Vec<Use>,
    strings: BTreeSet<Name>,
    hasher: Sha256,
}

pub fn usage(dump: &[u8]) -> Usage {
    let count = usize::from(dump[HEADER_BYTES]);
    let mut reader = Reader {
        rest: &dump[HEADER_BYTES + 1..],
        upvalues: vec![Use::default(); count],
        strings: BTreeSet::new(),
        hasher: Sha256::new(),
    };
    reader.function(None);
    Usage {
        upvalues: reader.upvalues,
        strings: reader.strings,
        digest: reader.hasher.finalize().into(),
    }
}

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> &'a [u8] {
        self.rest.split_off(..count).expect("a whole dump")
    }

    fn number(&mut self) -> usize {
        let last = self.rest.iter().position(|byte| byte & 0x80 != 0).expect("a whole dump");
        self.bytes(last + 1).iter().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f))
    }

    fn string(&mut self) -> &'a [u8] {
        let size = self.number();
        self.bytes(size.saturating_sub(1))
    }

    fn array(&mut self, item_bytes: usize) -> &'a [u8] {
        let count = self.number();
        self.bytes(count * item_bytes)
    }

    /// Returns the constant's bytes if it is a string.
    fn constant(&mut self) -> &'a [u8] {
        match self.bytes(1)[0] {
            0x04 | 0x14 => return self.string(),
            0x03 | 0x13 => _ = self.bytes(8),
            _ => {}
        }
        &[]
    }

    /// `outer` says, for each upvalue of the enclosing function, which of the outermost one's it is.
    fn function(&mut self, outer: Option<&[Option<usize>]>) {
        self.string();
        self.number();
        self.number();
        let start = self.rest;
        self.bytes(3);
        let code = self.array(4);
        let constants: Vec<_> = (0..self.number()).map(|_| self.constant()).collect();
        let origins = self.array(3).chunks(3).enumerate().map(|(index, upvalue)| {
            match (outer, upvalue[0] != 0) {
                (None, _) => Some(index),
                (Some(_), true) => None,
                (Some(outer), false) => outer[usize::from(upvalue[1])],
            }
        });
        let origins: Vec<_> = origins.collect();
        self.hasher.update(&start[..start.len() - self.rest.len()]);
        self.strings.extend(constants.iter().map(|constant| constant.to_vec()));

        for &word in code.as_chunks().0 {
            let word = u32::from_ne_bytes(word);
            let [a, b, c] = [7, 16, 24].map(|shift| (word >> shift & 0xff) as usize);
            let opcode = word & 0x7f;
            let origin = match opcode {
                GET_UPVALUE | SET_UPVALUE | GET_UPVALUE_FIELD => origins[b],
                SET_UPVALUE_FIELD => origins[a],
                _ => None,
            };
            let Some(upvalue) = origin.map(|origin| &mut self.upvalues[origin]) else { continue };
            match opcode {
                GET_UPVALUE => upvalue.loaded = true,
                SET_UPVALUE => upvalue.assigned = true,
                GET_UPVALUE_FIELD => _ = upvalue.fields_read.insert(constants[c].to_vec()),
                _ => _ = upvalue.fields_assigned.insert(constants[b].to_vec()),
            }
        }
        for _ in 0..self.number() {
            self.function(Some(&origins));
        }
        self.skip_debug_information();
    }

    fn skip_debug_information(&mut self) {
        self.array(1);
        for _ in 0..self.number() * 2 {
            self.number();
        }
        for _ in 0..self.number() {
            self.string();
            self.number();
            self.number();
        }
        for _ in 0..self.number() {
            self.string();
        }
    }
}
