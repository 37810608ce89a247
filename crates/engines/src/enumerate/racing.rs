//! A count by direct search as a racer: on as many threads as it is given, and with an estimate of its end.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use dashu_int::UBig;

use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_model::witness::Witness;
use quadrille_run::{Finish, Racer, STACK, amounts};

use super::subtrees::{Counter, Subtrees};
use super::tree::{Subtree, Visitor, Walker};
use crate::Pace;
use crate::counter::{self, Counts};

/// How many subtrees to make, or at least if that takes more than a little effort.
const SUBTREES_FOR_A_THREAD: usize = 256;
const LEAST_FOR_A_THREAD: usize = 16;
const QUICK_PLANNING: u64 = 1 << 15;
/// How long a further thread sleeps before it asks again whether it is wanted.
const REST: Duration = Duration::from_millis(1);
/// The least effort for each solution that is visited.
const LEAF_EFFORT: f64 = 0.5;
/// The most that a list is expected to need, beside its effort so far.
const LIST_OUTLOOK: f64 = 100.0;
/// The effort of listing a solution, which is nearly all the referee's, for each node of the instance.
const LISTING_EFFORT: f64 = 0.5;

/// What the threads have done between them.
#[derive(Default)]
struct Progress {
    counts: Counts,
    nodes: u64,
    effort: u64,
    /// The effort that the race has not been told of.
    untold: u64,
    /// The share of the tree.
    done: f64,
    sample: Option<Witness>,
    /// What has ended a thread early.
    error: Option<Error>,
}

impl Progress {
    fn total(&self) -> UBig {
        self.counts.values().sum()
    }

    /// The effort that is left, if the rest of the tree is like what has been done.
    fn outlook(&self, limit: Option<u64>) -> f64 {
        let effort = self.effort as f64;
        let whole = effort / self.done.max(f64::MIN_POSITIVE.sqrt());
        let until_limit = limit.map_or(f64::INFINITY, |limit| effort * limit as f64 / self.total().to_f64().value());
        (whole.min(until_limit) - effort).max(0.0)
    }
}

struct Crew<'c, 'l, 'r, 'q> {
    work: &'c Subtrees<'c>,
    racer: &'c Racer<'l, 'r, 'q>,
    subtrees: Vec<Subtree>,
    next: AtomicUsize,
    progress: Mutex<Progress>,
    /// Whether the racer's own thread has found no more to do, and waits for the others.
    is_draining: AtomicBool,
    is_over: AtomicBool,
}

struct Member<'m, 'c, 'l, 'r, 'q> {
    crew: &'m Crew<'c, 'l, 'r, 'q>,
    counter: Counter<'c>,
    /// The effort of the solutions that it has listed since its last beat.
    listing: f64,
    /// The racer's own thread then reports to the race, and any other waits while it is not wanted.
    after_beat: &'m mut dyn FnMut() -> Result<()>,
}

impl Visitor for Member<'_, '_, '_, '_, '_> {
    fn visit(&mut self, state: &[u64], class_size: usize) -> Result<()> {
        let Crew { work, racer, .. } = self.crew;
        self.counter.add(state, class_size);
        if !work.question.options.list {
            return Ok(());
        }
        let values = work.values(state);
        let shown = work.instance.variables.shown_slots();
        let boards = if work.group.is_some() { vec![values] } else { work.tree.symmetries.images(&values, shown) };
        for board in boards {
            let name = counter::name(work.instance, work.group.as_ref(), &board);
            racer.incumbent().list_once(name, Witness::Values(board))?;
            self.listing += LISTING_EFFORT * work.instance.graph.len() as f64;
        }
        self.beat(0, 0.0)
    }

    fn beat(&mut self, effort: u64, share: f64) -> Result<()> {
        let crew = self.crew;
        let effort = effort + std::mem::take(&mut self.listing) as u64;
        let mut progress = crew.progress();
        self.counter.empty_into(&mut progress.counts);
        progress.effort += effort;
        progress.untold += effort;
        progress.done += share;
        if !crew.work.question.options.list {
            crew.work.question.options.check_limit(&progress.total())?;
        }
        drop(progress);
        if crew.is_over.load(Relaxed) {
            return Err(Error::stopped(Stop::Needless, "another thread has stopped"));
        }
        crew.racer.budget().check().and_then(|()| (self.after_beat)())
    }
}

impl Crew<'_, '_, '_, '_> {
    fn progress(&self) -> std::sync::MutexGuard<'_, Progress> {
        self.progress.lock().expect("no thread panics")
    }

    /// A subtree may take for ever, so a further thread rests in the middle of one while the race has no room for it.
    fn rest_unless_wanted(&self, number: usize) -> Result<()> {
        while self.racer.threads() <= number && !self.is_draining.load(Relaxed) {
            std::thread::sleep(REST);
            self.racer.budget().check()?;
        }
        Ok(())
    }

    /// Walks subtrees for as long as there are any.
    fn work(&self, after_beat: &mut dyn FnMut() -> Result<()>) {
        let mut walker = Walker::new(&self.work.tree);
        let mut member = Member { crew: self, counter: Counter::new(self.work), listing: 0.0, after_beat };
        let mut ended = Ok(());
        while ended.is_ok()
            && let Some(subtree) = self.subtrees.get(self.next.fetch_add(1, Relaxed))
        {
            ended = walker.walk(subtree, &mut member);
        }
        let mut progress = self.progress();
        progress.nodes += walker.visited;
        progress.sample = progress.sample.take().or(member.counter.sample);
        if let Err(error) = ended {
            // A fault must not hide behind a stop.
            if progress.error.as_ref().is_none_or(|known| known.is_stop() && !error.is_stop()) {
                progress.error = Some(error);
            }
            self.is_over.store(true, Relaxed);
        }
    }
}

pub fn count(work: &Subtrees, racer: &Racer, pace: &Pace) -> Result<Finish> {
    let question = work.question;
    let options = question.options;
    let threads = question.session.threads();
    let began = pace.spent();
    let mut subtrees = work.tree.subtrees(&mut |effort, planned| {
        let wanted = if pace.spent() - began < QUICK_PLANNING { SUBTREES_FOR_A_THREAD } else { LEAST_FOR_A_THREAD };
        pace.spend(effort).map(|()| planned >= wanted * threads)
    })?;
    // In a shuffled order, the work so far is a fair sample.
    fastrand::Rng::with_seed(options.seed).shuffle(&mut subtrees);
    let crew = &Crew {
        work,
        racer,
        subtrees,
        next: AtomicUsize::new(0),
        progress: Mutex::default(),
        is_draining: AtomicBool::new(false),
        is_over: AtomicBool::new(false),
    };
    std::thread::scope(|scope| {
        let mut threads = 1;
        crew.work(&mut || {
            let mut progress = crew.progress();
            let effort = std::mem::take(&mut progress.untold);
            let outlook = progress.outlook(options.limit);
            let total = progress.total();
            drop(progress);
            let mut incumbent = racer.incumbent();
            let unvisited = incumbent.solutions_to_visit() - total.to_f64().value();
            if !options.list {
                incumbent.count_at_least(total);
            }
            drop(incumbent);
            // A list ends at its limit, however many more solutions there are.
            let most = if options.list { LIST_OUTLOOK * pace.spent() as f64 } else { f64::INFINITY };
            pace.outlook.set(outlook.max(LEAF_EFFORT * unvisited / work.tree.symmetries.order() as f64).min(most));
            pace.spend(effort)?;
            while threads < pace.threads() {
                let number = threads;
                let further = move || crew.work(&mut || crew.rest_unless_wanted(number));
                // The others do the share of a thread that cannot be started.
                let _ = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, further);
                threads += 1;
            }
            Ok(())
        });
        crew.is_draining.store(true, Relaxed);
    });
    let mut progress = std::mem::take(&mut *crew.progress());
    let ended = match progress.error.take() {
        Some(stop) if matches!(stop.stop(), Some(Stop::TimeLimit | Stop::Interrupted | Stop::Inconclusive)) => {
            let time = amounts::time(pace.seconds_for(pace.outlook.get()));
            let percent = (100.0 * progress.done).min(99.0);
            Err(stop
                .with_progress(format!("with about {percent:.0}% of the search done; the rest may need about {time}")))
        }
        error => error.map_or(Ok(()), Err),
    };
    if ended.as_ref().err().is_none_or(|stop| stop.stop() == Some(Stop::SolutionLimit)) {
        let mut incumbent = racer.incumbent();
        incumbent.nodes = Some(progress.nodes).filter(|&nodes| nodes > 0);
        progress.sample.map(|sample| incumbent.check_counted(sample)).transpose()?;
    }
    counter::finish(racer, ended, progress.counts, work.basis())
}
