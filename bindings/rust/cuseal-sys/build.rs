//! Finds or builds libcuseal, and links it. `src/lib.rs` gives the order of the search.

mod installed;

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

const VERSION: &str = env!("CARGO_PKG_VERSION");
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
    println!("cargo:modules={}", wanted_modules().join(";"));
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

fn is_feature(module: &str) -> bool {
    env::var(format!("CARGO_FEATURE_{}", module.to_uppercase())).is_ok()
}

/// Only whoever runs the build can leave a module out: a crate that names none may use any.
fn wanted_modules() -> Vec<&'static str> {
    let Some(list) = variable("CUSEAL_MODULES") else { return MODULES.into() };
    let listed: Vec<_> = list.split_terminator(';').collect();
    if let Some(unknown) = listed.iter().find(|name| !MODULES.contains(name)) {
        eprintln!("CUSEAL_MODULES names {unknown:?}, but the modules are {}.", MODULES.join(";"));
        process::exit(1);
    }
    MODULES.into_iter().filter(|module| listed.contains(module) || is_feature(module)).collect()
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
        Some(prefix) => {
            let folder = in_prefix(Path::new(&prefix)).map_err(Failure::Fatal)?;
            let advice = "Name a libcuseal that suits, or unset it to build from source.";
            require_suitable(&folder).map(|()| folder).map_err(|reason| {
                Failure::Fatal(format!(
                    "CUSEAL_DIR is {prefix:?}, whose libcuseal {reason}. {advice}"
                ))
            })
        }
        None => from_pkg_config().map_or_else(from_source, Ok),
    }
}

fn target_processor() -> String {
    env::var("CARGO_CFG_TARGET_ARCH").expect("Cargo sets it")
}

fn has_library(folder: &Path) -> bool {
    folder.join(ARCHIVE).exists() || folder.join(SHARED).exists()
}

fn in_prefix(prefix: &Path) -> Result<PathBuf, String> {
    let of_debian = format!("lib/{}-linux-gnu", target_processor());
    let folders = ["", "lib", "lib64", &of_debian].map(|folder| prefix.join(folder));
    folders.into_iter().find(|folder| folder.is_absolute() && has_library(folder)).ok_or(format!(
        "CUSEAL_DIR is {prefix:?}, which is not an absolute path with {SHARED} in it or in its \
         lib folder. Correct it, or unset it to build from source."
    ))
}

/// The error completes a sentence about the library.
fn require_suitable(folder: &Path) -> Result<(), String> {
    let wanted = target_processor();
    if let Some(found) = installed::processor(&folder.join(SHARED)).filter(|it| *it != wanted) {
        return Err(format!("is for {found}, and the target is {wanted}"));
    }
    // The pkg-config file speaks for an archive too, and for a library that does not load here.
    let library = installed::Library::load(&folder.join(SHARED));
    let versions =
        [installed::declared_version(folder), library.as_ref().and_then(|it| it.version())];
    if versions == [None, None] {
        println!("cargo:warning=The libcuseal in {folder:?} may not suit: its version is unknown.");
    }
    versions.iter().flatten().try_for_each(|version| require_version(version))?;
    let Some(library) = library else { return Ok(()) };
    library.abi_version().map_or(Ok(()), require_abi)?;
    library.modules().map_or(Ok(()), |present| require_modules(&present))
}

fn require_abi((major, minor): (i32, i32)) -> Result<(), String> {
    let defined = |name: &str| -> i32 {
        let mut lines = include_str!("source/kit/include/cuseal/types.h").lines();
        let value = lines.find_map(|line| line.strip_prefix("#define ")?.strip_prefix(name));
        value.and_then(|it| it.trim().parse().ok()).expect("types.h defines it")
    };
    let (our_major, our_minor) = (defined("CUSEAL_ABI_MAJOR"), defined("CUSEAL_ABI_MINOR"));
    if major == our_major && minor >= our_minor {
        return Ok(());
    }
    Err(format!(
        "has ABI {major}.{minor}, and this crate needs {our_major}.{our_minor} or a later minor"
    ))
}

fn require_version(found: &str) -> Result<(), String> {
    let numbers = |version: &str| -> Vec<u64> {
        version.split(['.', '-', '+']).take(3).map_while(|part| part.parse().ok()).collect()
    };
    let (theirs, ours) = (numbers(found), numbers(VERSION));
    if theirs.first() == ours.first() && theirs >= ours {
        return Ok(());
    }
    let major = ours[0];
    Err(format!(
        "has version {}, and this crate needs {VERSION} or a later {major}.x",
        found.escape_debug()
    ))
}

fn require_modules(present: &str) -> Result<(), String> {
    let mut lacking = wanted_modules();
    lacking.retain(|module| !present.split(';').any(|it| it == *module));
    let named: Vec<_> = lacking.iter().copied().filter(|module| is_feature(module)).collect();
    let reason =
        |modules: &[&str]| format!("was built without these modules: {}", modules.join(", "));
    // Naming all is the default, and a program links as long as it calls none that is lacking.
    if !named.is_empty() && !MODULES.into_iter().all(is_feature) {
        return Err(format!("{}, which the features ask for", reason(&named)));
    }
    if !lacking.is_empty() {
        println!("cargo:warning=This libcuseal {}. Calls to them will not link.", reason(&lacking));
    }
    Ok(())
}

fn from_pkg_config() -> Option<PathBuf> {
    variable("PKG_CONFIG_PATH");
    let program = variable("PKG_CONFIG").unwrap_or("pkg-config".into());
    let output = Command::new(program)
        .args(["--variable=libdir", concat!("cuseal >= ", env!("CARGO_PKG_VERSION"))])
        .output()
        .ok()?;
    let folder = String::from_utf8(output.stdout).ok()?.trim().replace("\\ ", " ");
    let folder = Path::new(&folder).canonicalize().ok()?;
    (has_library(&folder) && require_suitable(&folder).is_ok()).then_some(folder)
}

fn from_source() -> Result<PathBuf, Failure> {
    println!("cargo:rerun-if-changed=source");
    let build = Path::new(&env::var("OUT_DIR").expect("Cargo sets it")).join("build");
    remove_if_compilers_changed(&build);

    let mut configure = Command::new("cmake");
    configure.args(["-S", "source", "-B"]).arg(&build);
    configure.arg(concat!("-DCUSEAL_CRATE_VERSION=", env!("CARGO_PKG_VERSION")));
    configure.arg(format!("-DCUSEAL_MODULES={}", wanted_modules().join(";")));
    configure.arg(format!("-DCUSEAL_CUDA={}", cfg!(feature = "cuda")));
    if target_processor() != env::consts::ARCH && variable("CMAKE_TOOLCHAIN_FILE").is_none() {
        let target = env::var("TARGET").expect("Cargo sets it");
        if target != "aarch64-unknown-linux-gnu" {
            return Err(Failure::NoTools(format!("This machine cannot build for {target}.")));
        }
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/source/kit/cross/aarch64.cmake");
        configure.args(["--toolchain", file]);
    }
    if variable("CMAKE_GENERATOR").is_some_and(|name| name == "Ninja Multi-Config") {
        configure.arg("-GNinja"); // Or the library would be a debug build, in a folder of its own.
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
        fs::remove_dir_all(&build).ok();
        return Err(Failure::NoTools(reason));
    }
    run(compile).map(|()| build).map_err(Failure::Fatal)
}

/// CMake reads these variables only into a new cache.
fn remove_if_compilers_changed(build: &Path) {
    let native = ["CUDACXX", "CUDAHOSTCXX", "CXX"].map(variable);
    let across =
        ["CMAKE_TOOLCHAIN_FILE", "CXX_aarch64_unknown_linux_gnu", "TARGET_CXX"].map(variable);
    let compilers = format!("{native:?} {across:?}");
    let record = build.with_extension("compilers");
    if !fs::read_to_string(&record).is_ok_and(|before| before == compilers) {
        fs::remove_dir_all(build).ok();
        fs::write(record, compilers).expect("OUT_DIR is writable");
    }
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
