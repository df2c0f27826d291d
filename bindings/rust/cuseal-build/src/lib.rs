//! Seals CUDA code from a build script, and links it. It drives cuseal's CMake recipe, and needs
//! CMake 3.25 or later, a C++ compiler and nvcc; the Python package's extra `build` has two of them.
//!
//! ```no_run
//! cuseal_build::Build::new().file("a.cu").export("my_*").compile("mylib");
//! ```
//!
//! The exported functions and kernels get wrappers, which need the crate `cuseal-abi`:
//! `include!(concat!(env!("OUT_DIR"), "/mylib.rs"));`
//!
//! With `CUSEAL_SKIP_BUILD=1` in the environment, or on docs.rs, nothing is compiled: that suits
//! `cargo check`. `CUDACXX` names nvcc, and `CUDAARCHS` the default architectures.
//! `cargo build --target aarch64-unknown-linux-gnu` compiles with `aarch64-linux-gnu-g++`.

mod cargo;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs, io};

/// What to seal, and how.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// The arguments of `cuseal_add_library`, each after its keyword.
    options: Vec<(&'static str, OsString)>,
    whole_program: bool,
    shared: bool,
    torch: bool,
    fallback_bindings: Option<PathBuf>,
}

impl Build {
    /// No files yet, for every GPU from Turing on, with relocatable device code.
    pub fn new() -> Self {
        Self::default()
    }

    fn option(&mut self, keyword: &'static str, value: impl AsRef<OsStr>) -> &mut Self {
        self.options.push((keyword, value.as_ref().into()));
        self
    }

    fn path(&mut self, keyword: &'static str, path: impl AsRef<Path>) -> &mut Self {
        self.option(keyword, env::current_dir().unwrap_or_default().join(path))
    }

    /// A CUDA, C++ or C source, an object or an archive.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.path("SOURCES", path)
    }

    /// Several of them.
    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        paths.into_iter().fold(self, Self::file)
    }

    /// Exports the `extern "C"` functions that match a name or a pattern such as `my_*`.
    pub fn export(&mut self, pattern: &str) -> &mut Self {
        self.option("EXPORTS", pattern)
    }

    /// Exports the C++ functions that match, with their signatures.
    pub fn export_cxx(&mut self, pattern: &str) -> &mut Self {
        self.option("EXPORTS_CXX", pattern)
    }

    /// Exports the kernels that match a name or a pattern. A template is named with its arguments,
    /// as in `scale<float>`.
    pub fn kernel(&mut self, pattern: &str) -> &mut Self {
        self.option("KERNELS", pattern)
    }

    /// What `CUSEAL_EXPORT` puts before names. By default the `my_` of an export `my_*`, or else
    /// the library's name and an underscore.
    pub fn prefix(&mut self, prefix: &str) -> &mut Self {
        self.option("PREFIX", prefix)
    }

    /// A folder to look for headers in.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.path("INCLUDE_DIRECTORIES", folder)
    }

    /// A macro, with or without a value.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        let value = value.into().map_or_else(String::new, |value| format!("={value}"));
        self.option("DEFINITIONS", format!("-D{name}{value}"))
    }

    /// One argument for nvcc.
    pub fn nvcc_flag(&mut self, flag: &str) -> &mut Self {
        self.option("NVCC_FLAGS", flag)
    }

    /// One argument for the compiler of C++ files.
    pub fn cxx_flag(&mut self, flag: &str) -> &mut Self {
        self.option("CXX_FLAGS", flag)
    }

    /// The files are a PyTorch extension. The library needs neither PyTorch nor Python.
    pub fn torch(&mut self, on: bool) -> &mut Self {
        self.torch = on;
        self
    }

    /// A GPU architecture, such as `90` or `sm_120`.
    pub fn architecture(&mut self, architecture: &str) -> &mut Self {
        self.option("ARCHITECTURES", architecture.replace(';', ","))
    }

    /// A library by its name. NVIDIA's, such as `cufft`, are absorbed; Cargo links the others.
    pub fn library(&mut self, name: &str) -> &mut Self {
        self.option("LIBRARIES", name)
    }

    /// A library that is not absorbed, such as `cublas`. The program needs it when it starts.
    pub fn shared_library(&mut self, name: &str) -> &mut Self {
        self.option("SHARED_LIBRARIES", name)
    }

    /// A folder to look for libraries in.
    pub fn library_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.path("LIBRARY_DIRECTORIES", folder)
    }

    /// On by default. Without it kernels need fewer registers, but cannot call across files.
    pub fn relocatable_device_code(&mut self, on: bool) -> &mut Self {
        self.whole_program = !on;
        self
    }

    /// Links a shared library in place of the archive. Only this package's own programs get its
    /// RPATH, and they do not survive `cargo install`.
    pub fn shared(&mut self, on: bool) -> &mut Self {
        self.shared = on;
        self
    }

    /// The wrappers to use when the build is skipped: a file from `cuseal bindings --lang rust`.
    /// Without one, those of the last real build stay.
    pub fn fallback_bindings(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.fallback_bindings = Some(path.as_ref().into());
        self
    }

    /// Builds and links `lib<name>`, and writes `$OUT_DIR/<name>.rs`. A failure ends the script.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            eprintln!("cuseal-build: {error}");
            process::exit(1);
        }
    }

    /// As [`compile`](Self::compile). The compiler's own messages go to standard error.
    pub fn try_compile(&self, name: &str) -> io::Result<()> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            return Err(io::Error::other(format!("{name:?} is not a name such as \"mylib\"")));
        }
        let out = env::var_os("OUT_DIR").ok_or(io::Error::other("this is not a build script"))?;
        let bindings = Path::new(&out).join(format!("{name}.rs"));
        if cargo::is_set("CUSEAL_SKIP_BUILD") || cargo::is_set("DOCS_RS") {
            return self.skip(&bindings);
        }

        let folder = Path::new(&out).join(name);
        self.run_recipe(name, &folder)?;
        copy_bindings(&folder.join(format!("{name}.rs")), &bindings)?;
        cargo::watch(name, &folder, Path::new(&out))?;
        cargo::link(name, &folder, self.shared)
    }

    fn skip(&self, bindings: &Path) -> io::Result<()> {
        match &self.fallback_bindings {
            Some(fallback) => {
                println!("cargo:rerun-if-changed={}", fallback.display());
                copy_bindings(fallback, bindings)
            }
            None => fs::OpenOptions::new().create(true).append(true).open(bindings).map(drop),
        }
    }

    fn run_recipe(&self, name: &str, folder: &Path) -> io::Result<()> {
        let mut cmake = Command::new("cmake");
        cmake.args([
            "-P",
            concat!(env!("CARGO_MANIFEST_DIR"), "/kit/cmake/scripts/build.cmake"),
            "--",
        ]);
        cmake.arg(folder).args([&format!("lib{name}.so"), name, "BINDINGS", "rust"]);
        cmake.args((!self.shared).then_some("STATIC_TWIN"));
        cmake.args(self.whole_program.then_some("WHOLE_PROGRAM"));
        cmake.args(self.torch.then_some("TORCH"));
        for (keyword, value) in &self.options {
            cmake.arg(keyword).arg(value);
        }
        cmake.envs(cargo::cross_toolchain()?.map(|file| ("CMAKE_TOOLCHAIN_FILE", file)));
        cmake.envs(env::var_os("NUM_JOBS").map(|jobs| ("CMAKE_BUILD_PARALLEL_LEVEL", jobs)));

        let output =
            cmake.env_remove("MAKEFLAGS").stdout(io::stderr()).output().map_err(|error| {
                let advice = "Install CMake 3.25 or later, for instance by `pip install cmake`.";
                io::Error::new(error.kind(), format!("cmake did not start ({error}). {advice}"))
            })?;
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        match output.status.success() {
            true => Ok(()),
            false => {
                Err(io::Error::other(format!("lib{name} was not built; see the message above")))
            }
        }
    }
}

/// Edition 2024 insists on `unsafe extern`, which every edition takes from Rust 1.82 on.
fn copy_bindings(from: &Path, to: &Path) -> io::Result<()> {
    let mut bindings = fs::read_to_string(from)?;
    if cargo::rustc_minor_version().is_some_and(|minor| minor >= 82) {
        bindings = bindings.replace("\n    extern \"C\" {", "\n    unsafe extern \"C\" {");
    }
    fs::write(to, bindings)
}
