fn main() {
    cuseal_build::Build::new().file("swiglu.cu").compile("swiglu");
    // Needed only where libcuseal is linked as a shared library.
    if let Ok(folder) = std::env::var("DEP_CUSEAL_RPATH") {
        println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
