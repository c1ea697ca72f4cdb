mod assemble;

use assemble::assemble;
use shadevet_core::{Report, Severity};

use crate::{Options, Validator};

fn check(text: &str, flags: &str) -> Report {
    let options = Options { d3d8: flags == "--d3d8", ..Options::default() };
    Validator::new().validate(&assemble(text), &options)
}

#[test]
fn each_rule_is_broken_by_its_wrong_example_alone_and_kept_by_its_right_one() {
    for rule in crate::rules() {
        let found = check(rule.wrong, rule.example_options).diagnostics;
        let is_alone = found.iter().all(|found| (found.rule, found.severity) == (rule, rule.severity));
        assert!(!found.is_empty() && is_alone, "{}: {found:#?}", rule.id);
        assert_eq!(check(rule.right, rule.example_options).diagnostics, [], "{}", rule.id);
    }
}
