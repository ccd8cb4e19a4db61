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
        assert!(recovery.worst_delay() <= millis(500) && recovery.probes_per_port <= 3.0, "{upset:?}");
        assert!(
            recovery.queries_per_port <= 3.0 && recovery.dropped_queries == 0,
            "{upset:?}: {}",
            recovery.queries_per_port
        );
    }
}

#[test]
fn an_sa_that_is_slower_than_the_turns_allow_for_is_not_swamped() {
    let fleet = Fleet { ports: 2000, query_cost: millis(12), ..fleet(Pacing::DAEMON) };
    let recovery = fleet.recover_from(Upset::MassBoot);
    assert!(recovery.time_to(1.0).is_some() && recovery.worst_delay() <= seconds(5));
    let unprobed = Fleet { pacing: Pacing { probe_limit: None, round_trips: 0, ..Pacing::DAEMON }, ..fleet };
    assert!(unprobed.recover_from(Upset::MassBoot).worst_delay() > seconds(5));
}

#[test]
fn only_a_prompt_answer_saves_the_next_probe() {
    for (query_cost, probes) in [(millis(2), 1), (millis(100), 2)] {
        let mut world = one_card(Settings::default());
        world.cards[0].ports[0].lid.0 = 1000;
        world.cards[0].traps = Traps::Never;
        world.fabrics[0].query_cost = query_cost;
        world.attach(0);
        world.run(seconds(120));
        assert_eq!(verdicts(&mut world), [Verdict::Right]);
        assert_eq!((world.fabrics[0].queries, world.fabrics[0].probes), (2, probes), "{query_cost:?}");
    }
}

#[test]
fn an_unpaced_fleet_stalls_the_sa() {
    assert!(fleet(UNPACED).recover_from(Upset::MassBoot).worst_delay() > seconds(2));
}

#[test]
fn a_settled_port_of_a_small_fabric_asks_about_five_times_an_hour() {
    let fleet = Fleet { ports: 200, ..fleet(Pacing::DAEMON) };
    let queries_per_port = fleet.settled_load() * (HOUR * 24).div_duration_f64(fleet.query_cost) / 200.0;
    assert!((96.0..=144.0).contains(&queries_per_port), "{queries_per_port}");
}

/// As under pdsh with a wide fan-out: a thousand hosts a second, four times what the SA can answer.
#[test]
fn status_on_a_whole_cluster_backs_off_from_a_long_queue() {
    let worst_delay = |pacing| {
        let mut world = World::new(1, 1);
        world.fabrics[0].query_cost = millis(4);
        for number in 0..4000 {
            let host = world.add_host(&format!("node{number}"), Settings::default(), Duties::STATUS, pacing);
            let card = world.add_card(host, "mlx5_0", &[Cable::Active(0)]);
            world.attach(card);
            world.run(millis(1));
        }
        world.run(seconds(10));
        world.fabrics[0].worst_delay
    };
    let (kind, unkind) = (worst_delay(Pacing::MANUAL), worst_delay(UNPACED));
    assert!(kind < seconds(4) && unkind >= seconds(10), "{kind:?} against {unkind:?}");
}
