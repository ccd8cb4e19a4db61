//! Which format a device gets.

use std::fmt;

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
    /// The position of the first rule that matches the device, or may once its properties are known.
    pub fn rule_for(&self, device: &Identity, properties: Option<&Properties>) -> Option<usize> {
        self.devices.iter().position(|rule| rule.matches(device, properties) != Some(false))
    }

    pub fn choose(&self, device: &Identity, properties: Option<&Properties>) -> Choice<'_> {
        match self.rule_for(device, properties).map(|index| &self.devices[index]) {
            Some(rule) if rule.matches(device, properties).is_none() => Choice::Undecided,
            Some(rule) if rule.exclude => Choice::Excluded,
            rule => Choice::Format(rule.and_then(|rule| rule.format.as_ref()).unwrap_or(&self.format)),
        }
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
    pub fn matches(&self, device: &Identity, properties: Option<&Properties>) -> Option<bool> {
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

    pub fn goes_by_name_alone(&self) -> bool {
        self.pci.is_none() && !self.needs_properties()
    }

    /// Why no device of any host will match, if that is so. Such a rule does no harm, so it is no error.
    pub fn why_never_matching(&self) -> Option<&'static str> {
        let has = |pattern: &Option<Pattern>, is_odd: fn(char) -> bool| {
            pattern.as_ref().is_some_and(|pattern| pattern.fixed_characters().any(is_odd))
        };
        let parts_a_list = |character: char| character.is_whitespace() || ",;|{".contains(character);
        if [&self.name, &self.pci].into_iter().flatten().any(|pattern| pattern.as_str().is_empty()) {
            Some("its pattern is empty")
        } else if has(&self.name, parts_a_list) || has(&self.pci, parts_a_list) {
            Some("a pattern is not a list; write a rule for each device, or a pattern such as mlx5_[01]")
        } else if has(&self.name, |character| "^$\\(".contains(character)) {
            Some("name takes a shell pattern such as mlx5_*, and not a regular expression")
        } else if has(&self.name, |character| "/:".contains(character)) {
            Some("name takes a device's name such as mlx5_0, with no port, path or address")
        } else if has(&self.pci, |character| !character.is_ascii_hexdigit() && !":.".contains(character)) {
            Some("pci takes an address such as 0000:3b:00.0")
        } else {
            None
        }
    }
}

impl fmt::Display for DeviceRule {
    /// Its keys, as the file has them.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = [
            self.name.as_ref().map(|name| format!("name = \"{}\"", name.as_str())),
            self.guid.map(|guid| format!("guid = \"{guid}\"")),
            self.pci.as_ref().map(|pci| format!("pci = \"{}\"", pci.as_str())),
            self.link_layer.map(|layer| format!("link_layer = \"{layer:?}\"").to_lowercase()),
            self.is_virtual.map(|is_virtual| format!("virtual = {is_virtual}")),
            self.format.as_ref().map(|format| format!("format = \"{format}\"")),
            self.exclude.then(|| "exclude = true".to_owned()),
        ];
        f.write_str(&Vec::from_iter(keys.into_iter().flatten()).join(", "))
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
