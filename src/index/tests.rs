//! What is written to a base is read back: packed numbers, the dictionary, and each graph's pairs.

use super::base::{Base, Directory};
use super::dictionary::{Dictionary, DictionaryWriter};
use super::file::IndexFileWriter;
use super::packed::PackedEntry;
use super::*;
use fastrand::Rng;
use oxigraph::model::{GraphName, NamedNode, Quad};
use std::collections::BTreeSet;

fn base_of(write: impl FnOnce(&mut IndexFileWriter) -> Directory) -> Base {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut out = IndexFileWriter::new(file.reopen().unwrap());
    let directory = write(&mut out);
    out.finish(&directory).unwrap();
    Base::open(file.path()).unwrap()
}

#[test]
fn numbers_of_every_width_are_read_back_and_found() {
    let mut random = Rng::with_seed(1);
    for width in 0..=32 {
        let spread = ((1_u64 << width) - 1) as u32;
        let least = random.u32(..=u32::MAX - spread);
        let mut numbers: Vec<_> =
            (0..random.usize(..70)).map(|_| least + random.u32(..=spread)).chain([least, least + spread]).collect();
        numbers.sort_unstable();
        let mut entry = None;
        let base = base_of(|out| {
            entry = PackedEntry::write(numbers.iter().copied(), out).ok();
            assert!(out.position() <= numbers.len() * width / 8 + 16);
            Directory::default()
        });
        let packed = entry.unwrap().open(&base).unwrap();
        assert_eq!((0..numbers.len()).map(|at| packed.get(at)).collect::<Vec<_>>(), numbers);
        for sought in numbers.iter().flat_map(|&number| [number.wrapping_sub(1), number, number.wrapping_add(1)]) {
            assert_eq!(packed.first_from(sought, numbers.len()), numbers.partition_point(|&number| number < sought));
            assert_eq!(
                packed.find(sought, 0, numbers.len()).map(|at| numbers[at]),
                numbers.contains(&sought).then_some(sought)
            );
        }
    }
}

#[test]
fn the_dictionary_gives_each_term_in_any_order_and_the_place_of_any_other() {
    let mut random = Rng::with_seed(2);
    for count in [0, 1, 8, 9, 500] {
        // Long shared starts, and lengths on both sides of what one byte can say.
        let mut any_term = || {
            let start = "x".repeat([0, 5, 127, 300][random.usize(..4)]);
            let end: String = (0..random.usize(..5)).map(|_| random.char('a'..='c')).collect();
            [&[random.u8(term::IRI..=term::STRING)], start.as_bytes(), end.as_bytes()].concat()
        };
        let terms: Vec<_> = (0..count).map(|_| any_term()).collect::<BTreeSet<_>>().into_iter().collect();
        let sought: Vec<_> = (0..300).map(|_| any_term()).collect();
        let base = base_of(|out| {
            let mut writer = DictionaryWriter::new();
            terms.iter().try_for_each(|term| writer.push(term, out)).unwrap();
            writer.finish(out).unwrap()
        });
        let dictionary = Dictionary::new(&base);
        let mut cursor = Cursor::default();
        let shuffled = (0..terms.len()).map(|_| random.usize(..terms.len()));
        for at in (0..terms.len()).chain(shuffled) {
            assert_eq!(dictionary.read(at as TermId + 1, &mut cursor), terms[at]);
        }
        for term in terms.iter().chain(&sought) {
            let id = |at: usize| at as TermId + 1;
            assert_eq!(dictionary.search(term), terms.binary_search(term).map(id).map_err(id));
        }
    }
}

#[test]
fn graphs_and_their_merges_have_their_pairs_and_counts_before_and_after_changes() {
    let node = |number: u32| NamedNode::new_unchecked(format!("urn:test:{number:03}"));
    let quad = |[graph, subject, object]: [u32; 3]| {
        Quad::new(node(subject), node(999), node(object), GraphName::from(node(graph)))
    };
    let mut random = Rng::with_seed(3);
    let mut any_quad = |most: u32| [random.u32(..3), random.u32(..most), random.u32(..9)];
    let mut held: BTreeSet<_> = (0..400).map(|_| any_quad(90)).collect();
    let folder = tempfile::tempdir().unwrap();
    let generation = |number: u64| folder.path().join(number.to_string());
    std::fs::create_dir(generation(0)).unwrap();
    let builder = Builder::new(&generation(0)).unwrap();
    held.iter().try_for_each(|&numbers| builder.add([quad(numbers).as_ref()])).unwrap();
    builder.finish(0).unwrap();
    let mut most_layers = 0;
    for (round, changes) in (0..).zip([200, 20, 2, 2, 30, 100, 5, 0]) {
        let index = Arc::new(Index::open(&generation(round), round).unwrap());
        most_layers = most_layers.max(index.patch.layers.len());
        let id = |number| index.id(node(number).as_ref().into()).unwrap();
        for graphs in [&[0][..], &[1, 2], &[0, 1, 2]] {
            let expected: BTreeSet<_> = held
                .iter()
                .filter(|[graph, ..]| graphs.contains(graph))
                .map(|&[_, subject, object]| (id(subject), id(object)))
                .collect();
            let view = GraphView::of(index.clone(), graphs.iter().map(|&graph| id(graph)).collect());
            let relation = view.relation(id(999), Direction::Forward);
            let mut pairs = Vec::new();
            relation.for_each(|subject, objects| pairs.extend(objects.iter().map(|object| (subject, object))));
            assert!(pairs.iter().eq(&expected));
            for range in [ALL_IDS, 10..=40, 41..=41, 85..=200] {
                let mut keys: Vec<_> = pairs.iter().map(|pair| pair.0).filter(|key| range.contains(key)).collect();
                let count = relation.count_within(&range);
                assert_eq!(count.pairs, keys.len());
                keys.dedup();
                assert_eq!(count.keys, keys.len());
            }
        }
        let mut editor = Editor::new(index.clone());
        for numbers in (0..changes).map(|_| any_quad(99)) {
            let is_added = !held.remove(&numbers);
            held.extend(is_added.then_some(numbers));
            let filling = editor.filling(quad(numbers).as_ref());
            editor.look_up();
            assert_ne!(editor.holds(filling), is_added);
            editor.flip(filling, is_added);
        }
        let next = index.with(&editor.contents().unwrap(), folder.path()).unwrap();
        std::fs::create_dir(generation(round + 1)).unwrap();
        if round == 5 {
            next.write_compacted(&generation(round + 1), round + 1).unwrap();
        } else {
            next.write_patched(&generation(round), &generation(round + 1), round + 1).unwrap();
        }
    }
    assert_eq!(most_layers, 3);
}
