//! Completions for the shells.

use clap::Command;
use clap_complete::Shell;

pub fn script(shell: Shell, mut cli: Command) -> String {
    cli.build();
    // clap wants names that live for ever.
    let mut visible = without_hidden(Box::leak(Box::new(cli)));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut visible, "nodedescd", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// clap_complete would offer hidden commands and options too. `built` has its help and its global options already.
fn without_hidden(built: &'static Command) -> Command {
    Command::new(built.get_name())
        .about(built.get_about().cloned().unwrap_or_default())
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_flag(true)
        .disable_help_subcommand(true)
        .disable_version_flag(true)
        .args(built.get_arguments().filter(|option| !option.is_hide_set()).map(|option| option.clone().global(false)))
        .subcommands(built.get_subcommands().filter(|command| !command.is_hide_set()).map(without_hidden))
}
