//! Lua values outside any state, on their way to another thread or into a checkpoint.
//!
//! A parcel is a flat list of nodes that refer to each other by number, so shared tables stay shared,
//! cycles are ordinary, and no depth of nesting needs recursion. A function travels as its bytecode,
//! its upvalues and the globals that it names. What every state has already travels by name.

mod bytecode;
mod pack;
mod stored;
mod unpack;

pub use unpack::Watch;

use super::object::Cargo;

type Bytes = Box<[u8]>;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Item {
    Nil,
    Null,
    Boolean(bool),
    Integer(i64),
    Number(f64),
    String(Bytes),
    Node(usize),
}

enum Node {
    /// The entries are in the order of their keys, so that equal tables make equal parcels.
    Table {
        entries: Vec<(Item, Item)>,
        metatable: Item,
    },
    Function {
        code: Vec<u8>,
        digest: [u8; 32],
        upvalues: Vec<usize>,
    },
    /// A variable that functions share as an upvalue.
    Variable(Item),
    Object(Box<dyn Cargo>),
    /// A loaded module, or a field of one, such as `string.format`.
    Library {
        module: String,
        field: Option<String>,
    },
}

/// A value that a script has put in a library table. For a global, the library is `_G`.
struct Setting {
    module: String,
    name: Bytes,
    value: Item,
}

/// A copied variable that some function has the code to assign.
enum Suspect {
    Global(Bytes),
    Upvalue { name: String, function: usize, index: usize },
}

pub struct Parcel {
    root: Item,
    nodes: Vec<Node>,
    settings: Vec<Setting>,
    suspects: Vec<Suspect>,
}

fn lost_assignment(name: impl std::fmt::Display) -> anyhow::Error {
    anyhow::anyhow!(
        "the function assigns to '{name}', but each thread has only a copy of it, so the value would be lost; \
         return the value instead, or make '{name}' local to the function"
    )
}
