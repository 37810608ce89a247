//! Cube-and-conquer: looking for a witness with some score, in parts of the formula that are solved apart.

pub mod depth;
mod forecast;
mod prover;

use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use quadrille_check::bound::{Basis, Bound};
use quadrille_check::certificate::{cover, proof_name};
use quadrille_check::cnf::{Assignment, Cnf, Cube, Lit};
use quadrille_check::lrat;
use quadrille_check::recipes::Encoding;
use quadrille_check::store::{self, Recipe, Task, Unit, parse_number};
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, optional};
use quadrille_model::limits;
use quadrille_model::problem::Checked;

use crate::solvers::{External, ProofWriter, Solver, Varisat, Verdict};
use crate::{Divisible, Engine, Finish, Incumbent, Partial, Question};
use forecast::Forecast;

pub use prover::{Cost, Prover};

/// A cube costs a fresh solver, so there are few to a job.
pub const CUBES_FOR_A_JOB: usize = 8;

pub fn stored(cube: &[Lit]) -> Unit {
    Unit::Cube(store::stored_cube(cube))
}

pub fn restore(unit: &Unit, cnf: &Cnf) -> Result<Cube> {
    if let Unit::Cube(literals) = unit {
        let cube = store::cube(literals);
        if cube.iter().all(|&lit| cnf.has(lit)) {
            return Ok(cube);
        }
    }
    Err(Error::input("a stored cube is of another formula"))
}

pub struct Cubes<'a> {
    question: Question<'a>,
    pub score: Option<i128>,
    pub recipe: Recipe,
    pub encoding: Encoding,
    /// The search that writes the proofs, if no solver has to.
    pub prover: Option<Box<dyn Prover>>,
    /// The folder for the cubes' proofs, if they are wanted.
    proofs: Option<&'a Path>,
    /// The witness that a better one may build on.
    known: OnceLock<Checked>,
    forecast: Forecast,
}

impl<'a> Cubes<'a> {
    pub fn new(
        question: Question<'a>,
        score: Option<i128>,
        recipe: Recipe,
        proofs: Option<&'a Path>,
    ) -> Result<Cubes<'a>> {
        let encoding = question.encode(score, &recipe)?;
        let prover = question.kind().prover(&encoding);
        Ok(Cubes {
            question,
            score,
            recipe,
            encoding,
            prover,
            proofs,
            known: OnceLock::new(),
            forecast: Forecast::default(),
        })
    }

    /// `None` for a task of another sort.
    pub fn of_task(question: Question<'a>, task: &Task, proofs: Option<&'a Path>) -> Result<Option<Cubes<'a>>> {
        let Task::Cubes { score, recipe } = task else { return Ok(None) };
        let score = score.as_deref().map(parse_number).transpose()?;
        Cubes::new(question, score, recipe.clone(), proofs).map(Some)
    }

    pub fn restore(&self, units: &[(usize, Unit)]) -> Result<Vec<Cube>> {
        units.iter().map(|(_, unit)| restore(unit, &self.encoding.cnf)).collect()
    }

    /// Refutes the formula with each of the cubes ruled out.
    pub fn prove_cover(&self, cubes: &[Cube], path: &Path) -> Result<()> {
        let budget = self.question.budget;
        if let Some(prover) = &self.prover {
            return ProofWriter::write_by(path, |out| prover.refute(&[], cubes, out, budget));
        }
        match Varisat::default().solve(&cover(&self.encoding.cnf, cubes), &[], Some(path), budget)? {
            Verdict::Satisfiable(_) => Err(Error::wrong("the cubes do not cover every solution")),
            Verdict::Unsatisfiable => Ok(()),
        }
    }

    /// Finds a witness in one cube, or else refutes it. `effort` limits the built-in solver.
    pub fn solve(&self, number: usize, cube: &Cube, effort: Option<u64>, budget: &Budget) -> Result<Partial> {
        let began = Instant::now();
        let proof = self.proofs.map(|folder| folder.join(proof_name(number, cube.is_empty())));
        if let Verdict::Satisfiable(assignment) = self.decide(cube, proof.as_deref(), effort, budget)? {
            return self.found(&assignment);
        }
        if let Some(path) = &proof {
            self.forecast.add(self.question, began.elapsed(), path.metadata().map_or(0, |file| file.len()));
            if self.question.options.discards_proofs {
                lrat::check_file(&self.encoding.cnf, cube, path, budget)?;
                std::fs::remove_file(path).map_err(Error::io("remove", path))?;
            }
        }
        Ok(Partial::default())
    }

    fn decide(&self, cube: &Cube, proof: Option<&Path>, effort: Option<u64>, budget: &Budget) -> Result<Verdict> {
        if let (Some(prover), Some(path)) = (&self.prover, proof) {
            ProofWriter::write_by(path, |out| prover.refute(cube, &[], out, budget))?;
            return Ok(Verdict::Unsatisfiable);
        }
        // CaDiCaL writes no step for a formula that has the empty clause already.
        let is_trivial = || proof.is_some() && self.encoding.cnf.clauses().any(<[_]>::is_empty);
        match self.question.options.solver.clone().filter(|_| !is_trivial()) {
            Some(program) => External { program }.solve(&self.encoding.cnf, cube, proof, budget),
            None => Varisat { effort }.solve(&self.encoding.cnf, cube, proof, budget),
        }
    }

    /// The witness of a solution, replayed.
    fn found(&self, assignment: &Assignment) -> Result<Partial> {
        let mut incumbent = Incumbent::holding(self.question, Engine::Sat, self.known.get().cloned());
        incumbent.offer(self.encoding.decode(assignment))?;
        let found = incumbent.to_partial();
        if !self.is_decided(&found) {
            return Err(Error::wrong("the solver's board falls short of its target"));
        }
        Ok(found)
    }
}

impl Divisible for Cubes<'_> {
    fn task(&self) -> Task {
        Task::Cubes { score: self.score.map(|score| score.to_string()), recipe: self.recipe.clone() }
    }

    fn units_for(&self, jobs: usize) -> usize {
        self.question.options.cubes.unwrap_or((CUBES_FOR_A_JOB * jobs).min(limits::JOBS))
    }

    fn plan(&self, count: usize, _: &mut Partial, budget: &Budget) -> Result<Vec<Unit>> {
        let question = Question { budget, ..self.question };
        let cubes = match &self.prover {
            Some(prover) => {
                if let Some(cost) = prover.cost(budget)? {
                    forecast::announce(question, &cost);
                }
                prover.cubes(count, budget)?
            }
            None => {
                let cubes = question.kind().cubes(question, &self.encoding, count)?;
                self.forecast.expect(cubes.len());
                cubes
            }
        };
        Ok(cubes.iter().map(|cube| stored(cube)).collect())
    }

    fn begin(&self, known: &Partial) -> Result<()> {
        if let Some(witness) = known.best.values().find_map(|best| best.witnesses.first()) {
            let checked = self.question.problem.check(witness.clone(), self.question.budget)?;
            self.known.get_or_init(|| checked);
        }
        Ok(())
    }

    fn run(&self, number: usize, unit: &Unit, found: &mut Partial, budget: &Budget) -> Result<()> {
        *found = self.solve(number, &restore(unit, &self.encoding.cnf)?, None, budget)?;
        Ok(())
    }

    fn is_decided(&self, found: &Partial) -> bool {
        found.best.values().any(|best| self.score.is_none_or(|score| best.score >= score.into()))
    }

    fn is_intact(&self, number: usize, unit: &Unit, budget: &Budget) -> Result<bool> {
        let cube = restore(unit, &self.encoding.cnf)?;
        let Some(folder) = self.proofs.filter(|_| !self.question.options.discards_proofs) else { return Ok(true) };
        let proof = folder.join(proof_name(number, cube.is_empty()));
        let checked = lrat::check_file(&self.encoding.cnf, &cube, &proof, budget);
        Ok(optional(checked)?.is_some())
    }

    fn finish(&self, found: &Partial, incumbent: &mut Incumbent) -> Result<Finish> {
        if incumbent.is_satisfied() {
            return Ok(Finish::Satisfied);
        }
        if self.is_decided(found) {
            let advice = "a job found a better board than the split began with; split again `--from` it";
            return Ok(Finish::inconclusive(advice));
        }
        let basis = Basis::refuted().assuming(self.encoding.assumes.iter().copied());
        Ok(Finish::Bounded(Bound::refuting(self.score, &basis)))
    }
}
