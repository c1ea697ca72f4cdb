//! Findings lead back to the source that a module was compiled from.

mod support;

use shadevet_spirv::{AssembleOptions, Diagnostic, Options, Validator, assemble};
use support::{Shader, bytes, check};

const FAULT: &str = "%sum = OpIAdd %uint %one %true";

fn only_finding(shader: Shader) -> Diagnostic {
    let mut report = check(bytes(&shader.words()));
    assert_eq!(report.diagnostics.len(), 1, "{report}");
    report.diagnostics.remove(0)
}

fn position(found: &Diagnostic) -> (Option<&str>, Option<usize>, Option<usize>) {
    (found.location.file.as_deref(), found.location.line, found.location.column)
}

/// The part of the source line that is underlined.
fn underlined(found: &Diagnostic) -> Option<&str> {
    let line = &found.excerpts.iter().find(|excerpt| excerpt.file.is_some())?.lines[0];
    Some(&line.text[line.marks[0].range.clone()])
}

#[test]
fn a_line_without_embedded_text_gives_the_position_alone() {
    let notes = r#"%file = OpString "a.hlsl""#.into();
    let found = only_finding(Shader {
        notes,
        body: format!("OpLine %file 12 9 {FAULT}"),
        ..Shader::default()
    });
    assert_eq!((position(&found), underlined(&found)), ((Some("a.hlsl"), Some(12), Some(9)), None));
    assert_eq!(found.function.as_deref(), Some("main"));
}

#[test]
fn embedded_text_is_joined_and_numbered_by_its_line_directives() {
    let notes = "%file = OpString \"a.comp\" \
                 OpSource GLSL 450 %file \"// preamble\n// more\n#line 1\nfirst\n  sec\"
                 OpSourceContinued \"ond;\r\nthird\"";
    let body = format!("OpLine %file 2 0 {FAULT}");
    assert_eq!(
        underlined(&only_finding(Shader { notes: notes.into(), body, ..Shader::default() })),
        Some("second;")
    );
}

#[test]
fn a_line_ends_with_its_block_or_at_no_line() {
    for end in ["OpNoLine", "OpBranch %next %next = OpLabel"] {
        let notes = r#"%file = OpString "a.comp""#.into();
        let found = only_finding(Shader {
            notes,
            body: format!("OpLine %file 3 1 {end} {FAULT}"),
            ..Shader::default()
        });
        assert_eq!(position(&found), (None, None, None));
    }
}

#[test]
fn shader_debug_info_gives_a_line_and_its_columns() {
    let found = only_finding(Shader {
        imports: r#"%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100""#.into(),
        notes: "%file = OpString \"a.slang\" \
                %text = OpString \"first\nx = \" %rest = OpString \"a + b;\""
            .into(),
        globals: "%two = OpConstant %uint 2 %five = OpConstant %uint 5 %nine = OpConstant %uint 9
                  %source = OpExtInst %void %debug DebugSource %file %text
                  %continued = OpExtInst %void %debug DebugSourceContinued %rest"
            .into(),
        body: format!(
            "%line = OpExtInst %void %debug DebugLine %source \
             %two %two %five %nine {FAULT}"
        ),
        ..Shader::default()
    });
    assert_eq!(
        (position(&found), underlined(&found)),
        ((Some("a.slang"), Some(2), Some(5)), Some("a + b"))
    );
}

#[test]
fn a_position_must_lie_within_the_lines_of_its_source() {
    let is_valid = |text: &str, line: u32, column: u32| {
        let shader = Shader {
            imports: r#"%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100""#.into(),
            notes: format!("%file = OpString \"a.hlsl\" %text = OpString \"{text}\""),
            globals: format!(
                "%line = OpConstant %uint {line} %column = OpConstant %uint {column}
                 %source = OpExtInst %void %debug DebugSource %file %text"
            ),
            body: "%at = OpExtInst %void %debug DebugLine %source %line %line %column %column"
                .into(),
            ..Shader::default()
        };
        check(bytes(&shader.words())).diagnostics.is_empty()
    };
    for text in ["ab\ncd", "ab\ncd\n", "ab\r\ncd\r\n", "ab\rcd\r"] {
        assert!(is_valid(text, 1, 3) && is_valid(text, 2, 3), "{text:?}");
        assert!(
            !is_valid(text, 1, 4) && !is_valid(text, 2, 4) && !is_valid(text, 3, 1),
            "{text:?}"
        );
    }
    assert!(is_valid("", 7, 7));

    for (length, end) in (1..100).flat_map(|length| [(length, "\n"), (length, "\r\n")]) {
        let text = format!("{}{end}cd", "a".repeat(length as usize));
        assert!(is_valid(&text, 1, length + 1) && is_valid(&text, 2, 3), "{text:?}");
        assert!(!is_valid(&text, 1, length + 2) && !is_valid(&text, 3, 1), "{text:?}");
    }
}

#[test]
fn a_hazard_shows_the_source_of_its_whole_chain() {
    let text = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in
        OpExecutionMode %main OriginUpperLeft
        %file = OpString "a.frag"
        OpSource GLSL 450 %file "x = in;
if (x < 1) discard;
dFdx(x);"
        OpDecorate %in Location 0
        %void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool %float = OpTypeFloat 32
        %one = OpConstant %float 1 %Input = OpTypePointer Input %float %in = OpVariable %Input Input
        %main = OpFunction %void None %fn %entry = OpLabel
        OpLine %file 1 0 %x = OpLoad %float %in
        OpLine %file 2 0 %is_cut = OpFOrdLessThan %bool %x %one
        OpSelectionMerge %kept None OpBranchConditional %is_cut %cut %kept %cut = OpLabel OpKill
        %kept = OpLabel OpLine %file 3 0 %slope = OpDPdx %float %x OpReturn OpFunctionEnd"#;
    let mut options = Options::default();
    options.hazards = true;
    let words = assemble(text, &AssembleOptions::default()).unwrap();
    let report = Validator::new().validate_words(&words, &options);

    let source = report.diagnostics[0].excerpts.iter().find(|excerpt| excerpt.file.is_some());
    let lines: Vec<&str> = source.unwrap().lines.iter().map(|line| line.text.as_str()).collect();
    assert_eq!(lines, ["x = in;", "if (x < 1) discard;", "dFdx(x);"]);
}

#[test]
fn a_member_has_its_name_and_the_line_of_its_declaration() {
    let found = only_finding(Shader {
        imports: "OpExtension \"SPV_KHR_non_semantic_info\"
                  %debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\""
            .into(),
        notes: "%file = OpString \"a.comp\"\n%text = OpString \"uniform Push {\n  uint count;\n};\"
                %struct_name = OpString \"Push\"\n%member_name = OpString \"count\"
                OpName %Push \"Push\"\nOpMemberName %Push 0 \"count\"
                OpDecorate %Push Block\nOpMemberDecorate %Push 0 Offset 2"
            .into(),
        globals: "%zero = OpConstant %uint 0\n%two = OpConstant %uint 2
                  %Push = OpTypeStruct %uint\n%pointer = OpTypePointer PushConstant %Push
                  %push = OpVariable %pointer PushConstant
                  %source = OpExtInst %void %debug DebugSource %file %text
                  %unit = OpExtInst %void %debug DebugCompilationUnit %one %one %source %two
                  %number = OpExtInst %void %debug DebugTypeBasic %member_name %one %two %zero
                  %member = OpExtInst %void %debug DebugTypeMember %member_name %number %source
                      %two %zero %zero %zero %zero
                  %whole = OpExtInst %void %debug DebugTypeComposite %struct_name %one %source
                      %one %zero %unit %struct_name %zero %zero %member"
            .into(),
        ..Shader::default()
    });
    assert!(found.message.contains("member 0 (`count`)"), "{found}");
    assert_eq!(position(&found), (Some("a.comp"), Some(2), None));
    assert_eq!(underlined(&found), Some("uint count;"));
}
