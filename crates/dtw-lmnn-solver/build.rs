//! Links the system's OpenBLAS, which gives Clarabel its BLAS and LAPACK.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_FEATURE_SDP").is_some() {
        println!("cargo::rustc-link-lib=openblas");
    }
}
