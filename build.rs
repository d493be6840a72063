//! Takes the site's libraries from npm, at the versions that `web/package-lock.json` pins.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each file that the site serves, with the files of `node_modules` that it is made of.
const BUNDLES: [(&str, &[&str]); 3] = [
    ("yasqe.min.js", &["@zazuko/yasqe/build/yasqe.min.js"]),
    ("yasqe.min.css", &["@zazuko/yasqe/build/yasqe.min.css"]),
    (
        "d3-force.min.js",
        &[
            "d3-dispatch/dist/d3-dispatch.min.js",
            "d3-quadtree/dist/d3-quadtree.min.js",
            "d3-timer/dist/d3-timer.min.js",
            "d3-force/dist/d3-force.min.js",
        ],
    ),
];
const MANIFESTS: [&str; 2] = ["package.json", "package-lock.json"];

fn main() -> io::Result<()> {
    // The folders are embedded, and cargo does not notice a new file in them by itself.
    for path in ["web/package-lock.json", "web/templates", "web/static", "queries", "ontology"] {
        println!("cargo::rerun-if-changed={path}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?);
    let modules = install(&out.join("npm")).inspect_err(|cause| {
        println!("cargo::warning=the site gets a plain text area for its editor, and networks as tables only: {cause}");
        println!("cargo::rerun-if-env-changed=PATH");
    });
    for (name, parts) in BUNDLES {
        let mut bundle = Vec::new();
        if let Ok(modules) = &modules {
            for part in parts {
                bundle.extend(fs::read(modules.join(part))?);
                bundle.push(b'\n');
            }
        }
        fs::write(out.join(name), bundle)?;
    }
    Ok(())
}

/// Returns the folder `node_modules`.
fn install(folder: &Path) -> io::Result<PathBuf> {
    let modules = folder.join("node_modules");
    let is_current = |name: &&str| fs::read(Path::new("web").join(name)).ok() == fs::read(folder.join(name)).ok();
    let mut parts = BUNDLES.iter().flat_map(|(_, parts)| *parts);
    if MANIFESTS.iter().all(is_current) && parts.all(|part| modules.join(part).exists()) {
        return Ok(modules);
    }
    fs::create_dir_all(folder)?;
    for name in MANIFESTS {
        fs::copy(Path::new("web").join(name), folder.join(name))?;
    }
    let npm = Command::new("npm")
        .args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=1"])
        .current_dir(folder)
        .output();
    match npm.map_err(|error| io::Error::other(format!("cannot run npm ({error})")))? {
        output if output.status.success() => Ok(modules),
        output => Err(io::Error::other(format!(
            "`npm ci` failed: {}",
            String::from_utf8_lossy(&output.stderr).replace('\n', " ")
        ))),
    }
}
