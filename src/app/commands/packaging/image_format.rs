//! What an initramfs must take from the unit, to write the names that the service will.

use std::time::Duration;

use crate::config::FORMAT_VARIABLE;
use crate::linux::calls::unit_environment::{Scope, Unit};
use crate::linux::pool::{Pool, Worker};
use crate::model::Fatal;
use crate::output::errors::Explain;

const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// The unit's format, or nothing if it sets none.
pub async fn read(pool: &Pool) -> Result<String, Fatal> {
    let format = pool.run(READ_TIMEOUT, format_of_unit).await.map_err(|fault| Fatal::failure(fault.explain()))?;
    format.map_err(Fatal::failure)
}

fn format_of_unit(worker: &Worker) -> Result<String, String> {
    let unit = Unit::read(worker, Scope::Image)?;
    check_command(&unit.command())?;
    let format = unit.variable(FORMAT_VARIABLE)?.unwrap_or_default();
    // The image keeps it as one line of a file.
    if format.contains('\n') { Err(format!("{FORMAT_VARIABLE} holds a line break")) } else { Ok(format) }
}

/// The image runs the daemon with no options.
fn check_command(command: &[String]) -> Result<(), String> {
    const HARMLESS: [&str; 7] = ["--systemd", "--foreground", "--debug", "-f", "-d", "-fd", "-df"];
    let Some((_, options)) = command.split_first().filter(|(program, _)| program.ends_with("/nodedescd")) else {
        return Err("rdma-ndd.service does not run it".to_owned());
    };
    match options.iter().find(|option| !HARMLESS.contains(&option.as_str())) {
        Some(option) => Err(format!("rdma-ndd.service gives it {option}, which may change the names")),
        None => Ok(()),
    }
}
