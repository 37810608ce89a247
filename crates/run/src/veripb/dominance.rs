//! Breaking symmetries inside the proof (Bogaerts, Gocht, McCreesh and Nordström, 2022).
//!
//! Some literals are read as the digits of one binary number. A solution whose image has a greater number is *dominated*,
//! and VeriPB's rule `dom` rules those out by one inequality for each symmetry. The usual chain of clauses then follows.

use dashu_int::IBig;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use quadrille_check::cnf::Lit;
use quadrille_check::opb::{Input, Part, Translation};
use quadrille_model::diagnostic::Result;
use quadrille_model::ir::Breaking;

use super::steps::weighed;
use super::substitution::{Rules, Substitution};
use super::{Id, Steps};

/// The most digits. Each inequality has as many terms, and each of those as many bits.
const MOST_DIGITS: usize = 2048;

/// A digit and its image, with the weight of their difference.
type Pairs = Vec<((Lit, Lit), IBig)>;

/// Returns how many of the symmetries cannot be carried through the formula, and are left out.
pub fn break_symmetries(
    steps: &mut Steps,
    translation: &Translation,
    part: &Part,
    breaking: &Breaking,
) -> Result<usize> {
    if breaking.broken.is_empty() {
        return Ok(0);
    }
    let rules = Rules::new(translation);
    let mut carried = Vec::new();
    let mut sums = Vec::new();
    for (mapping, depth) in &breaking.broken {
        steps.check()?;
        if let Some((substitution, addends)) = rules.carry(part, mapping) {
            carried.push((substitution, *depth));
            sums.extend(addends);
        }
    }
    let left_out = breaking.broken.len() - carried.len();
    let digits = digits(part, breaking, &carried);
    if digits.is_empty() {
        return Ok(left_out);
    }

    let name = part.stage.map_or("_order".to_owned(), |stage| format!("_order{stage}"));
    define_order(steps, &name, &digits);
    // These come after the order, so that their own images are not asked for.
    for [goal, other] in sums.into_iter().unique() {
        steps.pol(format_args!("{goal} {other} +"));
    }
    let mut inequalities = Vec::new();
    for (substitution, depth) in &carried {
        steps.check()?;
        let mut pairs = pairs(&digits, substitution);
        if !pairs.is_empty() {
            let id = dominate(steps, &pairs, substitution);
            pairs.truncate(*depth);
            inequalities.push((pairs, id));
        }
    }
    steps.write("load_order;\n");
    for (pairs, id) in inequalities {
        steps.check()?;
        offer_chain(steps, &pairs, id);
    }
    Ok(left_out)
}

/// The literals that some symmetry moves, the weightiest first, as far as any is going to be compared.
fn digits(part: &Part, breaking: &Breaking, carried: &[(Substitution, usize)]) -> Vec<Lit> {
    let of_slot = |slot: u32| match &part.inputs[slot as usize] {
        Input::Values(values) if part.variables.owner(slot as usize).is_flag() => vec![values[1]],
        // The last value follows from the others.
        Input::Values(values) => values[..values.len() - 1].to_vec(),
        Input::Digits(digits) => digits.iter().rev().copied().collect(),
    };
    let is_moved = |&lit: &Lit| carried.iter().any(|(substitution, _)| substitution.image(lit) != lit);
    let mut digits =
        breaking.order(&part.variables).into_iter().flat_map(of_slot).filter(is_moved).take(MOST_DIGITS).collect_vec();
    let needed = |(substitution, depth): &(Substitution, usize)| {
        // Half of the pairs may only repeat earlier ones.
        digits.iter().positions(|&lit| substitution.image(lit) != lit).take(2 * depth).last()
    };
    let last = carried.iter().filter_map(needed).max();
    digits.truncate(last.map_or(0, |last| last + 1));
    digits
}

fn weight(digits: &[Lit], place: usize) -> IBig {
    IBig::ONE << (digits.len() - 1 - place)
}

/// A pair that has the same difference as an earlier one, or the opposite, is merged into that.
fn pairs(digits: &[Lit], substitution: &Substitution) -> Pairs {
    let mut pairs = IndexMap::<(Lit, Lit), IBig, FxBuildHasher>::default();
    for (place, &own) in digits.iter().enumerate() {
        let image = substitution.image(own);
        if own == image {
            continue;
        }
        let alike = [((!image, !own), 1), ((image, own), -1)];
        let (pair, sign) = alike.into_iter().find(|(pair, _)| pairs.contains_key(pair)).unwrap_or(((own, image), 1));
        *pairs.entry(pair).or_default() += weight(digits, place) * sign;
    }
    pairs.into_iter().collect()
}

fn define_order(steps: &mut Steps, name: &str, digits: &[Lit]) {
    let variables = |letter: char| (0..digits.len()).map(|place| format!("_{letter}{place}")).join(" ");
    let difference = |place: usize| format!("{0} _u{place} -{0} _v{place}", weight(digits, place));
    steps.write(format_args!(
        "def_order {name}\n\
         vars\nleft {};\nright {};\nend;\n\
         def\n{} >= 0;\nend;\n\
         transitivity\nvars\nfresh_right {};\nend;\nproof\nproofgoal #1\npol 1 2 + 3 +;\nqed : -1;\nqed;\nend;\n\
         end;\n",
        variables('u'),
        variables('v'),
        (0..digits.len()).map(difference).join(" "),
        variables('w'),
    ));
    let literals = digits.iter().map(|&lit| steps.name(lit)).join(" ");
    steps.write(format_args!("load_order {name} {literals};\n"));
}

/// Derives that a solution's number is at least that of its image.
fn dominate(steps: &mut Steps, pairs: &Pairs, substitution: &Substitution) -> Id {
    steps.write("dom");
    for ((own, image), weight) in pairs {
        steps.write(format_args!(" {weight} {} -{weight} {}", steps.name(*own), steps.name(*image)));
    }
    steps.write(" >= 0 :");
    for (own, image) in substitution.moves() {
        steps.write(format_args!(" {} -> {}", steps.name(own), steps.name(image)));
    }
    // If it is not, then the image is no worse, and the solution is not as good. Each goal takes two numbers.
    steps.write(" : subproof\nproofgoal #1\npol -1 -2 +;\nqed : -1;\nproofgoal #2\npol -1 -4 +;\nqed : -1;\nqed");
    steps.end(5)
}

/// While the earlier pairs are tied, each digit is at least its image. `id` is the inequality of all the pairs.
fn offer_chain(steps: &mut Steps, pairs: &Pairs, mut id: Id) {
    let mut tied = Lit::TRUE;
    // By these, each literal `tied` implies the one before.
    let mut earlier = Vec::new();
    for (place, &((own, image), ref weight)) in pairs.iter().enumerate() {
        let clause = [!tied, own, !image].into_iter().dedup().collect_vec();
        steps.offer_by_rup(&clause, earlier.iter().rev().copied().chain([id]));
        if own == !image || place + 1 == pairs.len() {
            return;
        }
        let next = steps.define(&(&weighed([(tied, 2), (!own, 1), (image, 1)]) + -3));
        steps.offer_by_rup(&[!tied, own, next.lit], [next.back]);
        steps.offer_by_rup(&[!tied, !image, next.lit], [next.back]);
        // The inequality without this pair, which holds if it is tied.
        let is_no_greater = steps.rup(&[!next.lit, !own, image], [next.forth]);
        id = steps.pol(format_args!("{id} {is_no_greater} {weight} * +"));
        earlier.push(next.forth);
        tied = next.lit;
    }
}
