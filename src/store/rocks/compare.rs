//! Whether oxigraph's tables hold just the quads of an index, without decoding one.

use super::database::{Opening, RocksDatabase};
use super::encoding::TextHash;
use super::family::{DEFAULT_ORDERS, Family, KeyOrder, NAMED_ORDERS};
use super::keys::{KeyList, RankedKeys};
use super::quads::QuadSource;
use crate::index::{DEFAULT_GRAPH, Index};
use crate::store::Result;
use rayon::prelude::*;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use xxhash_rust::xxh3::xxh3_64;

pub fn holds_exactly(folder: &Path, index: &Index) -> Result<bool> {
    let database = RocksDatabase::open(folder, Opening::Read)?;
    let Some(keys) = keys_if_texts_are_held(&database, index)? else { return Ok(false) };
    let default = DEFAULT_ORDERS.into_par_iter().map(|order| (order, true));
    let agrees = |(order, is_default): (KeyOrder, bool)| {
        let mut held = 0_u64;
        database.scan(order.family, |key, _| held = held.wrapping_add(xxh3_64(key)))?;
        Ok(held == sum_of_hashes(index, &keys, order, is_default))
    };
    let tables: Result<Vec<_>> =
        default.chain(NAMED_ORDERS.into_par_iter().map(|order| (order, false))).map(agrees).collect();
    Ok(!tables?.contains(&false))
}

fn fingerprint(hash: &[u8], text: &[u8]) -> u64 {
    xxh3_64(hash) ^ xxh3_64(text)
}

fn keys_if_texts_are_held(database: &RocksDatabase, index: &Index) -> Result<Option<RankedKeys>> {
    let mut held = Vec::new();
    database.scan(Family::Strings, |hash, text| held.push(fingerprint(hash, text)))?;
    held.par_sort_unstable();
    let ids = super::all_ids(index);
    let keys = KeyList::with_capacity(ids.len());
    let lacks_a_text = AtomicBool::new(false);
    let check = |hash: TextHash, text: &[u8]| {
        if held.binary_search(&fingerprint(&hash, text)).is_err() {
            lacks_a_text.store(true, Relaxed);
        }
        io::Result::Ok(())
    };
    keys.add_terms(index, &ids, &check)?;
    Ok((!lacks_a_text.into_inner()).then(|| keys.ranked(index.end())))
}

/// Of the keys that a table should have.
fn sum_of_hashes(index: &Index, keys: &RankedKeys, order: KeyOrder, is_default: bool) -> u64 {
    let mut sum = 0_u64;
    let mut key = Vec::new();
    for property in index.properties().into_iter().filter(|property| (property.graph == DEFAULT_GRAPH) == is_default) {
        index.for_each(property, |row| {
            let ids = [row.subject, property.predicate, row.object, property.graph];
            key.clear();
            for position in order.positions {
                keys.append_key(keys.rank(ids[position]), &mut key);
            }
            sum = sum.wrapping_add(xxh3_64(&key));
        });
    }
    sum
}
