//! Writes the random programs and the mutants that the tests compile.
//!
//! `UFUNC_FUZZ_SEED` picks other ones than the usual.

mod mutants;
mod programs;

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-env-changed=UFUNC_FUZZ_SEED");
    let seed = env::var("UFUNC_FUZZ_SEED").map_or(Ok(1), |seed| seed.parse())?;
    let folder = env::var("OUT_DIR")?;
    fs::write(Path::new(&folder).join("programs.rs"), programs::source(seed))?;
    fs::write(Path::new(&folder).join("mutants.rs"), mutants::source(seed))?;
    Ok(())
}
