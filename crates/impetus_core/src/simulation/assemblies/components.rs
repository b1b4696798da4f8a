//! The connected components of some constraints, by union-find with path halving (Tarjan and van Leeuwen 1984).
//! The cost depends on those constraints alone, not on the size of the world.

use std::ops::Range;

use crate::simulation::islands::Edge;
use crate::simulation::storage::Table;
use crate::simulation::{BodyId, BodyKind};

#[derive(Default)]
pub struct Components {
    /// In the order of their first edges.
    pub list: Vec<Component>,
    /// By component, and otherwise in the order in which they were given.
    edges: Vec<Edge>,
    /// The dynamic bodies, in the order in which they were met.
    nodes: Vec<Node>,
    node_of: Table<BodyId, Option<u32>>,
}

#[derive(Clone, Default)]
pub struct Component {
    pub body_count: usize,
    edges: Range<usize>,
}

#[derive(Clone, Copy)]
struct Node {
    body: BodyId,
    /// Its parent in the union-find: an earlier node, or itself. In the end, its component's index.
    parent: u32,
    /// Its number within its component.
    number: u32,
}

impl Components {
    pub fn find(&mut self, edges: impl Iterator<Item = Edge> + Clone) {
        for node in self.nodes.drain(..) {
            self.node_of[node.body] = None;
        }
        edges.clone().for_each(|edge| self.unite(&edge));
        self.list.clear();
        for index in 0..self.nodes.len() {
            let earlier = self.nodes[index].parent as usize;
            let component = if earlier == index {
                self.list.push(Component::default());
                self.list.len() as u32 - 1
            } else {
                self.nodes[earlier].parent
            };
            let count = &mut self.list[component as usize].body_count;
            (self.nodes[index].parent, self.nodes[index].number) = (component, *count as u32);
            *count += 1;
        }
        self.sort(edges);
    }

    fn unite(&mut self, edge: &Edge) {
        let [a, b] = [0, 1].map(|side| {
            (edge.kinds[side] == BodyKind::Dynamic).then(|| self.root_of(edge.bodies[side]))
        });
        if let (Some(a), Some(b)) = (a, b) {
            self.nodes[a.max(b) as usize].parent = a.min(b);
        }
    }

    fn root_of(&mut self, body: BodyId) -> u32 {
        let mut node = *self.node_of.slot(body).get_or_insert_with(|| {
            let parent = self.nodes.len() as u32;
            self.nodes.push(Node {
                body,
                parent,
                number: 0,
            });
            parent
        });
        // Path halving.
        while self.nodes[node as usize].parent != node {
            let above = self.nodes[self.nodes[node as usize].parent as usize].parent;
            (self.nodes[node as usize].parent, node) = (above, above);
        }
        node
    }

    /// A counting sort.
    fn sort(&mut self, edges: impl Iterator<Item = Edge> + Clone) {
        self.edges.clear();
        edges.clone().for_each(|edge| {
            let index = self.index_of(edge.dynamic_body()).unwrap_or(0);
            self.list[index].edges.end += 1;
            self.edges.push(edge);
        });
        let mut start = 0;
        for component in &mut self.list {
            start += std::mem::replace(&mut component.edges, start..start).end;
        }
        edges.for_each(|edge| {
            let index = self.index_of(edge.dynamic_body()).unwrap_or(0);
            self.edges[self.list[index].edges.end] = edge;
            self.list[index].edges.end += 1;
        });
    }

    #[inline]
    fn node(&self, body: BodyId) -> Option<&Node> {
        Some(&self.nodes[(*self.node_of.get(body)?)? as usize])
    }

    /// The body's component, if it has one.
    #[inline]
    pub fn index_of(&self, body: BodyId) -> Option<usize> {
        self.node(body).map(|node| node.parent as usize)
    }

    /// The numbers of an edge's dynamic bodies within their component.
    #[inline]
    pub fn numbers_of(&self, edge: &Edge) -> [Option<u32>; 2] {
        edge.bodies
            .map(|body| self.node(body).map(|node| node.number))
    }

    pub fn edges_of(&self, component: &Component) -> &[Edge] {
        &self.edges[component.edges.clone()]
    }

    /// Each body, with its component.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, usize)> {
        self.nodes
            .iter()
            .map(|node| (node.body, node.parent as usize))
    }
}
