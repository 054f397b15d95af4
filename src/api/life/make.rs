//! Making universes and rules.

use anyhow::{Context, Result, ensure};
use mlua::{Lua, LuaString, Value, Variadic};

use super::cells::Alive;
use super::convert::{AnyRule, any_rule, change, lookup, rule_by};
use super::search::{OwnSoups, Recipe};
use crate::life::cells::grid::Grid;
use crate::life::library;
use crate::life::rule::Rule;
use crate::life::rule::table::ENTRIES;
use crate::life::search::soup::{self, Symmetry};
use crate::life::universe::Universe;
use crate::lua::{Api, Arg, Callback, New, Obj, Options, Ref, Within, expected};

fn random(_: &Lua, options: Options) -> Result<New<Universe>> {
    let rule = rule_by(&lookup(&options)?, &options)?.unwrap_or_default();
    let side = |key: &str, of_grid: i64| match options.get::<Within<0, { i64::MAX }>>(key)? {
        Some(side) => Ok(side.0 as u64),
        None if of_grid > 0 => Ok(of_grid as u64),
        None => options.require(key),
    };
    let (width, height) = (side("width", rule.grid().width)?, side("height", rule.grid().height)?);
    let density = options.get_or("density", 0.5)?;
    ensure!(
        (0.0..=1.0).contains(&density),
        "density: expected a number from 0 to 1, got {density}"
    );
    Ok(New(Universe::random(width, height, density, options.seed()?, rule)?))
}

fn rule(lua: &Lua, definition: Value) -> Result<String> {
    let mut table = [false; ENTRIES];
    match definition {
        Value::String(_) => return Ok(AnyRule::read(lua, definition)?.0.name().to_owned()),
        Value::Function(function) => {
            let next = Callback::from(function);
            for (i, entry) in table.iter_mut().enumerate() {
                let cells = Variadic::from_iter((0..9).map(|bit| i >> bit & 1));
                *entry = next.call::<Option<Alive>>(lua, cells)?.is_some_and(|alive| alive.0);
            }
        }
        Value::Table(entries) => {
            let first = usize::from(!entries.contains_key(0)?);
            let count = entries.pairs::<Value, Value>().count();
            ensure!(
                count == ENTRIES,
                "expected a table of {ENTRIES} entries, from 0 or from 1, got {count}"
            );
            for (i, entry) in (first..).zip(&mut table) {
                *entry =
                    Alive::read(lua, entries.raw_get(i)?).with_context(|| format!("entry {i}"))?.0;
            }
        }
        other => return Err(expected("a function, a table or a string", &other)),
    }
    Ok(Rule::new(&table, Grid::default()).name().to_owned())
}

fn new(_: &Lua, options: Options) -> Result<New<Universe>> {
    let rule = rule_by(&lookup(&options)?, &options)?.unwrap_or_default();
    if rule.is_plain() {
        return Ok(New(Universe::new(rule)));
    }
    Ok(New(Universe::from_planes(Vec::new(), rule, 0)?))
}

fn pattern(_: &Lua, (name, options): (String, Options)) -> Result<New<Universe>> {
    super::files::read(&library::load(&name)?, &options, false)
}

fn patterns(_: &Lua, (): ()) -> Result<Vec<String>> {
    Ok(library::names())
}

fn soup(lua: &Lua, (seed, options): (LuaString, Options)) -> Result<New<Universe>> {
    let rule = any_rule(&options)?;
    Ok(New(match Recipe::read(&options)? {
        Recipe::Catagolue(symmetry) => {
            soup::soup(&seed.as_bytes(), symmetry, rule.unwrap_or_default())?
        }
        Recipe::Own(make) => OwnSoups::new(lua, make, rule)?.make(lua, &seed.to_str()?)?,
    }))
}

fn symmetries(_: &Lua, (): ()) -> Result<Vec<String>> {
    Ok(Vec::from_iter(Symmetry::all().map(Symmetry::name)))
}

fn clone(_: &Lua, this: Ref<Universe>) -> Result<New<Universe>> {
    Ok(New(this.clone()))
}

fn rule_of(_: &Lua, this: Ref<Universe>) -> Result<String> {
    Ok(this.rule().name().to_owned())
}

fn set_rule(
    _: &Lua,
    (this, name, options): (Obj<Universe>, String, Options),
) -> Result<Obj<Universe>> {
    let mut lookup = lookup(&options)?;
    change(this, |universe| {
        let has_history = universe.rule().without_history().is_some();
        lookup.history = options.get_or("history", has_history)?;
        universe.relabel(Rule::find(&name, &lookup)?, universe.generation())
    })
}

pub fn declare(api: &mut Api) {
    api.record(
        "life.RuleOptions",
        "Which rule a universe has.",
        &[
            ("rule?: string", "A rule string, or the name of a rule file. It overrides a file's."),
            ("rules?: string", "Another folder to look for rule files in."),
            ("history?: boolean", "True keeps the seven states of a rule such as LifeHistory."),
        ],
    );
    api.bind(
        "life.new(options?: life.RuleOptions): life.Universe",
        "An empty universe. The rule is B3/S23 unless given; one such as B3/S23:T64,64 makes a \
         torus.",
        r#"print(life.new({ rule = "b36s23" }):rule()) --> B36/S23"#,
        new,
    );
    api.bind(
        "life.pattern(name: string, options?: life.RuleOptions): life.Universe",
        "A pattern from the library, with its corner at (0, 0). Any name that gridlab prints will \
         do, in any spelling.",
        r#"print(life.pattern("acorn"):population()) --> 7"#,
        pattern,
    );
    api.bind(
        "life.patterns(): string[]",
        "The names in the library, sorted.",
        r#"print(life.patterns()[1]) --> acorn"#,
        patterns,
    );
    api.bind(
        "life.random(options: {width?: integer, height?: integer, density?: number, seed?: \
         integer|string, rule?: string, rules?: string, history?: boolean}): life.Universe",
        "A random rectangle from (0, 0), half alive unless `density` says otherwise. On a bounded \
         grid it is centred, and by default fills it.",
        r#"print(life.random({ width = 20, height = 10, density = 1 }):population()) --> 200"#,
        random,
    );
    api.bind(
        "life.soup(seed: string, options?: {symmetry?: string, rule?: string, soup?: function}): \
         life.Universe",
        "The 16x16 soup that Catagolue gives to a seed, in C1, another of life.symmetries() or one \
         of life.soup_shapes(). With `soup`, the one that your function makes of that seed in a \
         search; that seeds math.random anew.",
        r#"print(life.soup("k_abc123", { symmetry = "D4_+4" }):population() % 4) --> 0"#,
        soup,
    );
    api.bind(
        "life.symmetries(): string[]",
        "The sixteen symmetries of a soup.",
        r#"print(#life.symmetries()) --> 16"#,
        symmetries,
    );
    api.bind(
        "life.rule(definition: function|table|string): string",
        "A rule's canonical string. A function is given the nine cells, each 0 or 1, in reading \
         order. A table has 512 entries, by the number whose bits 0 to 8 are those cells. Each \
         answer is a boolean, 0 or 1.",
        r#"print(life.rule(function(nw, n, ne, w, c, e, sw, s, se)
             local around = nw + n + ne + w + e + sw + s + se
             return around == 3 or around + c == 3
           end)) --> B3/S23"#,
        rule,
    );
    api.bind(
        "life.Universe:clone(): life.Universe",
        "A copy that changes on its own.",
        r#"local u = life.pattern("glider")
           print(u:clone():step(4) == u) --> false"#,
        clone,
    );
    api.bind(
        "life.Universe:rule(): string",
        "The rule, in its canonical spelling.",
        r#"print(life.new():rule()) --> B3/S23"#,
        rule_of,
    );
    api.bind(
        "life.Universe:set_rule(rule: string, options?: {rules?: string, history?: boolean}): \
         life.Universe",
        "Changes the rule. The cells wrap onto a torus, and it is an error if they do not fit a \
         bounded grid, or if the rule lacks one of their states.",
        r#"print(life.pattern("block"):set_rule("B2/S"):step():population()) --> 8"#,
        set_rule,
    );
}
