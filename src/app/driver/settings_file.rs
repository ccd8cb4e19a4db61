//! Reading the settings file.

use std::io;
use std::path::PathBuf;

use crate::app::protocol::PATIENCE;
use crate::config::Sources;
use crate::linux::calls::files;
use crate::linux::pool::Pool;
use crate::linux::root::Root;
use crate::model::{Fatal, Fault};
use crate::output::errors::{Explain, span};

/// The same sources, with their file. Only one that the command line names may be a pipe.
pub fn read_at_start(root: &Root, sources: &Sources) -> Result<Sources, Fatal> {
    let read = if sources.path.is_some() { files::read_at_start } else { files::read_regular_at_start };
    sources.with_file(read(&path(root, sources)))
}

/// The same sources, with the file as it is now.
pub async fn reread(pool: &Pool, sources: &Sources) -> Result<Sources, Fatal> {
    sources.with_file(read(pool, sources).await.unwrap_or_else(|fault| match fault {
        Fault::Hung(time) => Err(io::Error::other(format!("no answer within {}", span(time)))),
        fault => Err(io::Error::other(fault.explain())),
    }))
}

/// The outer error is the worker's, and the inner one the file's.
pub async fn read(pool: &Pool, sources: &Sources) -> Result<io::Result<Vec<u8>>, Fault> {
    let (path, may_be_missing) = (path(pool.root(), sources), sources.path.is_none());
    let bytes = pool.run(PATIENCE, move |worker| match files::read(worker, &path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && may_be_missing => Ok(Vec::new()),
        read => read.map_err(|error| error.to_string()),
    });
    Ok(bytes.await?.map_err(io::Error::other))
}

fn path(root: &Root, sources: &Sources) -> PathBuf {
    sources.path.clone().unwrap_or_else(|| root.join(&sources.path().to_string_lossy()))
}
