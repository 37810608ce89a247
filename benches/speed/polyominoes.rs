//! Redelmeier's count of the fixed polyominoes, as it is usually written.

struct Grid {
    width: usize,
    /// Whether each cell is off limits, or has been offered.
    is_seen: Vec<bool>,
    offers: Vec<usize>,
}

impl Grid {
    fn count(&mut self, first: usize, missing: usize) -> u64 {
        let end = self.offers.len();
        if missing == 1 {
            return (end - first) as u64;
        }
        let mut count = 0;
        for place in first..end {
            let cell = self.offers[place];
            for near in [cell + 1, cell + self.width, cell - 1, cell - self.width] {
                if !std::mem::replace(&mut self.is_seen[near], true) {
                    self.offers.push(near);
                }
            }
            count += self.count(place + 1, missing - 1);
            for near in self.offers.drain(end..) {
                self.is_seen[near] = false;
            }
        }
        count
    }
}

pub fn fixed(size: usize) -> u64 {
    let width = 2 * size + 1;
    let root = width + size;
    let is_seen = (0..width * (size + 2)).map(|cell| cell <= root).collect();
    Grid { width, is_seen, offers: vec![root] }.count(0, size)
}
