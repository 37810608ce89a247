//! Branch and bound with a price on each need, for when each item meets only a few.
//!
//! An item *costs* one, less the prices of the needs that it meets. No choice has fewer items than the prices add up
//! to, with all the negative costs. The volume algorithm (Barahona and Anbil) looks for prices that make that sum
//! large. It works in floating point, but the prices are whole numbers of a small unit, so each bound is exact.

use itertools::Itertools;

use quadrille_model::board::Permutation;
use quadrille_model::diagnostic::Result;

use super::Tracker;
use super::cover::{Cover, Incidence, Items, WORDS};

/// A byte can name each.
const NEEDS: usize = 64 * WORDS;
const _: () = assert!(NEEDS <= 256);
/// The price of a whole item.
const ONE: i32 = 1 << 16;
/// The rounds of the volume algorithm at the root, and at any other node.
const FIRST_ROUNDS: usize = 1000;
const ROUNDS: usize = 25;
/// How much of each round goes into the running means.
const MEMORY: f32 = 0.08;
/// A step's first length, and how that changes after a better bound and after a worse.
const STEP: f32 = 0.15;
const LONGER: f32 = 1.1;
const SHORTER: f32 = 0.93;
const SHORTEST: f32 = 0.002;
/// The steps aim this far above the bound that would end the node, in items; but no further above the present one.
const OVERSHOOT: f32 = 0.3;
const FARTHEST_AIM: f32 = 3.0;
/// Allowing one more item is taken to multiply the effort by this.
const GROWTH: f64 = 12.0;

/// By need.
type Prices = [i32; NEEDS];

#[derive(Clone)]
struct Node<'s> {
    /// How many more items may be taken.
    count: usize,
    taken: Items,
    open: Items,
    unmet: Items,
    prices: Prices,
    /// Those that map the node's choices to each other.
    symmetries: Vec<&'s Permutation>,
}

/// An open item, as the best prices value it.
struct Offer {
    item: usize,
    /// Where its unmet needs end in the list of all items' needs.
    end: usize,
    cost: i32,
    /// How often, lately, its cost has been negative.
    use_rate: f32,
}

/// Allows one more item at a time. Ends once the tracker has the fewest, and a choice of so many if there is one.
pub fn search(cover: &Cover, symmetries: &[Permutation], tracker: &mut Tracker) -> Result<()> {
    let sets = Incidence::of(cover);
    let items = cover.items();
    let mut root = Node {
        count: items,
        taken: Items::EMPTY,
        open: sets.takeable,
        unmet: (0..cover.needs.len()).collect(),
        prices: [0; NEEDS],
        symmetries: symmetries.iter().collect(),
    };
    let (bound, _) = price(&sets, &mut root, FIRST_ROUNDS, tracker)?;
    tracker.at_least((bound.max(0) as usize).div_ceil(ONE as usize).min(items + 1))?;
    // With no conflicts nothing has to be taken back, so one dive gives a good choice.
    if cover.conflicts.is_empty()
        && let Some(taken) = explore(&sets, root.clone(), tracker)?
    {
        tracker.found(taken)?;
    }
    let mut last_effort = 0.0;
    while let (count, best) = tracker.bounds()
        && count < best.unwrap_or(items + 1)
    {
        let began = tracker.spent as f64;
        // The best choice so far is often not the best there is, so only the next tree is reckoned with.
        let trees = if best == Some(count + 1) { 1 } else { 2 };
        tracker.projected = began + last_effort * GROWTH.powi(trees);
        match explore(&sets, Node { count, ..root.clone() }, tracker)? {
            Some(taken) => tracker.found(taken)?,
            None => tracker.at_least(count + 1)?,
        }
        last_effort = tracker.spent as f64 - began;
    }
    Ok(())
}

/// A choice that meets the node's needs with at most its count of further items.
fn explore(sets: &Incidence, mut node: Node, tracker: &mut Tracker) -> Result<Option<Items>> {
    if node.unmet.is_empty() {
        return Ok(Some(node.taken));
    }
    while node.count > 0 {
        let choices = node.unmet.members().map(|need| sets.needs[need] & node.open).min_by_key(|choices| choices.len());
        let mut choices = choices.expect("a need is unmet");
        tracker.work(8 * node.unmet.len())?;
        let item = if choices.len() > 1 { likeliest(sets, &mut node, tracker)? } else { choices.pop() };
        let Some(item) = item else { break };
        let child = Node {
            count: node.count - 1,
            taken: node.taken.with(item),
            open: node.open - sets.bars[item].with(item),
            unmet: node.unmet - sets.meets[item],
            prices: node.prices,
            symmetries: node.symmetries.iter().copied().filter(|images| images[item] as usize == item).collect(),
        };
        if let Some(taken) = explore(sets, child, tracker)? {
            return Ok(Some(taken));
        }
        // No choice has this item, so none has an image of it.
        node.open =
            node.open - node.symmetries.iter().map(|images| images[item] as usize).collect::<Items>().with(item);
    }
    Ok(None)
}

/// Drops the items that cost too much, and gives the one that the prices favour most. `None` if the node has no choice.
fn likeliest(sets: &Incidence, node: &mut Node, tracker: &mut Tracker) -> Result<Option<usize>> {
    let (bound, mut offers) = price(sets, node, ROUNDS, tracker)?;
    let slack = node.count as i64 * i64::from(ONE) - bound;
    offers.retain(|offer| i64::from(offer.cost.max(0)) <= slack);
    node.open = offers.iter().map(|offer| offer.item).collect();
    Ok(offers.iter().max_by(|a, b| a.use_rate.total_cmp(&b.use_rate)).map(|offer| offer.item))
}

/// Improves the node's prices. Returns their bound, and the items that meet some need.
fn price(sets: &Incidence, node: &mut Node, rounds: usize, tracker: &mut Tracker) -> Result<(i64, Vec<Offer>)> {
    let mut met: Vec<u8> = Vec::new();
    let mut offers = Vec::new();
    for item in node.open.members().filter(|&item| !(sets.meets[item] & node.unmet).is_empty()) {
        met.extend((sets.meets[item] & node.unmet).members().map(|need| need as u8));
        offers.push(Offer { item, end: met.len(), cost: 0, use_rate: 0.0 });
    }
    let wanted: [f32; NEEDS] = std::array::from_fn(|need| node.unmet.has(need).into());
    let mut prices: Prices = std::array::from_fn(|need| if node.unmet.has(need) { node.prices[need] } else { 0 });
    let mut costs = offers.iter().map(|_| 0).collect_vec();
    let mut direction = [0.0; NEEDS];
    let mut best = i64::MIN;
    let mut step = STEP;
    for round in 0..rounds {
        tracker.work(300 + met.len())?;
        let memory = if round == 0 { 1.0 } else { MEMORY };
        let mut bound = i64::from(prices.iter().sum::<i32>());
        // How far each need is from being met once, by the items with a negative cost.
        let mut lacks = wanted;
        let mut start = 0;
        for (offer, cost) in offers.iter_mut().zip(&mut costs) {
            let needs = &met[std::mem::replace(&mut start, offer.end)..offer.end];
            *cost = ONE - needs.iter().map(|&need| prices[need as usize]).sum::<i32>();
            offer.use_rate *= 1.0 - memory;
            if *cost < 0 {
                bound += i64::from(*cost);
                offer.use_rate += memory;
                needs.iter().for_each(|&need| lacks[need as usize] -= 1.0);
            }
        }
        step = (step * if bound > best { LONGER } else { SHORTER }).max(SHORTEST);
        if bound > best {
            best = bound;
            node.prices = prices;
            offers.iter_mut().zip(&costs).for_each(|(offer, &cost)| offer.cost = cost);
        }
        if best > node.count as i64 * i64::from(ONE) {
            break;
        }
        let mut length = f32::MIN_POSITIVE;
        for need in 0..NEEDS {
            direction[need] += memory * (lacks[need] - direction[need]);
            // A price of zero cannot fall.
            length +=
                if node.prices[need] > 0 || direction[need] > 0.0 { direction[need] * direction[need] } else { 0.0 };
        }
        let aim = (node.count as f32 + OVERSHOOT - best as f32 / ONE as f32).min(FARTHEST_AIM);
        let scale = step * aim * ONE as f32 / length;
        prices = std::array::from_fn(|need| {
            (node.prices[need] as f32 + scale * direction[need]).clamp(0.0, ONE as f32) as i32
        });
    }
    Ok((best, offers))
}
