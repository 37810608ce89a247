//! Printing a command's outcomes in the chosen format, comparing them with a b-file, and drawing them.

use std::collections::BTreeMap;

use dashu_int::{IBig, UBig};

use quadrille_engines::lengths::fit::SPARE;
use quadrille_figure::grid::DRAWN_CELLS;
use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::lang::show_params;
use quadrille_model::problem::{Answer, Problem};
use quadrille_run::{Command, Outcome, Status, TermsWanted, Theorem};

use super::bfile::Expected;
use super::entry::Entry;
use super::fitting::Fitting;
use super::output::{Console, Ending, Format, Output, Part};
use super::recurrence::Recurrence;
use super::sheet::{self, Sheet};
use super::table::{self, Table};
use super::{json, text};
use crate::model::Sweep;

/// The terms of a game that the text format shows.
const SHOWN_TERMS: usize = 120;
/// The terms of a theorem that `--expect` compares.
const COMPARED_TERMS: i64 = 20_000;
/// The OEIS takes no longer term in a b-file.
const BFILE_DIGITS: usize = 1000;

pub struct Printer<'a> {
    output: &'a Output,
    terminal: &'a dyn Console,
    sweep: Option<&'a Sweep>,
    expected: Option<Expected>,
    sheet: Sheet,
    /// Outcomes printed, and terms printed of the current sequence.
    outcomes: i64,
    terms: i64,
    fitting: Fitting,
    table: Table,
    entry: Entry,
    /// The command that an entry names as giving its terms.
    pub command: String,
    /// The first term of a b-file that is too long for the OEIS.
    first_long_term: Option<i64>,
    /// Terms given so far by the values of `--by`, which run on from one setting to the next.
    spread: i64,
    /// A sequence has no gaps, so it ends at the first setting that gives no term.
    pub has_ended: bool,
}

impl<'a> Printer<'a> {
    pub fn new(output: &'a Output, sweep: Option<&'a Sweep>, terminal: &'a dyn Console) -> Result<Printer<'a>> {
        if let Some(path) = &output.picture {
            sheet::Format::of(path)?;
            // Better to learn now that it cannot be written than after the work.
            quadrille_check::files::Draft::create(path)?;
        }
        if matches!(output.format, Format::Opb | Format::OpbNumbered) {
            return Err(Error::input("OPB is a format for `encode` alone"));
        }
        if output.recurrence && sweep.is_none_or(|sweep| sweep.swept.len() != 1) {
            return Err(Error::input("`--recurrence` needs a sweep of one parameter, such as `-p n=1..40`"));
        }
        let expected = output.expect.as_deref().map(|path| Expected::parse(Source::read(path)?)).transpose()?;
        Ok(Printer {
            output,
            terminal,
            sweep,
            expected,
            sheet: Sheet::default(),
            outcomes: 0,
            terms: 0,
            fitting: Fitting::default(),
            table: Table::default(),
            entry: Entry::default(),
            command: String::new(),
            first_long_term: None,
            spread: 0,
            has_ended: false,
        })
    }

    fn swept(&self) -> &'a [String] {
        self.sweep.map_or(&[], |sweep| &sweep.swept)
    }

    pub fn say(&self, text: &str) -> Result<()> {
        self.terminal.write(&mut |out| out.write_all(text.as_bytes()))
    }

    fn prints_terms(&self) -> bool {
        matches!(self.output.format, Format::Bfile | Format::Data | Format::Oeis)
    }

    /// Refuses, before any work, a format that does not suit the sweep. `for_all` is the parameter of a theorem.
    pub fn admit_sweep(&self, for_all: Option<&str>) -> Result<()> {
        let refusal = match (self.output.format, for_all) {
            (Format::Table, None) if self.swept().len() != 2 => {
                "`--format table` needs a sweep of two parameters, or `--for-all`"
            }
            (_, None) => return Ok(()),
            (Format::Bfile | Format::Data, _) => {
                "a theorem has no last term; for bfile or data, sweep the parameter instead"
            }
            _ if self.output.recurrence => "`--for-all` proves the recurrence, and takes no `--recurrence`",
            _ if self.output.picture.is_some() => "a theorem has no board for `--picture`",
            (format, _) if (format == Format::Oeis || self.expected.is_some()) && !self.swept().is_empty() => {
                "an entry is one sequence, and this sweep has a theorem for each setting"
            }
            _ => return Ok(()),
        };
        Err(Error::input(refusal))
    }

    /// Refuses, before any work, a format that cannot hold the answer.
    pub fn admit(&self, command: Command, problem: &Problem, has_target: bool) -> Result<()> {
        let needs_terms = self.prints_terms() || self.expected.is_some() || self.output.recurrence;
        let refusal = match problem.answer() {
            Answer::Sequence if needs_terms && !self.swept().is_empty() => {
                "a game is a sequence already: it cannot also be swept"
            }
            Answer::Sequence if self.output.format == Format::Table => "a game is a sequence, and no entry of a table",
            Answer::Sequence => return Ok(()),
            _ if self.output.format == Format::Summary => "`--format summary` is for games",
            _ if !needs_terms => return Ok(()),
            _ if has_target => "`--target` gives no term for bfile, data or --expect",
            _ if command == Command::Count => return Ok(()),
            Answer::Solution => "without a [goal] there is no value for bfile, data or --expect; did you mean `count`?",
            Answer::Fraction | Answer::BestFraction | Answer::Density(_) if self.output.part.is_none() => {
                "the value is a fraction: give `--part numerator` or `--part denominator`"
            }
            _ => return Ok(()),
        };
        Err(Error::input(refusal))
    }

    /// What is wanted of a game, and whether its terms are to be passed to [`stream`](Self::stream) as they come.
    pub fn terms_wanted(&self) -> (TermsWanted<'static>, bool) {
        let is_text = self.output.format == Format::Text;
        let mapped_cells = if self.output.picture.is_some() {
            quadrille_model::limits::PIXELS
        } else {
            u64::from(is_text) * DRAWN_CELLS
        };
        let streams = self.prints_terms() || self.output.format == Format::Json || self.expected.is_some();
        (TermsWanted { kept: if is_text { SHOWN_TERMS } else { 0 }, mapped_cells, stream: None }, streams)
    }

    pub fn stream(&mut self, offset: i64, terms: &[i64]) -> Result<()> {
        let format = self.output.format;
        let printed = self.terms;
        let mut digits = itoa::Buffer::new();
        let indexed =
            || (printed..).zip(terms).map(|(position, &term)| (position, offset.saturating_add(position), term));
        if let Some(expected) = &mut self.expected {
            indexed().try_for_each(|(_, index, term)| expected.compare(index, &term.into()))?;
        }
        if format == Format::Oeis {
            indexed().take_while(|&(_, index, term)| self.entry.add_term(index, &term.into())).for_each(drop);
        }
        self.terms += terms.len() as i64;
        // The console is called once for the whole stretch, as there can be billions of terms.
        let mut text = String::new();
        for (position, index, term) in indexed() {
            let (before, after) = match format {
                Format::Bfile => {
                    text += digits.format(index);
                    (" ", "\n")
                }
                Format::Json if position == 0 => ("{\"terms\":[", ""),
                Format::Json | Format::Data => (if position == 0 { "" } else { "," }, ""),
                Format::Text | Format::Summary | Format::Table | Format::Oeis | Format::Opb | Format::OpbNumbered => {
                    break;
                }
            };
            text.extend([before, digits.format(term), after]);
        }
        self.say(&text)
    }

    pub fn print(&mut self, outcome: &Outcome) -> Result<Ending> {
        for warning in outcome.warnings.iter() {
            self.terminal.note("warning", warning);
        }
        let text = match self.output.format {
            Format::Text => format!("{}{}", if self.outcomes > 0 { "\n" } else { "" }, text::Text(outcome)),
            Format::Json if outcome.sequence().is_some() => {
                let opening = if std::mem::take(&mut self.terms) == 0 { "{\"terms\":[" } else { "" };
                format!("{opening}],{}\n", &json::fields(outcome).to_string()[1..])
            }
            Format::Json => format!("{}\n", json::fields(outcome)),
            Format::Summary => format!("{}\n", json::summary(outcome)),
            Format::Table if outcome.theorem().is_some() || self.swept().len() != 2 => {
                format!("{}\n", table::theorem_row(self.swept(), outcome))
            }
            Format::Bfile | Format::Data | Format::Table | Format::Oeis | Format::Opb | Format::OpbNumbered => {
                String::new()
            }
        };
        self.say(&text)?;
        if matches!(self.output.format, Format::Table | Format::Oeis) && self.swept().len() == 2 && text.is_empty() {
            self.table.add(self.swept(), outcome);
        }
        if self.output.format == Format::Oeis {
            self.entry.add(outcome);
        }
        if let Some(theorem) = outcome.theorem() {
            self.outcomes += 1;
            return self.follow(theorem);
        }
        if self.output.picture.is_some() {
            self.sheet.add(outcome)?;
        }
        self.outcomes += 1;
        let is_settled = matches!(outcome.status(), Status::Optimal | Status::Exact);
        if let (Some(problem), Some(value), true) = (&outcome.problem, outcome.rational(), is_settled) {
            let term = if self.output.part == Some(Part::Denominator) {
                value.denominator().clone().into()
            } else {
                value.numerator().clone()
            };
            let index = self.index(problem);
            let by = outcome.tally().and_then(|tally| tally.by.as_ref());
            if self.output.recurrence {
                self.fitting.add(index, &term, by.is_some());
            }
            match by {
                Some(by) if self.prints_terms() || self.expected.is_some() => self.distribution(problem, by)?,
                _ => self.term(index, &term)?,
            }
        } else if !is_settled && (self.prints_terms() || self.output.format == Format::Summary) {
            let setting = Some(show_params(outcome.model.params())).filter(|params| !params.is_empty());
            let setting = setting.map_or(String::new(), |params| format!(" at {params}"));
            self.end_line()?;
            self.terminal.note("note", &format!("the terms end{setting}: {}", text::verdict(outcome)));
            self.has_ended = self.prints_terms();
        }
        if !is_settled {
            self.fitting.leave_out();
        }
        Ok(if outcome.status() == Status::Stopped { Ending::Stopped } else { Ending::Settled })
    }

    /// Compares a theorem's terms with those expected, and ends as its claim calls for.
    fn follow(&mut self, theorem: &Theorem) -> Result<Ending> {
        if let Some(expected) = &mut self.expected {
            let first = theorem.statement.first;
            let last = expected.last_index().unwrap_or(first).min(first + COMPARED_TERMS);
            for (index, term) in (first..=last).zip(theorem.statement.terms()) {
                term.map_or(Ok(()), |term| expected.compare(index, &term))?;
            }
        }
        if let (Format::Table | Format::Oeis, Some(decision)) = (self.output.format, super::theorem::decision(theorem))
        {
            self.terminal.note("claim", &decision);
        }
        let is_false = theorem.decision.as_ref().is_some_and(|decision| decision.failure.is_some());
        // A certificate that disproves a formula is right.
        let is_asked = self.sweep.is_some();
        Ok(if is_false && is_asked { Ending::Wrong } else { Ending::Settled })
    }

    /// A setting has failed.
    pub fn skip(&mut self) {
        self.outcomes += 1;
        self.fitting.leave_out();
        self.has_ended = self.prints_terms();
    }

    /// The swept parameter. A single setting has the one that was given: `n` if there is a choice, or else the first.
    fn index(&self, problem: &Problem) -> i64 {
        let params = problem.model.params();
        let given = self
            .sweep
            .and_then(|sweep| sweep.only().ok())
            .map(|model| model.0.params())
            .filter(|given| !given.is_empty());
        let mut named = params.iter().filter(|(name, _)| given.is_none_or(|given| given.contains_key(*name)));
        let single = named.clone().find(|param| param.0 == "n").or(named.next());
        match (self.swept(), single) {
            ([name], _) => params[name],
            ([], Some((_, &value))) => value,
            _ => problem.offset.saturating_add(self.outcomes - 1),
        }
    }

    /// The counts from value 0, or the least if that is negative, to the greatest.
    fn distribution(&mut self, problem: &Problem, counts: &BTreeMap<i64, UBig>) -> Result<()> {
        let Some((&least, &greatest)) = counts.keys().next().zip(counts.keys().next_back()) else { return Ok(()) };
        if greatest.abs_diff(least.min(0)) >= quadrille_model::limits::SETTINGS as u64 {
            return Err(Error::too_large("the row of counts", quadrille_model::limits::SETTINGS, "terms"));
        }
        for value in least.min(0)..=greatest {
            self.spread += 1;
            self.term(
                problem.offset.saturating_add(self.spread - 1),
                &counts.get(&value).cloned().unwrap_or_default().into(),
            )?;
        }
        Ok(())
    }

    fn say_recurrence(&mut self, budget: &Budget) -> Result<()> {
        for warning in self.fitting.warnings(&self.swept()[0]) {
            self.terminal.note("warning", &warning);
        }
        let fitted = self.fitting.fit(budget)?;
        let none = || format!("none fits these {} terms with {} to spare", self.fitting.len(), SPARE);
        if let Some(fitted) = &fitted {
            self.entry.formulas.push(format!("Empirical: {}.", fitted.law()));
            self.entry.formulas.push(format!("Empirical g.f.: {}.", fitted.generating_function()));
        }
        match self.output.format {
            Format::Json => self.say(&format!("{}\n", Recurrence::json(fitted.as_ref()))),
            Format::Text => {
                self.say(&format!("\nrecurrence: {}\n", fitted.map_or_else(none, |fitted| fitted.to_string())))
            }
            _ => {
                self.terminal.note("recurrence", &fitted.map_or_else(none, |fitted| fitted.to_string()));
                Ok(())
            }
        }
    }

    fn term(&mut self, index: i64, term: &IBig) -> Result<()> {
        if let Some(Err(error)) = self.expected.as_mut().map(|expected| expected.compare(index, term)) {
            self.has_ended = true;
            return self.end_line().and(Err(error));
        }
        self.terms += 1;
        match self.output.format {
            Format::Bfile => {
                let text = term.to_string();
                if text.trim_start_matches('-').len() > BFILE_DIGITS {
                    self.first_long_term.get_or_insert(index);
                }
                self.say(&format!("{index} {text}\n"))
            }
            Format::Data => self.say(&format!("{}{term}", if self.terms > 1 { "," } else { "" })),
            Format::Oeis => {
                self.entry.add_term(index, term);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// The formats that can only be written once the sweep is over.
    fn say_whole(&mut self) -> Result<()> {
        let table = self.table.lines(self.swept());
        match self.output.format {
            Format::Table if table.len() > 1 => self.say(&(table.join("\n") + "\n")),
            Format::Oeis => {
                self.entry.is_table = self.sweep.is_some_and(|sweep| sweep.is_by_antidiagonals);
                if table.len() > 1 {
                    self.entry.set_table(&table);
                }
                self.say(&self.entry.text(&self.command).unwrap_or_default())
            }
            _ => Ok(()),
        }
    }

    fn end_line(&mut self) -> Result<()> {
        let is_open = self.output.format == Format::Data && std::mem::take(&mut self.terms) > 0;
        self.say(if is_open { "\n" } else { "" })
    }

    /// `budget` limits the fitting of a recurrence.
    pub fn finish(mut self, mut exit: Ending, budget: &Budget) -> Result<Ending> {
        self.end_line()?;
        if let Some(index) = self.first_long_term {
            let warning =
                format!("term {index} is the first with over {BFILE_DIGITS} digits, the most that the OEIS takes");
            self.terminal.note("warning", &warning);
        }
        if self.output.recurrence && exit < Ending::Wrong {
            match self.say_recurrence(budget) {
                Err(stop) if stop.is_stop() => {
                    self.terminal.note("stopped", &format!("no recurrence was fitted: {}", stop.message()));
                    exit = Ending::Stopped;
                }
                said => said?,
            }
        }
        self.say_whole()?;
        if let Some(expected) = self.expected.filter(|_| exit < Ending::Wrong) {
            let label = if expected.matched == 0 { "warning" } else { "note" };
            self.terminal
                .note(label, &format!("{} terms were compared with the b-file, and none differs", expected.matched));
        }
        match &self.output.picture {
            Some(path) if self.sheet.is_empty() => {
                self.terminal.note("warning", &format!("there is no board to draw in {}", path.display()))
            }
            Some(path) => {
                if self.sheet.left_out > 0 {
                    self.terminal
                        .note("warning", &format!("the picture leaves out the last {} boards", self.sheet.left_out));
                }
                self.sheet.save(path)?;
            }
            None => {}
        }
        Ok(exit)
    }
}
