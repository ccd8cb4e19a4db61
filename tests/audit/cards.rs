//! A card's model and firmware, and how `status --verbose` words its facts.

use nodedescd::analysis::card::pcie::{Pcie, PcieEnd, PcieLimit};
use nodedescd::analysis::card::{Attributes, CardFacts, Model};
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

/// From the text of its current speed and width, and of its best ones.
fn pcie_end(address: &str, vendor: &str, texts: [&str; 4]) -> PcieEnd {
    let names = ["current_link_speed", "current_link_width", "max_link_speed", "max_link_width"];
    let read = |file: &str| some(names.iter().position(|name| *name == file).map_or(vendor, |index| texts[index]));
    PcieEnd::new(address.to_owned(), read)
}

/// Of a card whose best is x16 at 8 GT/s, with no bridge above it.
fn pcie(speed: &str, width: &str) -> Option<Pcie> {
    Pcie::new(pcie_end("0000:3b:00.0", "0x15b3", [speed, width, "8 GT/s", "16"]), [])
}

/// The card and then each bridge above it, with its current speed and width and its best ones.
fn path(bridge_vendor: &str, ends: &[[u8; 4]]) -> Pcie {
    let mut ends =
        ends.iter().zip(["card", "down", "up", "root"]).map(|(&[speed, width, best_speed, best_width], name)| {
            let [speed, best_speed] = [speed, best_speed].map(|speed| format!("{speed}.0 GT/s PCIe"));
            let vendor = if name == "card" { "0x15b3" } else { bridge_vendor };
            pcie_end(name, vendor, [&speed, &width.to_string(), &best_speed, &best_width.to_string()])
        });
    Pcie::new(ends.next().unwrap(), ends).unwrap()
}

#[test]
fn pcie_is_judged_only_where_the_kernel_knows_it() {
    let is_below = |speed, width| pcie(speed, width).map(|pcie| pcie.is_below_best());
    assert_eq!(is_below("8.0 GT/s PCIe", "16"), Some(false));
    assert_eq!([is_below("2.5 GT/s PCIe", "16"), is_below("8 GT/s", "8")], [Some(true); 2]);
    assert_eq!([is_below("Unknown", "16"), is_below("Unknown speed", "255"), is_below("8 GT/s", "0")], [None; 3]);
}

#[test]
fn a_slots_limit_is_told_from_a_link_that_trained_low_anywhere_on_the_path() {
    use PcieLimit::{Link, Slot, Unknown};
    const GEN5: [u8; 4] = [32, 16, 32, 16];
    let cases: [(&[[u8; 4]], _, _, _); 10] = [
        (&[GEN5, GEN5, GEN5, GEN5], PcieLimit::None, "card", false),
        // A Gen5 card in a Gen4 slot, and in a Gen4 slot that it fills only half of.
        (&[[16, 16, 32, 16], [16, 16, 16, 16]], Slot, "card", true),
        (&[[16, 8, 32, 16], [16, 8, 16, 16]], Link, "card", true),
        // A switch's uplink at a quarter of its best, and in a Gen4 slot.
        (&[GEN5, GEN5, [32, 4, 32, 16], [32, 4, 32, 16]], Link, "up", true),
        (&[GEN5, GEN5, [16, 16, 32, 16], [16, 16, 16, 16]], Slot, "up", true),
        // Half the lanes at twice the speed carry as much.
        (&[GEN5, GEN5, [64, 8, 64, 8], [64, 8, 64, 16]], PcieLimit::None, "card", false),
        // The uplink is a fault even though it carries all that this card can send.
        (&[[8, 8, 8, 8], [8, 8, 32, 16], [32, 8, 32, 16], [32, 8, 32, 16]], Link, "card", false),
        // Bridges that contradict the link, and one that is missing.
        (&[[16, 16, 32, 16], GEN5], Unknown, "card", true),
        (&[[16, 8, 32, 16], [16, 8, 8, 16]], Unknown, "card", true),
        (&[[16, 16, 32, 16]], Unknown, "card", true),
    ];
    for (ends, limit, narrowest, is_below_best) in cases {
        let pcie = path("0x8086", ends);
        let found = (pcie.limit, pcie.narrowest.device.as_str(), pcie.is_below_best());
        assert_eq!(found, (limit, narrowest, is_below_best), "{ends:?}");
        assert_eq!([pcie.speed as u8, pcie.width, pcie.best_speed as u8, pcie.best_width], ends[0]);
    }
}

#[test]
fn a_virtual_machines_bridges_accuse_no_link() {
    assert_eq!(path("0x1b36", &[[8, 16, 32, 16], [8, 16, 16, 32]]).limit, PcieLimit::Unknown);
    assert_eq!(path("0x1b36", &[[32, 16, 32, 16], [5, 1, 5, 1], [5, 1, 5, 1], [5, 1, 16, 32]]).limit, PcieLimit::None);
}

#[test]
fn each_pcie_limit_has_its_words() {
    let words = |ends: &[[u8; 4]]| {
        let card = CardFacts { pcie: Some(path("0x8086", ends)), ..card(Model::default(), Vec::new()) };
        let block = card.to_string();
        block[block.find("  PCIe").unwrap()..].to_owned()
    };
    let gen5 = [32, 16, 32, 16];
    let slot = words(&[[16, 16, 32, 16], [16, 16, 16, 16]]);
    let uplink_slot = words(&[gen5, gen5, [16, 16, 32, 16], [16, 16, 16, 16]]);
    let degraded = words(&[gen5, gen5, [32, 4, 32, 16], [32, 4, 32, 16]]);
    insta::assert_snapshot!([slot, uplink_slot, degraded, words(&[[32, 8, 32, 16]])].concat(), @r"
    PCIe      x16 at 16 GT/s between card and down, below the card's x16 at 32 GT/s: limited by the
                slot, which is no fault
    PCIe      x16 at 16 GT/s between up and root, below the card's x16 at 32 GT/s: limited by the slot
                or a PCIe switch, which is no fault
    PCIe      x4 at 32 GT/s between up and root trained low: both ends can do x16 at 32 GT/s, so
                reseat the card or riser, and check the BIOS
    PCIe      x8 at 32 GT/s, below the card's x16 at 32 GT/s: check the slot
    ");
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
