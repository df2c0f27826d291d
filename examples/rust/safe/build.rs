// Needed only where libcuseal is linked as a shared library.
fn main() {
    if let Ok(folder) = std::env::var("DEP_CUSEAL_RPATH") {
        println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
