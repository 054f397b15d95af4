//! An SGF tree with no meaning attached: nodes in an arena, each with its properties in order.
//!
//! Nodes link by number, so no depth of nesting needs recursion, not even to free them. A node that
//! was read from a file only points into that file's text; it gets strings of its own when edited.
//! Values are kept as SGF spells them, escapes included, so that unknown properties survive.

use std::ops::Range;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

impl NodeId {
    pub const ROOT: NodeId = NodeId(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// The root is nobody's child or sibling, so in those links it stands for "none".
    fn link(self) -> Option<NodeId> {
        (self != NodeId::ROOT).then_some(self)
    }
}

impl std::fmt::Display for NodeId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// One value of a property, as places in the text.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub name: Range<u32>,
    pub value: Range<u32>,
}

#[derive(Clone, Debug)]
enum Properties {
    Read(Range<u32>),
    Edited(Box<[(String, String)]>),
    Removed,
}

#[derive(Clone, Debug)]
struct Node {
    parent: NodeId,
    first_child: NodeId,
    last_child: NodeId,
    next_sibling: NodeId,
    properties: Properties,
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub(super) text: String,
    pub(super) entries: Vec<Entry>,
    nodes: Vec<Node>,
}

impl Node {
    fn new(parent: NodeId, next_entry: usize) -> Node {
        let (none, entry) = (NodeId::ROOT, next_entry as u32);
        let properties = Properties::Read(entry..entry);
        Node { parent, first_child: none, last_child: none, next_sibling: none, properties }
    }
}

impl Tree {
    /// A bare root, with room for `nodes` more.
    pub(super) fn with_capacity(nodes: usize) -> Tree {
        let (entries, mut nodes) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        nodes.push(Node::new(NodeId::ROOT, 0));
        Tree { text: String::new(), entries, nodes }
    }

    /// How many nodes were ever made, removed ones included.
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The nodes that are still in the tree, parents before their children.
    pub(super) fn ids(&self) -> impl Iterator<Item = NodeId> {
        (0..self.nodes.len() as u32).map(NodeId).filter(|&node| self.contains(node))
    }

    pub fn contains(&self, node: NodeId) -> bool {
        !matches!(self.nodes[node.index()].properties, Properties::Removed)
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        node.link().map(|node| self.nodes[node.index()].parent)
    }

    pub fn first_child(&self, node: NodeId) -> Option<NodeId> {
        self.nodes[node.index()].first_child.link()
    }

    pub fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.nodes[node.index()].next_sibling.link()
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.first_child(node), |&child| self.next_sibling(child))
    }

    /// The root and its first descendants.
    pub fn main_line(&self) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(NodeId::ROOT), |&node| self.first_child(node))
    }

    /// A node's names and escaped values in order, with the name repeated for each of its values.
    #[inline]
    pub fn pairs(&self, node: NodeId) -> impl Iterator<Item = (&str, &str)> {
        let (read, edited): (&[Entry], &[(String, String)]) =
            match &self.nodes[node.index()].properties {
                Properties::Read(range) => (&self.entries[widen(range)], &[]),
                Properties::Edited(pairs) => (&[], pairs),
                Properties::Removed => (&[], &[]),
            };
        let read = read
            .iter()
            .map(|entry| (&self.text[widen(&entry.name)], &self.text[widen(&entry.value)]));
        read.chain(edited.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    /// The escaped values of one property.
    pub fn values(&self, node: NodeId, name: &str) -> impl Iterator<Item = &str> {
        self.pairs(node).filter(move |pair| pair.0 == name).map(|pair| pair.1)
    }

    /// A node's properties in order of first appearance, each with all its escaped values.
    pub fn properties(&self, node: NodeId) -> Vec<(&str, Vec<&str>)> {
        let mut properties: Vec<(&str, Vec<&str>)> = Vec::new();
        let mut places = FxHashMap::default();
        for (name, value) in self.pairs(node) {
            let place = *places.entry(name).or_insert(properties.len());
            match properties.get_mut(place) {
                Some((_, values)) => values.push(value),
                None => properties.push((name, vec![value])),
            }
        }
        properties
    }

    /// Where in the text a node's `n`th pair stands, unless the node has been edited.
    pub(super) fn offset(&self, node: NodeId, n: usize) -> Option<usize> {
        match &self.nodes[node.index()].properties {
            Properties::Read(range) => {
                self.entries[widen(range)].get(n).map(|entry| entry.value.start as usize)
            }
            _ => None,
        }
    }

    /// Adds an empty node as the last child of `parent`.
    #[inline]
    pub(super) fn add_child(&mut self, parent: NodeId) -> NodeId {
        let child = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node::new(parent, self.entries.len()));
        self.append(parent, child);
        child
    }

    /// Gives the newest node one more pair from the text.
    #[inline]
    pub(super) fn add_entry(&mut self, entry: Entry) {
        self.entries.push(entry);
        if let Some(Node { properties: Properties::Read(range), .. }) = self.nodes.last_mut() {
            range.end += 1;
        }
    }

    pub(super) fn owned_pairs(&self, node: NodeId) -> Vec<(String, String)> {
        self.pairs(node).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    pub(super) fn set_pairs(&mut self, node: NodeId, pairs: Vec<(String, String)>) {
        self.nodes[node.index()].properties = Properties::Edited(pairs.into());
    }

    /// Replaces a property in its place with these escaped values. With none, it is deleted.
    pub(super) fn set(
        &mut self,
        node: NodeId,
        name: &str,
        values: impl IntoIterator<Item = String>,
    ) {
        let mut pairs = self.owned_pairs(node);
        let place = pairs.iter().position(|pair| pair.0 == name).unwrap_or(pairs.len());
        pairs.retain(|pair| pair.0 != name);
        pairs.splice(place..place, values.into_iter().map(|value| (name.to_owned(), value)));
        self.set_pairs(node, pairs);
    }

    /// Takes a node other than the root out of the tree, with all below it.
    pub(super) fn remove(&mut self, node: NodeId) {
        self.reorder_siblings(node, |siblings| siblings.retain(|&sibling| sibling != node));
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            self.nodes[node.index()].properties = Properties::Removed;
            pending.extend(self.children(node));
        }
    }

    /// Makes the way from the root to a node the main line.
    pub(super) fn promote(&mut self, mut node: NodeId) {
        while let Some(parent) = self.parent(node) {
            if self.first_child(parent) != Some(node) {
                self.reorder_siblings(node, |siblings| {
                    siblings.sort_by_key(|&sibling| sibling != node)
                });
            }
            node = parent;
        }
    }

    fn reorder_siblings(&mut self, node: NodeId, change: impl FnOnce(&mut Vec<NodeId>)) {
        let parent = self.nodes[node.index()].parent;
        let mut siblings = self.children(parent).collect();
        change(&mut siblings);
        let links = &mut self.nodes[parent.index()];
        (links.first_child, links.last_child) = (NodeId::ROOT, NodeId::ROOT);
        for sibling in siblings {
            self.nodes[sibling.index()].next_sibling = NodeId::ROOT;
            self.append(parent, sibling);
        }
    }

    #[inline]
    fn append(&mut self, parent: NodeId, child: NodeId) {
        match std::mem::replace(&mut self.nodes[parent.index()].last_child, child).link() {
            Some(elder) => self.nodes[elder.index()].next_sibling = child,
            None => self.nodes[parent.index()].first_child = child,
        }
    }
}

#[inline]
pub(super) fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
