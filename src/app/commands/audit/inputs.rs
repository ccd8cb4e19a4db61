//! Reading the host lists and the node-name-map that the command line names.

use std::io::{self, Read};
use std::path::Path;

use crate::analysis::host_list::HostList;
use crate::analysis::node_name_map::NodeNameMap;
use crate::linux::calls::files;
use crate::model::Fatal;
use crate::output::audit::refusals;

/// A map of a full subnet has 4.
const MOST_MEBIBYTES: u64 = 16;

pub fn expected_hosts(arguments: &[String]) -> Result<Vec<String>, Fatal> {
    hosts("--expect", arguments, |argument| has_file_extension(argument) || Path::new(argument).is_file())
}

/// A file may well be called after its host, as those of `clush --outdir` are.
pub fn selected_hosts(arguments: &[String]) -> Result<Vec<String>, Fatal> {
    hosts("audit", arguments, has_file_extension)
}

fn hosts(option: &str, arguments: &[String], is_file_name: fn(&str) -> bool) -> Result<Vec<String>, Fatal> {
    let refuse = |cause: String| Fatal::usage(format!("{option}: {cause}"));
    let mut list = HostList::default();
    for argument in arguments {
        let file = argument.strip_prefix('@');
        let text = match file {
            Some("-") => read(io::stdin()),
            Some(file) => read_file(Path::new(file)),
            None if is_file_name(argument) => return Err(refuse(refusals::file_without_at(argument))),
            None => Ok(argument.clone()),
        };
        let text = text.map_err(|error| refuse(refusals::unreadable_list(file.unwrap_or_default(), &error)))?;
        list.add(&text).map_err(|error| refuse(refusals::bad_list(file, &error)))?;
    }
    match list.into_names() {
        names if names.is_empty() && !arguments.is_empty() => Err(refuse("the list has no hosts".to_owned())),
        names => Ok(names),
    }
}

/// None of these is a top-level domain.
fn has_file_extension(argument: &str) -> bool {
    const EXTENSIONS: [&str; 10] = ["txt", "csv", "lst", "list", "conf", "cfg", "ini", "json", "yaml", "yml"];
    argument.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

pub fn node_name_map(path: &Path) -> Result<NodeNameMap, Fatal> {
    let file = path.to_string_lossy();
    let refuse = |cause: String| Fatal::usage(format!("--node-name-map: {cause}"));
    let text = read_file(path).map_err(|error| refuse(refusals::unreadable(&file, &error)))?;
    NodeNameMap::parse(&text).map_err(|error| refuse(refusals::bad_map(&file, &error)))
}

fn read_file(path: &Path) -> io::Result<String> {
    files::open_at_start(path).and_then(read)
}

/// A comment may be in any encoding that keeps ASCII as it is.
fn read(file: impl Read) -> io::Result<String> {
    let (mut bytes, most) = (Vec::new(), MOST_MEBIBYTES << 20);
    file.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most {
        Err(io::Error::other(format!("it is larger than {MOST_MEBIBYTES} MiB")))
    } else if bytes.contains(&0) {
        Err(io::Error::other("it is not UTF-8 text; save it as UTF-8"))
    } else {
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
