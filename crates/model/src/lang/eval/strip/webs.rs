//! `connected`, `components`, `cycle`, `path` and `acyclic` on a strip. A rule on a few cells is left to the plain evaluator.

use super::lists::List;
use super::walk::{Span, check_distance};
use super::{Evaluator, Item, Segment, Value};
use crate::diagnostic::{Error, Result};
use crate::ir::{
    Anchor, Bit, Blocks, Extent, Key, Linear, Position, Role, Rule, Site, Stretch, Tips, Track, Wide, Wiring,
};

/// A member, or the two ends of a link, with its guard.
type Wired = (Extent, Vec<Site>, Bit);

fn unwired() -> Error {
    Error::input("a rule on links along the strip must be one rule for the whole strip, on links of bounded length")
}

/// By how much the first node that is an integer and moves does so in one block.
fn pace(members: &[Segment<Item>], links: &[Segment<Item>]) -> Wide {
    let mut nodes: Vec<&Value> = Segment::items(members).into_iter().map(|member| &member.1).collect();
    for (_, link) in Segment::items(links) {
        if let Value::Tuple(ends) | Value::List(ends) = link {
            nodes.extend(ends.iter());
        }
    }
    let moving = nodes.into_iter().filter_map(|node| node.as_affine()?.terms().pop()).find(|term| !term.0.is_fixed());
    moving.map_or(1, |term| term.1.abs())
}

impl Evaluator<'_> {
    pub(super) fn connected_on_strip(&mut self, members: &Value, links: &Value) -> Result<Bit> {
        let [members, links] = self.members_and_links(members, links)?;
        self.wire(Rule::Connected, &members, &links, &[])
    }

    /// The number of groups is the sum of a derived *mark* for each member. A web holds that to one member of each group.
    pub(super) fn components_on_strip(&mut self, members: &Value, links: &Value) -> Result<Value> {
        let [members, links] = self.members_and_links(members, links)?;
        if !members.iter().chain(&links).any(Segment::is_run) {
            let (members, links, _) = self.numbered_web(&members, &links, &[])?;
            return self.components(&members, &links);
        }
        let mut wiring = self.wiring(Rule::Connected, Tips::Any, &members, &links)?;
        let mut marks = Vec::new();
        let mut terms = Vec::new();
        for &(extent, node, _) in &wiring.members {
            let (mark, term) = self.mark(extent, node);
            marks.push(mark);
            terms.push(term);
        }
        wiring.marks = Some(marks);
        // Every filling has one marking, so this holds whatever becomes of the number.
        let are_right = self.verdict(wiring);
        self.require_always(are_right);
        self.total(terms)
    }

    /// The mark of a member, as a bit of its web and as the terms of a sum.
    fn mark(&mut self, extent: Extent, node: Site) -> (Bit, Segment<Linear>) {
        let columns = self.strip().columns;
        let tracks = &mut self.strip().tracks;
        // It is guessed, and that is put off until the node is likely to have all its links.
        let mut position = Position { column: tracks[node.track].position.column + columns, rank: [i64::MAX; 3] };
        if extent.is_some() {
            position.column += columns * node.place.offset;
        }
        let blocks = extent.map_or(Blocks::One(node.place), Blocks::Many);
        tracks.push(Track { low: 0, high: 1, role: Role::Derived, blocks, position });
        let track = tracks.len() - 1;
        let Some(Stretch { from, to }) = extent else {
            let mark = self.site(Site { track, place: node.place });
            return (self.graph.is_nonzero(&mark), Segment::One(mark));
        };
        let span = Span {
            anchor: self.new_anchor(),
            from: Anchor::START.plus(from),
            to: Anchor::END.plus(to),
            descends: false,
        };
        let mark = self.site(Site { track, place: Anchor::HERE.plus(0) });
        let term = self.site(Site { track, place: span.anchor.plus(0) });
        (self.graph.is_nonzero(&mark), Segment::Run(span, vec![Segment::One(term)]))
    }

    /// `links` is a list of them, or a piece.
    fn members_and_links(&mut self, members: &Value, links: &Value) -> Result<[List; 2]> {
        let members = self.segments(members)?;
        let Value::Text(_) = links else { return Ok([members, self.segments(links)?]) };
        let piece = self.named_piece(links)?;
        let is_long = members.iter().any(Segment::is_run);
        let members = self.walk(&members, &mut |this, (guard, cell)| {
            let spot = this.board_spot(&cell)?;
            Ok(vec![Segment::One((guard, this.spot_value(&spot)?))])
        })?;
        let links = self.walk(&members, &mut |this, (_, cell)| {
            let spot = this.board_spot(&cell)?;
            let moves = this.moves_from(&spot, &piece)?;
            this.walk(&moves, &mut |this, (_, other)| {
                let is_needed = is_long || this.long_contains(&members, &other)? != Bit::FALSE;
                Ok(if is_needed { super::lists::one(Value::Tuple([cell.clone(), other].into())) } else { Vec::new() })
            })
        })?;
        Ok([members, links])
    }

    pub(super) fn web_on_strip(&mut self, rule: Rule, links: &Value, ends: &[Value]) -> Result<Bit> {
        let links = self.segments(links)?;
        self.wire(rule, &[], &links, ends)
    }

    /// [`Rule::Paths`] stands for `path` here, which asks for one path.
    fn wire(&mut self, rule: Rule, members: &[Segment<Item>], links: &[Segment<Item>], ends: &[Value]) -> Result<Bit> {
        if !members.iter().chain(links).any(Segment::is_run) {
            return self.short_web(rule, members, links, ends);
        }
        let pace = pace(members, links);
        let tips = match ends {
            _ if rule != Rule::Paths => Tips::Any,
            [] => Tips::Two,
            [a, b] => Tips::These([self.node_site(a, pace)?, self.node_site(b, pace)?]),
            _ => return Err(Error::input("`path` takes both of its ends, or neither")),
        };
        match tips {
            Tips::These([a, b]) if a == b => return Ok(!self.long_truth(links)?),
            Tips::These(ends) if ends.iter().any(|end| !end.place.anchor.is_fixed()) => return Err(unwired()),
            _ => {}
        }
        let wiring = self.wiring(rule, tips, members, links)?;
        Ok(self.verdict(wiring))
    }

    fn wiring(&mut self, rule: Rule, tips: Tips, members: &[Segment<Item>], links: &[Segment<Item>]) -> Result<Wiring> {
        let pace = pace(members, links);
        let members =
            self.wired(members, false, pace)?.into_iter().map(|(extent, nodes, bit)| (extent, nodes[0], bit)).collect();
        let links = self
            .wired(links, true, pace)?
            .into_iter()
            .map(|(extent, ends, bit)| (extent, [ends[0], ends[1]], bit))
            .collect();
        Ok(Wiring { rule, tips, members, links, marks: None })
    }

    /// Adds a web to the form, and gives whether it holds.
    fn verdict(&mut self, wiring: Wiring) -> Bit {
        let number = self.strip().webs.len();
        self.strip().webs.push(wiring);
        let verdict = self.single_track(Role::Verdict(number), Anchor::END);
        let verdict = self.site(verdict);
        self.graph.is_nonzero(&verdict)
    }

    fn single_track(&mut self, role: Role, anchor: Anchor) -> Site {
        let place = anchor.plus(0);
        let tracks = &mut self.strip().tracks;
        tracks.push(Track { low: 0, high: 1, role, blocks: Blocks::One(place), position: Position::default() });
        Site { track: tracks.len() - 1, place }
    }

    /// On a torus, a cell has one name however it is written.
    fn node_name(&mut self, node: &Value) -> Result<Value> {
        let Some(spot) = self.as_spot(node) else { return Ok(node.clone()) };
        let spot = self.wrapped(spot)?;
        self.spot_value(&spot)
    }

    fn other_node(&mut self, key: Key) -> Site {
        if !self.strip().other_nodes.contains_key(&key) {
            let site = self.single_track(Role::Node, Anchor::START);
            self.strip().other_nodes.insert(key.clone(), site);
        }
        self.strip().other_nodes[&key]
    }

    /// Nodes that are integers stand in a row, with `pace` of them in a block.
    fn node_site(&mut self, node: &Value, pace: Wide) -> Result<Site> {
        if let Some(number) = node.as_affine() {
            let place = number.divided(pace).and_then(|block| block.as_place()).ok_or_else(unwired)?;
            check_distance(place.offset.into())?;
            let track = self.other_node(Key::Int(number.offset().rem_euclid(pace) as i64)).track;
            return Ok(Site { track, place });
        }
        let is_vertex = self.graph_board.is_some() && matches!(node, Value::Tuple(_));
        if !is_vertex && self.as_spot(node).is_none() {
            return Ok(self.other_node(node.key()?));
        }
        if self.strip().cell_nodes.is_none() {
            let cells = self.cells_on_strip()?;
            self.strip().cell_nodes = Some(self.tracks_for(&cells, (0, 1), &|_| Role::Node)?);
        }
        let nodes = self.strip().cell_nodes.clone().unwrap_or_default();
        let cell = self.node_name(node)?;
        self.find(&nodes, &cell)?.ok_or_else(|| Error::input("a link along the strip has an end that is off the board"))
    }

    fn wired(&mut self, list: &[Segment<Item>], are_links: bool, pace: Wide) -> Result<Vec<Wired>> {
        let items = self.walk(list, &mut |this, (guard, item)| {
            let nodes = if are_links { this.ends(&item)? } else { vec![item] };
            let sites: Vec<Site> = nodes.iter().map(|node| this.node_site(node, pace)).collect::<Result<_>>()?;
            if are_links && sites[0] == sites[1] {
                return Err(Error::input("a link is a pair of distinct things"));
            }
            Ok(vec![Segment::One((sites, guard))])
        })?;
        let mut wired = Vec::new();
        for segment in items {
            let (span, parts) = match segment {
                Segment::Run(span, parts) => (Some(span), parts),
                one => (None, vec![one]),
            };
            for part in parts {
                let Segment::One((sites, guard)) = part else { return Err(unwired()) };
                wired.push(self.seen_from_here(span, sites, guard)?);
            }
        }
        Ok(wired)
    }

    fn ends(&mut self, link: &Value) -> Result<Vec<Value>> {
        match link {
            Value::Tuple(ends) | Value::List(ends) if ends.len() == 2 => Ok(ends.to_vec()),
            _ => Err(Error::input("a link is a pair of distinct things")),
        }
    }

    fn seen_from_here(&mut self, span: Option<Span>, mut sites: Vec<Site>, guard: Bit) -> Result<Wired> {
        let guard = Linear::from(guard);
        let own = span.map(|span| span.anchor);
        let is_placed = |site: &Site| own.map_or(site.place.anchor.is_fixed(), |own| own == site.place.anchor);
        let is_whole = span.is_none_or(|span| (span.from.anchor, span.to.anchor) == (Anchor::START, Anchor::END));
        if !is_whole || !sites.iter().all(is_placed) || self.loops_in(&guard).iter().any(|&other| Some(other) != own) {
            return Err(unwired());
        }
        let Some(span) = span else { return Ok((None, sites, self.graph.is_nonzero(&guard))) };
        for site in &mut sites {
            site.place.anchor = Anchor::HERE;
        }
        let guard = self.moved_sum(&guard, span.anchor, Anchor::HERE.plus(0))?;
        Ok((Some(Stretch { from: span.from.offset, to: span.to.offset }), sites, self.graph.is_nonzero(&guard)))
    }

    /// The plain rule, on nodes that are numbered.
    fn short_web(
        &mut self,
        rule: Rule,
        members: &[Segment<Item>],
        links: &[Segment<Item>],
        ends: &[Value],
    ) -> Result<Bit> {
        let (members, links, ends) = self.numbered_web(members, links, ends)?;
        match rule {
            Rule::Connected => self.connected_by(&members, &links),
            Rule::Paths => self.one_path(&links, &ends),
            Rule::Acyclic | Rule::Cycle => self.follows(rule, &links),
        }
    }

    /// The members, the links and the ends, with a number in the place of each node.
    fn numbered_web(
        &mut self,
        members: &[Segment<Item>],
        links: &[Segment<Item>],
        ends: &[Value],
    ) -> Result<(Value, Value, Vec<Value>)> {
        let mut names = Vec::new();
        let mut numbered_members = Vec::new();
        for (guard, member) in Segment::items(members) {
            numbered_members.push((*guard, self.node_number(member, &mut names)?));
        }
        let mut numbered_links = Vec::new();
        for (guard, link) in Segment::items(links) {
            let ends = self.ends(link)?;
            let ends = [self.node_number(&ends[0], &mut names)?, self.node_number(&ends[1], &mut names)?];
            numbered_links.push((*guard, Value::Tuple(ends.into())));
        }
        let ends: Vec<Value> = ends.iter().map(|end| self.node_number(end, &mut names)).collect::<Result<_>>()?;
        Ok((Value::list(numbered_members), Value::list(numbered_links), ends))
    }

    fn node_number(&mut self, node: &Value, names: &mut Vec<Value>) -> Result<Value> {
        let name = self.node_name(node)?;
        for (other, number) in names.iter().zip(0..) {
            match self.equal(other, &name)?.as_constant() {
                Some(true) => return Ok(Value::Int(number)),
                Some(false) => {}
                None => return Err(name.is_not("a constant")),
            }
        }
        names.push(name);
        Ok(Value::Int(names.len() as i64 - 1))
    }
}
