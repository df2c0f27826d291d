//! Finds or builds libcuseal, and links it. `src/lib.rs` gives the order of the search.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

const ARCHIVE: &str = "libcuseal.a";
const SHARED: &str = "libcuseal.so";
const SOURCES: [&str; 8] =
    ["CMakeLists.txt", "capi", "cmake", "core", "cpu", "cuda", "engine", "kit"];

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if variable("DOCS_RS").is_some() {
        return;
    }
    if let Err(advice) = locate().and_then(|folder| link(&folder)) {
        eprintln!("{advice}");
        process::exit(1);
    }
}

fn variable(name: &str) -> Option<String> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn locate() -> Result<PathBuf, String> {
    match variable("CUSEAL_DIR") {
        Some(prefix) => in_prefix(Path::new(&prefix)),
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
    let output = Command::new(program).args(["--variable=libdir", "cuseal"]).output().ok()?;
    let folder = String::from_utf8(output.stdout).ok()?.trim().replace("\\ ", " ");
    Path::new(&folder).canonicalize().ok().filter(|folder| has_library(folder))
}

fn from_source() -> Result<PathBuf, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    for source in SOURCES {
        println!("cargo:rerun-if-changed={}", root.join(source).display());
    }
    let build = Path::new(&env::var("OUT_DIR").expect("Cargo sets it")).join("build");

    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(&root).arg("-B").arg(&build);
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

    run(configure).and_then(|()| run(compile)).map(|()| build).map_err(|failure| {
        format!(
            "No libcuseal is installed, and building it from source failed: {failure}. Either\n\
             - set CUSEAL_DIR to an installed libcuseal, which needs no toolkit; or\n\
             - install CMake 3.25 or later, a C++20 compiler and CUDA 12 or 13 (CUDACXX names \
             nvcc); or\n\
             - set `default-features = false` to build the CPU back end alone."
        )
    })
}

fn run(mut command: Command) -> Result<(), String> {
    match command.stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err("see CMake's message above".into()),
        Err(error) => Err(format!("cmake did not start ({error})")),
    }
}

fn link(folder: &Path) -> Result<(), String> {
    let shared = cfg!(feature = "shared") || !folder.join(ARCHIVE).exists();
    let library = folder.join(if shared { SHARED } else { ARCHIVE });
    if !library.exists() {
        return Err(format!("The feature `shared` needs {library:?}, which does not exist."));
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
