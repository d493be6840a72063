//! Takes the query editor from npm, at the version that `web/package-lock.json` pins.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const FILES: [&str; 2] = ["yasqe.min.js", "yasqe.min.css"];
const MANIFESTS: [&str; 2] = ["package.json", "package-lock.json"];

fn main() -> io::Result<()> {
    // The folders are embedded, and cargo does not notice a new file in them by itself.
    for path in ["web/package-lock.json", "web/templates", "web/static", "queries"] {
        println!("cargo::rerun-if-changed={path}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?);
    let bundle = install(&out.join("npm")).inspect_err(|cause| {
        println!("cargo::warning=the site gets a plain text area instead of its query editor: {cause}");
        println!("cargo::rerun-if-env-changed=PATH");
    });
    for name in FILES {
        fs::write(out.join(name), bundle.as_ref().map_or(Ok(Vec::new()), |bundle| fs::read(bundle.join(name)))?)?;
    }
    Ok(())
}

/// Returns the folder of the editor's files.
fn install(folder: &Path) -> io::Result<PathBuf> {
    let bundle = folder.join("node_modules/@zazuko/yasqe/build");
    let is_current = |name: &&str| fs::read(Path::new("web").join(name)).ok() == fs::read(folder.join(name)).ok();
    if MANIFESTS.iter().all(is_current) && FILES.iter().all(|name| bundle.join(name).exists()) {
        return Ok(bundle);
    }
    fs::create_dir_all(folder)?;
    for name in MANIFESTS {
        fs::copy(Path::new("web").join(name), folder.join(name))?;
    }
    let npm = Command::new("npm")
        .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=1"])
        .current_dir(folder)
        .output();
    match npm.map_err(|error| io::Error::other(format!("cannot run npm ({error})")))? {
        output if output.status.success() => Ok(bundle),
        output => Err(io::Error::other(format!(
            "`npm ci` failed: {}",
            String::from_utf8_lossy(&output.stderr).replace('\n', " ")
        ))),
    }
}
