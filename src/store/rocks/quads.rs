//! The tables of quads. A sample cuts each table into ranges, and each range is sorted in memory and becomes one file.

use super::database::RocksDatabase;
use super::family::{DEFAULT_ORDERS, KeyOrder, NAMED_ORDERS};
use super::keys::RankedKeys;
use crate::index::{DEFAULT_GRAPH, Property, TermId};
use crate::spill::{Bin, Spill};
use crate::store::Result;
use rayon::prelude::*;
use std::cell::RefCell;
use std::io;
use std::path::PathBuf;
use thread_local::ThreadLocal;

const FEWEST_PER_FILE: usize = if cfg!(test) { 20 } else { 1 << 18 };
/// How many quads all cores together sort at a time, in 128 MB.
const MOST_AT_ONCE: usize = 1 << 23;
const USUAL_FILES: usize = 16;
const SAMPLES_PER_FILE: usize = 64;

pub struct QuadRow {
    pub subject: TermId,
    pub object: TermId,
    /// Otherwise it is to be deleted.
    pub is_there: bool,
}

pub trait QuadSource: Sync {
    /// Each property with its number of rows.
    fn sizes(&self) -> Vec<(Property, usize)>;
    fn for_each(&self, property: Property, visit: impl FnMut(QuadRow));
}

/// Four ranks in a table's order, each of 31 bits, and then whether the quad is there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankedQuad(u128);

impl RankedQuad {
    fn new(ranks: [u32; 4], order: KeyOrder, is_there: bool) -> Self {
        let mut packed = 0;
        for position in order.positions {
            packed = packed << 32 | u128::from(ranks[position]) << 1;
        }
        Self(packed | u128::from(is_there))
    }

    fn ranks(self) -> [u32; 4] {
        [96, 64, 32, 0].map(|shift| (self.0 >> shift) as u32 >> 1)
    }

    fn is_there(self) -> bool {
        self.0 & 1 == 1
    }
}

pub fn write(database: &RocksDatabase, keys: &RankedKeys, source: &impl QuadSource) -> Result<()> {
    let (default, named): (Vec<_>, Vec<_>) =
        source.sizes().into_iter().partition(|(property, _)| property.graph == DEFAULT_GRAPH);
    for (orders, sizes) in [(&DEFAULT_ORDERS[..], default), (&NAMED_ORDERS[..], named)] {
        let total = sizes.iter().map(|(_, size)| size).sum();
        let properties = sizes.into_iter().filter(|(_, size)| *size > 0).map(|(property, _)| property).collect();
        QuadTables { orders, properties, total, keys, source }.write(database)?;
    }
    Ok(())
}

/// The tables of the default graph, or those of the named graphs.
struct QuadTables<'a, S> {
    orders: &'a [KeyOrder],
    properties: Vec<Property>,
    total: usize,
    keys: &'a RankedKeys,
    source: &'a S,
}

/// The bins of one thread: for each table, one for each range.
type RangeBins = Vec<Vec<Bin>>;

impl<S: QuadSource> QuadTables<'_, S> {
    fn write(&self, database: &RocksDatabase) -> Result<()> {
        if self.total == 0 {
            return Ok(());
        }
        let spill = Spill::new(database.folder())?;
        let cuts = self.cuts();
        let shares = self.distribute(&cuts, &spill)?;
        self.orders.par_iter().enumerate().try_for_each(|(table, order)| {
            let write_range = |range: usize| {
                let bins: Vec<_> = shares.iter().map(|share| &share[table][range]).collect();
                self.write_file(&bins, &spill, database).transpose()
            };
            let files: Result<Vec<_>> = (0..=cuts[table].len()).into_par_iter().filter_map(write_range).collect();
            database.ingest(order.family, &files?)
        })
    }

    fn ranks(&self, property: Property, row: &QuadRow) -> [u32; 4] {
        [row.subject, property.predicate, row.object, property.graph].map(|id| self.keys.rank(id))
    }

    /// For each table, where its ranges but the first one start.
    fn cuts(&self) -> Vec<Vec<RankedQuad>> {
        let per_file =
            (self.total / USUAL_FILES).clamp(FEWEST_PER_FILE, MOST_AT_ONCE / rayon::current_num_threads().clamp(2, 8));
        let mut samples = Vec::new();
        let mut unsampled = 0;
        if self.total > per_file {
            for &property in &self.properties {
                self.source.for_each(property, |row| {
                    unsampled += SAMPLES_PER_FILE;
                    if unsampled >= per_file {
                        samples.push(self.ranks(property, &row));
                        unsampled = 0;
                    }
                });
            }
        }
        let cuts_of = |&order: &KeyOrder| {
            let mut sorted: Vec<_> = samples.iter().map(|&ranks| RankedQuad::new(ranks, order, false)).collect();
            sorted.sort_unstable();
            sorted.into_iter().step_by(SAMPLES_PER_FILE).skip(1).collect()
        };
        self.orders.iter().map(cuts_of).collect()
    }

    fn distribute(&self, cuts: &[Vec<RankedQuad>], spill: &Spill) -> io::Result<Vec<RangeBins>> {
        let empty_bins = || cuts.iter().map(|cuts| (0..=cuts.len()).map(|_| Bin::default()).collect()).collect();
        let shares = ThreadLocal::<RefCell<RangeBins>>::new();
        self.properties.par_iter().with_max_len(1).try_for_each(|&property| {
            let mut share = shares.get_or(|| RefCell::new(empty_bins())).borrow_mut();
            let mut outcome = Ok(());
            self.source.for_each(property, |row| {
                let ranks = self.ranks(property, &row);
                for (table, &order) in self.orders.iter().enumerate() {
                    let quad = RankedQuad::new(ranks, order, row.is_there);
                    let range = cuts[table].partition_point(|&cut| cut <= quad);
                    if let Err(error) = spill.push(&mut share[table][range], &[&quad.0.to_le_bytes()]) {
                        outcome = Err(error);
                        share[table][range] = Bin::default();
                    }
                }
            });
            outcome
        })?;
        Ok(shares.into_iter().map(RefCell::into_inner).collect())
    }

    /// `None` for a range without quads.
    fn write_file(&self, bins: &[&Bin], spill: &Spill, database: &RocksDatabase) -> Result<Option<PathBuf>> {
        let mut quads = Vec::with_capacity(bins.iter().map(|bin| bin.size() / 16).sum());
        for bin in bins {
            spill.for_each(bin, |bytes| quads.push(RankedQuad(u128::from_le_bytes(bytes))))?;
        }
        if quads.is_empty() {
            return Ok(None);
        }
        quads.sort_unstable();
        quads.dedup_by_key(|quad| quad.ranks());
        let mut file = database.new_file()?;
        let mut bytes = Vec::new();
        let mut ends = Vec::new();
        // Keys lie all over memory. Fetched together, their reads overlap.
        for stretch in quads.chunks(256) {
            bytes.clear();
            ends.clear();
            for quad in stretch {
                for rank in quad.ranks() {
                    self.keys.append_key(rank, &mut bytes);
                }
                ends.push(bytes.len());
            }
            let mut start = 0;
            for (quad, &end) in stretch.iter().zip(&ends) {
                file.set(&bytes[start..end], quad.is_there())?;
                start = end;
            }
        }
        file.finish().map(Some)
    }
}
