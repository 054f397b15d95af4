//! From a parcel into a state.

use anyhow::{Context, Result, bail};
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaString, Table, Value};
use rustc_hash::FxHashMap;

use super::{Item, Node, Parcel, Suspect, lost_assignment};
use crate::job::stop;
use crate::lua::{Callback, library, loaded_modules};

impl Item {
    pub(super) fn scalar_value(&self, lua: &Lua) -> Result<Value> {
        Ok(match *self {
            Self::Nil => Value::Nil,
            Self::Null => Value::NULL,
            Self::Boolean(value) => Value::Boolean(value),
            Self::Integer(value) => Value::Integer(value),
            Self::Number(value) => Value::Number(value),
            Self::String(ref bytes) => Value::String(lua.create_string(bytes)?),
            Self::Node(number) => bail!("node {number} is missing"),
        })
    }

    /// `made` holds the value of node n at n + 1.
    fn value(&self, lua: &Lua, made: &Table) -> Result<Value> {
        match self {
            Self::Node(number) => Ok(made.raw_get(number + 1)?),
            scalar => scalar.scalar_value(lua),
        }
    }
}

/// Copied variables, with the values that they must keep.
pub struct Watch {
    get_upvalue: Function,
    upvalues: Vec<(String, Function, usize, Value)>,
    globals: Vec<(LuaString, Value)>,
}

impl Watch {
    /// Fails if one of the variables has been given another value.
    pub fn check(&self, lua: &Lua) -> Result<()> {
        let same = |a: &Value, b: &Value| {
            a == b || [a, b].iter().all(|v| v.as_number().is_some_and(f64::is_nan))
        };
        for (name, function, index, value) in &self.upvalues {
            if !same(&self.get_upvalue.call::<(Value, Value)>((function, *index))?.1, value) {
                return Err(lost_assignment(name));
            }
        }
        for (name, value) in &self.globals {
            if !same(&lua.globals().raw_get(name)?, value) {
                return Err(lost_assignment(name.display()));
            }
        }
        Ok(())
    }
}

impl Parcel {
    /// Makes a fresh copy of the value. Functions in it see the state's own globals, and those that the
    /// state lacks are supplied.
    pub fn unpack(&self, lua: &Lua) -> Result<Value> {
        if self.nodes.is_empty() {
            return self.root.scalar_value(lua);
        }
        self.root.value(lua, &self.build(lua, false)?)
    }

    /// As [`Self::unpack`], in a new state, whose globals become the ones that were packed.
    pub fn unpack_functions(&self, lua: &Lua) -> Result<(Value, Option<Watch>)> {
        let made = self.build(lua, true)?;
        let get_upvalue: Function = library(lua, "debug")?.get("getupvalue")?;
        let mut watch = Watch { get_upvalue, upvalues: Vec::new(), globals: Vec::new() };
        for suspect in &self.suspects {
            match suspect {
                Suspect::Global(name) => {
                    let name = lua.create_string(name)?;
                    watch.globals.push((name.clone(), lua.globals().raw_get(name)?));
                }
                Suspect::Upvalue { name, function, index } => {
                    let function: Function = made.raw_get(function + 1)?;
                    let (_, value): (Value, Value) = watch.get_upvalue.call((&function, *index))?;
                    watch.upvalues.push((name.clone(), function, *index, value));
                }
            }
        }
        Ok((self.root.value(lua, &made)?, (!self.suspects.is_empty()).then_some(watch)))
    }

    /// Makes every node empty first, and then fills them, so that they can refer to each other.
    fn build(&self, lua: &Lua, replace_globals: bool) -> Result<Table> {
        let made = lua.create_table_with_capacity(self.nodes.len(), 0)?;
        for (node, slot) in self.nodes.iter().zip(1_usize..) {
            stop::check()?;
            made.raw_set(slot, empty(lua, node)?)?;
        }
        let mut first_users = FxHashMap::default();
        for (node, slot) in self.nodes.iter().zip(1_usize..) {
            match node {
                Node::Table { entries, .. } => {
                    let table: Table = made.raw_get(slot)?;
                    for (key, value) in entries {
                        stop::check()?;
                        table.raw_set(key.value(lua, &made)?, value.value(lua, &made)?)?;
                    }
                }
                Node::Function { upvalues, .. } => {
                    let (function, debug): (Function, _) =
                        (made.raw_get(slot)?, library(lua, "debug")?);
                    for (&variable, index) in upvalues.iter().zip(1..) {
                        let &mut (first, first_index) =
                            first_users.entry(variable).or_insert((slot, index));
                        if (first, first_index) != (slot, index) {
                            let first: Function = made.raw_get(first)?;
                            debug.get::<Function>("upvaluejoin")?.call::<()>((
                                &function,
                                index,
                                first,
                                first_index,
                            ))?;
                        } else if let Node::Variable(value) = &self.nodes[variable] {
                            debug.get::<Function>("setupvalue")?.call::<()>((
                                &function,
                                index,
                                value.value(lua, &made)?,
                            ))?;
                        }
                    }
                }
                _ => {}
            }
        }
        // Lua looks for `__gc` when a metatable is set, so they are set once they are complete.
        for (node, slot) in self.nodes.iter().zip(1_usize..) {
            if let Node::Table { metatable: Item::Node(metatable), .. } = node {
                made.raw_get::<Table>(slot)?.set_metatable(made.raw_get(metatable + 1)?)?;
            }
        }
        for setting in &self.settings {
            let (table, name) = (library(lua, &setting.module)?, lua.create_string(&setting.name)?);
            if replace_globals || table.raw_get::<Value>(&name)?.is_nil() {
                table.raw_set(name, setting.value.value(lua, &made)?)?;
            }
        }
        Ok(made)
    }
}

fn empty(lua: &Lua, node: &Node) -> Result<Value> {
    Ok(match node {
        Node::Table { .. } => Value::Table(lua.create_table()?),
        Node::Function { code, .. } => {
            Value::Function(lua.load(&code[..]).set_mode(ChunkMode::Binary).into_function()?)
        }
        Node::Variable(_) => Value::Boolean(false),
        Node::Object(cargo) => cargo.unload(lua)?,
        Node::Library { module, field } => {
            let mut value: Value = loaded_modules(lua)?.raw_get(module.as_str())?;
            if value.is_nil() {
                value = Callback::from(lua.globals().get::<Function>("require")?)
                    .call(lua, module.as_str())?;
            }
            let Some(field) = field else { return Ok(value) };
            let found = value
                .as_table()
                .and_then(|table| table.raw_get::<Option<Value>>(field.as_str()).ok()?);
            found.with_context(|| {
                format!("'{field}' holds a native value, which cannot be copied to another thread")
            })?
        }
    })
}
