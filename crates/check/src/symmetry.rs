//! Whether a symmetry preserves an instance.
//!
//! Mostly the shapes of the constraints show that, or their truth tables. What they leave open is a *doubt*: a
//! condition that has to hold in every solution. A solver can be asked to prove that it does, and its proof is checked.

use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_model::budget::Budget;
use quadrille_model::chain::Chain;
use quadrille_model::diagnostic::{Error, Result, optional};
use quadrille_model::ir::{Bit, Breaking, Graph, Instance, Mapping, Meanings, Points, Root};
use quadrille_model::lang::{Item, Model};
use quadrille_model::limits;
use quadrille_model::problem::Problem;

use crate::cnf::{Cnf, Lit};
use crate::lrat;
use crate::recipes::instance::Lowering;
use crate::store::RecipeName;

/// Gives an LRAT refutation of a formula, or `None` if the formula has a solution. It is not trusted.
pub type Refuter<'a> = &'a (dyn Fn(&Cnf, &Budget) -> Result<Option<Vec<u8>>> + Sync);

pub struct Doubt<'a> {
    /// The place of its mapping, among those that were asked about.
    pub mapping: usize,
    /// The constraint or the goal that may not be preserved.
    pub label: &'a str,
    /// It is preserved if this holds in every solution.
    pub claim: Bit,
}

/// The symmetries that one key of `[symmetry]` declares, or one table of `[symmetries]`.
pub struct Declaration<'a> {
    pub key: &'a Item,
    pub generators: Vec<Mapping>,
    /// What a message calls each.
    pub names: Vec<String>,
}

/// What a model declares that a formula may rely on. The board's own symmetries are used only where they are shown.
pub fn declarations<'a>(model: &'a Model, instance: &Instance) -> Vec<Declaration<'a>> {
    let Instance { variables, declared, .. } = instance;
    let key = |table: &str, name: &str| {
        model.document.get(table).and_then(|table| table.get(name)).expect("only that key declares them")
    };
    let values = declared.values.iter().flat_map(|&array| variables.value_generators(array)).collect_vec();
    let indices = variables.index_generators(&declared.indices).into_iter().flatten().map(Mapping::from).collect_vec();
    let mut declarations = Vec::new();
    for (name, generators) in [("values", values), ("indices", indices)] {
        if !generators.is_empty() {
            let names = vec!["permuting these".to_owned(); generators.len()];
            declarations.push(Declaration { key: key("symmetry", name), generators, names });
        }
    }
    for family in declared.generators.chunk_by(|a, b| a.family == b.family) {
        declarations.push(Declaration {
            key: key("symmetries", &family[0].family),
            generators: family.iter().map(|own| own.mapping.clone()).collect(),
            names: family.iter().map(|own| own.name.clone()).collect(),
        });
    }
    declarations
}

/// What is left to show, for `mappings` to preserve `roots` and the goal. The claims are nodes of the graph returned.
pub fn doubts<'a>(
    instance: &'a Instance,
    roots: &'a [Root],
    mappings: &[Mapping],
    budget: &Budget,
) -> Result<(Graph, Vec<Doubt<'a>>)> {
    let mut graph = instance.graph.clone();
    let conjuncts = instance.conjuncts();
    let mut doubts = Vec::new();
    for (place, mapping) in mappings.iter().enumerate() {
        budget.check()?;
        let mut renaming = graph.renaming(mapping);
        let mut claims = Vec::new();
        for root in roots {
            claims.push((&root.origin.label, renaming.bit(root.bit)));
        }
        if let Some((score, origin)) = &instance.score {
            claims.push((&origin.label, renaming.keeps(score)));
        }
        // A part of a claim that is itself one of the constraints holds in every solution, and needs no proof.
        let mut own = Vec::new();
        for (label, claim) in claims {
            let unknown = graph.conjuncts(&[claim]).into_iter().filter(|bit| conjuncts.binary_search(bit).is_err());
            let claim = graph.and(unknown);
            if claim != Bit::TRUE {
                own.push(Doubt { mapping: place, label, claim });
            }
        }
        let is_shown = own.is_empty() || (!mapping.values.is_empty() && keeps_meanings(instance, mapping, budget)?);
        if !is_shown {
            doubts.append(&mut own);
        }
        graph.check_size()?;
    }
    Ok((graph, doubts))
}

/// Whether the constraints and the goal keep their shapes, once small conditions that mean the same are taken as one.
fn keeps_meanings(instance: &Instance, mapping: &Mapping, budget: &Budget) -> Result<bool> {
    let mut graph = instance.graph.clone();
    let mut meanings = Meanings::new(&instance.variables);
    let identity = Mapping::from(instance.variables.identity());
    let mut shapes = Vec::new();
    for mapping in [&identity, mapping] {
        let mut renaming = graph.renaming(mapping).by_meaning(&mut meanings);
        let mut images = Vec::new();
        for conjunct in instance.conjuncts() {
            budget.check()?;
            images.push(renaming.bit(conjunct));
        }
        let goal = instance.goal().map(|goal| renaming.sum(goal));
        shapes.push((BTreeSet::from_iter(graph.conjuncts(&images)), goal));
    }
    Ok(shapes[0] == shapes[1])
}

/// Fails unless the symmetries that a `[vars]` problem declares are proved to hold.
pub(crate) fn certify_declared(problem: &Problem, refuter: Refuter, budget: &Budget) -> Result<()> {
    let instance = problem.instance(None, budget)?;
    for Declaration { key, generators, names } in declarations(&problem.model, instance) {
        if let Some(Doubt { mapping, label, .. }) = unproved(instance, &generators, refuter, budget)? {
            return Err(key.error(format!("{} cannot be shown to preserve {label}", names[mapping])));
        }
    }
    Ok(())
}

/// Fails unless each symmetry that is broken is proved to hold, or is a product of generators that are.
pub(crate) fn certify_stored(
    instance: &Instance,
    breaking: &Breaking,
    refuter: Refuter,
    budget: &Budget,
) -> Result<()> {
    let Breaking { generators, broken, .. } = breaking;
    let points = Points::new(&instance.variables, instance.variables.identity(), generators);
    let chain =
        optional(Chain::likely(points.len(), &points.permutations(generators), limits::SYMMETRY_ENTRIES, budget))?;
    let is_product = |mapping: &Mapping| {
        chain.as_ref().zip(points.permutation(mapping)).is_some_and(|(chain, own)| chain.contains(own))
    };
    let others = broken.iter().map(|own| &own.0).filter(|mapping| !is_product(mapping));
    let mappings = generators.iter().chain(others).cloned().collect_vec();
    match unproved(instance, &mappings, refuter, budget)? {
        Some(doubt) => Err(Error::wrong(format!("a stored symmetry does not preserve {}", doubt.label))),
        None => Ok(()),
    }
}

/// The first doubt that a solver cannot remove by a proof.
fn unproved<'a>(
    instance: &'a Instance,
    mappings: &[Mapping],
    refuter: Refuter,
    budget: &Budget,
) -> Result<Option<Doubt<'a>>> {
    let (graph, doubts) = doubts(instance, &instance.roots, mappings, budget)?;
    if doubts.is_empty() {
        return Ok(None);
    }
    let solutions = Lowering::new(instance, graph, RecipeName::NEWEST, budget)?.constrained(instance)?;
    for doubt in doubts {
        let mut counterexamples = solutions.clone();
        counterexamples.assert(Lit::TRUE, !doubt.claim)?;
        let Some(proof) = refuter(&counterexamples.cnf, budget)? else { return Ok(Some(doubt)) };
        let checked = lrat::check(&counterexamples.cnf, &[], &proof[..], budget);
        checked.map_err(|error| error.context("the proof of a symmetry"))?;
    }
    Ok(None)
}
