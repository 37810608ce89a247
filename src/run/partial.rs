//! What some units of work have found. The referee has not seen it.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::Witness;
use crate::diagnostic::{Error, Result};
use crate::store;

#[derive(Clone, Debug, Default)]
pub struct Partial {
    pub nodes: u64,
    /// Under each problem's [key](super::Kind::key).
    pub best: BTreeMap<usize, Best>,
}

#[derive(Clone, Debug)]
pub struct Best {
    pub score: RBig,
    pub witnesses: BTreeSet<Witness>,
    /// In a count, how many solutions have the score, by the value that they are told apart by.
    pub counts: BTreeMap<i64, UBig>,
}

impl Best {
    pub fn new(score: impl Into<RBig>, witnesses: impl IntoIterator<Item = Witness>) -> Best {
        Best { score: score.into(), witnesses: witnesses.into_iter().collect(), counts: BTreeMap::new() }
    }
}

impl Partial {
    pub fn of(key: usize, best: Best) -> Partial {
        Partial { nodes: 0, best: [(key, best)].into() }
    }

    /// Associative and commutative. Of the witnesses that tie, the least `keep` stay.
    pub fn merge(&mut self, other: Partial, keep: usize) {
        self.nodes += other.nodes;
        for (key, theirs) in other.best {
            let ours = self.best.entry(key).or_insert_with(|| Best::new(theirs.score.clone(), []));
            if theirs.score > ours.score {
                *ours = theirs;
            } else if theirs.score == ours.score {
                ours.witnesses.extend(theirs.witnesses);
                theirs.counts.into_iter().for_each(|(value, count)| *ours.counts.entry(value).or_default() += count);
            }
            while ours.witnesses.len() > keep {
                ours.witnesses.pop_last();
            }
        }
    }

    pub fn stored(&self) -> store::Found {
        let stored = |best: &Best| store::Best {
            score: best.score.to_string(),
            witnesses: best.witnesses.iter().map(Into::into).collect(),
            counts: best.counts.iter().map(|(&value, count)| (value, count.to_string())).collect(),
        };
        store::Found { nodes: self.nodes, best: self.best.iter().map(|(&key, best)| (key, stored(best))).collect() }
    }

    pub fn restore(found: store::Found) -> Result<Partial> {
        let restore = |(key, best): (usize, store::Best)| {
            let counts = best.counts.iter().map(|(value, count)| Ok((*value, parse_number(count)?)));
            let (score, witnesses) = (parse_number::<RBig>(&best.score)?, best.witnesses.into_iter().map(Into::into));
            Ok((key, Best { counts: counts.collect::<Result<_>>()?, ..Best::new(score, witnesses) }))
        };
        Ok(Partial { nodes: found.nodes, best: found.best.into_iter().map(restore).collect::<Result<_>>()? })
    }
}

pub fn parse_number<T: FromStr>(stored: &store::Number) -> Result<T> {
    stored.parse().map_err(|_| Error::input(format!("the stored number `{stored}` is malformed")))
}
