//! `shadevet rules`.

use serde_json::json;
use shadevet_core::{Language, Rule};

use crate::exit::{Exit, Failure};
use crate::{files, languages, registry};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// List only this language's rules
    #[arg(long, value_parser = languages::parser())]
    language: Option<Language>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Each rule's id, severity and summary
    #[default]
    Human,
    /// One line of JSON for each rule, with its examples
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let mut rules = registry::all();
    rules.retain(|rule| arguments.language.is_none_or(|only| rule.id.split('/').next() == Some(only.name())));
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let line = |rule: &Rule| match arguments.format {
        Format::Human => format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.to_string(), rule.summary()),
        Format::Json => format!("{}\n", as_json(rule)),
    };
    files::print(rules.into_iter().map(line).collect::<String>()).map(|()| Exit::Success)
}

fn as_json(rule: &Rule) -> serde_json::Value {
    json!({
        "id": rule.id,
        "severity": rule.severity.to_string(),
        "explanation": rule.explanation,
        "specification": rule.specification,
        "codes": rule.codes(),
        "example_options": rule.example_options,
        "wrong": rule.wrong,
        "right": rule.right,
    })
}
