//! The form of a uniform strip: its variables and rules at every great length at once.
//!
//! A strip is N *blocks* long, each of a few columns. A *track* is a variable that a stretch of blocks each have. A rule
//! is either *fixed*, and reads blocks that are counted from the start or from the end; or it is *repeated* at each
//! block of a stretch, and reads blocks that are counted from there. So one more block only repeats the middle.
//!
//! A finite board is the special case in which nothing is repeated.

use std::sync::Arc;

use super::{Bit, Graph, Key, Linear, Rule};

/// What a block is counted from. Higher numbers stand for the loops that are open while a form is being made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Anchor(pub u32);

impl Anchor {
    /// Block 0.
    pub const START: Anchor = Anchor(0);
    /// Block N.
    pub const END: Anchor = Anchor(1);
    /// The block at which a repeated thing stands.
    pub const HERE: Anchor = Anchor(2);

    pub fn is_fixed(self) -> bool {
        self <= Anchor::END
    }

    pub fn plus(self, offset: i64) -> Place {
        Place { anchor: self, offset }
    }
}

/// A block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub anchor: Anchor,
    pub offset: i64,
}

impl Place {
    pub fn plus(self, blocks: i64) -> Place {
        self.anchor.plus(self.offset + blocks)
    }

    /// Its number, seen from block `here` of a strip of `blocks`.
    pub fn block(self, here: Option<i64>, blocks: i64) -> i64 {
        match self.anchor {
            Anchor::START => self.offset,
            Anchor::END => blocks + self.offset,
            _ => here.expect("only a repeated thing reads its own block") + self.offset,
        }
    }
}

/// The blocks from `from` up to, but without, N + `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stretch {
    pub from: i64,
    pub to: i64,
}

impl Stretch {
    pub fn hull(self, other: Stretch) -> Stretch {
        Stretch { from: self.from.min(other.from), to: self.to.max(other.to) }
    }
}

/// Where a thing is repeated. `None` if it is fixed.
pub type Extent = Option<Stretch>;

/// One track at one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub track: usize,
    pub place: Place,
}

#[derive(Clone, Copy, Debug)]
pub enum Blocks {
    One(Place),
    Many(Stretch),
}

/// Where a track's variable comes in a sweep: by its column, counted from its block's first, and then by its rank.
/// This bears on the cost of a sweep, and never on its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub column: i64,
    pub rank: [i64; 3],
}

#[derive(Clone, Debug)]
pub struct Track {
    pub low: i64,
    pub high: i64,
    pub role: Role,
    pub blocks: Blocks,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub enum Role {
    /// The variable in this slot of a finite board.
    Slot(usize),
    /// An entry of the model's array with this place in the list. A scalar has no key.
    Entry { array: usize, key: Option<Pattern> },
    /// A running total, or a value that is handed on. The rules give it one value for each filling of the board.
    Derived,
    /// Whether the web with this number holds.
    Verdict(usize),
    /// No variable, but a node of the webs.
    Node,
}

/// An index, at any block of a strip of any length.
#[derive(Clone, Debug)]
pub enum Pattern {
    Int { per_block: i64, per_length: i64, offset: i64 },
    Text(Arc<str>),
    Tuple(Vec<Pattern>),
}

impl Pattern {
    pub fn key(&self, block: i64, blocks: i64) -> Key {
        match self {
            Pattern::Int { per_block, per_length, offset } => {
                Key::Int(per_block * block + per_length * blocks + offset)
            }
            Pattern::Text(text) => Key::Text(text.clone()),
            Pattern::Tuple(parts) => Key::Tuple(parts.iter().map(|part| part.key(block, blocks)).collect()),
        }
    }
}

/// A rule on links, over the whole board. A node or a link that is listed twice is there if either of its bits holds.
#[derive(Clone, Debug)]
pub struct Wiring {
    pub rule: Rule,
    pub tips: Tips,
    /// For [`Rule::Connected`], the nodes that may be present. A link counts only where both of its ends are.
    pub members: Vec<(Extent, Site, Bit)>,
    pub links: Vec<(Extent, [Site; 2], Bit)>,
    /// A bit for each of the members. With these, the rule is that the last of each group to be read is marked, and no
    /// other is.
    pub marks: Option<Vec<Bit>>,
}

/// Which nodes have exactly one link.
#[derive(Clone, Copy, Debug)]
pub enum Tips {
    Any,
    Two,
    These([Site; 2]),
}

#[derive(Clone)]
pub struct Form {
    pub graph: Graph,
    /// What the graph's slots stand for. The rules read no slot that has `None`.
    pub sites: Vec<Option<Site>>,
    pub tracks: Vec<Track>,
    pub rules: Vec<(Extent, Bit)>,
    /// The score is the sum of these.
    pub score: Vec<(Extent, Linear)>,
    pub webs: Vec<Wiring>,
    /// Arrays by their places, each with a value. Flipping one variable from that has to break a rule.
    pub flips: Vec<(usize, i64)>,
    /// The axis of the board that grows.
    pub along: Option<usize>,
    /// The columns in one block.
    pub columns: i64,
    /// The columns that the longest index spans, plus those by which the board differs from a whole number of blocks.
    pub slack: i64,
    /// The form is the model's from this N on.
    pub least_blocks: i64,
}
