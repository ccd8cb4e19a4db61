//! Pacing, at sizes that are quick to simulate. `benches/fleet` goes on to a full subnet.

use crate::sim::fleet::{Fleet, UNPACED, Upset};
use crate::*;

/// So slow an SA that 1,000 ports asking together would queue for seconds.
fn fleet(pacing: Pacing) -> Fleet {
    Fleet { ports: 1000, query_cost: millis(4), pacing, seed: 1 }
}

#[test]
fn a_paced_fleet_recovers_and_keeps_the_sa_responsive() {
    for upset in [Upset::MassBoot, Upset::Failover] {
        let recovery = fleet(Pacing::DAEMON).recover_from(upset);
        assert!(recovery.time_to(0.99).unwrap() <= seconds(60), "{upset:?}");
        assert!(recovery.time_to(1.0).unwrap() <= seconds(180), "{upset:?}");
        assert!(recovery.worst_delay() <= millis(500), "{upset:?}");
        assert!(recovery.queries_per_port <= 3.0 && recovery.dropped_queries == 0, "{upset:?}");
        assert!(recovery.probes_per_port <= 3.0, "{upset:?}");
    }
}

#[test]
fn an_sa_that_is_slower_than_the_turns_allow_for_is_not_swamped() {
    let fleet = Fleet { ports: 2000, query_cost: millis(12), ..fleet(Pacing::DAEMON) };
    let recovery = fleet.recover_from(Upset::MassBoot);
    assert!(recovery.time_to(1.0).is_some() && recovery.worst_delay() <= seconds(5));
    let unprobed = Fleet { pacing: Pacing { tolerance: None, round_trips: 0, ..Pacing::DAEMON }, ..fleet };
    assert!(unprobed.recover_from(Upset::MassBoot).worst_delay() > seconds(5));
}

#[test]
fn an_unpaced_fleet_stalls_the_sa() {
    assert!(fleet(UNPACED).recover_from(Upset::MassBoot).worst_delay() > seconds(2));
}

#[test]
fn a_settled_port_asks_about_four_times_a_day() {
    let fleet = Fleet { ports: 200, ..fleet(Pacing::DAEMON) };
    let queries_per_port = fleet.settled_load() * (HOUR * 24).div_duration_f64(fleet.query_cost) / 200.0;
    assert!((3.0..=4.5).contains(&queries_per_port), "{queries_per_port}");
}
