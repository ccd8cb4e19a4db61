//! Where the machine's name comes from, and when the kernel's is not to be believed.

use nodedescd::app::driver::hostname_reader;
use nodedescd::config::HostSource;
use nodedescd::linux::calls::hostname;
use nodedescd::naming::Hostname;
use rustix::fs::{CWD, FileType, Mode, mknodat};

use crate::*;

fn is_published(name: &str, files: &[(&str, &str)]) -> bool {
    let tree = Tree::new();
    files.iter().for_each(|(path, content)| drop(tree.write(path, content)));
    let clues = tree.run(async |pool| pool.run(DEADLINE, hostname::clues).await).unwrap();
    Hostname::of_kernel(name, &clues, &[]).is_some()
}

#[test]
fn the_distributions_fallback_is_a_name_only_if_somebody_chose_it() {
    for fallback in
        [("/etc/os-release", "ID=x\nDEFAULT_HOSTNAME=\"fedora\"\n"), ("/run/systemd/default-hostname", "fedora\n")]
    {
        assert!(!is_published("fedora", &[fallback]) && is_published("node07", &[fallback]));
        assert!(is_published("fedora", &[fallback, ("/etc/hostname", "fedora\r\n")]));
    }
}

#[test]
fn an_images_name_needs_the_kernels_command_line() {
    let in_initramfs = [("/etc/hostname", "build\n"), ("/etc/initrd-release", "")];
    let inherited = [("/run/nodedescd/image-hostname", "build\n")];
    for files in [&in_initramfs[..], &inherited] {
        assert!(!is_published("build", files) && is_published("node07", files));
        for (line, vouches) in [
            ("quiet hostname=build", true),
            ("ip=::::build:ib0:dhcp", true),
            ("sysctl.kernel.hostname=build", true),
            ("hostname=build2", false),
        ] {
            assert_eq!(is_published("build", &[files, &[("/proc/cmdline", line)]].concat()), vouches, "{line}");
        }
    }
    assert!(is_published("build", &[inherited[0], in_initramfs[0]]));
}

#[test]
fn a_containers_own_hostname_is_not_the_machines() {
    // Any inode but that of the first namespace.
    let own_namespace = ("/proc/self/ns/uts", "");
    assert!(!is_published("pod-7", &[own_namespace, ("/run/.containerenv", ""), ("/etc/hostname", "pod-7")]));
    assert!(is_published("node07", &[("/.dockerenv", "")]));
}

fn read_host_file(tree: &Tree) -> Result<Option<String>, String> {
    let source = HostSource::File(tree.path("/name"));
    let host =
        tree.run(async |pool| pool.run(DEADLINE, move |worker| hostname_reader::read(worker, &source, &[])).await);
    Ok(host.unwrap()?.map(|host| host.full().to_owned()))
}

#[test]
fn a_host_file_gives_one_word_or_nothing_or_an_error() {
    let tree = Tree::new();
    assert_eq!(read_host_file(&tree), Ok(None));
    let read = |content: &str| {
        tree.write("/name", content);
        read_host_file(&tree)
    };
    for content in ["n7", "n7\n", "\u{feff}# set at boot\r\n\r\n n7 \r\n"] {
        assert_eq!(read(content), Ok(Some("n7".to_owned())), "{content:?}");
    }
    assert_eq!([read(""), read("localhost\n")], [Ok(None), Ok(None)]);
    for content in ["HOST = n7", "a\nb", &"n".repeat(256)] {
        assert!(read(content).unwrap_err().contains("single word"));
    }
}

#[test]
fn a_fifo_is_refused_and_not_waited_for() {
    let tree = Tree::new();
    mknodat(CWD, tree.path("/name"), FileType::Fifo, Mode::RWXU, 0).unwrap();
    assert_eq!(read_host_file(&tree), Err("it is not a regular file".to_owned()));
}
