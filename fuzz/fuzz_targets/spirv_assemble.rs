//! No text makes the SPIR-V assembler panic or hang, and text that it refuses has an error to show for it.

#![no_main]

use shadevet_spirv::{AssembleOptions, assemble};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut options = AssembleOptions::default();
    let renumbered = assemble(text, &options);
    options.preserve_numeric_ids = true;
    let preserved = assemble(text, &options);
    for report in [renumbered, preserved].into_iter().filter_map(Result::err) {
        assert!(!report.is_valid());
    }
});
