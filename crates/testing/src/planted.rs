//! Models with a planted group, which is known apart from anything that the product computes.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{Rng, pick};

/// For each variable, the one that it takes its value from, and what each value becomes.
type Symmetry = Vec<(usize, Vec<i64>)>;

/// A rule reads "variable is value" for each of these.
type Literals = BTreeSet<(usize, i64)>;

pub struct Planted {
    /// The variables `v`, whose values are counted from 0, with their constraints and perhaps a goal.
    pub rules: String,
    /// The tables that declare the group.
    pub declaration: String,
    generators: Vec<Symmetry>,
}

fn shuffled(rng: &mut Rng, size: usize) -> Vec<usize> {
    let mut rest = (0..size).collect_vec();
    (0..size).map(|_| rest.remove(rng.usize(..rest.len()))).collect()
}

/// Permutations that generate a group of some well-known sort, or any group.
fn moves(rng: &mut Rng, most: usize) -> Vec<Vec<usize>> {
    let turn = |size: usize| (1..size).chain([0]).collect_vec();
    let swap = |size: usize| [1, 0].into_iter().chain(2..size).collect_vec();
    match rng.u8(..6) {
        0 => vec![turn(rng.usize(2..=most))],
        1 => {
            let size = rng.usize(2..=most);
            (0..rng.usize(1..=2)).map(|_| shuffled(rng, size)).collect()
        }
        // The rows and the columns of a matrix.
        2 => {
            let rows = if most < 9 { 2 } else { rng.usize(2..=3) };
            let columns = most / rows;
            let cells = || (0..rows).cartesian_product(0..columns);
            let of_rows = [turn(rows), swap(rows)].map(|own| cells().map(|(y, x)| own[y] * columns + x).collect());
            let of_columns =
                [turn(columns), swap(columns)].map(|own| cells().map(|(y, x)| y * columns + own[x]).collect());
            of_rows.into_iter().chain(of_columns).take(rng.usize(3..=4)).collect()
        }
        // The edges of a graph.
        3 => {
            let vertices = if most < 10 { 4 } else { 5 };
            let edges = (0..vertices).array_combinations::<2>().collect_vec();
            let place = |[a, b]: [usize; 2]| edges.iter().position(|&own| own == [a.min(b), a.max(b)]).unwrap();
            [turn(vertices), swap(vertices)]
                .map(|own| edges.iter().map(|edge| place(edge.map(|end| own[end]))).collect())
                .into()
        }
        // The affine maps of the cube.
        4 if most >= 8 => {
            let maps: [fn(usize) -> usize; 3] = [|w| w ^ 1, |w| (w << 1 | w >> 2) & 7, |w| w ^ (w & 1) << 1];
            maps.map(|own| (0..8).map(own).collect()).into()
        }
        // An alternating group.
        _ => (2..most.min(8))
            .map(|third| {
                [vec![1, third], (2..most.min(8)).map(|own| if own == third { 0 } else { own }).collect()].concat()
            })
            .collect(),
    }
}

/// All that `step` leads to from `first`.
fn closure<T: Ord + Clone>(first: T, step: impl Fn(&T) -> Vec<T>) -> BTreeSet<T> {
    let mut all = BTreeSet::from([first.clone()]);
    let mut pending = vec![first];
    while let Some(known) = pending.pop() {
        pending.extend(step(&known).into_iter().filter(|own| all.insert(own.clone())));
    }
    all
}

impl Planted {
    pub fn new(rng: &mut Rng) -> Planted {
        let width = rng.usize(2..=3);
        let moves = moves(rng, if width == 2 { 10 } else { 6 });
        let size = moves[0].len();
        let same = (0..width as i64).collect_vec();
        let mut generators: Vec<Symmetry> =
            moves.iter().map(|own| own.iter().map(|&source| (source, same.clone())).collect()).collect();
        for _ in 0..rng.u8(..3) {
            // The values of all the variables are renamed alike, or those of only the first.
            let renamed = shuffled(rng, width).into_iter().map(|value| value as i64).collect_vec();
            let count = if rng.u8(..3) == 0 { 1 } else { size };
            generators
                .push((0..size).map(|slot| (slot, if slot < count { &renamed } else { &same }.clone())).collect());
        }
        let table = |(number, generator): (usize, &Symmetry)| {
            let pairs = generator
                .iter()
                .enumerate()
                .map(|(slot, (source, images))| format!("(v[{slot}], {images:?}[v[{source}]])"));
            format!("[symmetries.g{number}]\nset = '[{}]'\n", pairs.format(", "))
        };
        let declaration = generators.iter().enumerate().map(table).join("");
        let mut planted = Planted { rules: String::new(), declaration, generators };

        let mut rules = Vec::new();
        for _ in 0..rng.u8(..3) {
            let least = rng.usize(1..=2);
            rules.extend(planted.sums(rng, width).iter().map(|sum| format!("{sum} >= {least}")));
        }
        let rules = if rules.is_empty() { "True".to_owned() } else { format!("all([{}])", rules.join(", ")) };
        planted.rules = format!("[vars]\n'v[range({size})]' = '0..{}'\n[constraints]\nrule = '{rules}'\n", width - 1);
        if rng.bool() {
            let goal = planted.sums(rng, width).iter().map(|sum| format!("({sum} >= 2)")).join(", ");
            planted.rules += &format!("[goal]\n{} = 'sum([{goal}])'\n", pick(rng, &["maximize", "minimize"]));
        }
        planted
    }

    /// A random sum of a few literals, with all its images.
    fn sums(&self, rng: &mut Rng, width: usize) -> Vec<String> {
        let size = self.generators[0].len();
        let literals: Literals = (0..rng.usize(2..=4)).map(|_| (rng.usize(..size), rng.i64(0..width as i64))).collect();
        let image = |generator: &Symmetry, literals: &Literals| -> Literals {
            let taker = |source: usize| generator.iter().position(|own| own.0 == source).unwrap();
            literals
                .iter()
                .map(|&(source, value)| (taker(source), generator[taker(source)].1[value as usize]))
                .collect()
        };
        let images = closure(literals, |own| self.generators.iter().map(|generator| image(generator, own)).collect());
        images.iter().map(|own| own.iter().map(|(slot, value)| format!("(v[{slot}] == {value})")).join(" + ")).collect()
    }

    pub fn declared(&self) -> String {
        format!("{}{}", self.rules, self.declaration)
    }

    /// The classes that some assignments fall into.
    pub fn classes(&self, assignments: impl IntoIterator<Item = Vec<i64>>) -> Vec<BTreeSet<Vec<i64>>> {
        let images = |values: &Vec<i64>| {
            let image =
                |generator: &Symmetry| generator.iter().map(|(source, own)| own[values[*source] as usize]).collect();
            self.generators.iter().map(image).collect()
        };
        let mut classes: Vec<BTreeSet<Vec<i64>>> = Vec::new();
        for values in assignments {
            if !classes.iter().any(|class| class.contains(&values)) {
                classes.push(closure(values, images));
            }
        }
        classes.sort();
        classes
    }
}
