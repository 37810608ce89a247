//! How far from its ends a strip is the same at every block.

use quadrille_model::ir::{Anchor, Blocks, Extent, Form, Linear, Site, Supports};

/// Block `head` is touched by no fixed rule, and by no repeated one that is missing. Nor is block N - `tail` - 1.
#[derive(Default)]
pub struct Margins {
    pub head: i64,
    pub tail: i64,
    /// The most blocks that one repeated thing spans.
    pub spread: i64,
}

impl Margins {
    pub fn of(form: &Form) -> Margins {
        let mut supports = Supports::default();
        let mut sites = |value: &Linear| -> Vec<Site> {
            let slots = supports.of_all(&form.graph, value.terms().iter().map(|term| term.0));
            slots.iter().filter_map(|&slot| form.sites[slot as usize]).collect()
        };
        // A constant that is fixed stands at block 0.
        let mut margins = Margins { head: 1, ..Margins::default() };
        for (track, own) in form.tracks.iter().enumerate() {
            match own.blocks {
                Blocks::One(place) => margins.cover(form, None, &[Site { track, place }]),
                Blocks::Many(stretch) => {
                    margins.cover(form, Some(stretch), &[Site { track, place: Anchor::HERE.plus(0) }])
                }
            };
        }
        for (extent, bit) in &form.rules {
            margins.cover(form, *extent, &sites(&(*bit).into()));
        }
        for (extent, score) in &form.score {
            margins.cover(form, *extent, &sites(score));
        }
        let mut reach = (0, 0);
        for web in &form.webs {
            let members = web.members.iter().map(|(extent, node, bit)| (extent, vec![*node], bit));
            let links = web.links.iter().map(|(extent, ends, bit)| (extent, ends.to_vec(), bit));
            let marked = web.members.iter().zip(web.marks.iter().flatten());
            let marks = marked.map(|((extent, node, _), mark)| (extent, vec![*node], mark));
            for (extent, mut all, bit) in members.chain(links).chain(marks) {
                all.extend(sites(&(*bit).into()));
                let (low, high) = margins.cover(form, *extent, &all);
                reach = (reach.0.min(low), reach.1.max(high));
            }
            if let quadrille_model::ir::Tips::These(ends) = &web.tips {
                margins.cover(form, None, ends);
            }
        }
        // A link waits for its nodes, and a node for its links. That carries what is special two steps further.
        // A web also has to be under way at both ends of the middle, even if no link crosses them.
        let padding = (2 * (reach.1 - reach.0)).max(i64::from(!form.webs.is_empty()));
        Margins { head: margins.head + padding, tail: margins.tail + padding, spread: margins.spread + padding }
    }

    /// Makes room for one thing. If it is repeated, this gives the first and last block that it touches, from its own.
    fn cover(&mut self, form: &Form, extent: Extent, sites: &[Site]) -> (i64, i64) {
        let block = |site: &Site| site.place.offset + form.tracks[site.track].position.column.div_euclid(form.columns);
        let Some(stretch) = extent else {
            for site in sites {
                match site.place.anchor {
                    Anchor::START => self.head = self.head.max(block(site) + 1),
                    _ => self.tail = self.tail.max(-block(site)),
                }
            }
            return (0, 0);
        };
        let low = sites.iter().map(block).fold(0, i64::min);
        let high = sites.iter().map(block).fold(0, i64::max);
        self.head = self.head.max(stretch.from + high);
        self.tail = self.tail.max(-(stretch.to + low));
        self.spread = self.spread.max(high - low);
        (low, high)
    }
}
