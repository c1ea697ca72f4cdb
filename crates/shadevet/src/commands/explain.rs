//! `shadevet explain`.

use shadevet_core::Rule;

use crate::exit::{Exit, Failure};
use crate::{files, registry};

const WIDTH: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A rule's id, a VUID or its number, or another tool's code such as X3004
    #[arg(value_name = "RULE|VUID|CODE")]
    name: String,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let pages: Vec<String> = registry::find(&arguments.name)?.into_iter().map(page).collect();
    files::print(pages.join("\n")).map(|()| Exit::Success)
}

fn page(rule: &Rule) -> String {
    let mut page = format!("{} ({})\n\n{}\n", rule.id, rule.severity, wrap(rule.explanation));
    page += &wrap(&format!("Source: {}", rule.specification));
    let codes = rule.codes();
    if !codes.is_empty() {
        page += &wrap(&format!("Also known as: {}", codes.join(", ")));
    }
    if !rule.example_options.is_empty() {
        page += &wrap(&format!("The examples assume: {}", rule.example_options));
    }
    format!("{page}\nWrong:\n\n{}\nRight:\n\n{}", indent(rule.wrong), indent(rule.right))
}

fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n") + "\n"
}

fn indent(example: &str) -> String {
    shadevet_core::text::dedent(example)
        .lines()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
}
