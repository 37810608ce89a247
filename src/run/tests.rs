//! Engines that misbehave, and what becomes of their claims.

use super::*;
use crate::diagnostic::{ErrorKind, Result};
use crate::lang::Model;

/// Has `engine` work on a model whose best value is 12, with a board of value 11 in hand.
fn ask(threads: usize, engine: impl FnOnce(&mut Standing) -> Result<Finish> + Send) -> Result<Outcome> {
    let model = Model::parse("test", "[board]\nsize = 1\n[scalars]\nv = '0..12'\n[goal]\nmaximize = 'v'")?;
    let options = Options::new().threads(threads).engine(Engine::Sat);
    Session::new(Command::Solve, &[], &options, crate::kinds::read)?.ask(&model, |question| {
        let mut standing = Standing::new(question, Engine::Sat)?;
        standing.offer(Witness::Values(vec![11]))?;
        let finish = engine(&mut standing);
        standing.conclude(finish)
    })
}

fn claim(refuted: Unreached) -> Result<Outcome> {
    ask(1, |_| Ok(Finish::NoneReaches(refuted, Basis { evidence: Evidence::Exhausted, assumes: Vec::new() })))
}

#[test]
fn a_bound_that_the_witness_does_not_reach_is_not_optimal() {
    for refuted in [Unreached::AtLeast(13), Unreached::Above(12.into())] {
        let outcome = claim(refuted).unwrap();
        assert_eq!((outcome.status(), outcome.value(), outcome.evidence()), (Status::Stopped, None, None));
        assert_eq!((outcome.lower().as_deref(), outcome.upper().as_deref()), (Some("11"), Some("12")));
    }
    assert_eq!(claim(Unreached::AtLeast(12)).unwrap().status(), Status::Optimal);
}

#[test]
fn a_bound_that_the_witness_beats_is_an_error() {
    for refuted in [Unreached::AtLeast(11), Unreached::Above(10.into()), Unreached::Any] {
        assert!(claim(refuted).unwrap_err().message().contains("beats the bound"));
    }
    assert!(ask(1, |_| Ok(Finish::Satisfied)).unwrap_err().message().contains("without the board"));
}

#[test]
fn a_racer_that_panics_ends_the_race_with_an_error() {
    for (threads, place) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
        let raced = ask(threads, |standing| {
            let endless = |lane: &Lane| (0..).try_for_each(|spent| lane.beat(spent)).map(|()| Finish::Satisfied);
            let mut entrants = vec![Entrant::new(Engine::Sat, 10, endless)];
            entrants.insert(place, Entrant::new(Engine::Sat, 10, |_| panic!("on purpose")));
            race(standing, entrants, None)
        });
        let error = raced.unwrap_err();
        assert!(error.kind() == ErrorKind::Wrong && error.message().contains("engine failed"));
    }
}
