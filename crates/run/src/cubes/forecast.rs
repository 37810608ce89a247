//! Telling the user how long a proof will take and how much disk, while there is still time to think again.

use std::sync::Mutex;
use std::time::Duration;

use quadrille_model::budget::Progress;

use crate::amounts;
use crate::{Cost, Question};

/// A shorter run needs no warning.
const LONG: f64 = 20.0;
/// The forecast is made once one in so many cubes is done, and at least so many.
const CUBES_FOR_A_SAMPLE: usize = 50;
const LEAST_SAMPLE: usize = 4;

/// A solver's cost cannot be known beforehand, so it is judged by the first cubes, which come in a random order.
#[derive(Default)]
pub struct Forecast(Mutex<Sample>);

#[derive(Default)]
struct Sample {
    planned: usize,
    done: usize,
    seconds: f64,
    bytes: f64,
}

impl Forecast {
    pub fn expect(&self, cubes: usize) {
        if let Ok(mut sample) = self.0.lock() {
            *sample = Sample { planned: cubes, ..Sample::default() };
        }
    }

    pub fn add(&self, question: Question, took: Duration, bytes: u64) {
        let Ok(mut sample) = self.0.lock() else { return };
        sample.done += 1;
        sample.seconds += took.as_secs_f64();
        sample.bytes += bytes as f64;
        let enough = (sample.planned / CUBES_FOR_A_SAMPLE).max(LEAST_SAMPLE);
        if sample.done == enough && sample.done < sample.planned {
            let scale = sample.planned as f64 / sample.done as f64;
            let basis = format!("by {} of its {} cubes", sample.done, sample.planned);
            say(question, &basis, sample.seconds * scale, sample.bytes * scale);
        }
    }
}

pub fn announce(question: Question, cost: &Cost) {
    say(question, &format!("by a sample of its {:.1e} positions", cost.positions), cost.seconds, cost.bytes);
}

fn say(question: Question, basis: &str, seconds: f64, bytes: f64) {
    if seconds < LONG {
        return;
    }
    let time = amounts::time(seconds);
    let size = amounts::size(bytes);
    let disk = if question.options.discards_proofs {
        format!("write {size} that are not kept")
    } else {
        format!("{size} of disk")
    };
    question
        .budget
        .report(Progress::Note(format!("{basis}, the proof will take about {time} of one thread, and {disk}")));
}
