// The whole link: libcuseal.so, and no other library.
fn main() {
    let folder = env!("CUSEAL_DIR", "set CUSEAL_DIR to the folder that holds libcuseal.so");
    println!("cargo:rustc-link-lib=dylib=cuseal");
    println!("cargo:rustc-link-search=native={folder}");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
}
