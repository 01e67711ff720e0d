//! Gives the crate a fingerprint of its own source, so that cache keys change with the compiler,
//! and on Linux links the command so that it starts quickly.

use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=METAL2VULKAN_FINGERPRINT={}", fingerprint(Path::new("src"))?);
    let has = |name, word| env::var(name).is_ok_and(|it| it.split(',').any(|it| it == word));
    if has("CARGO_CFG_FEATURE", "cli")
        && has("CARGO_CFG_FEATURE", "validate")
        && has("CARGO_CFG_TARGET_OS", "linux")
        && has("CARGO_CFG_TARGET_ENV", "gnu")
        && !has("CARGO_CFG_TARGET_FEATURE", "crt-static")
        && env::var_os("HOST") == env::var_os("TARGET")
    {
        link_runtime_into_command()?;
    }
    Ok(())
}

/// Loading GCC's runtime as shared libraries takes a seventh of a small translation's time. So the
/// command, but not the library, takes their archives where those are installed.
///
/// Other crates ask for the libraries by name. The linker first finds a script of that name in our
/// folder, which stands for the archives.
fn link_runtime_into_command() -> io::Result<()> {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let find = |name: &&str| {
        let said = Command::new(&linker).arg(format!("-print-file-name={name}")).output().ok()?;
        let path = String::from_utf8(said.stdout).ok()?.trim().to_owned();
        (Path::new(&path).is_absolute() && Path::new(&path).is_file())
            .then(|| format!("\"{path}\""))
    };
    let archives = ["libstdc++.a", "libgcc_eh.a", "libgcc.a"].iter().map(find);
    let Some(archives) = archives.collect::<Option<Vec<_>>>() else { return Ok(()) };
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(folder.join("libstdc++.so"), format!("GROUP({})", archives.join(" ")))?;
    fs::write(folder.join("libgcc_s.so"), format!("GROUP({})", archives[1..].join(" ")))?;
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    Ok(())
}

/// A hash of the Rust files under a folder, in hexadecimal digits.
pub fn fingerprint(folder: &Path) -> io::Result<String> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<PathBuf>>>()?;
    paths.sort();
    let mut hash = Sha256::new();
    for path in paths {
        if path.is_dir() {
            hash.update(fingerprint(&path)?);
        } else if path.extension().is_some_and(|it| it == "rs") {
            hash.update(Sha256::digest(fs::read(&path)?));
        }
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
