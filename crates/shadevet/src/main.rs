//! The `shadevet` command.

#![forbid(unsafe_code)]

mod check;
mod commands;
mod exit;
mod files;
mod languages;
mod output;
mod registry;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Checks GPU shaders, and explains every error.
#[derive(Parser)]
#[command(name = "shadevet", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check shaders: files, folders, or - for standard input
    Check(Box<check::Arguments>),
    /// Say what a rule means, with a wrong and a right example
    Explain(commands::explain::Arguments),
    /// List the rules
    Rules(commands::rules::Arguments),
    /// Print a compiled shader as text
    Dis(commands::dis::Arguments),
    /// Print a shell's completion script
    Completions(commands::completions::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => commands::explain::run(&arguments),
        Command::Rules(arguments) => commands::rules::run(&arguments),
        Command::Dis(arguments) => commands::dis::run(&arguments),
        Command::Completions(arguments) => commands::completions::run(&arguments),
    };
    outcome.unwrap_or_else(|failure| failure.report()).into()
}
