//! The identities of devices and ports.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One registration of a device. It survives a rename and is never given to another card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeviceId(pub u64);

/// A port's address on its fabric. Omni-Path uses more than InfiniBand's 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lid(pub u32);

impl fmt::Display for Lid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A port's number on its device, from 1.
pub type PortNumber = u32;

/// The permanent identity of a node or a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Guid(pub u64);

#[derive(Debug, thiserror::Error)]
#[error("a GUID is 16 hexadecimal digits, as in 0x0002c90300a1b2c3 or 0002:c903:00a1:b2c3")]
pub struct BadGuid;

impl FromStr for Guid {
    type Err = BadGuid;

    /// Takes the spelling of sysfs and that of `ibstat`.
    fn from_str(text: &str) -> Result<Self, BadGuid> {
        let text = text.trim().to_ascii_lowercase();
        let digits = text.strip_prefix("0x").unwrap_or(&text).replace(':', "");
        if digits.len() != 16 || digits.starts_with('+') {
            return Err(BadGuid);
        }
        u64::from_str_radix(&digits, 16).map(Guid).or(Err(BadGuid))
    }
}

impl TryFrom<String> for Guid {
    type Error = BadGuid;

    fn try_from(text: String) -> Result<Self, BadGuid> {
        text.parse()
    }
}

impl From<Guid> for String {
    fn from(guid: Guid) -> String {
        guid.to_string()
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}
