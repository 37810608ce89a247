//! Splitting the labels of a circuit into an inner and an outer part, and joining them again.
//!
//! A position is *near* if the reach touches it, and otherwise *far*. A path or a group may have both. Its least far
//! position is then a *port*, and has a mark in the outer part. In the inner part, the first far positions stand in
//! for the ports, in order. One more stands for all the other far paths or groups, if there are any. So the inner part
//! is a small state in its own right, and the ordinary steps take it on.

use std::array::from_fn;

use quadrille_model::ir::Rule;

use super::links::{Labels, Position};

/// No node has this label, since position 0 has the flags.
const PORT: u64 = 2;
/// The label that names position `p` is `p + FIRST_NAME`. Lesser ones name none.
const FIRST_NAME: u64 = 2;
const MOST_POSITIONS: usize = 64;
const LABELS: usize = 128;

/// Some positions, as a key in which each has the label 1. Multiplied by a label, it gives them that label.
type Marks<const W: usize> = [u64; W];

pub struct Ports<'p, const W: usize> {
    labels: &'p Labels,
    has_paths: bool,
    /// Whether the rule asks if anything else is on the frontier.
    minds_others: bool,
    /// The near positions but for 0, and the far ones; in order, as bits, and as marks.
    near: Vec<Position>,
    far: [Position; MOST_POSITIONS],
    far_set: u64,
    far_marks: Marks<W>,
    /// Each position alone, and all that the circuit's words have room for.
    single: [Marks<W>; MOST_POSITIONS],
    all: Marks<W>,
    /// The position that has each bit of a key.
    position_at: [[Position; 64]; W],
}

/// How to put the labels of an inner part back among those of one outer part.
#[derive(Clone)]
pub struct Sockets<const W: usize> {
    /// For each position of the inner part, those that it stands for.
    members: [Marks<W>; MOST_POSITIONS],
    /// For each label of the inner part, the true one.
    names: [u8; LABELS],
}

/// The positions of an inner part whose labels name a position, in order, with those labels.
pub type Named = Vec<(Position, u8)>;

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(member)
    })
}

fn name(position: Position) -> u64 {
    u64::from(position) + FIRST_NAME
}

/// Gives a label to some positions that have none.
#[inline(always)]
fn put<const W: usize>(key: &mut [u64; W], marks: &Marks<W>, label: u64) {
    *key = from_fn(|word| key[word] | (marks[word] * label));
}

/// A rule that may be broken forgets all its labels at once, so none is ever far.
pub fn can_split(labels: &Labels) -> bool {
    labels.must_hold && labels.positions() <= MOST_POSITIONS
}

/// Adds to `marks` the positions that are not `touched`.
pub fn mark_far(labels: &Labels, touched: u64, marks: &mut [u64]) {
    for (position, &(word, shift)) in labels.places.iter().enumerate() {
        marks[word as usize] |= (!touched >> position & 1) << shift;
    }
}

impl<'p, const W: usize> Ports<'p, W> {
    /// `touched` has a bit for each near position, and for position 0.
    pub fn new(labels: &'p Labels, touched: u64) -> Self {
        let far_set = !touched & u64::MAX >> (MOST_POSITIONS - labels.positions());
        let mut ports = Ports {
            labels,
            has_paths: matches!(labels.rule, Rule::Cycle | Rule::Paths),
            minds_others: matches!(labels.rule, Rule::Cycle | Rule::Connected),
            near: members(touched & !1).map(|position| position as Position).collect(),
            far: [0; MOST_POSITIONS],
            far_set,
            far_marks: [0; W],
            single: [[0; W]; MOST_POSITIONS],
            all: [0; W],
            position_at: [[0; 64]; W],
        };
        mark_far(labels, touched, &mut ports.far_marks);
        for (rank, position) in members(far_set).enumerate() {
            ports.far[rank] = position as Position;
        }
        for (position, &(word, shift)) in labels.places.iter().enumerate() {
            ports.single[position][word as usize] = 1 << shift;
            ports.all[word as usize] = labels.ones;
            ports.position_at[word as usize][shift as usize] = position as Position;
        }
        ports
    }

    #[inline(always)]
    fn single(&self, position: Position) -> &Marks<W> {
        &self.single[position as usize % MOST_POSITIONS]
    }

    #[inline(always)]
    fn clear(&self, key: &mut [u64; W], marks: &Marks<W>) {
        *key = from_fn(|word| key[word] & !(marks[word] * self.labels.mask));
    }

    /// The far positions that have a label.
    #[inline(always)]
    fn far_with(&self, key: &[u64; W], label: u64) -> Marks<W> {
        from_fn(|word| !self.labels.nonzero(key[word] ^ (self.labels.ones * label)) & self.far_marks[word])
    }

    /// Of some positions the least, or else 0.
    #[inline(always)]
    fn least(&self, marks: &Marks<W>) -> Position {
        let in_word = |word: usize| self.position_at[word][marks[word].trailing_zeros() as usize % 64];
        (0..W).rev().fold(0, |later, word| std::hint::select_unpredictable(marks[word] != 0, in_word(word), later))
    }

    /// For one of `ports`.
    #[inline(always)]
    fn stand_in(&self, ports: u64, port: Position) -> Position {
        self.far[(ports & ((1 << port) - 1)).count_ones() as usize % MOST_POSITIONS]
    }

    /// Adds to `outline` something of the outer part that is quick to find, and tells most outer parts apart.
    #[inline(always)]
    pub fn outline(&self, key: &[u64; W], outline: &mut [u64; W]) {
        let labels = self.labels;
        for word in 0..W {
            let far = self.far_marks[word];
            let unlike_the_next = labels.nonzero(key[word] ^ key[word] >> labels.bits) & far & far >> labels.bits;
            outline[word] |= labels.nonzero(key[word]) & far | unlike_the_next << 1;
        }
    }

    /// Moves the far labels from each inner part, which has all of them, to its outer part, which has none.
    #[inline(always)]
    pub fn split_all(&self, inners: &mut [[u64; W]], outers: &mut [[u64; W]]) {
        // Each near position that has a port, with that port.
        let mut plugs = [(0, 0); MOST_POSITIONS];
        for (inner, outer) in inners.iter_mut().zip(outers) {
            let far: [u64; W] = from_fn(|word| inner[word] & (self.far_marks[word] * self.labels.mask));
            let mut parts = Parts { inner: from_fn(|word| inner[word] ^ far[word]), far, others: far, ports: 0 };
            if self.has_paths {
                self.split_paths(inner, &mut parts, &mut plugs);
            } else {
                self.split_groups(inner, &mut parts, &mut plugs);
            }
            // A label of 1 is a node that no path ends at.
            let has_others = parts.others.iter().fold(0, |all, word| all | word) & !self.labels.ones != 0;
            let stand_in = self.far[parts.ports.count_ones() as usize % MOST_POSITIONS];
            put(&mut parts.inner, self.single(stand_in), name(stand_in) * u64::from(self.minds_others & has_others));
            *inner = parts.inner;
            *outer = from_fn(|word| outer[word] | parts.far[word]);
        }
    }

    #[inline(always)]
    fn split_paths(&self, key: &[u64; W], parts: &mut Parts<W>, plugs: &mut Plugs) {
        let mut count = 0;
        for &position in &self.near {
            let other_end = self.labels.get(key, position).saturating_sub(FIRST_NAME) % MOST_POSITIONS as u64;
            let is_far = self.far_set >> other_end & 1;
            plugs[count % MOST_POSITIONS] = (position, other_end as Position);
            count += is_far as usize;
            parts.ports |= is_far << other_end;
        }
        let mut ports = [0; W];
        for &(position, port) in &plugs[..count] {
            let stand_in = self.stand_in(parts.ports, port);
            put(&mut ports, self.single(port), 1);
            self.clear(&mut parts.inner, self.single(position));
            put(&mut parts.inner, self.single(position), name(stand_in));
            put(&mut parts.inner, self.single(stand_in), name(position));
        }
        self.clear(&mut parts.others, &ports);
        parts.far = parts.others;
        put(&mut parts.far, &ports, PORT);
    }

    #[inline(always)]
    fn split_groups(&self, key: &[u64; W], parts: &mut Parts<W>, plugs: &mut Plugs) {
        let mut count = 0;
        let mut renamed = [0; W];
        let mut ports = [0; W];
        for &position in &self.near {
            let label = self.labels.get(key, position);
            // An absent node has no group, and no far node has the label of a port yet.
            let members = self.far_with(key, label.max(PORT));
            let port = self.least(&members);
            let is_plug = u64::from(port != 0);
            self.clear(&mut parts.others, &members);
            put(&mut renamed, &members, name(port));
            put(&mut ports, self.single(port), is_plug);
            plugs[count % MOST_POSITIONS] = (position, port);
            count += is_plug as usize;
            parts.ports |= is_plug << port;
        }
        self.clear(&mut renamed, &ports);
        put(&mut renamed, &ports, PORT);
        parts.far = from_fn(|word| parts.others[word] | renamed[word]);
        // In the inner part, a group is named after its first near position or its stand-in, whichever is less.
        let mut leaders = [Position::MAX; MOST_POSITIONS];
        for &(position, port) in &plugs[..count] {
            let stand_in = self.stand_in(parts.ports, port);
            let leader = &mut leaders[port as usize % MOST_POSITIONS];
            *leader = position.min(stand_in).min(*leader);
            self.clear(&mut parts.inner, self.single(position));
            put(&mut parts.inner, self.single(position), name(*leader));
            put(&mut parts.inner, self.single(stand_in), name(*leader));
        }
    }

    /// With each near position standing for itself.
    pub fn sockets(&self) -> Sockets<W> {
        Sockets { members: self.single, names: from_fn(|label| label as u8) }
    }

    /// Fits `sockets` to an outer part. Its labels that cannot change are added to `base`.
    #[inline(always)]
    pub fn fit(&self, outer: &[u64; W], sockets: &mut Sockets<W>, base: &mut [u64; W]) {
        let mut fixed: [u64; W] = from_fn(|word| outer[word] & (self.far_marks[word] * self.labels.mask));
        let mut count = 0;
        for (word, marks) in self.far_with(outer, PORT).into_iter().enumerate() {
            for port in members(marks).map(|bit| self.position_at[word][bit]) {
                let mut members = if self.has_paths { [0; W] } else { self.far_with(outer, name(port)) };
                put(&mut members, self.single(port), 1);
                self.clear(&mut fixed, &members);
                let stand_in = self.far[count];
                sockets.members[stand_in as usize] = members;
                sockets.names[name(stand_in) as usize] = name(port) as u8;
                count += 1;
            }
        }
        // What stands for the others is dropped. If there is no such position, this is position 0, which names none.
        sockets.members[self.far[count] as usize] = [0; W];
        put(base, &fixed, 1);
    }

    /// Takes out of an inner part the labels that name positions.
    #[inline(always)]
    pub fn take_named(&self, inner: &mut [u64; W], named: &mut Named) {
        let labels = self.labels;
        // The flags are at most 1, since the rule is never broken.
        let marks: Marks<W> = from_fn(|word| labels.nonzero(inner[word] & !labels.ones) & self.all[word]);
        named.clear();
        for word in 0..W {
            for bit in members(marks[word]) {
                named.push((self.position_at[word][bit], (inner[word] >> bit & labels.mask) as u8));
            }
        }
        self.clear(inner, &marks);
    }

    /// Adds those labels to `key`, as they are beside the outer part of `sockets`.
    #[inline(always)]
    pub fn join(&self, named: &Named, sockets: &Sockets<W>, key: &mut [u64; W]) {
        let mut put_all = |names: &[u8; LABELS]| {
            for &(position, label) in named {
                put(key, &sockets.members[position as usize % MOST_POSITIONS], names[label as usize % LABELS].into());
            }
        };
        if self.has_paths {
            return put_all(&sockets.names);
        }
        // A group is named after its least member.
        let mut least = sockets.names;
        for &(position, label) in named {
            let own = sockets.names[name(position) as usize % LABELS];
            least[label as usize % LABELS] = least[label as usize % LABELS].min(own);
        }
        put_all(&least)
    }
}

type Plugs = [(Position, Position); MOST_POSITIONS];

/// A state that is being split.
struct Parts<const W: usize> {
    inner: [u64; W],
    /// The labels of the outer part, and those of them that have nothing to do with a near position.
    far: [u64; W],
    others: [u64; W],
    /// A bit for each position that is a port.
    ports: u64,
}
