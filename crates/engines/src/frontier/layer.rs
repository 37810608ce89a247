//! The states between two steps.

use itertools::Itertools;

use quadrille_model::sorting::Arranged;

use super::page::{PAGE_WORDS, Page};
use super::values::Values;

/// A small layer is *listed*, and a large one is *packed* in pages, which can be freed one by one.
/// A key may occur more than once in a packed layer, and in a copy of one. The next step merges those.
#[derive(Clone)]
pub struct Layer {
    /// How many steps have been taken.
    pub step: usize,
    /// The length of a key.
    pub words: usize,
    pub keys: Vec<u64>,
    /// The rows of the listed states, and the form of all rows.
    pub values: Values,
    pub pages: Vec<Page>,
    /// False after a stop that came while the layer was being used up.
    pub is_whole: bool,
}

impl Layer {
    pub fn listed(step: usize, words: usize, keys: Vec<u64>, values: Values) -> Layer {
        Layer { step, words, keys, values, pages: Vec::new(), is_whole: true }
    }

    pub fn start(words: usize, values: Values) -> Layer {
        Layer::listed(0, words, vec![0; words], values)
    }

    /// The words of a state in a page.
    pub fn width(&self) -> usize {
        self.words + self.values.stride()
    }

    pub fn states(&self) -> usize {
        self.keys.len() / self.words + self.pages.iter().map(|page| page.len()).sum::<usize>() / self.width()
    }

    pub fn bytes(&self) -> usize {
        8 * (self.keys.capacity() + self.values.rows.capacity() + self.pages.len() * PAGE_WORDS)
    }

    /// The key of a listed state.
    pub fn key(&self, state: usize) -> &[u64] {
        &self.keys[state * self.words..][..self.words]
    }

    /// The key and the row of each state.
    pub fn entries(&self) -> impl Iterator<Item = (&[u64], &[u64])> {
        let listed = self.keys.chunks_exact(self.words).zip(self.values.rows.chunks_exact(self.values.stride()));
        let packed = self.pages.iter().flat_map(|page| page.chunks_exact(self.width()));
        listed.chain(packed.map(|entry| entry.split_at(self.words)))
    }

    /// The keys of about so many states, evenly spread.
    pub fn sample(&self, size: usize) -> Vec<u64> {
        let spacing = (self.states() / size) | 1;
        let lists = self.pages.iter().map(|page| (&page[..], self.width())).chain([(&self.keys[..], self.words)]);
        let mut keys = Vec::new();
        let mut next = 0;
        for (list, width) in lists {
            while next < list.len() / width {
                keys.extend_from_slice(&list[next * width..][..self.words]);
                next += spacing;
            }
            next -= list.len() / width;
        }
        keys
    }

    /// A listed copy, with the scores and no counts.
    pub fn scores(&self) -> Layer {
        let states = self.states();
        let mut keys = Vec::with_capacity(states * self.words);
        let mut scores = Vec::with_capacity(states);
        self.entries().for_each(|(key, row)| {
            keys.extend(key.iter().copied());
            scores.push(if self.values.is_scored { row[0] } else { 0 });
        });
        Layer::listed(self.step, self.words, keys, Values { rows: scores, ..Values::start(true, false) })
    }

    /// Moves the listed states into pages. The lists shrink as the pages fill.
    pub fn pack(&mut self) {
        let stride = self.values.stride();
        let each = PAGE_WORDS / self.width();
        while !self.keys.is_empty() {
            let kept = (self.keys.len() / self.words).saturating_sub(each);
            let mut page = Page::with_room();
            let keys = self.keys[kept * self.words..].chunks_exact(self.words);
            for (key, row) in keys.zip(self.values.rows[kept * stride..].chunks_exact(stride)) {
                page.append(key.len()).copy_from_slice(key);
                page.append(row.len()).copy_from_slice(row);
            }
            self.pages.push(page);
            self.keys.truncate(kept * self.words);
            self.values.rows.truncate(kept * stride);
            if 8 * self.keys.len() < 7 * self.keys.capacity() {
                self.keys.shrink_to_fit();
                self.values.rows.shrink_to_fit();
            }
        }
    }

    /// Moves the packed states into the lists.
    pub fn unpack(&mut self) {
        let packed = self.states() - self.keys.len() / self.words;
        self.keys.reserve_exact(packed * self.words);
        self.values.rows.reserve_exact(packed * self.values.stride());
        for page in std::mem::take(&mut self.pages) {
            for entry in page.chunks_exact(self.width()) {
                self.keys.extend_from_slice(&entry[..self.words]);
                self.values.rows.extend_from_slice(&entry[self.words..]);
            }
        }
    }

    /// Keeps these of the listed states, in this order.
    pub fn keep(&mut self, states: &[usize]) {
        self.keys = states.iter().flat_map(|&state| self.key(state)).copied().collect();
        self.values.rows = states.iter().flat_map(|&state| self.values.row(state)).copied().collect();
    }

    /// Sorts the listed states into classes by `name`, and keeps the classes whose ranks leave this remainder.
    pub fn keep_part(&mut self, name: &dyn Fn(&[u64]) -> Vec<u64>, part: usize, parts: usize) {
        let named = (0..self.states()).map(|state| (name(self.key(state)), state)).arranged().collect_vec();
        let classes = named.chunk_by(|a, b| a.0 == b.0).skip(part).step_by(parts);
        self.keep(&classes.flatten().map(|member| member.1).collect_vec());
    }
}
