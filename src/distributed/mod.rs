//! The five pure steps as filters of lines, for a system such as Spark that does the shuffles between them.

mod lines;

use crate::identity::{
    self, Aliases, Claim, Cluster, Corrections, Evidence, Fullness, Listings, NeededAliases, ROUNDS, Recency, Resolver,
    Ruling,
};
use crate::ingest::{read_document, reject_entry, warning_entry};
use crate::input::{self, Item};
use crate::mapping::{self, Settings, Tally};
use crate::merge::merge;
use crate::model::{Id, Link, Origin, Record};
use crate::source;
use encoding_rs::Encoding;
use lines::{Message, for_each_group, parse_key, parse_line};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::ops::ControlFlow;

/// A partition sends on its partial tallies once it has this many, so that none grows with the input.
const MOST_TALLIES: usize = 100_000;

/// The key under which the corrections ask for aliases.
const CORRECTIONS: &str = "corrections";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum SparkStep {
    /// Paths in; `file` out, one for each file within them.
    List,
    /// Files in; `version`, `rdf`, `report` and `count` out.
    Read,
    /// `version` in; `member`, `claim` and `count` out, `unplaced` and `placing` for a record without a DOI, and
    /// `register` for a register's.
    Newest,
    /// All of `register` in, at once; `listing` and `triple` out. The registers do not grow with the input.
    Registers,
    /// `claim` in; `alias` out, and `claim` for as long as another round is needed.
    Claims,
    /// `alias` and `unplaced` in; `placing` out.
    Locate,
    /// `placing` in; `member` out.
    Place,
    /// `member` in, and out again under the work that the corrections merge it into.
    Merge,
    /// `member` in; `cluster`, `link` and `want` out.
    Evidence,
    /// `cluster` in; `cluster` out for as long as another round is needed, and then `alias`.
    Elect,
    /// Nothing in; `want` for the corrections, `merging` if they merge works, and `triple` for the hierarchy, out.
    Constants,
    /// `alias`, `want` and `link` in; `known`, `link`, and `settled` for the corrections, out.
    Resolve,
    /// `member`, `link` and `known` in; `triple`, `tally` and `count` out.
    Describe,
    /// `tally` in; `triple` out.
    Reduce,
}

pub struct Filter<W> {
    pub settings: Settings,
    pub encoding: Option<&'static Encoding>,
    pub corrections: Corrections,
    /// Lines of `settled` and `listing`, which every partition gets whole.
    pub shared: String,
    pub out: W,
}

#[derive(Default)]
struct Shared {
    /// Of the identifiers that the corrections name.
    aliases: Aliases,
    listings: Listings,
}

/// What a work's messages hold.
#[derive(Default)]
struct Gathered {
    records: Vec<Record>,
    links: Vec<(Link, Id)>,
    aliases: Aliases,
}

impl Gathered {
    fn of(messages: Vec<Message>) -> io::Result<Self> {
        let mut all = Self::default();
        for message in messages {
            match message {
                Message::Member(format, text) => {
                    all.records.push(source::read(format, &text).map_err(io::Error::other)?)
                }
                Message::Link(link, other) => all.links.push((link, other)),
                Message::Known(id, alias) => all.aliases.extend([(id, alias)]),
                _ => return Err(io::Error::other("a message that is not about a work")),
            }
        }
        Ok(all)
    }
}

impl<W: Write> Filter<W> {
    /// `round` counts the runs of `Claims` or `Elect` from 0.
    pub fn run(mut self, step: SparkStep, round: usize, input: impl BufRead) -> io::Result<()> {
        match step {
            SparkStep::List => self.list(input)?,
            SparkStep::Read => input.lines().try_for_each(|path| self.read(path?))?,
            SparkStep::Newest => self.newest(input)?,
            SparkStep::Registers => self.registers(input)?,
            SparkStep::Merge => self.merge_members(input)?,
            SparkStep::Claims => for_each_group(input, |id, messages| self.claims(&id, messages, round))?,
            SparkStep::Locate => self.resolve(input, "placing")?,
            SparkStep::Place => for_each_group(input, |_, messages| self.place(messages))?,
            SparkStep::Evidence => for_each_group(input, |work, messages| self.evidence(work, messages))?,
            SparkStep::Elect => for_each_group(input, |head, messages| self.elect(head, messages, round))?,
            SparkStep::Constants => self.constants()?,
            SparkStep::Resolve => self.resolve(input, "known")?,
            SparkStep::Describe => self.describe(input)?,
            SparkStep::Reduce => for_each_group(input, |entity, messages| self.reduce(&entity, messages))?,
        }
        self.out.flush()
    }

    fn shared(&self) -> io::Result<Shared> {
        let mut shared = Shared::default();
        for line in self.shared.lines() {
            match parse_line(line)? {
                (_, Message::Known(id, alias)) => shared.aliases.extend([(id, alias)]),
                (key, Message::Listing(listing)) => shared.listings.extend([(parse_key(key)?, listing)]),
                _ => return Err(io::Error::other("a message that is not for every partition")),
            }
        }
        Ok(shared)
    }

    fn registers(&mut self, input: impl BufRead) -> io::Result<()> {
        let mut records = Vec::new();
        for_each_group(input, |_, messages| Gathered::of(messages).map(|found| records.extend(found.records)))?;
        let listings = identity::listings(records);
        self.triples(mapping::editions(&listings, &self.settings))?;
        listings.into_iter().try_for_each(|(id, listing)| self.send("listing", &id, &Message::Listing(listing)))
    }

    fn list(&mut self, input: impl BufRead) -> io::Result<()> {
        for path in input.lines() {
            input::files(path?.as_ref()).try_for_each(|file| self.line("file", file?.display()))?;
        }
        Ok(())
    }

    fn read(&mut self, path: String) -> io::Result<()> {
        let mut outcome = Ok(());
        let mut records = 0;
        input::read(&[path.into()], None, self.encoding, &mut |item| {
            outcome = self.take(item, &mut records);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome.and_then(|()| self.line("count", format_args!("records\t{records}")))
    }

    fn take(&mut self, item: Item, records: &mut u64) -> io::Result<()> {
        match item {
            Item::Document(position, syntax, text) => match read_document(&position, syntax, &text) {
                Ok((record, warnings)) => {
                    *records += 1;
                    for warning in &warnings {
                        self.line("report", warning_entry(&position, Some(record.origin.id.as_str()), warning))?;
                    }
                    let fullness = Fullness::of(&record);
                    self.send("version", &record.origin.id.clone(), &Message::Version(record.origin, fullness, text))
                }
                Err(instead) => self.take(*instead, records),
            },
            Item::Deletion(deletion) => self.send("version", &deletion.id.clone(), &Message::Deletion(deletion)),
            Item::Quad(quad) if quad.graph_name.is_default_graph() => self.line("rdf", format_args!("{quad} .")),
            Item::Quad(_) => self.line("count", "quads_in_named_graphs_left_out\t1"),
            Item::Rejected(position, cause) => self.line("report", reject_entry(&position, &cause)),
            Item::Warning(position, warning) => self.line("report", warning_entry(&position, None, &warning)),
            Item::File(_) => Ok(()),
        }
    }

    fn newest(&mut self, input: impl BufRead) -> io::Result<()> {
        let mut distinct = 0;
        for_each_group(input, |_, messages| {
            let mut versions = Vec::new();
            let mut deletions = Vec::new();
            for message in messages {
                match message {
                    Message::Version(origin, fullness, text) => versions.push((origin, fullness, text)),
                    Message::Deletion(deletion) => deletions.push(deletion),
                    _ => {}
                }
            }
            versions.sort_by(|a, b| Recency::of(&a.0, Some(a.1)).cmp(&Recency::of(&b.0, Some(b.1))));
            // Of each format, the last stays.
            let mut newest = BTreeMap::new();
            for (origin, _, text) in versions {
                newest.insert(origin.format, (origin, text));
            }
            newest.retain(|_, (origin, _)| !deletions.iter().any(|deletion| deletion.drops(origin)));
            distinct += newest.len();
            newest.into_values().try_for_each(|(origin, text)| self.announce(origin, text))
        })?;
        self.line("count", format_args!("distinct\t{distinct}"))
    }

    /// A record without a DOI has to wait for the aliases of its identifiers.
    fn announce(&mut self, origin: Origin, text: String) -> io::Result<()> {
        if origin.format.source.register().is_some() {
            return self.send("register", &origin.id, &Message::Member(origin.format, text));
        }
        Claim::of(&origin).try_for_each(|(id, claim)| self.send("claim", &id, &Message::Claim(claim)))?;
        if let Some(doi) = &origin.doi {
            return self.send("member", doi, &Message::Member(origin.format, text));
        }
        origin.ids().try_for_each(|id| self.send("unplaced", id, &Message::Want(origin.id.path())))?;
        self.send("placing", &origin.id.clone(), &Message::Unplaced(origin, text))
    }

    fn claims(&mut self, id: &Id, messages: Vec<Message>, round: usize) -> io::Result<()> {
        let mut claims = Vec::new();
        for message in messages {
            if let Message::Claim(claim) = message {
                claims.push(claim);
            }
        }
        match Claim::rule(id, claims, round) {
            Ruling::Final(None) => {}
            Ruling::Final(Some(work)) => self.send("alias", id, &Message::Alias(work))?,
            Ruling::Relayed(claims) => {
                for (id, claim) in claims {
                    self.send("claim", &id, &Message::Claim(claim))?;
                }
            }
        }
        Ok(())
    }

    fn place(&mut self, messages: Vec<Message>) -> io::Result<()> {
        let mut aliases = Aliases::default();
        let mut records = Vec::new();
        for message in messages {
            match message {
                Message::Known(id, alias) => aliases.extend([(id, alias)]),
                Message::Unplaced(origin, text) => records.push((origin, text)),
                _ => {}
            }
        }
        for (origin, text) in records {
            self.send("member", &identity::work_of(&origin, &aliases), &Message::Member(origin.format, text))?;
        }
        Ok(())
    }

    fn merge_members(&mut self, input: impl BufRead) -> io::Result<()> {
        let merges = self.corrections.merges(&self.shared()?.aliases);
        for_each_group(input, |work, members| {
            let work = merges.get(&work).unwrap_or(&work);
            members.iter().try_for_each(|member| self.send("member", work, member))
        })
    }

    fn evidence(&mut self, work: Id, messages: Vec<Message>) -> io::Result<()> {
        let records = Gathered::of(messages)?.records;
        NeededAliases::of(&records).all().try_for_each(|id| self.send("want", id, &Message::Want(work.path())))?;
        let evidence = Evidence::of(&merge(work.clone(), records, Resolver::idle()).facts);
        for (lesser, better) in &evidence.pairs {
            if let Some(cluster) = Cluster::of_pair(lesser, better, &self.corrections) {
                self.send("cluster", lesser, &Message::Cluster(cluster))?;
            }
        }
        for (target, link) in evidence.links {
            self.send("link", &target, &Message::Link(link, work.clone()))?;
        }
        Ok(())
    }

    fn elect(&mut self, head: Id, messages: Vec<Message>, round: usize) -> io::Result<()> {
        let mut cluster = Cluster::default();
        for message in messages {
            if let Message::Cluster(part) = message {
                cluster.absorb(part);
            }
        }
        if round >= ROUNDS.len() {
            return Err(io::Error::other("there is no such round"));
        }
        let head = cluster.elect(head, round);
        if round + 1 < ROUNDS.len() {
            return self.send("cluster", &head, &Message::Cluster(cluster));
        }
        cluster.aliases(&head).try_for_each(|(member, head)| self.send("alias", &member, &Message::Alias(head)))
    }

    fn constants(&mut self) -> io::Result<()> {
        let wanted: Vec<_> = self.corrections.wanted().into_iter().cloned().collect();
        for id in &wanted {
            self.send("want", id, &Message::Want(CORRECTIONS.into()))?;
        }
        if self.corrections.merged_ids().next().is_some() {
            self.line("merging", "")?;
        }
        self.triples(mapping::hierarchy(&self.settings))
    }

    /// Tells each asker, on `channel`, the alias that it wants. What is said of a work goes to the one that it stands for.
    fn resolve(&mut self, input: impl BufRead, channel: &str) -> io::Result<()> {
        let merges = self.corrections.merges(&self.shared()?.aliases);
        let mut last_alias: Option<(String, Id)> = None;
        for line in input.lines() {
            let line = line?;
            let (key, message) = parse_line(&line)?;
            let alias = last_alias.as_ref().filter(|(known, _)| known == key).map(|(_, alias)| alias.clone());
            match (message, alias) {
                (Message::Alias(target), _) => last_alias = Some((key.into(), target)),
                (Message::Want(asker), Some(alias)) => {
                    let answer = serde_json::to_string(&Message::Known(parse_key(key)?, alias))?;
                    let channel = if asker == CORRECTIONS { "settled" } else { channel };
                    self.line(channel, format_args!("{asker}\t{answer}"))?;
                }
                (link @ Message::Link(..), alias) => {
                    let work = alias.map_or_else(|| parse_key(key), Ok)?;
                    self.send("link", merges.get(&work).unwrap_or(&work), &link)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn describe(&mut self, input: impl BufRead) -> io::Result<()> {
        let Shared { aliases, listings } = self.shared()?;
        let settled = self.corrections.settle(&aliases, &listings);
        let mut tallies = FxHashMap::<Id, Tally>::default();
        let mut works = 0_u64;
        for_each_group(input, |id, messages| {
            let Gathered { records, links, aliases } = Gathered::of(messages)?;
            works += u64::from(!records.is_empty());
            let resolver =
                Resolver { rules: &aliases, registers: &listings, corrections: &self.corrections, settled: &settled };
            let mut work = merge(id, records, resolver);
            work.facts.links.extend(links);
            let description = mapping::describe_work(&work, resolver, &self.settings);
            for (entity, facet) in description.mentions {
                tallies.entry(entity).or_default().add(facet, 1);
            }
            self.triples(description.triples)?;
            if tallies.len() < MOST_TALLIES { Ok(()) } else { self.send_tallies(&mut tallies) }
        })?;
        self.send_tallies(&mut tallies)?;
        self.line("count", format_args!("works\t{works}"))
    }

    fn send_tallies(&mut self, tallies: &mut FxHashMap<Id, Tally>) -> io::Result<()> {
        tallies.drain().try_for_each(|(entity, tally)| self.send("tally", &entity, &Message::Tally(tally)))
    }

    fn reduce(&mut self, entity: &Id, messages: Vec<Message>) -> io::Result<()> {
        let mut tally = Tally::default();
        for message in messages {
            if let Message::Tally(part) = message {
                tally.absorb(part);
            }
        }
        self.triples(mapping::describe_entity(entity, &tally, &self.settings))
    }
}
