//! Graphs with coloured vertices, and their automorphisms and canonical forms.
//!
//! The work is done by canonaut, which is McKay's nauty in Rust. nauty's own bindings would need libclang to build.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use canonaut::structs::{SparseCanonautManager, SparseGraph};
use dashu_int::UBig;
use sha2::{Digest, Sha256};

use crate::board::Permutation;
use crate::budget::Budget;
use crate::sorting::Arrange;

/// How often a search on another thread is asked whether it should go on.
const WATCH: Duration = Duration::from_millis(5);

#[derive(Clone, Default)]
pub struct ColouredGraph {
    pub colours: Vec<u32>,
    pub edges: Vec<(u32, u32)>,
}

#[derive(Default)]
pub struct Automorphisms {
    pub generators: Vec<Permutation>,
    /// `None` if the search was broken off, so that there may be more.
    pub order: Option<UBig>,
}

/// Equal for graphs that are isomorphic, and for no others unless SHA-256 collides.
pub type Fingerprint = [u8; 32];

fn order(search: &SparseCanonautManager) -> UBig {
    search.group_order_factors().iter().map(|&factor| UBig::from(factor)).product()
}

impl ColouredGraph {
    /// Adds a vertex that is joined to `neighbours`.
    pub fn add(&mut self, colour: u32, neighbours: impl IntoIterator<Item = u32>) -> u32 {
        let vertex = self.colours.len() as u32;
        self.colours.push(colour);
        self.edges.extend(neighbours.into_iter().map(|other| (vertex, other)));
        vertex
    }

    fn sparse(&self) -> SparseGraph {
        let edges: Vec<(usize, usize)> = self.edges.iter().map(|&(a, b)| (a as usize, b as usize)).collect();
        SparseGraph::from_edges(self.colours.len(), &edges)
    }

    /// As many as are found before the budget runs out.
    ///
    /// The library cannot be told to stop. So it works on a thread of its own, which is left behind if need be, and
    /// which then ends when it has its next generator.
    pub fn automorphisms(self, budget: &Budget) -> Automorphisms {
        enum News {
            Generator(Permutation),
            Order(UBig),
        }
        let (sender, receiver) = mpsc::channel();
        let search = move || {
            let tell = |news| sender.send(news).unwrap_or_else(|_| resume_unwind(Box::new(())));
            let mut search = SparseCanonautManager::new(self.colours.len());
            search.canonize_graph_with_generators(&self.sparse(), Some(&self.colours), |own| {
                tell(News::Generator(own.to_vec()))
            });
            tell(News::Order(order(&search)));
        };
        let mut found = Automorphisms::default();
        // Without a thread nothing is found, which is always safe.
        let _ = std::thread::Builder::new().spawn(search);
        while found.order.is_none() && budget.check().is_ok() {
            match receiver.recv_timeout(WATCH) {
                Ok(News::Generator(generator)) => found.generators.push(generator),
                Ok(News::Order(order)) => found.order = Some(order),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        found
    }

    /// With all the automorphisms. It cannot be broken off, so it is for small graphs.
    pub fn canonical_form(&self) -> (Fingerprint, Automorphisms) {
        let mut search = SparseCanonautManager::new(self.colours.len()).with_canonization();
        let mut generators = Vec::new();
        search.canonize_graph_with_generators(&self.sparse(), Some(&self.colours), |own| generators.push(own.to_vec()));
        let places = crate::chain::inverse(search.labeling());
        let renamed = |&(a, b): &(u32, u32)| {
            let [a, b] = [a, b].map(|end| u64::from(places[end as usize]));
            a.min(b) << 32 | a.max(b)
        };
        let mut edges: Vec<u64> = self.edges.iter().map(renamed).collect();
        edges.arrange();
        let colours = search.labeling().iter().map(|&vertex| u64::from(self.colours[vertex as usize]));
        let numbers = [self.colours.len() as u64].into_iter().chain(colours).chain(edges);
        let bytes: Vec<u8> = numbers.flat_map(u64::to_le_bytes).collect();
        (Sha256::digest(bytes).into(), Automorphisms { generators, order: Some(order(&search)) })
    }
}
