//! Direct search for covering problems, such as domination, or the most points with no pattern among them.
//!
//! Resolution cannot count, so a solver is slow to show that no fewer items will do. A search on bitsets counts as it goes.

mod branch;
pub mod cover;
mod dolls;
mod prices;
mod set;

use quadrille_check::bound::{Assumption, Basis, Bound};
use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_model::witness::Witness;
use quadrille_run::{Engine, Entrant, Finish, Incumbent, Prospect, Question, Racer, race};

use cover::{Cover, WORDS};
use set::Set;

pub const TIME_SLICE: u64 = 1 << 15;
/// Operations on words in a unit of effort, and between two beats.
const WORK_A_UNIT: usize = 64;
const BEAT: usize = 1 << 18;
/// Needs with more items than this, on average, leave the dolls too little to prune by.
const SMALL_NEED: usize = 4;
/// With more than this, prices give a weak bound, and are slow to find.
const SPARSE_NEED: usize = 14;

#[derive(Clone, Copy)]
pub enum Strategy {
    Dolls,
    Branch,
    Prices,
}

impl Strategy {
    /// Those that can serve, the likeliest first.
    pub fn for_cover(cover: &Cover) -> Vec<Strategy> {
        let dolls = cover.conflicts.is_empty().then_some(Strategy::Dolls);
        let [branch, prices] =
            [Strategy::Branch, Strategy::Prices].map(|own| (cover.needs.len() <= 64 * WORDS).then_some(own));
        let order = match cover.needs.iter().map(Vec::len).sum::<usize>().div_ceil(cover.needs.len().max(1)) {
            size if size <= SMALL_NEED => [dolls, prices, branch],
            size if size <= SPARSE_NEED => [prices, branch, dolls],
            _ => [branch, prices, dolls],
        };
        order.into_iter().flatten().collect()
    }
}

/// What a search tells the race, in numbers of items taken.
struct Tracker<'a, 'r, 'q> {
    cover: &'a Cover,
    racer: &'a Racer<'a, 'r, 'q>,
    basis: Basis,
    unreported: usize,
    spent: u64,
    /// The effort at which the search is thought to end.
    projected: f64,
}

impl Tracker<'_, '_, '_> {
    #[inline(always)]
    fn work(&mut self, work: usize) -> Result<()> {
        self.unreported += work;
        if self.unreported < BEAT { Ok(()) } else { self.beat() }
    }

    #[cold]
    fn beat(&mut self) -> Result<()> {
        self.spent += (std::mem::take(&mut self.unreported) / WORK_A_UNIT) as u64;
        // A search that has outrun its projection is likely to go on as long again.
        let left = (self.projected - self.spent as f64).max(self.spent as f64 / 2.0);
        self.racer
            .beat_with(self.spent, if left.is_finite() { Prospect::EndsAfter(left) } else { Prospect::Preparing })?;
        self.racer
            .incumbent()
            .settled()
            .map_or(Ok(()), |_| Err(Error::stopped(Stop::Needless, "the question is settled")))
    }

    /// The fewest items that may do, and the fewest that are known to.
    fn bounds(&self) -> (usize, Option<usize>) {
        let incumbent = self.racer.incumbent();
        let fewest = |score| self.cover.fewest(score);
        (incumbent.whole_bound().map_or(0, fewest), incumbent.claimed_score().map(fewest))
    }

    fn found<const W: usize>(&mut self, taken: Set<W>) -> Result<()> {
        self.racer.incumbent().offer_scored(self.cover.score(taken.len()), Witness::Values(self.cover.values(taken)))
    }

    fn at_least(&mut self, count: usize) -> Result<()> {
        self.spent += (std::mem::take(&mut self.unreported) / WORK_A_UNIT) as u64;
        self.racer.incumbent().tighten_bound(Bound::at_most(self.cover.score(count), &self.basis))
    }
}

pub fn search(question: Question, cover: &Cover, strategy: Strategy, racer: &Racer) -> Result<Finish> {
    let basis = Basis::exhausted().assuming([Assumption::Encoding]);
    let mut tracker = Tracker { cover, racer, basis, unreported: 0, spent: 0, projected: f64::INFINITY };
    let mut symmetries = Vec::new();
    if !matches!(strategy, Strategy::Dolls) && !question.options.no_symmetry {
        symmetries = question.instance()?.board_symmetries(racer.budget())?;
        symmetries.retain(|images| cover.is_kept_by(images));
        tracker.basis = tracker.basis.using_symmetry(!symmetries.is_empty());
    }
    let ended = tracker.at_least(0).and_then(|()| match (strategy, cover.items().div_ceil(64)) {
        (Strategy::Dolls, 1) => dolls::search::<1>(cover, &mut tracker),
        (Strategy::Dolls, 2) => dolls::search::<2>(cover, &mut tracker),
        (Strategy::Dolls, _) => dolls::search::<WORDS>(cover, &mut tracker),
        (Strategy::Branch, _) => branch::search(cover, &symmetries, &mut tracker),
        (Strategy::Prices, _) => prices::search(cover, &symmetries, &mut tracker),
    });
    let mut incumbent = racer.incumbent();
    incumbent.replay_waiting()?;
    match (ended, incumbent.settled()) {
        (Err(error), settled) => settled.filter(|_| error.is_stop()).ok_or(error),
        (Ok(()), Some(finish)) => Ok(finish),
        (Ok(()), None) if incumbent.whole_bound() < Some(cover.score(cover.items())) => {
            Ok(Finish::Bounded(Bound::no_solution(&tracker.basis)))
        }
        (Ok(()), None) => Err(Error::wrong("the search ended with its bound above its best board")),
    }
}

/// `None` if the model is no covering problem, or too large.
fn prepare(question: Question) -> Result<Option<(Cover, Strategy)>> {
    let cover = Cover::of(question.instance()?);
    Ok(cover.and_then(|cover| Strategy::for_cover(&cover).first().map(|&strategy| (cover, strategy))))
}

pub fn suits(question: Question) -> Result<bool> {
    Ok(prepare(question)?.is_some())
}

pub fn solve(incumbent: &mut Incumbent) -> Result<Finish> {
    let question = incumbent.question;
    let (cover, strategy) = prepare(question)?.ok_or_else(|| {
        let form = "flags that count alike in the goal, under rules such as \"one of these\" or \"not all of these\"";
        Error::input(format!("`--engine search` needs at most {} {form}", 64 * WORDS))
    })?;
    incumbent.warnings.extend(question.instance()?.warning.clone());
    let entrant = Entrant::new(Engine::Search, TIME_SLICE, |racer| search(question, &cover, strategy, racer));
    race(incumbent, vec![entrant], None)
}

pub fn entrant(question: Question) -> Entrant {
    let run = move |racer: &Racer| match prepare(question)? {
        Some((cover, strategy)) => search(question, &cover, strategy, racer),
        None => Ok(Finish::inconclusive("this is no covering problem")),
    };
    Entrant::new(Engine::Search, TIME_SLICE, run).estimating().specialist().for_optimum()
}
