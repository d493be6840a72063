//! The five pure steps as filters of lines, for a system such as Spark that does the shuffles between them.
//!
//! A step writes `CHANNEL <tab> KEY <tab> MESSAGE`, and reads the same without the channel. Its input has
//! all lines of a key together, in the order of their bytes. These lines are no public format.

use crate::identity::{self, Aliases, Cluster, Corrections, Evidence, ROUNDS, Resolver};
use crate::ingest::{Fullness, Prepared, read_document, reject_entry, warning_entry};
use crate::input::{self, Item};
use crate::mapping::{self, Settings, Tally};
use crate::merge::merge;
use crate::model::{Format, Id, Link, Origin, Record};
use crate::source;
use encoding_rs::Encoding;
use oxigraph::model::Triple;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufRead, Write};
use std::ops::ControlFlow;

/// A partition sends on its partial tallies once it has this many, so that none grows with the input.
const MOST_TALLIES: usize = 100_000;

/// The key under which the corrections ask for aliases.
const CORRECTIONS: &str = "corrections";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Step {
    /// Paths in; `file` out, one for each file within them.
    List,
    /// Files in; `version`, `rdf`, `report` and `count` out.
    Read,
    /// `version` in; `member`, `alias` and `count` out.
    Newest,
    /// `member` in; `cluster`, `link` and `want` out.
    Evidence,
    /// `cluster` in; `cluster` out, or after the last round `alias`.
    Elect,
    /// Nothing in; `want` for the corrections, and `triple` for the hierarchy, out.
    Constants,
    /// `alias` and `want` in; `known`, and `settled` for the corrections, out.
    Resolve,
    /// `member`, `link` and `known` in; `triple`, `tally` and `count` out.
    Describe,
    /// `tally` in; `triple` out.
    Reduce,
}

/// `Alias` sorts before `Want`, which lets a much-wanted identifier stream through.
#[derive(Serialize, Deserialize)]
enum Message {
    Alias(Id),
    Cluster(Cluster),
    Known(Id, Id),
    Link(Link, Id),
    Member(Format, String),
    Tally(Tally),
    Version(Origin, Fullness, String),
    Want(String),
}

pub struct Filter<W> {
    pub settings: Settings,
    pub encoding: Option<&'static Encoding>,
    pub corrections: Corrections,
    pub out: W,
}

fn message(line: &str) -> io::Result<(&str, Message)> {
    let (key, message) = line.split_once('\t').ok_or_else(|| io::Error::other("a line without a key"))?;
    Ok((key, serde_json::from_str(message)?))
}

fn id(key: &str) -> io::Result<Id> {
    Id::from_path(key).ok_or_else(|| io::Error::other(format!("the key {key:?} is no identifier")))
}

fn for_each_group(input: impl BufRead, mut each: impl FnMut(Id, Vec<Message>) -> io::Result<()>) -> io::Result<()> {
    let (mut key, mut group) = (String::new(), Vec::new());
    for line in input.lines() {
        let line = line?;
        let (next, message) = message(&line)?;
        if next != key && !group.is_empty() {
            each(id(&key)?, std::mem::take(&mut group))?;
        }
        next.clone_into(&mut key);
        group.push(message);
    }
    if group.is_empty() { Ok(()) } else { each(id(&key)?, group) }
}

/// What a work's messages hold.
#[derive(Default)]
struct Gathered {
    records: Vec<Record>,
    links: Vec<(Link, Id)>,
    aliases: Aliases,
}

impl Gathered {
    fn from(messages: impl IntoIterator<Item = Message>) -> io::Result<Self> {
        let mut all = Self::default();
        for message in messages {
            match message {
                Message::Member(format, text) => {
                    all.records.push(source::read(format.into(), &text).map_err(io::Error::other)?.0)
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
    /// `round` counts the runs of `Elect` from 0. `settled` holds what `Resolve` wrote on that channel.
    pub fn run(mut self, step: Step, round: usize, settled: &str, input: impl BufRead) -> io::Result<()> {
        match step {
            Step::List => {
                for path in input.lines() {
                    input::files(path?.as_ref()).try_for_each(|file| self.line("file", file?.display()))?;
                }
            }
            Step::Read => input.lines().try_for_each(|path| self.read(path?))?,
            Step::Newest => self.newest(input)?,
            Step::Evidence => for_each_group(input, |work, messages| self.evidence(work, messages))?,
            Step::Elect => for_each_group(input, |head, messages| self.elect(head, messages, round))?,
            Step::Constants => {
                let wanted: Vec<_> = self.corrections.wanted().into_iter().cloned().collect();
                wanted.iter().try_for_each(|id| self.send("want", id, &Message::Want(CORRECTIONS.into())))?;
                self.triples(mapping::hierarchy(&self.settings))?;
            }
            Step::Resolve => self.resolve(input)?,
            Step::Describe => self.describe(input, settled)?,
            Step::Reduce => for_each_group(input, |entity, messages| {
                let mut tally = Tally::default();
                messages.into_iter().for_each(|message| {
                    if let Message::Tally(part) = message {
                        tally.absorb(part)
                    }
                });
                self.triples(mapping::describe_entity(&entity, &tally, &self.settings))
            })?,
        }
        self.out.flush()
    }

    fn line(&mut self, channel: &str, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{channel}\t{text}")
    }

    fn send(&mut self, channel: &str, key: &Id, message: &Message) -> io::Result<()> {
        self.line(channel, format_args!("{}\t{}", key.path(), serde_json::to_string(message)?))
    }

    fn triples(&mut self, triples: Vec<Triple>) -> io::Result<()> {
        let mut seen = FxHashSet::default();
        triples
            .iter()
            .filter(|triple| seen.insert(*triple))
            .try_for_each(|triple| self.line("triple", format_args!("{triple} .")))
    }

    fn read(&mut self, path: String) -> io::Result<()> {
        let (mut outcome, mut records, encoding) = (Ok(()), 0_u64, self.encoding);
        let mut take = |item| match item {
            Item::Document(position, syntax, text) => match read_document(&position, syntax, &text) {
                Ok((record, warnings)) => {
                    records += 1;
                    warnings.iter().try_for_each(|warning| {
                        self.line("report", warning_entry(&position, Some(record.origin.id.as_str()), warning))
                    })?;
                    let fullness = Prepared::fullness(&record).map_err(io::Error::other)?;
                    self.send("version", &record.origin.id.clone(), &Message::Version(record.origin, fullness, text))
                }
                Err((position, cause)) => self.line("report", reject_entry(&position, &cause)),
            },
            Item::Quad(quad) if quad.graph_name.is_default_graph() => self.line("rdf", format_args!("{quad} .")),
            Item::Quad(_) => self.line("count", "quads_in_named_graphs_left_out\t1"),
            Item::Rejected(position, cause) => self.line("report", reject_entry(&position, &cause)),
            Item::Warning(position, warning) => self.line("report", warning_entry(&position, None, &warning)),
        };
        input::read(&[path.into()], None, encoding, &mut |item| {
            outcome = take(item);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome.and_then(|()| self.line("count", format_args!("records\t{records}")))
    }

    fn newest(&mut self, input: impl BufRead) -> io::Result<()> {
        let mut distinct = 0;
        for_each_group(input, |id, messages| {
            let mut versions: Vec<_> = messages
                .into_iter()
                .filter_map(|m| {
                    if let Message::Version(origin, fullness, text) = m { Some((origin, fullness, text)) } else { None }
                })
                .collect();
            versions.sort_by(|a, b| (&a.0.version, a.1).cmp(&(&b.0.version, b.1)));
            let newest: BTreeMap<_, _> =
                versions.into_iter().map(|(origin, _, text)| (origin.format, (origin, text))).collect();
            let alias = identity::work_alias(newest.values().map(|(origin, _)| origin));
            distinct += newest.len();
            for (origin, text) in newest.into_values() {
                self.send(
                    "member",
                    &identity::work_of(&origin, alias.as_ref()),
                    &Message::Member(origin.format, text),
                )?;
            }
            alias.into_iter().try_for_each(|doi| self.send("alias", &id, &Message::Alias(doi)))
        })?;
        self.line("count", format_args!("distinct\t{distinct}"))
    }

    fn evidence(&mut self, work: Id, messages: Vec<Message>) -> io::Result<()> {
        let Gathered { records, aliases: none, .. } = Gathered::from(messages)?;
        identity::wanted(&records).iter().try_for_each(|id| self.send("want", id, &Message::Want(work.path())))?;
        let evidence = Evidence::of(
            &merge(work.clone(), records, Resolver { rules: &none, corrections: &self.corrections, settled: &none })
                .facts,
        );
        for (lesser, better) in &evidence.pairs {
            Cluster::of_pair(lesser, better, &self.corrections)
                .into_iter()
                .try_for_each(|cluster| self.send("cluster", lesser, &Message::Cluster(cluster)))?;
        }
        evidence
            .links
            .into_iter()
            .try_for_each(|(target, link)| self.send("link", &target, &Message::Link(link, work.clone())))
    }

    fn elect(&mut self, head: Id, messages: Vec<Message>, round: usize) -> io::Result<()> {
        let mut cluster = Cluster::default();
        messages.into_iter().for_each(|message| {
            if let Message::Cluster(part) = message {
                cluster.absorb(part)
            }
        });
        let head = cluster.elect(head, round);
        if round + 1 < ROUNDS.len() {
            return self.send("cluster", &head, &Message::Cluster(cluster));
        }
        cluster.aliases(&head).try_for_each(|(member, head)| self.send("alias", &member, &Message::Alias(head)))
    }

    fn resolve(&mut self, input: impl BufRead) -> io::Result<()> {
        let mut alias: Option<(String, Id)> = None;
        for line in input.lines() {
            match (message(&line?)?, &alias) {
                ((key, Message::Alias(target)), _) => alias = Some((key.into(), target)),
                ((key, Message::Want(asker)), Some((known, target))) if key == known => {
                    let answer = serde_json::to_string(&Message::Known(id(key)?, target.clone()))?;
                    self.line(
                        if asker == CORRECTIONS { "settled" } else { "known" },
                        format_args!("{asker}\t{answer}"),
                    )?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn describe(&mut self, input: impl BufRead, settled: &str) -> io::Result<()> {
        let answers = settled.lines().map(|line| Ok(message(line)?.1)).collect::<io::Result<Vec<_>>>()?;
        let settled = self.corrections.settle(&Gathered::from(answers)?.aliases);
        let (mut tallies, mut works) = (FxHashMap::<Id, Tally>::default(), 0_u64);
        let send_tallies = |filter: &mut Self, tallies: &mut FxHashMap<Id, Tally>| {
            tallies.drain().try_for_each(|(entity, tally)| filter.send("tally", &entity, &Message::Tally(tally)))
        };
        for_each_group(input, |id, messages| {
            let Gathered { records, links, aliases } = Gathered::from(messages)?;
            works += u64::from(!records.is_empty());
            let resolver = Resolver { rules: &aliases, corrections: &self.corrections, settled: &settled };
            let mut work = merge(id, records, resolver);
            work.facts.links.extend(links);
            let description = mapping::describe_work(&work, resolver, &self.settings);
            description
                .mentions
                .into_iter()
                .for_each(|(entity, facet)| tallies.entry(entity).or_default().add(facet, 1));
            self.triples(description.triples)?;
            if tallies.len() < MOST_TALLIES { Ok(()) } else { send_tallies(self, &mut tallies) }
        })?;
        send_tallies(self, &mut tallies)?;
        self.line("count", format_args!("works\t{works}"))
    }
}
