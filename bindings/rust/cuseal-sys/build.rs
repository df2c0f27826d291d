//! Finds or builds libcuseal, and links it. `src/lib.rs` gives the order of the search.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

const ARCHIVE: &str = "libcuseal.a";
const SHARED: &str = "libcuseal.so";
const MODULES: [&str; 4] = ["array", "fft", "interleave", "plot"];

enum Failure {
    /// A setting is wrong, or the build itself failed.
    Fatal(String),
    /// There is neither a library nor the tools to build one.
    NoTools(String),
}

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:modules={}", modules());
    if ["CUSEAL_SKIP_BUILD", "DOCS_RS"].into_iter().filter_map(variable).any(|value| value != "0") {
        return;
    }
    match locate().and_then(|folder| link(&folder)) {
        Ok(()) => {}
        Err(Failure::NoTools(reason)) => fail_unless_only_checking(&reason),
        Err(Failure::Fatal(advice)) => {
            eprintln!("{advice}");
            process::exit(1);
        }
    }
}

/// Those that the features name, or else all.
fn modules() -> String {
    let is_named =
        |module: &&str| env::var(format!("CARGO_FEATURE_{}", module.to_uppercase())).is_ok();
    let named: Vec<_> = MODULES.into_iter().filter(is_named).collect();
    if named.is_empty() {
        MODULES.join(";")
    } else {
        named.join(";")
    }
}

/// `cargo build` stops at the missing archive, and `cargo doc` and `cargo check` do not look for it.
fn fail_unless_only_checking(reason: &str) {
    let advice = "No libcuseal is installed, and the above stops a build of it. Mend that, or
- set CUSEAL_DIR to an installed libcuseal, which needs no toolkit; or
- install CMake 3.25 or later, a C++20 compiler and CUDA 12 or 13 (CUDACXX names nvcc); or
- set `default-features = false` to build the CPU back end alone.";
    for line in reason.lines().chain(advice.lines()).filter(|line| !line.is_empty()) {
        println!("cargo:warning={line}");
    }
    println!("cargo:rustc-link-lib=static=cuseal");
    // No such file exists, so the next build looks again.
    println!("cargo:rerun-if-changed={ARCHIVE}");
}

fn variable(name: &str) -> Option<String> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn locate() -> Result<PathBuf, Failure> {
    match variable("CUSEAL_DIR") {
        Some(prefix) => in_prefix(Path::new(&prefix)).map_err(Failure::Fatal),
        None => from_pkg_config().map_or_else(from_source, Ok),
    }
}

fn has_library(folder: &Path) -> bool {
    folder.join(ARCHIVE).exists() || folder.join(SHARED).exists()
}

fn in_prefix(prefix: &Path) -> Result<PathBuf, String> {
    let folders = ["", "lib", "lib64", "lib/x86_64-linux-gnu"].map(|folder| prefix.join(folder));
    folders.into_iter().find(|folder| folder.is_absolute() && has_library(folder)).ok_or(format!(
        "CUSEAL_DIR is {prefix:?}, which is not an absolute path with {SHARED} in it or in its \
         lib folder. Correct it, or unset it to build from source."
    ))
}

fn from_pkg_config() -> Option<PathBuf> {
    variable("PKG_CONFIG_PATH");
    let program = variable("PKG_CONFIG").unwrap_or("pkg-config".into());
    let output = Command::new(program)
        .args(["--variable=libdir", concat!("cuseal >= ", env!("CARGO_PKG_VERSION"))])
        .output()
        .ok()?;
    let folder = String::from_utf8(output.stdout).ok()?.trim().replace("\\ ", " ");
    Path::new(&folder).canonicalize().ok().filter(|folder| has_library(folder))
}

fn from_source() -> Result<PathBuf, Failure> {
    println!("cargo:rerun-if-changed=source");
    let build = Path::new(&env::var("OUT_DIR").expect("Cargo sets it")).join("build");

    let mut configure = Command::new("cmake");
    configure.args(["-S", "source", "-B"]).arg(&build);
    configure.arg(concat!("-DCUSEAL_CRATE_VERSION=", env!("CARGO_PKG_VERSION")));
    configure.arg(format!("-DCUSEAL_MODULES={}", modules()));
    configure.arg(format!("-DCUSEAL_CUDA={}", cfg!(feature = "cuda")));
    if let Some(nvcc) = variable("CUDACXX") {
        configure.arg(format!("-DCMAKE_CUDA_COMPILER={nvcc}"));
    }
    match variable("CUDAARCHS") {
        Some(architectures) => configure.arg(format!("-DCMAKE_CUDA_ARCHITECTURES={architectures}")),
        None => configure.args(["-UCMAKE_CUDA_ARCHITECTURES", "-U_CUSEAL_CUDAARCHS"]),
    };

    let mut compile = Command::new("cmake");
    let jobs = env::var("NUM_JOBS").expect("Cargo sets it");
    compile.arg("--build").arg(&build).args(["--parallel", &jobs]).env_remove("MAKEFLAGS");

    if let Err(reason) = run(configure) {
        // CMake would remember what it did not find.
        std::fs::remove_dir_all(&build).ok();
        return Err(Failure::NoTools(reason));
    }
    run(compile).map(|()| build).map_err(Failure::Fatal)
}

fn run(mut command: Command) -> Result<(), String> {
    match command.stdout(std::io::stderr()).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        Err(error) => Err(format!("cmake did not start: {error}")),
    }
}

fn link(folder: &Path) -> Result<(), Failure> {
    let shared = cfg!(feature = "shared") || !folder.join(ARCHIVE).exists();
    let library = folder.join(if shared { SHARED } else { ARCHIVE });
    if !library.exists() {
        let advice = format!("The feature `shared` needs {library:?}, which does not exist.");
        return Err(Failure::Fatal(advice));
    }
    if !folder.starts_with(env::var("OUT_DIR").expect("Cargo sets it")) {
        println!("cargo:rerun-if-changed={}", library.display());
    }
    println!("cargo:rustc-link-search=native={}", folder.display());
    if shared {
        println!("cargo:rustc-link-lib=dylib=cuseal");
        println!("cargo:rpath={}", folder.display());
    } else {
        println!("cargo:rustc-link-lib=static=cuseal");
    }
    Ok(())
}
