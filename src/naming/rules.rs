//! Which format a device gets.

use serde::Deserialize;

use super::format::Format;
use super::pattern::Pattern;
use crate::model::{Guid, Identity, Properties};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub format: Format,
    /// The first that matches decides.
    pub devices: Vec<DeviceRule>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice<'a> {
    Format(&'a Format),
    Excluded,
    /// It depends on the device's properties.
    Undecided,
}

impl Rules {
    pub fn choose(&self, device: &Identity, properties: Option<&Properties>) -> Choice<'_> {
        for rule in &self.devices {
            match rule.matches(device, properties) {
                None => return Choice::Undecided,
                Some(true) if rule.exclude => return Choice::Excluded,
                Some(true) => return Choice::Format(rule.format.as_ref().unwrap_or(&self.format)),
                Some(false) => {}
            }
        }
        Choice::Format(&self.format)
    }

    pub fn formats(&self) -> impl Iterator<Item = &Format> {
        [&self.format].into_iter().chain(self.devices.iter().filter_map(|rule| rule.format.as_ref()))
    }

    pub fn numbered_formats(&self) -> Vec<&Format> {
        self.formats().filter(|format| format.has_number()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeviceRule {
    name: Option<Pattern>,
    guid: Option<Guid>,
    pci: Option<Pattern>,
    link_layer: Option<LinkLayer>,
    #[serde(rename = "virtual")]
    is_virtual: Option<bool>,
    format: Option<Format>,
    #[serde(default)]
    exclude: bool,
}

impl DeviceRule {
    /// `None` if only the properties could tell, and they are not known yet.
    fn matches(&self, device: &Identity, properties: Option<&Properties>) -> Option<bool> {
        let name_fits = self.name.as_ref().is_none_or(|pattern| pattern.matches(&device.name.to_string_lossy()));
        let address_fits = match (&self.pci, &device.pci_address) {
            (None, _) => true,
            (Some(_), None) => false,
            // lspci leaves out a domain of 0.
            (Some(pattern), Some(address)) => {
                pattern.matches(address) || address.strip_prefix("0000:").is_some_and(|short| pattern.matches(short))
            }
        };
        if !name_fits || !address_fits {
            return Some(false);
        }
        if !self.needs_properties() {
            return Some(true);
        }
        let properties = properties?;
        Some(
            self.guid.is_none_or(|guid| guid == properties.guid)
                && self.link_layer.is_none_or(|layer| (layer == LinkLayer::Ethernet) == properties.is_ethernet())
                && self.is_virtual.is_none_or(|is_virtual| is_virtual == properties.is_virtual),
        )
    }

    fn needs_properties(&self) -> bool {
        self.guid.is_some() || self.link_layer.is_some() || self.is_virtual.is_some()
    }

    pub fn flaw(&self) -> Option<&'static str> {
        if self.name.is_none() && self.pci.is_none() && !self.needs_properties() {
            Some("a [[device]] needs something to match: name, guid, pci, link_layer or virtual")
        } else if self.exclude && self.format.is_some() {
            Some("an excluded [[device]] cannot have a format")
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
enum LinkLayer {
    InfiniBand,
    Ethernet,
}

impl TryFrom<String> for LinkLayer {
    type Error = &'static str;

    fn try_from(text: String) -> Result<LinkLayer, &'static str> {
        match text.trim().to_ascii_lowercase().as_str() {
            "infiniband" => Ok(LinkLayer::InfiniBand),
            "ethernet" => Ok(LinkLayer::Ethernet),
            _ => Err("link_layer is \"infiniband\" or \"ethernet\""),
        }
    }
}
