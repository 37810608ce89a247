//! The four lattices and their rigid motions.
//!
//! Motions are linear in the *centre* of a cell. On three lattices that is the cell itself. The centres
//! of triangles are two thirds of a hexagonal lattice, whose other points are the triangles' corners.

use std::sync::LazyLock;

use itertools::Itertools;

use super::Cell;
use crate::sorting::Arranged;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lattice {
    Square,
    Hex,
    Triangle,
    Cubic,
}

/// Which motions make two things the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Freedom {
    #[default]
    All,
    /// No reflections.
    Turns,
    /// No rotations either.
    Shifts,
}

impl Freedom {
    pub const NAMED: [(&str, Freedom); 3] =
        [("all", Freedom::All), ("turns", Freedom::Turns), ("shifts", Freedom::Shifts)];
}

impl Lattice {
    pub const ALL: [Lattice; 4] = [Lattice::Square, Lattice::Hex, Lattice::Triangle, Lattice::Cubic];

    pub fn name(self) -> &'static str {
        match self {
            Lattice::Square => "square",
            Lattice::Hex => "hex",
            Lattice::Triangle => "triangle",
            Lattice::Cubic => "cubic",
        }
    }

    #[inline]
    pub fn dimension(self) -> usize {
        if self == Lattice::Cubic { 3 } else { 2 }
    }

    pub fn coordinates(self, cell: Cell) -> Vec<i64> {
        cell.0[..self.dimension()].iter().map(|&value| value.into()).collect()
    }

    /// The cell with these coordinates, if there is the right number of them.
    pub fn cell(self, coordinates: &[i64]) -> Option<Cell> {
        Cell::from_coordinates(coordinates).filter(|_| coordinates.len() == self.dimension())
    }

    /// The sides of a box that is about as wide as it is high. Triangles are half as wide as they are high.
    pub fn even_sides(self, height: i32) -> Vec<i64> {
        let width = if self == Lattice::Triangle { 2 * height } else { height };
        self.coordinates(Cell([width, height, height]))
    }

    /// "(x, y)", for messages.
    pub fn show(self, cell: Cell) -> String {
        format!("({})", self.coordinates(cell).iter().join(", "))
    }

    /// 1 for a triangle that points down, and 0 for every other cell.
    #[inline]
    pub fn kind(self, cell: Cell) -> usize {
        usize::from(self == Lattice::Triangle && (cell.x() + cell.y()) & 1 == 1)
    }

    /// One cell of each kind, in order. Every cell is a translate of one of them.
    #[inline]
    pub fn kinds(self) -> &'static [Cell] {
        const BOTH: [Cell; 2] = [Cell::ORIGIN, Cell::flat(1, 0)];
        if self == Lattice::Triangle { &BOTH } else { &BOTH[..1] }
    }

    #[inline]
    pub fn centre(self, cell: Cell) -> Cell {
        match self {
            Lattice::Triangle => Cell::flat(cell.x(), (3 * cell.y() + self.kind(cell) as i32 - cell.x()) / 2),
            _ => cell,
        }
    }

    pub fn cell_centred_at(self, point: Cell) -> Option<Cell> {
        let height = 2 * point.y() + point.x();
        match self {
            Lattice::Triangle => (height.rem_euclid(3) != 2).then(|| Cell::flat(point.x(), height.div_euclid(3))),
            _ => Some(point),
        }
    }

    /// The square of the Euclidean distance between two cells, in the lattice's own unit.
    #[inline]
    pub fn distance_squared(self, a: Cell, b: Cell) -> i64 {
        self.length_squared(self.centre(a) - self.centre(b))
    }

    /// The same for a vector between centres.
    #[inline]
    pub fn length_squared(self, vector: Cell) -> i64 {
        let [x, y, z] = vector.0.map(i64::from);
        match self {
            Lattice::Square | Lattice::Cubic => x * x + y * y + z * z,
            Lattice::Hex | Lattice::Triangle => x * x + x * y + y * y,
        }
    }

    /// Every rotation and reflection, the identity first.
    pub fn turns(self) -> &'static [Turn] {
        static SQUARE: LazyLock<Vec<Turn>> = LazyLock::new(|| signed_permutations(2));
        static CUBIC: LazyLock<Vec<Turn>> = LazyLock::new(|| signed_permutations(3));
        static HEX: LazyLock<Vec<Turn>> = LazyLock::new(|| {
            let forms = [[1, 0, 0], [0, 1, 0], [-1, -1, 0]].map(Cell).into_iter();
            let turn = |(rows, sign): (Vec<Cell>, i32)| Turn([rows[0] * sign, rows[1] * sign, Cell([0, 0, 1])]);
            forms.permutations(2).cartesian_product([1, -1]).map(turn).collect()
        });
        match self {
            Lattice::Square => &SQUARE,
            Lattice::Cubic => &CUBIC,
            Lattice::Hex | Lattice::Triangle => &HEX,
        }
    }

    pub fn turns_of(self, freedom: Freedom) -> Vec<Turn> {
        let turns = self.turns().iter().copied().take(if freedom == Freedom::Shifts { 1 } else { usize::MAX });
        turns.filter(|turn| freedom == Freedom::All || !turn.is_reflection()).collect()
    }

    /// The motion that turns the lattice by `turn` and takes `from` to `to`, if it takes cells to cells.
    pub fn motion(self, turn: Turn, from: Cell, to: Cell) -> Option<Motion> {
        let shift = self.centre(to) - turn.apply(self.centre(from));
        let lands = |&cell| self.cell_centred_at(turn.apply(self.centre(cell)) + shift).is_some();
        self.kinds().iter().all(lands).then_some(Motion { lattice: self, turn, shift })
    }

    /// Every motion that takes `from` to `to`.
    pub fn motions(self, from: Cell, to: Cell) -> impl Iterator<Item = Motion> {
        self.turns().iter().filter_map(move |&turn| self.motion(turn, from, to))
    }

    /// The vectors to the cells that share an edge with a cell of this kind.
    pub fn edge_vectors(self, kind: usize) -> Vec<Cell> {
        self.images(Cell::flat(1, 0), kind)
    }

    /// The cells that share an edge with this one.
    pub fn edge_neighbours(self, cell: Cell) -> impl Iterator<Item = Cell> {
        static VECTORS: LazyLock<[[Vec<Cell>; 2]; 4]> = LazyLock::new(|| {
            Lattice::ALL.map(|lattice| [0, lattice.kinds().len() - 1].map(|kind| lattice.edge_vectors(kind)))
        });
        VECTORS[self as usize][self.kind(cell)].iter().map(move |&step| cell + step)
    }

    /// The vectors to the cells that share at least a corner with a cell of this kind.
    pub fn king_vectors(self, kind: usize) -> Vec<Cell> {
        let seeds: &[[i32; 3]] = match self {
            Lattice::Square => &[[1, 0, 0], [1, 1, 0]],
            Lattice::Hex => &[[1, 0, 0]],
            Lattice::Triangle => &[[1, 0, 0], [2, 0, 0], [0, 1, 0]],
            Lattice::Cubic => &[[1, 0, 0], [1, 1, 0], [1, 1, 1]],
        };
        seeds.iter().flat_map(|&seed| self.images(Cell(seed), kind)).collect()
    }

    /// The move from the origin by `vector`, under every motion that takes the origin to a cell of this kind.
    pub fn images(self, vector: Cell, kind: usize) -> Vec<Cell> {
        let from = self.kinds()[kind];
        self.motions(Cell::ORIGIN, from).map(|motion| motion.apply(vector) - from).arranged().dedup().collect()
    }

    /// How many `king` moves take the origin to `cell`.
    pub fn king_distance(self, cell: Cell) -> i32 {
        let x = cell.x();
        let y = cell.y();
        match self {
            Lattice::Square | Lattice::Cubic => cell.extent(),
            Lattice::Hex => cell.extent().max((x + y).abs()),
            // A move crosses at most one line of each of the three families.
            Lattice::Triangle => y.abs().max((x + y + 1).div_euclid(2).abs()).max((x - y).div_euclid(2).abs()),
        }
    }
}

fn signed_permutations(dimension: usize) -> Vec<Turn> {
    let mut turns = Vec::new();
    for axes in (0..dimension).permutations(dimension) {
        for signs in 0..1 << dimension {
            let mut rows = [Cell::ORIGIN, Cell::ORIGIN, Cell([0, 0, 1])];
            for (row, &axis) in axes.iter().enumerate() {
                rows[row] = Cell::ORIGIN;
                rows[row].0[axis] = if signs >> row & 1 == 0 { 1 } else { -1 };
            }
            turns.push(Turn(rows));
        }
    }
    turns
}

/// A rotation or reflection about the origin, as the rows of a matrix that acts on centres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn([Cell; 3]);

impl Turn {
    #[inline]
    pub fn apply(self, point: Cell) -> Cell {
        Cell(self.0.map(|row| row.x() * point.x() + row.y() * point.y() + row.z() * point.z()))
    }

    fn is_reflection(self) -> bool {
        let [a, b, c] = self.0.map(|row| row.0);
        let minor = |i: usize| b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3];
        (0..3).map(|i| a[i] * minor(i)).sum::<i32>() < 0
    }

    /// For a reflection, the shortest vector between centres' coordinates that is normal to its mirror.
    pub fn mirror_normal(self) -> Option<Cell> {
        let trace: i32 = (0..3).map(|axis| self.0[axis].0[axis]).sum();
        let mut near = Cell::between(Cell([-2; 3]), Cell([2; 3])).arranged_by_key(|vector| vector.extent());
        near.find(|&vector| trace == 1 && vector > Cell::ORIGIN && self.apply(vector) == -vector)
    }
}

/// A rigid motion that takes cells to cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motion {
    lattice: Lattice,
    turn: Turn,
    shift: Cell,
}

impl Motion {
    #[inline]
    pub fn apply(&self, cell: Cell) -> Cell {
        let centre = self.turn.apply(self.lattice.centre(cell)) + self.shift;
        self.lattice.cell_centred_at(centre).expect("a motion takes cells to cells")
    }

    pub fn turn(&self) -> Turn {
        self.turn
    }
}
