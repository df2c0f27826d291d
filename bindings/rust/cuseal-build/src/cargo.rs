//! What Cargo says of a build, and is told of a finished one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub fn is_set(variable: &str) -> bool {
    println!("cargo:rerun-if-env-changed={variable}");
    env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

pub fn rustc_minor_version() -> Option<u32> {
    let output = Command::new(env::var_os("RUSTC")?).arg("--version").output().ok()?;
    String::from_utf8(output.stdout).ok()?.split('.').nth(1)?.parse().ok()
}

/// CMake's toolchain file for Cargo's `--target`, unless the user has named one.
pub fn cross_toolchain() -> io::Result<Option<&'static str>> {
    let target = env::var("CARGO_CFG_TARGET_ARCH").unwrap_or(env::consts::ARCH.into());
    if target == env::consts::ARCH || is_set("CMAKE_TOOLCHAIN_FILE") {
        return Ok(None);
    }
    match env::var("TARGET").unwrap_or(target).as_str() {
        "aarch64-unknown-linux-gnu" => {
            Ok(Some(concat!(env!("CARGO_MANIFEST_DIR"), "/kit/cross/aarch64.cmake")))
        }
        other => Err(io::Error::other(format!("this machine cannot seal a library for {other}"))),
    }
}

fn record(name: &str, folder: &Path, file: &str) -> io::Result<String> {
    fs::read_to_string(folder.join(format!("{name}.seal/{file}")))
}

/// Asks to run again when a source, a header, an archive or the toolchain's settings change.
pub fn watch(name: &str, folder: &Path, out: &Path) -> io::Result<()> {
    for line in fs::read_to_string(folder.join("environment.txt"))?.lines().skip(1) {
        println!("cargo:rerun-if-env-changed={}", line.split('=').next().unwrap_or(line));
    }
    let mut read = BTreeSet::new();
    for input in record(name, folder, "inputs.txt")?.lines() {
        read.insert(PathBuf::from(input));
        if let Ok(rule) = fs::read_to_string(format!("{input}.d")) {
            read.extend(prerequisites(&rule).iter().map(|path| folder.join(path)));
        }
    }
    // What the script itself wrote is always newer than its start, and would make it run for ever.
    for path in read.iter().filter(|path| !path.starts_with(out) && path.exists()) {
        println!("cargo:rerun-if-changed={}", path.display());
    }
    for warning in record(name, folder, "warnings.txt")?.lines() {
        println!("cargo:warning={warning}");
    }
    Ok(())
}

/// The files after the colon of a make rule.
fn prerequisites(rule: &str) -> Vec<String> {
    let (_, files) = rule.split_once(": ").unwrap_or_default();
    let files = files.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#");
    files.split_ascii_whitespace().map(|file| file.replace('\0', " ")).collect()
}

pub fn link(name: &str, folder: &Path, shared: bool) -> io::Result<()> {
    if shared {
        let folder = folder.join("lib");
        println!("cargo:rustc-link-search=native={}", folder.display());
        println!("cargo:rustc-link-lib=dylib={name}");
        println!("cargo:rustc-link-arg=-Wl,-rpath,{}", folder.display());
        return Ok(());
    }
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=static={name}");
    for dependency in record(name, folder, "dependencies.txt")?.lines() {
        let path = Path::new(dependency);
        if let Some(search) = dependency.strip_prefix("-L") {
            println!("cargo:rustc-link-search=native={search}");
        } else if let Some(library) = dependency.strip_prefix("-l") {
            println!("cargo:rustc-link-lib=dylib={library}");
        } else if let (Some(search), Some(file)) = (path.parent(), path.file_name()) {
            println!("cargo:rustc-link-search=native={}", search.display());
            println!("cargo:rustc-link-lib=dylib:+verbatim={}", file.to_string_lossy());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_of_nvcc_gives_its_files() {
        let rule = "a.cu.o : /my\\ crate/a.cu \\\n    /usr/include/math.h \\\n    x\\#1.h\n";
        assert_eq!(super::prerequisites(rule), ["/my crate/a.cu", "/usr/include/math.h", "x#1.h"]);
    }
}
