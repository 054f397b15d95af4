//! A parcel as JSON: the form that results have in a checkpoint, and the digest that names a job.
//!
//! Booleans, integers and UTF-8 strings stand for themselves. `{"float": "0.5"}`, `{"bytes": base64}`,
//! `{"null": true}` and `{"node": n}` are the other items. A parcel with nodes is the array of its root
//! and its nodes, each `{"list": […], "pairs": [[key, value], …], "metatable": item}` with empty parts
//! left out, or `{"class": name, "object": …}`.

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value as Json, json};

use super::{Item, Node, Parcel};
use crate::job::checkpoint::digest;
use crate::lua::registry::Registry;

/// Keys that say how a job runs and not what it computes. Scripts keep them beside their other options,
/// and every shard must still be the same job.
const JOB_SETTINGS: [&[u8]; 4] = [b"threads", b"shard", b"checkpoint", b"job"];

impl Item {
    fn to_json(&self) -> Json {
        match self {
            Self::Nil => Json::Null,
            Self::Null => json!({ "null": true }),
            Self::Boolean(value) => json!(value),
            Self::Integer(value) => json!(value),
            Self::Number(value) => json!({ "float": format!("{value:?}") }),
            Self::String(bytes) => match str::from_utf8(bytes) {
                Ok(text) => json!(text),
                Err(_) => json!({ "bytes": BASE64_STANDARD.encode(bytes) }),
            },
            Self::Node(number) => json!({ "node": number }),
        }
    }

    fn from_json(json: &Json, nodes: usize) -> Option<Self> {
        Some(match json {
            Json::Null => Self::Nil,
            Json::Bool(value) => Self::Boolean(*value),
            Json::Number(value) => Self::Integer(value.as_i64()?),
            Json::String(text) => Self::String(text.as_bytes().into()),
            Json::Array(_) => return None,
            Json::Object(fields) => {
                match fields.iter().next().map(|(tag, value)| (tag.as_str(), value))? {
                    ("null", _) => Self::Null,
                    ("float", text) => Self::Number(text.as_str()?.parse().ok()?),
                    ("bytes", text) => {
                        Self::String(BASE64_STANDARD.decode(text.as_str()?).ok()?.into())
                    }
                    ("node", number) => {
                        Self::Node(usize::try_from(number.as_u64()?).ok().filter(|&n| n < nodes)?)
                    }
                    _ => return None,
                }
            }
        })
    }
}

impl Parcel {
    pub fn to_json(&self) -> Result<Json> {
        if self.nodes.is_empty() {
            return Ok(self.root.to_json());
        }
        let nodes = self.nodes.iter().map(|node| match node {
            Node::Table { entries, metatable } => Ok(table_to_json(entries, metatable)),
            Node::Object(cargo) => Ok(json!({ "class": cargo.class(), "object": cargo.store()? })),
            _ => bail!("a function or a library cannot be stored in a checkpoint"),
        });
        std::iter::once(Ok(self.root.to_json())).chain(nodes).collect()
    }

    pub fn from_json(registry: &Registry, json: Json) -> Result<Self> {
        let (root, nodes) = match json {
            Json::Array(mut all) if !all.is_empty() => (all.remove(0), all),
            root => (root, Vec::new()),
        };
        let count = nodes.len();
        let node = |mut json: Json| {
            let Some(name) = json["class"].as_str() else {
                return table_from_json(&json, count).context("a stored table is damaged");
            };
            let class = registry.classes.iter().find(|class| class.name == name);
            let carrier = class
                .and_then(|class| class.carrier.as_ref())
                .with_context(|| format!("unknown class {name}"))?;
            Ok(Node::Object((carrier.restore)(json["object"].take())?))
        };
        let nodes = nodes.into_iter().map(node).collect::<Result<Vec<_>>>()?;
        let root = Item::from_json(&root, count).context("a stored value is damaged")?;
        Ok(Self { root, nodes, settings: Vec::new(), suspects: Vec::new() })
    }

    /// A digest that is the same in every run for the same code and data.
    pub fn fingerprint(&self) -> Result<String> {
        // Nodes are numbered afresh, because those that are left out would shift the others.
        let (mut order, mut numbers) = (Vec::new(), vec![None; self.nodes.len()]);
        let mut renumber = |item: &Item, order: &mut Vec<usize>| match *item {
            Item::Node(node) => Item::Node(*numbers[node].get_or_insert_with(|| {
                order.push(node);
                order.len() - 1
            })),
            ref scalar => scalar.clone(),
        };
        let mut parts = vec![renumber(&self.root, &mut order).to_json()];
        // The script's own command line holds the settings of the job as well.
        for setting in
            self.settings.iter().filter(|s| !JOB_SETTINGS.contains(&&*s.name) && *s.name != *b"arg")
        {
            let name = Item::String(setting.name.clone());
            parts.push(json!([
                setting.module,
                name.to_json(),
                renumber(&setting.value, &mut order).to_json()
            ]));
        }
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            let mut item = |item: &Item| renumber(item, &mut order);
            parts.push(match &self.nodes[node] {
                Node::Table { entries, metatable } => {
                    let kept = entries.iter().filter(
                        |(key, _)| !matches!(key, Item::String(k) if JOB_SETTINGS.contains(&&**k)),
                    );
                    let kept: Vec<_> = kept.map(|(key, value)| (item(key), item(value))).collect();
                    table_to_json(&kept, &item(metatable))
                }
                Node::Function { digest, upvalues, .. } => {
                    json!([
                        digest,
                        upvalues
                            .iter()
                            .map(|&node| item(&Item::Node(node)).to_json())
                            .collect::<Json>()
                    ])
                }
                Node::Variable(value) => item(value).to_json(),
                Node::Object(cargo) => json!([cargo.class(), cargo.store()?]),
                Node::Library { module, field } => json!([module, field]),
            });
        }
        Ok(digest(&serde_json::to_vec(&parts)?))
    }
}

fn table_to_json(entries: &[(Item, Item)], metatable: &Item) -> Json {
    let (mut list, mut pairs) = (Vec::new(), Vec::new());
    for (key, value) in entries {
        if *key == Item::Integer(list.len() as i64 + 1) {
            list.push(value.to_json());
        } else {
            pairs.push(json!([key.to_json(), value.to_json()]));
        }
    }
    let parts = [
        ("list", Json::Array(list)),
        ("pairs", Json::Array(pairs)),
        ("metatable", metatable.to_json()),
    ];
    let parts = parts.into_iter().filter(|(_, part)| !part.is_null() && *part != json!([]));
    Json::Object(parts.map(|(name, part)| (name.to_owned(), part)).collect::<Map<_, _>>())
}

fn table_from_json(json: &Json, nodes: usize) -> Option<Node> {
    let item = |json| Item::from_json(json, nodes);
    let part = |name| json[name].as_array().into_iter().flatten();
    let list =
        part("list").zip(1..).map(|(value, index)| Some((Item::Integer(index), item(value)?)));
    let pairs = part("pairs").map(|pair| item(&pair[0]).zip(item(&pair[1])));
    Some(Node::Table {
        entries: list.chain(pairs).collect::<Option<_>>()?,
        metatable: item(&json["metatable"])?,
    })
}
