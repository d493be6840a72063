//! The rules of ARCHITECTURE.md that the compiler does not hold.

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A module imports only from its own group and those before it.
const GROUPS: [&[&str]; 6] = [
    &["vocab", "term"],
    PURE,
    &["input", "spill", "index", "fulltext", "store", "ingest"],
    &["sparql", "failure", "engine", "remote", "query"],
    &["export", "fetch", "sets", "site", "assistant", "worker"],
    &["cli", "server", "api", "distributed", "lib", "main"],
];
const PURE: &[&str] = &["model", "source", "identity", "merge", "mapping", "matching"];

struct SourceFile {
    /// Below `src`.
    path: PathBuf,
    /// Without comments and tests.
    code: String,
}

impl SourceFile {
    fn module(&self) -> &str {
        self.path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs")
    }

    /// The first name of each path that starts with `root::`, in braces or not.
    fn imports(&self, root: &str) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for path in Regex::new(&format!(r"\b{root}::(\w+|\{{[^;]*)")).unwrap().captures_iter(&self.code) {
            let mut depth = 0;
            for piece in path.get(1).unwrap().as_str().trim_start_matches('{').split(',') {
                if depth == 0 {
                    names.extend(piece.trim().split([':', '}', ' ']).next());
                }
                depth += piece.matches('{').count() as i32 - piece.matches('}').count() as i32;
            }
        }
        names
    }
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut files, mut folders) = (Vec::new(), vec![root.clone()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.ends_with("tests") || path.ends_with("tests.rs") {
                continue;
            }
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let text = fs::read_to_string(&path).unwrap();
                let lines = text.split("\nmod tests {").next().unwrap().lines();
                let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
                files.push(SourceFile { path: path.strip_prefix(&root).unwrap().into(), code: code.join("\n") });
            }
        }
    }
    files
}

fn group_of(module: &str) -> Option<usize> {
    GROUPS.iter().position(|group| group.contains(&module))
}

#[test]
fn imports_lead_one_way() {
    let mut seen = 0;
    for file in source_files() {
        let own = group_of(file.module()).unwrap_or_else(|| panic!("{} is in no group", file.module()));
        for imported in file.imports("crate") {
            assert!(group_of(imported).is_none_or(|group| group <= own), "{:?} imports {imported}", file.path);
            seen += 1;
        }
    }
    assert!(seen > 100, "the imports were not found");
}

#[test]
fn the_five_steps_touch_no_file_clock_or_chance() {
    let impure =
        r"\b(fs|io|net|env|process|thread|time)::|\b(SystemTime|Instant|BlankNode|fastrand|redb|ureq)\b|print(ln)?!";
    let impure = Regex::new(impure).unwrap();
    let (pure, others): (Vec<_>, Vec<_>) = source_files().into_iter().partition(|file| PURE.contains(&file.module()));
    for file in pure {
        assert_eq!(impure.find(&file.code).map(|found| found.as_str()), None, "in {:?}", file.path);
    }
    assert!(others.iter().any(|file| impure.is_match(&file.code)));
}

#[test]
fn the_files_of_the_command_line_import_each_other_in_no_circle() {
    let files: Vec<_> = source_files().into_iter().filter(|file| file.module() == "cli").collect();
    let names: BTreeSet<_> = files.iter().map(|file| file.path.file_stem().unwrap().to_str().unwrap()).collect();
    let mut imports = BTreeMap::new();
    for file in &files {
        let name = file.path.file_stem().unwrap().to_str().unwrap();
        let sibling = |imported| if names.contains(imported) { imported } else { "mod" };
        let mut imported: BTreeSet<_> = file.imports("super").into_iter().map(sibling).collect();
        if name == "mod" {
            imported.extend(names.iter().filter(|other| **other != "mod"));
        }
        imports.insert(name, imported);
    }
    while let Some(leaf) =
        imports.keys().copied().find(|name| imports[name].iter().all(|other| !imports.contains_key(other)))
    {
        imports.remove(leaf);
    }
    assert_eq!(imports, BTreeMap::new());
}

#[test]
fn no_two_types_have_one_name() {
    let declaration = Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait) (\w+)").unwrap();
    let mut homes: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    // The names of the library's interface are released, and stand apart from the rest.
    for file in source_files().into_iter().filter(|file| file.module() != "api") {
        for found in declaration.captures_iter(&file.code) {
            homes.entry(found[1].to_owned()).or_default().push(file.path.clone());
        }
    }
    assert!(homes.len() > 100, "the types were not found");
    homes.retain(|_, files| files.len() > 1);
    assert_eq!(homes, BTreeMap::new());
}
