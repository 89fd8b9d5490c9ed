//! Records where libtorch lives, so that the binary runs with no library path set.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let lib = std::env::var("DEP_TCH_LIBTORCH_LIB").expect("torch-sys names its library folder");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{lib}");
    // Java and Maven are installed beside libtorch.
    println!("cargo:rustc-env=OMILINK_TOOLCHAIN_BIN={lib}/../bin");
}
