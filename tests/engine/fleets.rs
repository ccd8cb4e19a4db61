//! Pacing, at sizes that are quick to simulate. `benches/fleet` goes on to a full subnet.

use std::ops::Range;

use nodedescd::engine::Reason;

use crate::sim::fleet::{Fleet, Others, UNPACED, Upset};
use crate::*;

/// Its first probes come as thickly as a full subnet's, to an SA that is as slow as a full subnet's.
fn crowd() -> Fleet {
    Fleet { lids: (20_000..20_800).map(Lid).collect(), ..Fleet::new(0, millis(4)) }
}

fn lone_host(lid: u32, latency: Range<u64>, seed: u64) -> Fleet {
    let latency = millis(latency.start)..millis(latency.end);
    Fleet { lids: vec![Lid(lid)], latency, seed, ..Fleet::new(0, Duration::from_micros(1500)) }
}

#[test]
fn a_lone_host_is_right_in_seconds_at_any_lid() {
    let cases = [
        (2000, 0..0, 2),
        (20_000, 0..0, 5),
        (48_000, 0..0, 10),
        (20_000, 20..20, 15),
        (20_000, 5..50, 15),
        (20_000, 300..300, 90),
        (300, 5..50, 7),
        (200, 5..50, 2),
        (30, 120..120, 1),
    ];
    for (lid, latency, limit) in cases {
        for seed in 0..20 {
            let recovery = lone_host(lid, latency.clone(), seed).recover_from(Upset::Reboot);
            assert!(recovery.time_to(1.0).unwrap() <= seconds(limit), "LID {lid}, {latency:?} ms, seed {seed}");
            assert!(recovery.samples.len() as u64 <= limit + 25, "LID {lid}, {latency:?} ms, seed {seed}");
            assert_eq!((recovery.queries_per_port, recovery.traps_per_port), (2.0, 1.0));
        }
    }
}

#[test]
fn an_sa_that_is_never_prompt_keeps_no_port_beyond_a_turn_by_lid() {
    for lid in [257, 300, 500, 700, 1000] {
        // Four probes, at least half a second apart, and the port's poll.
        let turn = (millis(12) * (lid - 256)).max(millis(1500)) + millis(500);
        for (latency, seed) in [10, 50].into_iter().flat_map(|latency| (0..10).map(move |seed| (latency, seed))) {
            let mut world = lone_host(lid, latency..latency, seed).just_after(Upset::Reboot);
            world.run(turn + millis(latency) * 5);
            assert_eq!(world.cards[0].ports[0].traps.len(), 1, "LID {lid}, {latency} ms, seed {seed}");
        }
    }
}

#[test]
fn an_sa_that_is_never_prompt_or_steady_is_asked_in_the_end() {
    let recovery = lone_host(20_000, 10..2400, 1).recover_from(Upset::Reboot);
    assert!(recovery.time_to(1.0).unwrap() <= HOUR / 2);
}

#[test]
fn other_peoples_queries_do_not_shut_a_host_out() {
    for seed in 0..20 {
        let others = Some(Others { share: 0.8, burst: millis(5) });
        let mut world = Fleet { others, ..lone_host(20_000, 0..0, seed) }.just_after(Upset::Reboot);
        world.run(seconds(60));
        assert_eq!(verdicts(&mut world), [Verdict::Right], "seed {seed}");
    }
}

#[test]
fn a_wait_of_over_a_few_seconds_is_logged_and_shown() {
    let waits = |world: &World| log(world, Level::Info).iter().filter(|line| line.contains("waiting to ask")).count();
    for (lid, latency, lines) in [(2000, 0..0, 0), (48_000, 0..0, 1), (2000, 300..300, 1), (20_000, 20..20, 2)] {
        let mut world = lone_host(lid, latency.clone(), 1).just_after(Upset::Reboot);
        world.run(seconds(5));
        let reason = world.rows(0).remove(0).reason;
        let is_shown = matches!(reason, Some(Reason::WaitsToAsk(_) | Reason::Sa(SaError::LongQueue(_))));
        assert_eq!(is_shown, lines > 0, "LID {lid}, {latency:?} ms: {reason:?}");
        world.run(seconds(120));
        assert_eq!(waits(&world), lines, "LID {lid}, {latency:?} ms");
    }
}

#[test]
fn a_crowd_recovers_and_keeps_the_sa_responsive() {
    for (upset, cards_per_host) in [(Upset::MassBoot, 1), (Upset::MassBoot, 8), (Upset::Failover, 1)] {
        let recovery = Fleet { cards_per_host, ..crowd() }.recover_from(upset);
        let figures = (recovery.time_to(0.99), recovery.worst_delay(), recovery.probes_per_port);
        assert!(recovery.time_to(0.99).unwrap() <= seconds(40), "{upset:?}: {figures:?}");
        assert!(recovery.time_to(1.0).unwrap() <= seconds(70), "{upset:?}: {figures:?}");
        assert!(recovery.worst_delay() <= millis(250) && recovery.probes_per_port <= 4.0, "{upset:?}: {figures:?}");
        assert!(recovery.queries_per_port <= 3.0 && recovery.dropped_queries == 0, "{upset:?}: {figures:?}");
    }
}

#[test]
fn it_is_the_probes_that_keep_the_queue_short() {
    let unprobed = Fleet { pacing: Pacing { unprobed_lids: u32::MAX, ..Pacing::DAEMON }, ..crowd() };
    assert!(unprobed.recover_from(Upset::HealthyBoot).worst_delay() > seconds(2));
}

#[test]
fn a_healthy_boot_costs_a_query_for_each_port_and_no_trap() {
    // The low LIDs of a large fabric, too, must hold back.
    let recovery = Fleet::new(800, millis(6)).recover_from(Upset::HealthyBoot);
    assert_eq!((recovery.queries_per_port, recovery.traps_per_port), (1.0, 0.0));
    assert!(recovery.sm_work <= millis(7) * 800, "{:?}", recovery.sm_work);
    assert!(recovery.worst_delay() <= millis(300), "{:?}", recovery.worst_delay());
}

#[test]
fn a_crowd_whose_traps_all_vanish_keeps_the_sa_responsive() {
    let fleet = Fleet { lids: crowd().lids[..300].to_vec(), query_cost: millis(20), ..crowd() };
    let mut world = fleet.just_after(Upset::Reboot);
    world.run(seconds(5));
    (world.fabrics[0].trap_loss, world.fabrics[0].worst_delay) = (1.0, Duration::ZERO);
    world.run(seconds(90));
    assert!(world.fabrics[0].worst_delay <= millis(750), "{:?}", world.fabrics[0].worst_delay);
}

#[test]
fn the_unluckiest_port_of_a_large_fabric_gets_ten_tries_in_quick_succession() {
    let mut world = lone_host(2, 0..0, 1).just_after(Upset::Reboot);
    world.cards[0].ports[0].lose_traps = 9;
    world.run(seconds(42));
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
}

#[test]
fn only_a_timely_answer_saves_the_next_probe() {
    for (query_cost, probes) in [(millis(100), 1.0), (millis(300), 2.0)] {
        let fleet =
            Fleet { query_cost, pacing: Pacing { round_trips: 0, ..Pacing::DAEMON }, ..lone_host(1000, 0..0, 1) };
        let recovery = fleet.recover_from(Upset::Reboot);
        assert_eq!((recovery.queries_per_port, recovery.probes_per_port), (2.0, probes), "{query_cost:?}");
    }
}

#[test]
fn the_slow_timer_follows_the_lid() {
    for (lid, minutes) in [(2, 8..15), (825, 8..15), (9000, 90..151), (48_000, 270..451)] {
        let mut world = lone_host(lid, 0..0, 1).settled();
        world.run(HOUR * 24);
        let gaps = gaps(&world.cards[0].ports[0].queries);
        let is_in_range = |gap: &Duration| minutes.contains(&(gap.as_secs() / 60));
        assert!(gaps.len() as u64 >= 24 * 60 / minutes.end && gaps.iter().all(is_in_range), "LID {lid}: {gaps:?}");
    }
}

#[test]
fn twenty_thousand_settled_ports_take_under_a_hundredth_of_an_sm_core() {
    const SAMPLING: u32 = 200;
    let lids = (SAMPLING / 2..20_000).step_by(SAMPLING as usize).map(Lid).collect();
    let load =
        Fleet { lids, ..Fleet::new(0, Duration::from_micros(1433)) }.settled_load(HOUR * 24) * f64::from(SAMPLING);
    assert!(load < 0.01, "{load}");
}

/// As under pdsh with a wide fan-out: a thousand hosts a second, four times what the SA can answer.
#[test]
fn status_on_a_whole_cluster_backs_off_from_a_long_queue() {
    let worst_delay = |mode| {
        let mut world = World::new(1, 1);
        world.fabrics[0].query_cost = millis(4);
        for number in 0..4000 {
            let host = world.add_host(&format!("node{number}"), Settings::default(), mode);
            world.hosts[host].engine.set_daemon_pacing(UNPACED);
            let card = world.add_card(host, "mlx5_0", &[Cable::Active(0)]);
            world.cards[card].hold(&format!("node{number} mlx5_0"));
            world.fabrics[0].names.insert(world.cards[card].guid, world.cards[card].text.clone());
            world.attach(card);
            world.run(millis(1));
        }
        world.run(seconds(10));
        world.fabrics[0].worst_delay
    };
    let (kind, unkind) = (worst_delay(Mode::Status), worst_delay(Mode::Daemon));
    assert!(kind < seconds(4) && unkind >= seconds(10), "{kind:?} against {unkind:?}");
}
