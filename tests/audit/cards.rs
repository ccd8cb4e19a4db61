//! A card's model and firmware, and how `status --verbose` words its facts.

use nodedescd::analysis::card::{Attributes, CardFacts, Model, Pcie};
use nodedescd::analysis::link::LinkFacts;
use nodedescd::model::{PortError, Text};
use nodedescd::output::errors::Explain;
use nodedescd::wire::devlink::Versions;
use nodedescd::wire::node_record::NodeKind::{Adapter, Switch};
use nodedescd::wire::port_info_record::Speed::{Ddr, Fdr, Qdr, Sdr};

use crate::HOSTILE;
use crate::links::{link, port};

fn some(text: &str) -> Option<String> {
    Some(text.to_owned())
}

pub fn connectx(stored: Option<&str>) -> Model {
    Model::new(Attributes {
        hca_type: some("MT4119"),
        board_id: some("MT_0000000008"),
        fw_ver: some("16.35.200"),
        pci_vendor: some("0x15b3"),
        pci_device: some("0x1017"),
        versions: stored.map(|stored| Versions { running: Text::new("16.35.0200"), stored: Text::new(stored) }),
    })
}

pub fn card(model: Model, links: Vec<LinkFacts>) -> CardFacts {
    let pcie = pcie("8.0 GT/s PCIe", "16");
    CardFacts { device: "mlx5_0".to_owned(), pci_address: some("0000:3b:00.0"), model, pcie, links, error: None }
}

/// Of a card whose best is x16 at 8 GT/s.
fn pcie(speed: &str, width: &str) -> Option<Pcie> {
    Pcie::new(|file| match file {
        "current_link_speed" => some(speed),
        "current_link_width" => some(width),
        "max_link_speed" => some("8 GT/s"),
        _ => some("16"),
    })
}

#[test]
fn pcie_is_judged_only_where_the_kernel_knows_it() {
    let is_below = |speed, width| pcie(speed, width).map(Pcie::is_below_best);
    assert_eq!(is_below("8.0 GT/s PCIe", "16"), Some(false));
    assert_eq!([is_below("2.5 GT/s PCIe", "16"), is_below("8 GT/s", "8")], [Some(true); 2]);
    assert_eq!([is_below("Unknown", "16"), is_below("Unknown speed", "255"), is_below("8 GT/s", "0")], [None; 3]);
}

#[test]
fn a_flash_waits_only_where_devlink_says_so() {
    let awaits_reset = [Some("16.35.4030"), Some("16.35.0200"), None].map(|stored| connectx(stored).awaits_reset);
    assert_eq!(awaits_reset, [Some(true), Some(false), None]);
}

#[test]
fn other_cards_keep_their_drivers_words() {
    let model = |hca_type, board_id| Model::new(Attributes { hca_type, board_id, ..Attributes::default() });
    let unheard_of = model(some("MT9999"), some("MT_1"));
    assert_eq!((unheard_of.model, unheard_of.psid), (some("MT9999"), some("MT_1")));
    let omni_path = model(None, some("Intel Omni-Path HFI Adapter 100 Series"));
    assert_eq!((omni_path.model, omni_path.psid), (some("Intel Omni-Path HFI Adapter 100 Series"), None));
}

#[test]
fn each_cause_has_its_words() {
    let links = vec![
        link("", port(Qdr, Qdr, Qdr), port(Qdr, Qdr, Qdr), Switch, HOSTILE),
        link("", port(Sdr, Qdr, Qdr), port(Sdr, Fdr, Fdr), Switch, b"leaf"),
        link("", port(Ddr, Qdr, Qdr), port(Ddr, Ddr, Ddr), Switch, b"leaf"),
        link("", port(Ddr, Qdr, Qdr), port(Ddr, Ddr, Ddr), Adapter, b"nas mlx4_0"),
        link("", port(Qdr, Qdr, Qdr), port(Qdr, Fdr, Fdr), Switch, b"leaf"),
        link("", port(Ddr, Qdr, Qdr), port(Ddr, Qdr, Ddr), Switch, b"leaf"),
        link("", port(Sdr, Qdr, Qdr), port(Qdr, Qdr, Qdr), Switch, b"leaf"),
        LinkFacts::new(1, "40 Gb/sec (4X QDR)", Err(PortError::NotRoot.explain())),
    ];
    insta::assert_snapshot!(card(connectx(Some("16.35.4030")), links), @r#"
    mlx5_0
      model     ConnectX-5 (MT4119)
      PCI id    15b3:1017 at 0000:3b:00.0
      PSID      MT_0000000008
      firmware  16.35.200 is running; 16.35.4030 is flashed, and waits for a reset
      PCIe      x16 at 8 GT/s, the card's best
      port 1    4x QDR to "\u{1b}[2J\n"\\u{9b}\u{202e}\u{7f}�" (LID 2) port 3
                this card supports 4x QDR; the switch supports 4x QDR
                both ends of the cable are at their best
      port 1    4x SDR to "leaf" (LID 2) port 3
                this card supports 4x QDR; the switch supports 4x FDR
                speed: both ends could go faster (QDR): suspect the cable, port or firmware settings
      port 1    4x DDR to "leaf" (LID 2) port 3
                this card supports 4x QDR; the switch supports 4x DDR
                speed: limited by the switch
      port 1    4x DDR to "nas mlx4_0" (LID 2) port 3
                this card supports 4x QDR; the other card supports 4x DDR
                speed: limited by the other card
      port 1    4x QDR to "leaf" (LID 2) port 3
                this card supports 4x QDR; the switch supports 4x FDR
                speed: limited by this card
      port 1    4x DDR to "leaf" (LID 2) port 3
                this card supports 4x QDR; the switch supports 4x QDR, with 4x DDR enabled
                speed: limited by configuration: both ends support QDR
      port 1    4x SDR to "leaf" (LID 2) port 3
                this card supports 4x QDR; the switch supports 4x QDR
                speed: the limit is unknown, since the SA's records do not add up
      port 1    4x QDR
                the peer and the limit are unknown: only root may ask the SA
    "#);
}

#[test]
fn what_is_not_known_is_called_unknown() {
    let hung = CardFacts { error: some("no answer"), pcie: None, ..card(Model::default(), Vec::new()) };
    insta::assert_snapshot!(hung, @r#"
    mlx5_0
      model     unknown
      PCI id    unknown at 0000:3b:00.0
      PSID      unknown
      firmware  unknown
      error     no answer
    "#);
}
