//! With the feature `header`, writes the header.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src\ncargo::rerun-if-changed=cbindgen.toml");
    #[cfg(feature = "header")]
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("cbindgen.toml")?)
        .with_src("src/lib.rs")
        .generate()?
        .write_to_file("include/dtw_lmnn.h");
    Ok(())
}
