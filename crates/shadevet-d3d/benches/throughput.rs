//! Milliseconds for each MB of valid shaders, in process and on one thread.
//!
//! `cargo bench -p shadevet-d3d -- FOLDER...` measures each folder apart; without one, the examples.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use shadevet_d3d::{Options, Validator};

/// The fastest round is the one that other processes disturbed least.
const ROUNDS: usize = 200;
const ROUND_BYTES: usize = 1_000_000;

fn main() -> io::Result<()> {
    // Cargo runs benchmarks in their package's folder.
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut folders: Vec<PathBuf> =
        env::args_os().skip(1).filter(|argument| argument != "--bench").map(Into::into).collect();
    if folders.is_empty() {
        folders.push("examples/d3d".into());
    }
    let (mut validator, options) = (Validator::new(), Options::default());
    for folder in folders {
        let mut shaders =
            fs::read_dir(root.join(&folder))?.map(|entry| fs::read(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        shaders.retain(|shader| validator.validate(shader, &options).is_valid());
        let bytes: usize = shaders.iter().map(Vec::len).sum();
        let passes = ROUND_BYTES.div_ceil(bytes.max(1));
        let mut fastest = Duration::MAX;
        for _ in 0..ROUNDS {
            let start = Instant::now();
            for shader in shaders.iter().cycle().take(passes * shaders.len()) {
                black_box(validator.validate(black_box(shader), &options).errors);
            }
            fastest = fastest.min(start.elapsed());
        }
        let milliseconds_per_mb = fastest.as_secs_f64() * 1e9 / (passes * bytes) as f64;
        println!(
            "{}: {} valid shaders, {bytes} bytes, {milliseconds_per_mb:.2} ms per MB",
            folder.display(),
            shaders.len()
        );
    }
    Ok(())
}
