//! From a state into a parcel.

use std::cmp::Ordering;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use mlua::{Function, Lua, Table, Value};
use rustc_hash::FxHashMap;

use super::{Item, Node, Parcel, Setting, Suspect, bytecode, lost_assignment};
use crate::job::stop;
use crate::lua::args::describe;
use crate::lua::registry::Registry;
use crate::lua::{library, loaded_modules};

const STANDARD_LIBRARIES: [&str; 10] =
    ["_G", "coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8"];

/// The variable through which a value was reached, to blame if it cannot be copied.
type Via = Option<Rc<str>>;

/// Where each library, and each native value in one, can be found again; by address.
struct Natives {
    modules: usize,
    places: FxHashMap<usize, (String, Option<String>)>,
    /// The tables that every state has and a script may have added to.
    libraries: Vec<(String, Table)>,
}

fn address(value: &Value) -> usize {
    value.to_pointer() as usize
}

fn is_native(value: &Value) -> bool {
    value.is_userdata() || value.as_function().is_some_and(|function| function.info().what == "C")
}

impl Natives {
    /// The index is kept until another module is loaded.
    fn of(lua: &Lua) -> Result<Rc<Self>> {
        let loaded = loaded_modules(lua)?;
        let modules = loaded.pairs::<Value, Value>().count();
        if let Some(natives) =
            lua.app_data_ref::<Rc<Self>>().filter(|natives| natives.modules == modules)
        {
            return Ok(natives.clone());
        }
        let registry = Registry::of(lua);
        let is_ours = |name: &str| {
            STANDARD_LIBRARIES.contains(&name) || registry.modules.iter().any(|m| m.name == name)
        };
        let mut all: Vec<(String, Value)> = loaded.pairs().flatten().collect();
        // Globals come last: `_G.f` may be a script's own name for a function that lives elsewhere.
        all.sort_by_cached_key(|(name, _)| (name == "_G", !is_ours(name), name.clone()));

        let mut natives = Self { modules, places: FxHashMap::default(), libraries: Vec::new() };
        for (module, value) in all {
            let mut fields: Vec<(String, Value)> =
                value.as_table().into_iter().flat_map(Table::pairs).flatten().collect();
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            let is_new =
                |value: &Value| is_native(value) && !natives.places.contains_key(&address(value));
            let is_c_module = is_new(&value)
                || fields.iter().any(|(_, field)| field.is_function() && is_new(field));
            if is_ours(&module) || is_c_module {
                natives.places.insert(address(&value), (module.clone(), None));
                // A script's own globals hold objects too, and those are copied rather than found again.
                let is_own = |field: &Value| {
                    field
                        .as_userdata()
                        .is_some_and(|o| module == "_G" || registry.class_of(o).is_some())
                };
                for (name, field) in
                    fields.into_iter().filter(|(_, field)| is_native(field) && !is_own(field))
                {
                    natives.places.entry(address(&field)).or_insert((module.clone(), Some(name)));
                }
            }
            if let Value::Table(table) = value
                && is_ours(&module)
                && module != "_G"
            {
                natives.libraries.push((module, table));
            }
        }
        let natives = Rc::new(natives);
        lua.set_app_data(natives.clone());
        Ok(natives)
    }
}

struct Packer<'a> {
    lua: &'a Lua,
    parcel: Parcel,
    natives: Option<Rc<Natives>>,
    numbers: FxHashMap<usize, usize>,
    /// The values of the nodes still to fill in. They wait in a Lua table because Rust can hold only so
    /// many references to Lua values at once.
    waiting: Option<Table>,
    queue: VecDeque<(usize, Via)>,
    settings: BTreeSet<(String, Vec<u8>)>,
    /// The functions that will be called directly, whose assignments are certain enough to refuse at once.
    entry_points: Vec<usize>,
}

impl Parcel {
    pub fn pack(lua: &Lua, value: &Value) -> Result<Self> {
        Packer::new(lua, Vec::new()).finish(value)
    }

    /// A list of functions that other threads will call.
    pub fn pack_functions(lua: &Lua, functions: &[Function]) -> Result<Self> {
        let entry_points =
            functions.iter().map(|function| function.to_pointer() as usize).collect();
        Packer::new(lua, entry_points).finish(&Value::Table(lua.create_sequence_from(functions)?))
    }
}

impl<'a> Packer<'a> {
    fn new(lua: &'a Lua, entry_points: Vec<usize>) -> Self {
        let parcel = Parcel {
            root: Item::Nil,
            nodes: Vec::new(),
            settings: Vec::new(),
            suspects: Vec::new(),
        };
        let (numbers, queue, settings) = Default::default();
        Self { lua, parcel, natives: None, numbers, waiting: None, queue, settings, entry_points }
    }

    fn finish(mut self, root: &Value) -> Result<Parcel> {
        self.parcel.root = self.item(root, &None)?;
        while let Some(((number, via), waiting)) = self.queue.pop_front().zip(self.waiting.clone())
        {
            stop::check()?;
            self.parcel.nodes[number] = self.node(number, &waiting.raw_get(number + 1)?, &via)?;
        }
        Ok(self.parcel)
    }

    /// The number of the node for whatever is at `address`, and whether it is new.
    fn number(&mut self, address: usize) -> (usize, bool) {
        let next = self.parcel.nodes.len();
        let number = *self.numbers.entry(address).or_insert(next);
        if number == next {
            self.parcel.nodes.push(Node::Variable(Item::Nil));
        }
        (number, number == next)
    }

    fn item(&mut self, value: &Value, via: &Via) -> Result<Item> {
        if let Some(item) = scalar(value) {
            return Ok(item);
        }
        let (number, is_new) = self.number(address(value));
        if is_new {
            let waiting = self.waiting.take().map_or_else(|| self.lua.create_table(), Ok)?;
            self.waiting.insert(waiting).raw_set(number + 1, value)?;
            self.queue.push_back((number, via.clone()));
        }
        Ok(Item::Node(number))
    }

    fn natives(&mut self) -> Result<Rc<Natives>> {
        let natives = self.natives.take().map_or_else(|| Natives::of(self.lua), Ok)?;
        Ok(self.natives.insert(natives).clone())
    }

    fn node(&mut self, number: usize, value: &Value, via: &Via) -> Result<Node> {
        if let Some((module, field)) = self.natives()?.places.get(&address(value)).cloned() {
            return Ok(Node::Library { module, field });
        }
        let registry = Registry::of(self.lua);
        let carrier =
            value.as_userdata().and_then(|object| registry.class_of(object)?.carrier.as_ref());
        match (value, carrier) {
            (Value::Table(table), _) => self.table(table, via),
            (Value::Function(function), _) if !is_native(value) => self.function(number, function),
            (Value::UserData(object), Some(carrier)) => Ok(Node::Object((carrier.load)(object)?)),
            _ => {
                let what = if value.is_function() {
                    "a native function or iterator".into()
                } else {
                    describe(value)
                };
                Err(match via {
                    Some(name) => {
                        anyhow!("'{name}' holds {what}, which cannot be copied to another thread")
                    }
                    None => anyhow!("{what} cannot be copied to another thread"),
                })
            }
        }
    }

    fn table(&mut self, table: &Table, via: &Via) -> Result<Node> {
        let (mut entries, mut others) = (Vec::new(), Vec::new());
        for pair in table.pairs::<Value, Value>() {
            stop::check()?;
            let (key, value) = pair?;
            match (scalar(&key), scalar(&value)) {
                (Some(key), Some(value)) => entries.push((key, value)),
                (Some(key), None) => others.push(key),
                (None, _) => entries.push((self.item(&key, via)?, self.item(&value, via)?)),
            }
        }
        // Nodes are numbered as they are met, so they must be met in the same order in every run.
        let order = |a: &Item, b: &Item| a.partial_cmp(b).unwrap_or(Ordering::Equal);
        others.sort_unstable_by(order);
        for key in others {
            let value = self.item(&table.raw_get(key.scalar_value(self.lua)?)?, via)?;
            entries.push((key, value));
        }
        entries.sort_unstable_by(|a, b| order(&a.0, &b.0));
        let metatable = self.item(&table.metatable().map_or(Value::Nil, Value::Table), via)?;
        Ok(Node::Table { entries, metatable })
    }

    fn function(&mut self, number: usize, function: &Function) -> Result<Node> {
        let code = function.dump(false);
        let usage = bytecode::usage(&code);
        let debug = library(self.lua, "debug")?;
        let (get, identify): (Function, Function) =
            (debug.get("getupvalue")?, debug.get("upvalueid")?);
        let is_entry_point = self.entry_points.contains(&(function.to_pointer() as usize));
        let globals = self.lua.globals();

        let mut upvalues = Vec::new();
        for (upvalue, index) in usage.upvalues.iter().zip(1..) {
            let (name, value): (String, Value) = get.call((function, index))?;
            let (variable, is_new) = self.number(address(&identify.call((function, index))?));
            if is_new {
                self.parcel.nodes[variable] =
                    Node::Variable(self.item(&value, &Some(name.as_str().into()))?);
            }
            upvalues.push(variable);

            if value.as_table() == Some(&globals) {
                let reaches_any = upvalue.loaded || upvalue.fields_read.contains(&b"_G"[..]);
                for name in if reaches_any { &usage.strings } else { &upvalue.fields_read } {
                    self.setting("_G", &globals, name)?;
                }
                for name in &upvalue.fields_assigned {
                    if is_entry_point {
                        return Err(lost_assignment(String::from_utf8_lossy(name)));
                    }
                    self.parcel.suspects.push(Suspect::Global(name[..].into()));
                }
            } else if upvalue.assigned && is_entry_point {
                return Err(lost_assignment(name));
            } else if upvalue.assigned {
                self.parcel.suspects.push(Suspect::Upvalue { name, function: number, index });
            }
        }
        // A script's own `string.trim` goes with whichever function names it.
        for (module, table) in &self.natives()?.libraries {
            for name in &usage.strings {
                if table
                    .raw_get(self.lua.create_string(name)?)
                    .is_ok_and(|f: Function| f.info().what != "C")
                {
                    self.setting(module, table, name)?;
                }
            }
        }
        Ok(Node::Function { code, digest: usage.digest, upvalues })
    }

    fn setting(&mut self, module: &str, table: &Table, name: &[u8]) -> Result<()> {
        let value: Value = table.raw_get(self.lua.create_string(name)?).context("a global")?;
        if !value.is_nil() && self.settings.insert((module.into(), name.into())) {
            let value = self.item(&value, &Some(String::from_utf8_lossy(name).into()))?;
            self.parcel.settings.push(Setting { module: module.into(), name: name.into(), value });
        }
        Ok(())
    }
}

fn scalar(value: &Value) -> Option<Item> {
    Some(match *value {
        Value::Nil => Item::Nil,
        Value::LightUserData(pointer) if pointer.0.is_null() => Item::Null,
        Value::Boolean(value) => Item::Boolean(value),
        Value::Integer(value) => Item::Integer(value),
        Value::Number(value) => Item::Number(value),
        Value::String(ref text) => Item::String(text.as_bytes()[..].into()),
        _ => return None,
    })
}
