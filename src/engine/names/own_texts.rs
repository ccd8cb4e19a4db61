//! Which texts are ours on cards that no `Device` stands for: those that have gone, and those of an earlier daemon.
//!
//! Firmware keeps a text over a reload of the driver, which gives the card another id and perhaps
//! another device name. Its parent stays the same.

use serde::{Deserialize, Serialize};

use crate::model::{Identity, Text};

/// The oldest give way beyond this.
const MOST_TEXTS: usize = 4096;

/// Each with its card's parent, the oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnTexts(Vec<(Text, Text)>);

impl OwnTexts {
    pub(super) fn add(&mut self, device: &Identity, texts: impl Iterator<Item = Text>) {
        self.0.extend(texts.map(|text| (device.parent.clone(), text)));
        self.0.drain(..self.0.len().saturating_sub(MOST_TEXTS));
    }

    /// Those of a new device. Where several devices have one parent, each has only the text that it shows.
    pub(super) fn take(&mut self, device: &Identity, shown: &Text) -> Vec<Text> {
        let is_its_own =
            |(parent, text): &(Text, Text)| *parent == device.parent && (!device.shares_parent || text == shown);
        let (its_own, others): (Vec<_>, _) = std::mem::take(&mut self.0).into_iter().partition(is_its_own);
        self.0 = others;
        its_own.into_iter().map(|(_, text)| text).collect()
    }
}
