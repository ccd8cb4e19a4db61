//! What limits a link.

use nodedescd::analysis::link::{Diagnosis, Ends, Limit, LinkFacts};
use nodedescd::wire::node_record::NodeKind;
use nodedescd::wire::port_info_record::Speed::{self, Ddr, Edr, Fdr, Fdr10, Hdr, Ndr, Qdr, Sdr, Xdr};
use nodedescd::wire::port_info_record::{RateSet, Rates, Width};

use crate::node;

/// A port that has every standard speed up to `supported`.
pub fn port(active: Speed, supported: Speed, enabled: Speed) -> RateSet<Speed> {
    let up_to = |best| [Sdr, Ddr, Qdr, Fdr, Edr, Hdr, Ndr, Xdr].into_iter().filter(move |&speed| speed <= best);
    RateSet { supported: up_to(supported).collect(), enabled: up_to(enabled).collect(), active: Some(active) }
}

/// A link of full width.
pub fn link(rate: &str, near: RateSet<Speed>, far: RateSet<Speed>, peer: NodeKind, name: &[u8]) -> LinkFacts {
    let width = RateSet { supported: [Width::X4].into(), enabled: [Width::X4].into(), active: Some(Width::X4) };
    let [near, far] = [near, far].map(|speed| Rates { width: width.clone(), speed });
    LinkFacts::new(1, rate, Ok(Ends { near, far, peer: node(peer, 2, name), peer_port: 3 }))
}

#[test]
fn each_cause_is_told_from_the_others() {
    // The active speed, then what the card and the peer each support and enable.
    for (active, card, peer, limit) in [
        (Qdr, (Qdr, Qdr), (Qdr, Qdr), Limit::None),
        (Sdr, (Qdr, Qdr), (Qdr, Qdr), Limit::Link),
        (Ddr, (Qdr, Qdr), (Ddr, Ddr), Limit::Peer),
        (Ndr, (Ndr, Ndr), (Xdr, Xdr), Limit::Card),
        (Ddr, (Qdr, Ddr), (Qdr, Qdr), Limit::Configuration),
        (Edr, (Hdr, Hdr), (Ndr, Edr), Limit::Configuration),
        // The lowest limit is the one that counts.
        (Sdr, (Qdr, Qdr), (Ddr, Ddr), Limit::Link),
        (Sdr, (Qdr, Ddr), (Qdr, Qdr), Limit::Link),
        (Ddr, (Qdr, Ddr), (Ddr, Ddr), Limit::Peer),
        // A setting takes effect only when the link next comes up.
        (Qdr, (Qdr, Sdr), (Qdr, Qdr), Limit::None),
    ] {
        let diagnosis = Diagnosis::of(&port(active, card.0, card.1), &port(active, peer.0, peer.1));
        assert_eq!(diagnosis.limit, limit, "{diagnosis:?}");
    }
}

#[test]
fn only_a_speed_that_both_ends_have_is_possible() {
    let without_ddr = RateSet { supported: [Sdr, Qdr].into(), ..port(Sdr, Qdr, Qdr) };
    let diagnosis = Diagnosis::of(&without_ddr, &port(Sdr, Ddr, Ddr));
    assert_eq!((diagnosis.possible, diagnosis.limit), (Some(Sdr), Limit::Peer));
}

#[test]
fn records_that_do_not_add_up_give_no_diagnosis() {
    let nameless = RateSet { active: None, ..port(Qdr, Qdr, Qdr) };
    for (near, far) in [
        (port(Sdr, Qdr, Qdr), port(Qdr, Qdr, Qdr)),
        (port(Edr, Edr, Edr), port(Edr, Qdr, Qdr)),
        (nameless.clone(), nameless),
    ] {
        assert_eq!(Diagnosis::of(&near, &far).limit, Limit::Unknown, "{near:?} {far:?}");
    }
}

#[test]
fn the_kernel_tells_fdr10_from_qdr() {
    let speed =
        |best| link("40 Gb/sec (4X FDR10)", port(Qdr, Fdr, Fdr), port(Qdr, best, best), NodeKind::Switch, b"").speed;
    assert_eq!(
        [Qdr, Fdr].map(speed).map(|speed| (speed.active, speed.limit)),
        [(Some(Fdr10), Limit::Peer), (Some(Fdr10), Limit::Link)]
    );
}

#[test]
fn without_the_sa_only_the_kernels_rate_is_known() {
    for (rate, width, speed) in [
        ("100 Gb/sec (2X HDR)", Some(Width::X2), Some(Hdr)),
        ("2.5 Gb/sec (1X SDR)", Some(Width::X1), Some(Sdr)),
        ("1600 Gb/sec (4X GDR)", None, None),
        ("", None, None),
    ] {
        let link = LinkFacts::new(1, rate, Err("silent".to_owned()));
        assert_eq!((link.width.active, link.speed.active, link.speed.limit), (width, speed, Limit::Unknown));
    }
}
