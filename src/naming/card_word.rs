//! Knowing the word of a name that stands for the card, and not for the host.

/// openibd's `HCA-1`.
pub fn is_openibd(word: &str) -> bool {
    is_numbered(word, "HCA-")
}

/// A name that the kernel, udev or a site gives to a device.
pub fn is_device(word: &str) -> bool {
    const NUMBERED: [&str; 7] = ["qib", "ib", "roce", "rdma", "irdma", "rxe", "siw"];
    /// As in `roce_rail0`.
    const SITE_PREFIXES: [&str; 4] = ["roce_", "rdma_", "ib_", "mlx5_"];
    is_surely_device(word)
        || NUMBERED.iter().any(|prefix| is_numbered(word, prefix))
        || SITE_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        || matches!(udev_fields(word).as_deref(), Some("o" | "s"))
}

/// Whether no host would be called so. `ibs1` and `qib0` are devices, and could be hosts too.
pub fn is_no_host(word: &str) -> bool {
    let is_guid = word.strip_prefix("0x").is_some_and(is_guid_digits);
    let is_pci_address =
        word.bytes().map(|byte| if byte.is_ascii_hexdigit() { b'0' } else { byte }).eq(*b"0000:00:00.0");
    // That is what systemd makes of %d in a unit.
    let is_credentials = word.starts_with("/run/credentials/");
    is_openibd(word) || is_surely_device(word) || is_guid || is_credentials || is_pci_address
}

/// The `node07` of `node07-mlx5_0` and of `node07:HCA-1`.
pub fn without_card(word: &str) -> &str {
    let mut joints = word.match_indices(['-', '_', ':', '/']).map(|(index, _)| index);
    joints.find(|&index| is_no_host(&word[index + 1..])).map_or(word, |index| &word[..index])
}

pub fn is_numbered(word: &str, prefix: &str) -> bool {
    word.strip_prefix(prefix).is_some_and(|number| !number.is_empty() && after_digits(number).is_empty())
}

fn is_surely_device(word: &str) -> bool {
    const KERNEL_PREFIXES: [&str; 8] = ["mlx4_", "mlx5_", "mlx5_bond_", "mlx5_ib", "hfi1_", "mthca", "bnxt_re", "efa_"];
    const UDEV_FIELDS: [&str; 15] =
        ["x", "ps", "psf", "psfv", "psfS", "sf", "sfv", "sfS", "Pps", "Ppsf", "Ppsfv", "PpsfS", "Ps", "Psf", "Psfv"];
    KERNEL_PREFIXES.iter().any(|prefix| is_numbered(word, prefix))
        || udev_fields(word).is_some_and(|fields| UDEV_FIELDS.contains(&fields.as_str()))
}

/// The letters of `ibP2p3s0f1`, after the protocol. rdma-core's udev rule uses `P` for the PCI domain, `p` the bus,
/// `s` the slot, `f` the function, `v` the virtual function, `S` the sub-function, `o` an onboard index and `x`
/// the GUID.
fn udev_fields(word: &str) -> Option<String> {
    let mut rest = ["ib", "opa", "roce", "iw", "rdma"].iter().find_map(|protocol| word.strip_prefix(protocol))?;
    if rest.strip_prefix('x').is_some_and(is_guid_digits) {
        return Some("x".to_owned());
    }
    let mut letters = String::new();
    while !rest.is_empty() {
        let field = rest.strip_prefix(['P', 'p', 's', 'f', 'v', 'S', 'o'])?;
        let number = &field[..field.len() - after_digits(field).len()];
        // People pad their numbers, and udev does not.
        if number.is_empty() || number.len() > 1 && number.starts_with('0') {
            return None;
        }
        letters += &rest[..1];
        rest = after_digits(field);
    }
    Some(letters)
}

fn is_guid_digits(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn after_digits(text: &str) -> &str {
    text.trim_start_matches(|character: char| character.is_ascii_digit())
}
