fn main() {
    cuseal_build::Build::new().file("swiglu.cu").compile("swiglu");
}
