//! No bytes make the SPIR-V validator panic or hang.

#![no_main]

use shadevet_spirv::{Options, Validator};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Validator::new().validate(bytes, &Options::default());
});
