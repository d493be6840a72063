//! A write that fails at any step leaves the old store or the new one, and can be run again.

use super::world::World;
use crate::ingest::*;
use crate::store::fault;
use std::fs;

/// Returns whether it succeeded.
type Write = fn(&World) -> bool;

fn fail_at_each_step(prepared: impl Fn() -> World, write: Write) {
    let undisturbed = prepared();
    let old = undisturbed.graph();
    assert!(write(&undisturbed));
    let new = undisturbed.graph();
    assert_ne!(old, new);
    let mut left_new = Vec::new();
    for step in 0.. {
        let world = prepared();
        fault::COUNTDOWN.set(Some(step));
        let succeeded = write(&world);
        fault::COUNTDOWN.set(None);
        if succeeded {
            break;
        }
        let left = world.graph();
        assert!(left == old || left == new, "step {step}");
        left_new.push(left == new);
        assert!(write(&world));
        assert_eq!(world.graph(), new, "step {step}");
        assert!(fs::read_dir(world.folder.path().join("generations")).unwrap().count() <= 1 + usize::from(left == new));
        // The records and edits went with the graph.
        assert!(matches!(verify(&world.folder, &Silent), Ok(Verdict::Sound { .. })), "step {step}");
    }
    // Only the step after the commit point leaves the new graph.
    assert!(left_new.len() >= 8 && left_new.pop() == Some(true) && !left_new.contains(&true), "{left_new:?}");
}

fn loaded() -> World {
    let mut world = World::new(1);
    let records = world.records(5);
    world.load(&records).unwrap();
    world
}

#[test]
fn of_a_refresh() {
    fail_at_each_step(loaded, |world| world.load(r#"{"DOI": "10.5555/new", "title": ["New"]}"#).is_ok());
}

#[test]
fn of_a_rebuild() {
    fail_at_each_step(loaded, |world| {
        let shape = Shape { omit: Some([Part::Legacy].into()), base: None };
        rebuild(&world.folder, shape, Discard::default(), &Silent).is_ok()
    });
}

#[test]
fn of_a_shared_commit() {
    fail_at_each_step(loaded, |world| {
        let updates = [
            "INSERT DATA { <urn:test:a> rdfs:label 'new' }",
            "INSERT DATA { <urn:test:b> rdfs:label 'never' } ; DROP GRAPH <urn:test:absent>",
            "INSERT { GRAPH <urn:test:g> { ?s ?p ?o } } WHERE { ?s ?p ?o FILTER(?o = 'new') }",
            "DELETE WHERE { ?work dc:title ?title }",
        ];
        world.update(&updates).is_ok_and(|outcomes| outcomes == [true, false, true, true])
    });
}

#[test]
fn of_the_migration_from_format_1() {
    for fixture in ["store-format-1.tar.gz", "misread-store-format-1.tar.gz"] {
        fail_at_each_step(|| World::unpacked(fixture), |world| open_reader(&world.folder, &Silent).is_ok());
    }
}
