//! `life.search`, and its result as a table.

use anyhow::{Context, Result, ensure};
use mlua::{Function, IntoLua, Lua, Table, Value};

use super::convert::{any_rule, limits};
use crate::base::rng::fresh_seed;
use crate::life::analysis::ash::Limits;
use crate::life::rule::Rule;
use crate::life::search::census::{Haul, Search, Sightings};
use crate::life::search::soup::{Symmetry, soup};
use crate::life::universe::Universe;
use crate::lua::{
    Api, Arg, Callback, Callbacks, Options, PackedFunctions, RESUME_FIELD, Ref, Seed, Within,
    library,
};

/// Far beyond the longest-lived and the largest of the soups that are known to settle in Life.
const USUAL_LIMITS: Limits = Limits { generations: 100_000, population: 30_000 };

/// The start of the soups' seeds. An integer stands for its digits.
struct Prefix(String);

impl Arg for Prefix {
    fn read(lua: &Lua, value: Value) -> Result<Prefix> {
        let is_number = value.is_integer() || value.is_number();
        Ok(Prefix(if is_number {
            format!("{}_", i64::read(lua, value)?)
        } else {
            String::read(lua, value)?
        }))
    }
}

fn search(lua: &Lua, options: Options) -> Result<Value> {
    let plan = options.plan()?;
    let seed = match options.get::<Prefix>("seed")? {
        Some(Prefix(seed)) => seed,
        // Another run has to be able to come up with the same soups.
        None if plan.checkpoint.is_some() || plan.shard.count() > 1 => options.require("seed")?,
        None => format!("k_{:012x}_", fresh_seed() >> 16),
    };
    let rule = any_rule(&options)?;
    let (own_soup, symmetry) = match Recipe::read(&options)? {
        Recipe::Catagolue(symmetry) => (None, symmetry),
        Recipe::Own(make) => (Some(make), Symmetry::default()),
    };
    let fingerprint =
        own_soup.as_ref().filter(|_| plan.checkpoint.is_some()).map(|soup| soup.fingerprint(lua));
    let search = Search {
        seed,
        soups: options.require::<Within<0, { i64::MAX }>>("soups")?.0 as u64,
        symmetry,
        // With no rule of the search's, each soup runs in its own.
        own_soups: fingerprint.transpose()?.map(|code| format!("{code} {}", rule.is_some())),
        growth: options.get_or("growth", false)?,
        rule: rule.clone().unwrap_or_default(),
        limits: limits(&options, USUAL_LIMITS)?,
    };
    let on_object = options.get::<Callback>("on_object")?;
    let on_first = |apgcode: &str, seed: &str| match &on_object {
        Some(on_object) => on_object.call_all(lua, (apgcode, seed)).map(drop),
        None => Ok(()),
    };
    let haul = if own_soup.is_some() {
        let packed = Callbacks::new([("soup", own_soup)]).pack(lua, Vec::new())?;
        search.run(&plan, || own_soups(&packed, rule.as_ref()), on_first)?
    } else {
        let soups = || {
            // A rule of its own keeps a thread off the others' reference count.
            let (rule, symmetry) = (search.rule.unshared(), search.symmetry);
            Ok(move |seed: &str| soup(seed.as_bytes(), symmetry, rule.clone()))
        };
        search.run(&plan, soups, on_first)?
    };
    haul_table(lua, haul)
}

/// A worker's way to call the script's `soup`.
fn own_soups(
    packed: &PackedFunctions,
    rule: Option<&Rule>,
) -> Result<impl FnMut(&str) -> Result<Universe> + use<>> {
    let callbacks = packed.open()?;
    let make = callbacks.get("soup").context("there is no function for the soups")?;
    let soups = OwnSoups::new(&callbacks.lua()?, make, rule.map(Rule::unshared))?;
    Ok(move |seed: &str| soups.make(&callbacks.lua()?, seed))
}

/// How the options say that soups are made.
pub enum Recipe {
    Catagolue(Symmetry),
    Own(Callback),
}

impl Recipe {
    pub fn read(options: &Options) -> Result<Recipe> {
        let symmetry = options.get::<Symmetry>("symmetry")?.unwrap_or_default();
        let Some(make) = options.get("soup")? else { return Ok(Recipe::Catagolue(symmetry)) };
        ensure!(symmetry == Symmetry::default(), "a symmetry cannot be applied to your own soups");
        Ok(Recipe::Own(make))
    }
}

/// A script's `soup`, and the rule to give its soups.
pub struct OwnSoups {
    make: Callback,
    reseed: Callback,
    rule: Option<Rule>,
}

impl OwnSoups {
    pub fn new(lua: &Lua, make: Callback, rule: Option<Rule>) -> Result<OwnSoups> {
        let reseed = library(lua, "math")?.get::<Function>("randomseed")?.into();
        Ok(OwnSoups { make, reseed, rule })
    }

    /// Calls it, with `math.random` seeded by the soup's seed.
    pub fn make(&self, lua: &Lua, seed: &str) -> Result<Universe> {
        self.reseed.call::<Value>(lua, Seed::read(lua, seed.into_lua(lua)?)?.0 as i64)?;
        let mut soup = self.make.call::<Ref<Universe>>(lua, seed)?.clone();
        if let Some(rule) = self.rule.as_ref().filter(|&rule| rule != soup.rule()) {
            soup.relabel(rule.clone(), soup.generation())?;
        }
        Ok(soup)
    }
}

fn soup_shapes(_: &Lua, (): ()) -> Result<Vec<String>> {
    Ok(Symmetry::others().map(Symmetry::name).collect())
}

fn haul_table(lua: &Lua, haul: Haul) -> Result<Value> {
    let seeds = |sightings: &Sightings| -> mlua::Result<Table> {
        lua.create_sequence_from(
            sightings.soups.iter().map(|number| format!("{}{number}", haul.seed)),
        )
    };
    let (table, objects, samples) = (lua.create_table()?, lua.create_table()?, lua.create_table()?);
    for (apgcode, sightings) in &haul.objects {
        objects.raw_set(apgcode.as_str(), sightings.count)?;
        samples.raw_set(apgcode.as_str(), seeds(sightings)?)?;
    }
    table.raw_set("soups", haul.soups)?;
    table.raw_set("objects", objects)?;
    table.raw_set("samples", samples)?;
    table.raw_set("unsettled", seeds(&haul.unsettled)?)?;
    table.raw_set("unsettled_count", haul.unsettled.count)?;
    Ok(Value::Table(table))
}

pub fn declare(api: &mut Api) {
    api.record(
        "life.SearchOptions",
        "What a soup search runs, and how.",
        &[
            ("soups: integer", "How many soups."),
            (
                "seed?: string|integer",
                "The soups are those of this seed followed by 0, 1, 2…; by default a new one.",
            ),
            ("symmetry?: string", "One of life.symmetries() or life.soup_shapes(); by default C1."),
            (
                "soup?: fun(seed: string): life.Universe",
                "Makes your own soup from each seed. It is copied to each thread, and math.random \
                 is seeded for it.",
            ),
            (
                "growth?: boolean",
                "Also count what grows linearly, with its ash, and add Catagolue's labels.",
            ),
            ("rule?: string", "By default B3/S23, or the rule of each of your own soups."),
            (
                "limit?: integer",
                "A soup is given up after this many generations; by default 100,000.",
            ),
            ("max_population?: integer", "Or when it has more cells than this; by default 30,000."),
            (
                "on_object?: fun(apgcode: string, soup_seed: string)",
                "Called at each kind's first sighting, in the order of the soups.",
            ),
            ("threads?: integer", "By default, all cores."),
            ("shard?: integer[]|string", "{i, n} runs only every nth soup, from the ith."),
            (
                "checkpoint?: string",
                "A file in which to keep progress, and to go on from, even to more soups.",
            ),
            RESUME_FIELD,
        ],
    );
    api.record(
        "life.Haul",
        "What a soup search found.",
        &[
            ("soups: integer", "How many soups were run."),
            ("objects: table<string, integer>", "How many of each object, by apgcode."),
            (
                "samples: table<string, string[]>",
                "For each apgcode, the seeds of the first ten soups that left it.",
            ),
            (
                "unsettled: string[]",
                "The seeds of the first 10,000 soups that were given up. Their objects are not \
                 counted.",
            ),
            ("unsettled_count: integer", "How many were given up."),
        ],
    );
    api.bind(
        "life.search(options: life.SearchOptions): life.Haul",
        "Runs Catagolue's soups until they settle, and counts what they leave. Nothing is sent \
         anywhere.",
        r#"local haul = life.search { soups = 100, seed = "k_abc" }
           local u = life.soup(haul.samples.xq4_153[1])
           u:stabilize()
           print(u:census().xq4_153 > 0) --> true"#,
        search,
    );
    api.bind(
        "life.soup_shapes(): string[]",
        "Catagolue's other soups, which go where a symmetry does: four oblongs, and the inflated \
         ones, in which each `i` makes every cell into four.",
        r#"print(life.soup_shapes()[1], life.soup_shapes()[5]) --> 8x32  iC1"#,
        soup_shapes,
    );
    api.merges(haul_table);
}
