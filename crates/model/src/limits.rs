//! Every cap on the size of a problem. docs/limits.md lists them for users.

/// Bytes in a model, board, b-file or solver answer.
pub const FILE_BYTES: usize = 256 << 20;
/// Bytes in a model.
pub const MODEL_BYTES: usize = 4 << 20;
/// Brackets and operators inside one another.
pub const NESTING: usize = 200;
/// The same, counted through definitions that use one another.
pub const DEFINITION_DEPTH: usize = 600;
/// Cells in the box around a finite board.
pub const BOARD_CELLS: u64 = 1 << 27;
/// The same, wherever the cells have to be listed.
pub const LISTED_CELLS: u64 = 1 << 21;
/// Vertices of a graph, and its edges.
pub const VERTICES: usize = 1 << 20;
pub const EDGES: usize = 1 << 21;
/// Cells numbered by a game.
pub const GAME_CELLS: u64 = 1 << 34;
/// Cells in a row that a `where` on an infinite board may reject.
pub const REJECTED_CELLS: u64 = 100_000_000;
/// A coordinate of a piece's vector.
pub const VECTOR: i64 = 1000;
/// Values held in lists at one time, the parts of tuples included.
pub const LIST_ITEMS: usize = 10_000_000;
/// Loop steps in one expression.
pub const LOOP_STEPS: u64 = 500_000_000;
/// Values of an array whose values are declared symmetric.
pub const PERMUTED_VALUES: u128 = 1024;
/// Values in one call of `runs` on variables.
pub const RUN_VALUES: usize = 2000;
/// Values of its parameter that a threshold is sought in.
pub const STAGES: i64 = 10_000;
/// Distinct subexpressions over variables.
pub const NODES: usize = 12_000_000;
/// Operands of those subexpressions.
pub const OPERANDS: usize = 48_000_000;
/// Clauses in a CNF, and its variables.
pub const CLAUSES: usize = 16_000_000;
/// Literals in a CNF.
pub const LITERALS: usize = 64_000_000;
/// Start stones, and stones placed after them.
pub const STONES: usize = 1000;
/// Pairs of a cell and a cell that it reaches, on a finite stones board.
pub const LINKS: usize = 1 << 24;
/// Cells of a chosen island.
pub const ISLAND: i64 = 2000;
/// Cells of a shape.
pub const SHAPE: i64 = 250;
/// Cells times bandwidth of a fixed walk.
pub const WALK_BAND: usize = 1 << 22;
/// Solutions held in memory by `count`.
pub const LISTED_SOLUTIONS: usize = 1_000_000;
/// Listed symmetries times the cells that they move, or the entries in the tables of a group that is not listed.
pub const SYMMETRY_ENTRIES: usize = 1 << 25;
/// Settings in a sweep.
pub const SETTINGS: usize = 1_000_000;
/// Settings in a sweep that is open, and values of one parameter there.
pub const OPEN_SETTINGS: usize = 100_000;
pub const OPEN_VALUES: usize = 10_000;
/// Jobs in a split, and cubes in a proof.
pub const JOBS: usize = 100_000;
/// Threads.
pub const THREADS: usize = 1024;
/// Pixels in a picture.
pub const PIXELS: u64 = 1 << 26;
/// Cells of a board that is drawn with shapes.
pub const DRAWN: usize = 250_000;
/// Boards on one sheet.
pub const SHEET: usize = 400;
/// Different selections of start stones that could surround one cell.
pub const SELECTIONS: usize = 1_000_000;
/// Bytes in one line of a proof.
pub const PROOF_LINE: usize = 32 << 20;
/// Units of work in a plan.
pub const UNITS: usize = 1_500_000;
/// Values of a variable or a subexpression, in the frontier engine.
pub const FRONTIER_VALUES: usize = 4096;
/// Transitions in the frontier engine's automata.
pub const DIAGRAM: usize = 32_000_000;
/// Bits in one of its states.
pub const STATE_BITS: usize = 2048;
/// Flags in a count by direct search: one for a variable with two values, and otherwise one for each value.
pub const SEARCH_FLAGS: usize = 16_384;
/// Entries in the rows of a linear relaxation.
pub const LINEAR_ENTRIES: usize = 2_000_000;
/// Moves of a puzzle, over all the cases of `for`.
pub const MOVES: usize = 200_000;
/// Bits in a position, for breadth-first search.
pub const POSITION_BITS: usize = 1024;
/// Steps along a strip that a rule may reach, or that may be special at an end; and the values of a running total.
pub const MARGIN: i64 = 2000;
/// The period with which a strip's rules repeat.
pub const PERIOD: i64 = 60;
/// Values of a variable or a subexpression, in a sweep certificate.
pub const SWEEP_VALUES: i64 = 4096;
/// Transitions in one rule's automaton there.
pub const AUTOMATON: usize = 16_000_000;
/// Members of the group that such a count is taken up to.
pub const SWEEP_GROUP: usize = 20_000;
/// States of the matrix of a count at every length, once equal ones are merged.
pub const MATRIX_STATES: usize = 20_000;
/// Entries of that matrix.
pub const MATRIX_ENTRIES: usize = 50_000_000;
/// Lengths within which an optimum has to become periodic, and terms that a theorem or a claim may need.
pub const THEOREM_TERMS: i64 = 1_000_000;
/// Cells in the fundamental domain of a periodic pattern.
pub const DOMAIN: usize = 1 << 20;
/// Cells in the domain with which the rules of a model on the plane repeat.
pub const RULE_DOMAIN: usize = 1024;
/// Bits that the values of a window's variables take together, where that bounds a density.
pub const WINDOW_BITS: u32 = 128;
/// Values of each of those variables.
pub const WINDOW_VALUES: u128 = 4096;
