use std::collections::BTreeSet;

use itertools::Itertools;

use quadrille_model::ir::Key;
use quadrille_run::{Engine, Options};
use quadrille_testing::{self as random, Rng, pick, problem};

use crate::commands::{by_engine, count};
use crate::lengths::compare;

/// A graph by its definition: an expression, its vertices, and whether two of them are adjacent.
struct Defined {
    text: String,
    vertices: Vec<Key>,
    adjacent: Box<dyn Fn(usize, usize) -> bool>,
}

fn numbered(text: String, size: usize, adjacent: impl Fn(usize, usize) -> bool + 'static) -> Defined {
    let vertices = (0..size as i64).map(Key::Int).collect();
    Defined { text, vertices, adjacent: Box::new(move |a, b| a != b && (adjacent(a, b) || adjacent(b, a))) }
}

fn any_member(rng: &mut Rng) -> Defined {
    let [n, k] = [rng.usize(..7), rng.usize(..4)];
    let is_rung = |a: usize, b: usize| a / 2 == b / 2;
    match rng.u8(..13) {
        0 => numbered(format!("path_graph({n})"), n, |a, b| a + 1 == b),
        1 => numbered(format!("cycle_graph({n})"), n, move |a, b| (a + 1) % n == b),
        2 => numbered(format!("complete_graph({n})"), n, |_, _| true),
        3 => numbered(format!("complete_bipartite({n}, {k})"), n + k, move |a, b| a < n && n <= b),
        4 => numbered(format!("wheel({n})"), n, move |a, b| a == 0 || a + 1 == b || (a, b) == (n - 1, 1)),
        5 => numbered(format!("hypercube({k})"), 1 << k, |a, b| (a ^ b).is_power_of_two()),
        6 => numbered(format!("prism({n})"), 2 * n, move |a, b| is_rung(a, b) || (a + 2) % (2 * n) == b),
        7 => numbered(format!("antiprism({n})"), 2 * n, move |a, b| matches!((2 * n + b - a) % (2 * n), 1 | 2)),
        8 => {
            // A ring of 2n with its diagonals, along the even side and then the odd one.
            let on_ring = move |vertex: usize| vertex / 2 + vertex % 2 * n;
            numbered(format!("moebius_ladder({n})"), 2 * n, move |a, b| {
                is_rung(a, b) || (on_ring(a) + 1) % (2 * n) == on_ring(b)
            })
        }
        9 => numbered(format!("petersen({n}, {k})"), 2 * n, move |a, b| {
            is_rung(a, b) || (a % 2 == b % 2 && (a / 2 + [1, k][a % 2]) % n == b / 2)
        }),
        10 => numbered(format!("circulant({n}, [1, {k}])"), n, move |a, b| (a + 1) % n == b || (a + k) % n == b),
        11 => {
            let subsets = (0..n).combinations(k).collect_vec();
            numbered(format!("kneser({n}, {k})"), subsets.len(), move |a, b| {
                subsets[a].iter().all(|own| !subsets[b].contains(own))
            })
        }
        _ => {
            let pairs =
                (0..n).cartesian_product(0..n).filter(|pair| pair.0 != pair.1 && rng.u8(..4) == 3).collect_vec();
            numbered(format!("graph(range({n}), {pairs:?})"), n, move |a, b| pairs.contains(&(a, b)))
        }
    }
}

fn any_graph(rng: &mut Rng) -> Defined {
    let g = any_member(rng);
    match rng.u8(..6) {
        2 => Defined {
            text: format!("complement({})", g.text),
            vertices: g.vertices,
            adjacent: Box::new(move |a, b| a != b && !(g.adjacent)(a, b)),
        },
        choice @ (3 | 4) => {
            let h = any_member(rng);
            let text = format!("{}({}, {})", if choice == 3 { "cartesian" } else { "strong" }, g.text, h.text);
            let vertices =
                g.vertices.iter().cartesian_product(&h.vertices).map(|(a, b)| [a.clone(), b.clone()].into()).collect();
            let size = h.vertices.len();
            let adjacent = move |a: usize, b: usize| {
                let [first, second] = [(g.adjacent)(a / size, b / size), (h.adjacent)(a % size, b % size)];
                (first && a % size == b % size) || (second && a / size == b / size) || (choice == 4 && first && second)
            };
            Defined { text, vertices, adjacent: Box::new(adjacent) }
        }
        5 => {
            let edges = edges(&g);
            let vertices = edges.iter().map(|ends| ends.map(|end| g.vertices[end].clone()).into()).collect();
            let adjacent = move |a: usize, b: usize| a != b && edges[a].iter().any(|end| edges[b].contains(end));
            Defined { text: format!("line_graph({})", g.text), vertices, adjacent: Box::new(adjacent) }
        }
        _ => g,
    }
}

fn edges(graph: &Defined) -> Vec<[usize; 2]> {
    (0..graph.vertices.len()).array_combinations().filter(|&[a, b]| (graph.adjacent)(a, b)).collect()
}

#[test]
fn each_graph_is_what_its_definition_says() {
    random::check(400, |mut rng| {
        let defined = any_graph(&mut rng);
        let text = &defined.text;
        let problem = problem(&format!("board.graph = '{text}'\nvars.s = 'bool'"));
        let graph = problem.scope.graph().unwrap();
        assert!(graph.vertices.iter().sorted().eq(defined.vertices.iter().sorted()), "{text}");
        for (a, name) in defined.vertices.iter().enumerate() {
            let expected =
                (0..defined.vertices.len()).filter(|&b| (defined.adjacent)(a, b)).map(|b| &defined.vertices[b]);
            let own = &graph.neighbours[graph.vertices.get_index_of(name).unwrap()];
            assert!(
                own.iter().map(|&b| &graph.vertices[b as usize]).sorted().eq(expected.sorted()),
                "{name} in {text}"
            );
        }
    });
}

/// The least image of each subset of `things`, under every permutation of the vertices that keeps the edges.
fn classes(graph: &Defined, things: &[(Vec<usize>, usize)]) -> usize {
    let size = graph.vertices.len();
    let edges = edges(graph);
    let keeps = |images: &Vec<usize>| edges.iter().all(|&[a, b]| (graph.adjacent)(images[a], images[b]));
    let moved = |images: Vec<usize>| {
        let image = |(ends, tag): &(Vec<usize>, usize)| (ends.iter().map(|&end| images[end]).sorted().collect(), *tag);
        things.iter().map(|thing| things.iter().position(|other| *other == image(thing)).unwrap()).collect_vec()
    };
    let group = (0..size).permutations(size).filter(keeps).map(moved).collect_vec();
    let least =
        |subset: Vec<usize>| group.iter().map(|images| subset.iter().map(|&own| 1 << images[own]).sum::<u32>()).min();
    (0..things.len()).powerset().map(least).collect::<BTreeSet<_>>().len()
}

#[test]
fn a_count_up_to_symmetry_is_up_to_the_automorphisms_wherever_an_index_holds_vertices() {
    let mut compared = 0;
    random::check(150, |mut rng| {
        let graph = any_graph(&mut rng);
        let size = graph.vertices.len();
        // The tags look like vertices, and must not move.
        let tags = size.min(3);
        let (set, things): (_, Vec<_>) = match rng.u8(..3) {
            0 => ("cells".to_owned(), (0..size).map(|vertex| (vec![vertex], 0)).collect()),
            1 => ("edges".to_owned(), edges(&graph).into_iter().map(|ends| (ends.to_vec(), 0)).collect()),
            _ => (
                format!("product(cells, range({tags}))"),
                (0..size).map(|vertex| vec![vertex]).cartesian_product(0..tags).collect(),
            ),
        };
        if size > 6 || things.len() > 10 {
            return;
        }
        let text =
            format!("board.graph = '{}'\ndefine.edges = \"links('edge')\"\nvars.'s[{set}]' = 'bool'", graph.text);
        let engine = rng.choice([Engine::Auto, Engine::Sat, Engine::Frontier, Engine::Search]).unwrap();
        let counted = count(&random::model(&text), &Options { up_to_symmetry: true, ..by_engine(engine) }).unwrap();
        assert_eq!(counted.rational(), Some(classes(&graph, &things).into()), "{engine:?}\n{text}");
        compared += 1;
    });
    assert!(compared > 50, "{compared}");
}

#[test]
fn a_theorem_about_a_family_agrees_with_plain_runs() {
    let families = [
        "path_graph(n)",
        "cycle_graph(n + 1)",
        "prism(n)",
        "antiprism(n)",
        "moebius_ladder(n)",
        "wheel(n)",
        "complete_bipartite(2, n)",
        "circulant(n, [1, 3])",
        "petersen(n, 2)",
        "cartesian(path_graph(n), cycle_graph(3))",
        "cartesian(path_graph(2), cycle_graph(n))",
        "strong(path_graph(n), path_graph(2))",
    ];
    let on_vertices = [
        "all(not (s[v] and s[w]) for v, w in links('edge'))",
        "all(s[v] or any(s[w] for w in moves(v, 'edge')) for v in cells)",
        "all(s[v] <= s[w] for v in cells for w in moves(v, 'edge')[:1])",
        "all(s[v] or not s[w] for v, w in links('edge')[::2])",
        "connected([v for v in cells if s[v]], 'edge')",
    ];
    let on_edges = [
        "all(sum(s[link(v, w)] for w in moves(v, 'edge')) == 1 for v in cells)",
        "cycle(e for e in links('edge') if s[e])",
    ];
    let mut proved = BTreeSet::new();
    random::check(70, |mut rng| {
        let family = pick(&mut rng, &families);
        let (array, rule) = match rng.u8(..3) {
            2 => ("s[links('edge')]", pick(&mut rng, &on_edges)),
            _ => ("s", pick(&mut rng, &on_vertices)),
        };
        let text =
            format!("params.n = 1\nboard.graph = '{family}'\nvars.\"{array}\" = 'bool'\nconstraints.a = \"{rule}\"");
        if compare(&text, true, false, &[1, 2, 3, 4, 9, 16, 23, 30]) == Some(8) {
            proved.insert(family);
        }
    });
    assert!(proved.len() >= 10, "{proved:?}");
}
