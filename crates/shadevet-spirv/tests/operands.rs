//! An operand is judged alike whatever its length, and wherever it stands.

mod support;

use support::{Shader, bytes, check, repeat, words};

fn rules_broken(module: &[u32]) -> Vec<String> {
    check(bytes(module)).diagnostics.iter().map(|found| found.rule.id.to_owned()).collect()
}

#[test]
fn a_string_ends_in_the_last_word_of_its_instruction() {
    const START: &str = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450";
    let at = words(START).len();
    // The string's end may be near the module's, or have other zero bytes after it.
    let endings = [0, 1, 5].map(|count| repeat(0..count, "OpSourceExtension \"#\""));
    for (length, ending) in (0..100).flat_map(|length| endings.iter().map(move |e| (length, e))) {
        let text = "a".repeat(length);
        let module = words(&format!("{START} OpSourceExtension \"{text}\" {ending}"));
        assert_eq!(rules_broken(&module), [""; 0], "{length}");

        let last = at + 1 + length / 4;
        let with = |word: usize, letters: &[u8; 4]| {
            let mut module = module.clone();
            module[word] = u32::from_le_bytes(*letters);
            rules_broken(&module)
        };
        assert_eq!(with(last, b"aaaa"), ["spirv/operand-count"], "{length}");
        for early in at + 1..last {
            assert_eq!(with(early, b"aaa\0"), ["spirv/operand-count"], "{length}, {early}");
        }
    }
}

#[test]
fn every_bit_of_a_mask_has_its_needs_and_its_parameters() {
    let load = |mask: &str| {
        let shader = Shader {
            globals: "%pointer = OpTypePointer Function %uint".into(),
            // The first load is a usual one, and must not vouch for the second.
            body: format!(
                "%v = OpVariable %pointer Function
                 %a = OpLoad %uint %v Volatile %b = OpLoad %uint %v {mask}"
            ),
            ..Shader::default()
        };
        rules_broken(&shader.words())
    };
    assert_eq!(load("Volatile|Nontemporal"), [""; 0]);
    assert_eq!(load("Volatile|Aligned|Nontemporal 4"), [""; 0]);
    assert_eq!(load("!3"), ["spirv/operand-count"]);
    assert_eq!(load("!5 !4"), ["spirv/operand-count"]);
    assert!(load("Volatile|NonPrivatePointer").contains(&"spirv/missing-capability".into()));
    assert_eq!(load("!0x1001"), ["spirv/unknown-enumerant"]);
}

#[test]
fn a_global_is_used_wherever_it_stands_among_the_operands() {
    const COUNT: usize = 14;
    let module = |unlisted: usize| {
        let listed = repeat((0..COUNT).filter(|&number| number != unlisted), "%v#");
        let all = |template| repeat(0..COUNT, template);
        words(&format!(
            "; Version: 1.6
             OpCapability Shader OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main \"main\" {listed} OpExecutionMode %main LocalSize 1 1 1
             %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0
             %pointer = OpTypePointer Private %uint %takes_all = OpTypeFunction %void {} {}
             %main = OpFunction %void None %fn %entry = OpLabel
             %call = OpFunctionCall %void %callee {} OpReturn OpFunctionEnd
             %callee = OpFunction %void None %takes_all {} %start = OpLabel OpReturn OpFunctionEnd",
            all("%pointer"),
            all("%v# = OpVariable %pointer Private"),
            all("%v#"),
            all("%p# = OpFunctionParameter %pointer"),
        ))
    };
    assert_eq!(rules_broken(&module(COUNT)), [""; 0]);
    for unlisted in 0..COUNT {
        assert_eq!(rules_broken(&module(unlisted)), ["spirv/interface-list"], "{unlisted}");
    }
}

#[test]
fn an_alias_scope_is_an_operand_only_of_a_memory_access() {
    let with = |instruction: &str| {
        rules_broken(&words(&format!(
            "OpCapability Addresses OpCapability Kernel OpCapability MemoryAccessAliasingINTEL
             OpExtension \"SPV_INTEL_memory_access_aliasing\" OpMemoryModel Physical64 OpenCL
             OpEntryPoint Kernel %main \"main\"
             %domain = OpAliasDomainDeclINTEL %scope = OpAliasScopeDeclINTEL %domain
             %list = OpAliasScopeListDeclINTEL %scope
             %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0
             %pointer = OpTypePointer Function %uint
             %main = OpFunction %void None %fn %entry = OpLabel %v = OpVariable %pointer Function
             {instruction} OpReturn OpFunctionEnd"
        )))
    };
    assert_eq!(with("%x = OpLoad %uint %v Aligned|AliasScopeINTELMask 4 %list"), [""; 0]);
    assert_eq!(with("%x = OpLoad %uint %v AliasScopeINTELMask %uint"), ["spirv/id-kind"]);
    assert_eq!(with("%x = OpLoad %uint %v NoAliasINTELMask %absent"), ["spirv/undefined-id"]);
    assert_eq!(with("%x = OpCopyObject %uint %list"), ["spirv/id-kind"]);
}
