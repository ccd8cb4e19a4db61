//! Leaving metrics where node_exporter's textfile collector finds them.

use std::path::Path;

use crate::linux::whole_file;
use crate::model::Fatal;

/// The collector sees the old metrics or all of the new ones, and never a part.
pub fn write(path: &Path, metrics: &str) -> Result<(), Fatal> {
    whole_file::replace(path, metrics.as_bytes()).map_err(Fatal::cannot(&format!("write {}", path.display())))
}
