//! The assembler and the disassembler.

mod support;

use shadevet_spirv::{AssembleOptions, DisassembleOptions, Environment, assemble, disassemble};
use support::{bytes, words};

fn listing(module: &[u32]) -> String {
    disassemble(&bytes(module), &DisassembleOptions::default()).unwrap()
}

fn preserving(text: &str) -> Vec<u32> {
    let mut options = AssembleOptions::default();
    options.preserve_numeric_ids = true;
    assemble(text, &options).unwrap()
}

#[test]
fn operands_are_encoded_as_the_specification_says() {
    let cases: [(&str, &[u32]); 12] = [
        (r#"OpSourceExtension "a\"\\b""#, &[0x3_0004, 0x625C_2261, 0]),
        ("%x = OpLoad %t %p Aligned|Volatile 4", &[0x6_003D, 1, 2, 3, 3, 4]),
        ("%x = OpImageFetch %t %i %c Sample|Lod %a %b", &[0x8_005F, 1, 2, 3, 4, 0x42, 5, 6]),
        ("%t = OpTypeInt 64 1 %c = OpConstant %t -2", &[0x5_002B, 1, 2, 0xFFFF_FFFE, u32::MAX]),
        ("%t = OpTypeFloat 16 %c = OpConstant %t -0x1.8p+1", &[0x4_002B, 1, 2, 0xC200]),
        (
            "%t = OpTypeInt 64 0 %c = OpUndef %t OpSwitch %c %d 0x100000002 %d",
            &[0x6_00FB, 2, 3, 2, 1, 3],
        ),
        (
            r#"%s = OpExtInstImport "GLSL.std.450" %x = OpExtInst %t %s Sqrt %v"#,
            &[0x6_000C, 2, 3, 1, 31, 4],
        ),
        (
            r#"%s = OpExtInstImport "NonSemantic.Mine" %x = OpExtInst %t %s 7 %v"#,
            &[0x6_000C, 2, 3, 1, 7, 4],
        ),
        ("%x = OpSpecConstantOp %t CompositeExtract %v 2", &[0x6_0034, 1, 2, 81, 3, 2]),
        ("%x = OpLoad !9 %p 1.5 \"a\"", &[0x6_003D, 9, 1, 2, 0x3FC0_0000, 0x61]),
        ("!0x20011 1 OpNop", &[0x2_0011, 1, 0x1_0000]),
        ("OpUnknown(9999, 3) %a 5", &[0x3_270F, 1, 5]),
    ];
    for (text, ending) in cases {
        let module = words(text);
        assert_eq!(module[module.len() - ending.len()..], *ending, "{text}");
        assert_eq!(preserving(&listing(&module))[5..], module[5..], "{text}");
    }
}

#[test]
fn every_mistake_is_reported_once_where_it_is() {
    let text = "OpCapability Shadre\n\
                %int = OpTypeInt 32 1 7\n\
                %silent = OpConstant %int 1\n\
                %f = OpTypeFloat 32\n\
                %é = OpUndef %f\n\
                %c = OpConstant %f 1.0f\n\
                %x = OpLoad %f %c Volatile|Alined 4\n\
                OpStore %x %c\n\
                Store %x %c\n\
                OpStore %x\n\
                OpName %x \"open";
    let report = assemble(text, &AssembleOptions::default()).unwrap_err();
    let found = report.diagnostics.iter().map(|found| {
        format!(
            "{}:{} {}",
            found.location.line.unwrap(),
            found.location.column.unwrap(),
            &found.rule.id[15..]
        )
    });
    assert_eq!(
        found.collect::<Vec<_>>().join(", "),
        "1:14 name, 2:23 operands, 5:1 syntax, 6:20 literal, 7:28 name, 9:1 name, 10:9 operands, \
         11:11 syntax"
    );
    assert_eq!(report.diagnostics[4].help.as_deref(), Some("did you mean `Aligned`?"));
}

#[test]
fn an_instruction_that_is_too_long_is_refused() {
    let text = format!("%s = OpTypeStruct{}", " %m".repeat(65_534));
    let report = assemble(text, &AssembleOptions::default()).unwrap_err();
    assert_eq!(
        report.diagnostics[0].message,
        "`OpTypeStruct` has 65536 words, but at most 65535 fit"
    );
}

#[test]
fn the_version_comes_from_the_environment_and_then_from_the_header() {
    let mut options = AssembleOptions::default();
    assert_eq!(assemble("OpNop", &options).unwrap()[1], 0x1_0600);
    assert_eq!(assemble("; Version: 1.2\nOpNop", &options).unwrap()[1], 0x1_0200);
    options.environment = Some(Environment::VULKAN_1_1);
    assert_eq!(assemble("; Version: 1.2\nOpNop", &options).unwrap()[1], 0x1_0300);
}

#[test]
fn preserved_numbers_are_kept_and_names_fill_the_gaps() {
    let module = preserving(
        "%a = OpTypeVoid\n%1 = OpTypeBool\n%b = OpTypeSampler ; %9\n%copy = OpTypeEvent ; %9",
    );
    assert_eq!([module[6], module[8], module[10], module[12]], [2, 1, 9, 3]);
    assert_eq!(module[3], 10, "the bound");
}

#[test]
fn names_are_readable_and_distinct() {
    let module = words(
        r#"OpName %a "x.y" OpName %b "x y" OpName %c "7"
           OpName %e "x_y_1" OpName %g "x-y" OpName %h "x_y_0"
           %f = OpTypeFloat 32 %v = OpTypeVector %f 4 %k = OpConstant %f -0.5
           %a = OpUndef %v %b = OpUndef %v %c = OpUndef %v %d = OpUndef %v
           %e = OpUndef %v %g = OpUndef %v %h = OpUndef %v"#,
    );
    let listing = listing(&module);
    let results: Vec<&str> =
        listing.lines().filter_map(|line| Some(line.split_once(" = ")?.0.trim())).collect();
    assert_eq!(
        results.join(" "),
        "%float %v4float %float_n0_5 %x_y %x_y_0 %_7 %10 %x_y_1 %x_y_2 %x_y_0_0"
    );
}

#[test]
fn a_string_keeps_bytes_that_are_not_utf8() {
    let module = assemble(b"OpSourceExtension \"caf\xE9\"", &AssembleOptions::default()).unwrap();
    assert_eq!(module[6], 0xE966_6163);
    assert_eq!(words(&listing(&module)), module);
}

#[test]
fn a_module_that_stops_inside_an_instruction_has_no_listing() {
    let module = words(support::TRIANGLE);
    assert!(
        !disassemble(&bytes(&module[..6]), &DisassembleOptions::default()).unwrap_err().is_valid()
    );
}
