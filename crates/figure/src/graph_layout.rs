//! Where a graph's vertices go on the page. Several layouts are tried, and the one with the least clutter is taken.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use itertools::Itertools;

use quadrille_model::board::Lattice;
use quadrille_model::ir::SimpleGraph;

use crate::scene::Point;

/// A larger graph is drawn on a circle or a grid, with no search.
const SEARCHED_VERTICES: usize = 500;
const SEARCHED_EDGES: usize = 3000;
const ROUNDS: usize = 150;
/// An edge that passes through a vertex misleads as much as so many crossings.
const GRAZE: usize = 8;

fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// `share` of the way round from the top.
fn on_circle(radius: f32, share: f32) -> Point {
    [radius * (TAU * share).sin(), -radius * (TAU * share).cos()]
}

fn circle(size: usize) -> Vec<Point> {
    (0..size).map(|vertex| on_circle((size as f32 / TAU).max(0.6), vertex as f32 / size as f32)).collect()
}

/// The even vertices outside and the odd ones inside, turned by `twist` of a step. Prisms are numbered for this.
fn two_rings(size: usize, twist: f32, ratio: f32) -> Vec<Point> {
    let steps = size.div_ceil(2) as f32;
    let inner = (steps / TAU).max(0.9);
    let place = |vertex: usize| match vertex % 2 {
        0 => on_circle((inner + 1.0).max(inner * ratio), (vertex / 2) as f32 / steps),
        _ => on_circle(inner, ((vertex / 2) as f32 + twist) / steps),
    };
    (0..size).map(place).collect()
}

/// By the names, if all are pairs of small numbers.
fn grid(graph: &SimpleGraph) -> Option<Vec<Point>> {
    let cells = graph.vertices.iter().map(|name| name.to_cell(Lattice::Square).filter(|cell| cell.extent() < 500));
    cells.map(|cell| cell.map(|cell| [1.4 * cell.x() as f32, -1.4 * cell.y() as f32])).collect()
}

/// The edges between each two vertices. Those that no path joins are a little further apart than any others.
fn steps(graph: &SimpleGraph) -> Vec<Vec<f32>> {
    let mut table = vec![vec![None; graph.vertices.len()]; graph.vertices.len()];
    for (start, row) in table.iter_mut().enumerate() {
        let mut pending = VecDeque::from([(start, 0)]);
        while let Some((vertex, steps)) = pending.pop_front() {
            if row[vertex].is_none() {
                row[vertex] = Some(steps);
                pending.extend(graph.neighbours[vertex].iter().map(|&other| (other as usize, steps + 1)));
            }
        }
    }
    let far = table.iter().flatten().flatten().max().map_or(1, |most: &u16| most + 1);
    table.iter().map(|row| row.iter().map(|steps| steps.unwrap_or(far).into()).collect()).collect()
}

/// Stress majorisation: each vertex in turn moves to where its distances from the others best match the steps to them.
fn relaxed(mut points: Vec<Point>, steps: &[Vec<f32>]) -> Vec<Point> {
    for (own, row) in steps.iter().enumerate().cycle().take(ROUNDS * steps.len()) {
        let mut sum = [0.0; 2];
        let mut weights = 0.0;
        for (other, &wanted) in points.iter().zip(row).filter(|other| *other.1 > 0.0) {
            let stretch = wanted / distance(points[own], *other).max(0.001);
            let weight = 1.0 / (wanted * wanted);
            sum = [0, 1].map(|i| sum[i] + weight * (other[i] + stretch * (points[own][i] - other[i])));
            weights += weight;
        }
        points[own] = sum.map(|part| part / weights);
    }
    let nearest = points.iter().array_combinations().map(|[&a, &b]| distance(a, b)).fold(f32::MAX, f32::min);
    points.iter().map(|point| point.map(|part| part / nearest.max(0.25))).collect()
}

/// Vertices by their steps from three far-apart ones, which unfolds a sheet.
fn unfolded(steps: &[Vec<f32>]) -> Vec<Point> {
    let farthest = |worth: &dyn Fn(usize) -> f32| (0..steps.len()).max_by_key(|&own| worth(own) as u32).unwrap_or(0);
    let a = farthest(&|own| steps[0][own]);
    let b = farthest(&|own| steps[a][own]);
    let c = farthest(&|own| 100.0 * steps[a][own].min(steps[b][own]) + steps[steps.len() / 3][own]);
    let circle = circle(steps.len());
    (0..steps.len())
        .map(|own| [steps[a][own] - steps[b][own] + circle[own][0] / 50.0, steps[c][own] + circle[own][1] / 50.0])
        .collect()
}

/// Twice the signed area of a triangle.
fn area(a: Point, b: Point, c: Point) -> f32 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn clutter(graph: &SimpleGraph, points: &[Point]) -> usize {
    let edges = graph.edges().map(|ends| ends.map(|end| points[end as usize])).collect_vec();
    let parts = |[a, b]: [Point; 2], [c, d]: [Point; 2]| area(a, b, c) * area(a, b, d) < -1e-4;
    let crossings = edges.iter().array_combinations().filter(|&[&e, &f]| parts(e, f) && parts(f, e)).count();
    let grazes = |&(&[a, b], &point): &(&[Point; 2], &Point)| {
        let length = distance(a, b);
        distance(a, point).max(distance(b, point)) < length - 0.01 && area(a, b, point).abs() < 0.3 * length
    };
    let overlaps = points.iter().array_combinations().filter(|&[&a, &b]| distance(a, b) < 0.7).count();
    crossings + GRAZE * (edges.iter().cartesian_product(points).filter(grazes).count() + overlaps)
}

/// A place for each vertex, with about 1 between the nearest two.
pub fn places(graph: &SimpleGraph) -> Vec<Point> {
    let size = graph.vertices.len();
    if !(2..=SEARCHED_VERTICES).contains(&size) || graph.edges().count() > SEARCHED_EDGES {
        return grid(graph).unwrap_or_else(|| circle(size));
    }
    let steps = steps(graph);
    // Of those that are equally clear, the first is the most regular.
    let mut layouts = Vec::from_iter(grid(graph));
    layouts.push(circle(size));
    if size.is_multiple_of(2) {
        layouts.extend([
            two_rings(size, 0.0, 1.0),
            two_rings(size, 0.0, 2.0),
            two_rings(size, 0.5, 1.6),
            two_rings(size, 0.5, 3.0),
        ]);
    }
    layouts.extend([relaxed(circle(size), &steps), relaxed(unfolded(&steps), &steps)]);
    layouts.into_iter().min_by_key(|points| clutter(graph, points)).unwrap_or_default()
}
