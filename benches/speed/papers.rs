//! Problems from papers as the plain CNF that a researcher would write, for CaDiCaL.
//!
//! Each has the symmetry breaking that takes a line or two. The peer writes no proof. It is timed twice: for a search
//! through the bounds, and for only the two formulas beside the answer.

use std::io::Write;
use std::process::{Command, Stdio};

use itertools::Itertools;

pub struct Paper {
    pub name: &'static str,
    /// The arguments of `prove`, and the value that it has to give.
    pub question: &'static str,
    pub value: &'static str,
    pub formula: fn(usize) -> Cnf,
    /// The bounds that a search tries. The last two are beside the answer.
    pub bounds: fn() -> Vec<usize>,
    pub has_solution: fn(usize) -> bool,
}

pub const PAPERS: [Paper; 8] = [
    Paper {
        name: "papers: the covering code K(6, 1)",
        question: "covering-code -p n=6",
        value: "12",
        formula: covering,
        bounds: || (11..=16).rev().collect(),
        has_solution: |words| words >= 12,
    },
    Paper {
        name: "papers: a Rado number",
        question: "rado -p n=4",
        value: "173",
        formula: rado,
        // Doubling, and then halving.
        bounds: || vec![1, 2, 4, 8, 16, 32, 64, 128, 256, 192, 160, 176, 168, 174, 172, 173],
        has_solution: |most| most < 173,
    },
    Paper {
        name: "papers: Zarankiewicz z(8; 3)",
        question: "zarankiewicz -p n=8",
        value: "42",
        formula: zarankiewicz,
        bounds: || (36..=43).collect(),
        has_solution: |ones| ones <= 42,
    },
    Paper {
        name: "papers: a sorting network on 6 wires",
        question: "sorting-network -p n=6",
        value: "5",
        formula: network,
        bounds: || (1..=5).collect(),
        has_solution: |layers| layers >= 5,
    },
    Paper {
        name: "papers: Ramsey R(3, 5)",
        question: "ramsey -p n=5",
        value: "14",
        formula: ramsey,
        bounds: || (5..=14).collect(),
        has_solution: |points| points < 14,
    },
    Paper {
        name: "papers: Schur's number for 4 colours",
        question: "schur -p n=4",
        value: "45",
        formula: schur,
        bounds: || (2..=45).collect(),
        has_solution: |most| most < 45,
    },
    Paper {
        name: "papers: colouring the queens' graph of 8",
        question: "queen-colouring -p n=8",
        value: "9",
        formula: queens,
        bounds: || vec![8, 9],
        has_solution: |colours| colours >= 9,
    },
    Paper {
        name: "papers: the mutilated board of 12",
        question: "mutilated-board -p n=12",
        value: "null",
        formula: mutilated,
        bounds: || vec![12],
        has_solution: |_| false,
    },
];

#[derive(Default)]
pub struct Cnf {
    variables: i32,
    clauses: Vec<Vec<i32>>,
}

impl Cnf {
    fn fresh(&mut self) -> i32 {
        self.variables += 1;
        self.variables
    }

    fn table(&mut self, rows: usize, columns: usize) -> Vec<Vec<i32>> {
        (0..rows).map(|_| (0..columns).map(|_| self.fresh()).collect()).collect()
    }

    fn add(&mut self, clause: impl IntoIterator<Item = i32>) {
        self.clauses.push(clause.into_iter().collect());
    }

    fn at_most_one(&mut self, literals: &[i32]) {
        for [a, b] in literals.iter().array_combinations() {
            self.add([-a, -b]);
        }
    }

    /// Sinz's sequential counter.
    fn at_most(&mut self, literals: &[i32], most: usize) {
        let reached = self.table(literals.len(), most + 1);
        for (place, &literal) in literals.iter().enumerate() {
            self.add([-literal, reached[place][0]]);
            self.add([-reached[place][most]]);
            for count in (0..=most).filter(|_| place > 0) {
                self.add([-reached[place - 1][count], reached[place][count]]);
                if count > 0 {
                    self.add([-literal, -reached[place - 1][count - 1], reached[place][count]]);
                }
            }
        }
    }

    /// The first literals of the pairs are lexically at least the second.
    fn in_order(&mut self, pairs: impl IntoIterator<Item = (i32, i32)>) {
        let mut tied = self.fresh();
        self.add([tied]);
        for (a, b) in pairs {
            let next = self.fresh();
            self.add([-tied, a, -b]);
            self.add([-tied, a, next]);
            self.add([-tied, -b, next]);
            tied = next;
        }
    }

    /// A literal for each colour of each thing, of which some holds.
    fn colouring(&mut self, things: usize, colours: usize) -> Vec<Vec<i32>> {
        let has = self.table(things, colours);
        self.clauses.extend(has.clone());
        has
    }

    pub fn dimacs(&self) -> String {
        let lines = self.clauses.iter().map(|clause| format!("{} 0\n", clause.iter().join(" "))).join("");
        format!("p cnf {} {}\n{lines}", self.variables, self.clauses.len())
    }
}

/// By the `cadical` on the path.
pub fn is_satisfiable(dimacs: &str) -> bool {
    let mut solver = Command::new("cadical").arg("-q").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    solver.stdin.take().unwrap().write_all(dimacs.as_bytes()).unwrap();
    match solver.wait().unwrap().code() {
        Some(10) => true,
        Some(20) => false,
        other => panic!("CaDiCaL ended with {other:?}"),
    }
}

fn covering(size: usize) -> Cnf {
    let mut cnf = Cnf::default();
    let code = cnf.table(1, 64).concat();
    for word in 0..64 {
        cnf.add((0..6).map(|place| code[word ^ 1 << place]).chain([code[word]]));
    }
    cnf.at_most(&code, size);
    cnf.add([code[0]]);
    cnf
}

/// No triple of the numbers from 1 on has one colour.
fn triple_free(numbers: usize, colours: usize, triples: impl Iterator<Item = [usize; 3]>) -> (Cnf, Vec<Vec<i32>>) {
    let mut cnf = Cnf::default();
    let has = cnf.colouring(numbers, colours);
    for (triple, colour) in triples.cartesian_product(0..colours) {
        cnf.add(triple.iter().unique().map(|number| -has[number - 1][colour]));
    }
    cnf.add([has[0][0]]);
    (cnf, has)
}

fn rado(most: usize) -> Cnf {
    let triples = (1..=most).cartesian_product(1..=most).map(|(y, z)| [y, z, y + 4 * z]);
    triple_free(most, 3, triples.filter(|triple| triple[2] <= most)).0
}

fn schur(most: usize) -> Cnf {
    let triples = (1..=most).flat_map(|a| (a..=most - a).map(move |b| [a, b, a + b]));
    let (mut cnf, has) = triple_free(most, 4, triples);
    cnf.add([has[1][1]]);
    cnf
}

fn zarankiewicz(ones: usize) -> Cnf {
    let mut cnf = Cnf::default();
    let one = cnf.table(8, 8);
    for (rows, columns) in (0..8).array_combinations::<3>().cartesian_product((0..8).array_combinations::<3>()) {
        cnf.add(rows.into_iter().cartesian_product(columns).map(|(row, column)| -one[row][column]));
    }
    cnf.at_most(&one.concat().iter().map(|own| -own).collect_vec(), 64 - ones);
    for line in 0..7 {
        cnf.in_order((0..8).map(|other| (one[line][other], one[line + 1][other])));
        cnf.in_order((0..8).map(|other| (one[other][line], one[other][line + 1])));
    }
    cnf
}

fn network(layers: usize) -> Cnf {
    const WIRES: usize = 6;
    let mut cnf = Cnf::default();
    let pairs = (0..WIRES).array_combinations::<2>().collect_vec();
    let gates = cnf.table(layers, pairs.len());
    let used = cnf.table(layers, WIRES);
    for (layer, wire) in (0..layers).cartesian_product(0..WIRES) {
        let on_wire =
            pairs.iter().zip(&gates[layer]).filter(|own| own.0.contains(&wire)).map(|own| *own.1).collect_vec();
        cnf.at_most_one(&on_wire);
        cnf.add(on_wire.into_iter().chain([-used[layer][wire]]));
    }
    for input in 0..1usize << WIRES {
        let bits = cnf.table(layers + 1, WIRES);
        for (wire, (&first, &last)) in bits[0].iter().zip(&bits[layers]).enumerate() {
            cnf.add([if input >> wire & 1 == 1 { first } else { -first }]);
            cnf.add([if wire + input.count_ones() as usize >= WIRES { last } else { -last }]);
        }
        for (layer, [old, new]) in bits.iter().array_windows().enumerate() {
            for (&[a, b], &gate) in pairs.iter().zip(&gates[layer]) {
                // The lower wire gets the "and", and the upper the "or".
                for (wire, sign) in [(a, 1), (b, -1)] {
                    cnf.add([-gate, -sign * new[wire], sign * old[a]]);
                    cnf.add([-gate, -sign * new[wire], sign * old[b]]);
                    cnf.add([-gate, sign * new[wire], -sign * old[a], -sign * old[b]]);
                }
            }
            for wire in 0..WIRES {
                cnf.add([used[layer][wire], -new[wire], old[wire]]);
                cnf.add([used[layer][wire], new[wire], -old[wire]]);
            }
        }
    }
    cnf
}

fn ramsey(points: usize) -> Cnf {
    let mut cnf = Cnf::default();
    let table = cnf.table(points, points);
    let red = |a: usize, b: usize| table[a.min(b)][a.max(b)];
    for (size, sign) in [(3, -1), (5, 1)] {
        for clique in (0..points).combinations(size) {
            cnf.add(clique.into_iter().array_combinations().map(|[a, b]| sign * red(a, b)));
        }
    }
    for a in 0..points - 1 {
        let others = (0..points).filter(|&other| other != a && other != a + 1);
        cnf.in_order(others.map(|other| (red(a, other), red(a + 1, other))));
    }
    cnf
}

fn queens(colours: usize) -> Cnf {
    let mut cnf = Cnf::default();
    let has = cnf.colouring(64, colours);
    for [a, b] in (0..64usize).array_combinations() {
        let [across, along] = [(a % 8).abs_diff(b % 8), (a / 8).abs_diff(b / 8)];
        if across == 0 || along == 0 || across == along {
            cnf.clauses.extend(has[a].iter().zip(&has[b]).map(|(a, b)| vec![-a, -b]));
        }
    }
    cnf.clauses.extend((0..8).map(|cell| vec![has[cell][cell]]));
    cnf
}

fn mutilated(side: usize) -> Cnf {
    let mut cnf = Cnf::default();
    let cells = 1..side * side - 1;
    let mut dominoes = vec![Vec::new(); side * side];
    for cell in cells.clone() {
        let neighbours = [(cell % side + 1 < side).then_some(cell + 1), Some(cell + side)];
        for other in neighbours.into_iter().flatten().filter(|other| cells.contains(other)) {
            let domino = cnf.fresh();
            dominoes[cell].push(domino);
            dominoes[other].push(domino);
        }
    }
    for covering in &dominoes[cells] {
        cnf.at_most_one(covering);
        cnf.add(covering.iter().copied());
    }
    cnf
}
