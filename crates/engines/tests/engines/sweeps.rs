//! Plans, and a plain sweep to hold the engine's to.

use std::collections::BTreeMap;

use dashu_int::UBig;
use itertools::Itertools;

use quadrille_engines::Pace;
use quadrille_engines::automata::orbits::Term;
use quadrille_engines::automata::order::{Order, variable_orders};
use quadrille_engines::frontier::advance::transitions;
use quadrille_engines::frontier::layer::Layer;
use quadrille_engines::frontier::plan::Plan;
use quadrille_engines::frontier::values::Values;
use quadrille_run::Question;
use quadrille_testing::ask;

/// The best score of each key, and how many ways reach that.
pub type States = BTreeMap<Vec<u64>, (i64, UBig)>;

pub struct PlainLayer {
    pub step: usize,
    pub states: States,
}

/// The order of this number, counted round.
pub fn order(question: Question, number: usize) -> Order {
    let instance = question.instance().unwrap();
    let all = variable_orders(instance).collect_vec();
    Order::new(instance, &all[number % all.len()], &Term::identity(&instance.variables)).unwrap()
}

pub fn planned<T: Send>(text: &str, number: usize, test: impl FnOnce(Question, &Plan) -> T + Send) -> T {
    ask(text, |question| {
        test(
            question,
            &Plan::new(question.instance().unwrap(), order(question, number), &Pace::alone(question)).unwrap(),
        )
    })
}

pub fn first_layer(question: Question, plan: &Plan) -> Layer {
    Layer::start(plan.words, Values::start(question.instance().unwrap().score.is_some(), true))
}

pub fn as_map(layer: &Layer) -> States {
    let state = |state| (layer.key(state).to_vec(), (layer.values.score(state), layer.values.count(state)));
    let states: States = (0..layer.states()).map(state).collect();
    assert_eq!(states.len(), layer.states());
    states
}

/// Up to the step `end`, or to a layer of `most` states. Returns too how many states it has expanded.
pub fn plain_sweep(plan: &Plan, end: usize, most: usize) -> (PlainLayer, u64) {
    let mut layer = PlainLayer { step: 0, states: States::from([(vec![0; plan.words], (0, UBig::ONE))]) };
    let mut visited = 0;
    while layer.step < end && layer.states.len() < most {
        let (keys, values): (Vec<_>, Vec<_>) = std::mem::take(&mut layer.states).into_iter().unzip();
        visited += keys.len() as u64;
        transitions(plan, plan.step(layer.step), &keys.concat(), &mut |source, next, _, gain| {
            let score = values[source].0 + gain;
            let own = layer.states.entry(next.to_vec()).or_insert((score, UBig::ZERO));
            if score > own.0 {
                *own = (score, UBig::ZERO);
            }
            own.1 += &values[source].1 * u8::from(score == own.0);
            true
        });
        layer.step += 1;
    }
    (layer, visited)
}
