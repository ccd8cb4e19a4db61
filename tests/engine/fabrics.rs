//! Convincing SMs, whatever the fabric does.

use nodedescd::engine::{Event, Failure, MAX_QUERIES};
use nodedescd::ids::Lid;

use crate::sim::FACTORY_NAME;
use crate::*;

/// The write lands while the port is in Init, so that no trap is raised.
fn race(lid: u32, init_for: Duration) -> World {
    let mut world = host(Settings::default(), Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::Init(0)]);
    world.cards[0].ports[0].lid = Lid(lid);
    world.attach(0);
    world.run(init_for);
    assert_eq!(world.sm_name(0, 0), FACTORY_NAME);
    world.plug(0, 0, Cable::Active(0));
    world
}

#[test]
fn a_small_fabric_is_right_within_two_seconds_of_active() {
    for (lid, init_for) in [(2, millis(30)), (200, millis(30)), (200, seconds(5)), (200, millis(300_001))] {
        let mut world = race(lid, init_for);
        world.run(seconds(2));
        assert_eq!(world.sm_name(0, 0), NAME, "LID {lid}, in Init for {init_for:?}");
        world.run(seconds(60));
        assert_eq!((world.cards[0].ports[0].traps.len(), world.cards[0].ports[0].queries.len()), (1, 2));
        assert_eq!(world.hosts[0].engine.counters().repairs, 1);
    }
}

#[test]
fn a_port_that_firmware_put_right_gets_one_query_and_no_trap() {
    let world = settled(Settings::default());
    assert_eq!((world.cards[0].ports[0].traps.len(), world.cards[0].ports[0].queries.len()), (0, 1));
}

#[test]
fn a_settled_port_sends_and_logs_nothing_until_the_slow_timer() {
    let mut world = settled(Settings::default());
    let (notes, polls) = (world.hosts[0].notes.len(), world.cards[0].inspections);
    world.run(HOUR * 4);
    assert_eq!(world.cards[0].ports[0].queries.len(), 1);
    assert_eq!(world.cards[0].inspections - polls, 4 * 180);

    world.fabrics[0].names.values_mut().for_each(|name| *name = Default::default());
    assert_eq!(world.hosts[0].notes.len(), notes);
    world.run(HOUR * 4);
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn with_both_slow_timers_off_a_settled_daemon_never_wakes() {
    let world = settled(Settings { poll_interval: None, verify_interval: None, ..Settings::default() });
    assert_eq!(world.hosts[0].engine.deadline(), None);
}

#[test]
fn each_port_of_a_card_convinces_its_own_sm() {
    let mut world = host(Settings::default(), Mode::Daemon);
    world.add_card(0, "mlx4_0", &[Cable::Active(0), Cable::Active(1)]);
    world.cards[0].firmware_traps = false;
    world.attach(0);
    world.run(seconds(2));
    assert_eq!([world.sm_name(0, 0), world.sm_name(1, 0)], ["node07 mlx4_0"; 2]);
    assert!(world.cards[0].ports.iter().all(|port| port.traps.len() == 1));
}

#[test]
fn lost_traps_and_queries_are_sent_again_over_five_seconds_apart() {
    let mut world = race(2, seconds(1));
    (world.cards[0].ports[0].lose_traps, world.cards[0].ports[0].lose_queries) = (3, 2);
    world.run(seconds(60));
    assert_eq!(verdicts(&world), [Verdict::Right]);
    let gaps = gaps(&world.cards[0].ports[0].traps);
    assert_eq!(gaps.len(), 3);
    assert!(gaps.is_sorted() && gaps[0] > seconds(5), "{gaps:?}");
}

#[test]
fn an_sm_that_never_listens_gets_ever_fewer_traps() {
    let mut world = race(2, seconds(1));
    world.cards[0].ports[0].lose_traps = u32::MAX;
    world.run(HOUR * 24);
    assert_eq!(verdicts(&world), [Verdict::Stale]);
    assert!(world.cards[0].ports[0].traps.len() < 80);
}

#[test]
fn a_port_without_qp0_is_tried_once_and_then_written_again() {
    let mut world = race(2, seconds(1));
    (world.cards[0].ports[0].has_qp0, world.cards[0].ports[0].lose_traps) = (false, 2);
    world.run(seconds(60));
    assert_eq!(verdicts(&world), [Verdict::Right]);
    assert_eq!((world.cards[0].ports[0].traps.len(), world.cards[0].writes.len()), (1, 1 + 3));
    assert_eq!(log(&world, Level::Info).iter().filter(|line| line.contains("cannot send")).count(), 1);
}

#[test]
fn a_new_master_is_right_within_thirty_seconds() {
    for phase in [0, 1, 19] {
        let mut world = settled(Settings::default());
        world.run(seconds(phase));
        world.fail_over(0);
        world.run(seconds(30));
        assert_eq!(world.sm_name(0, 0), NAME);
    }
}

#[test]
fn a_carrier_change_is_looked_into_at_once() {
    let mut world = settled(Settings { poll_interval: None, ..Settings::default() });
    world.fail_over(0);
    world.run(HOUR);
    assert_eq!(world.sm_name(0, 0), FACTORY_NAME);
    world.tell(0, Event::LinkHint);
    world.run(seconds(1));
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn a_cable_that_moved_between_two_polls_and_kept_its_lids_is_found_by_its_carrier() {
    let mut world = settled(Settings::default());
    world.fabrics[1].names.insert(world.cards[0].identity.guid, Default::default());
    world.plug(0, 0, Cable::Active(1));
    world.tell(0, Event::LinkHint);
    world.run(seconds(10));
    assert_eq!(world.sm_name(1, 0), NAME);
}

#[test]
fn on_a_large_fabric_a_long_queue_is_not_joined_unless_it_is_always_long() {
    let mut world = race(1000, seconds(1));
    world.fabrics[0].probe_cost = millis(600);
    world.run(seconds(60));
    assert!(advice(&world).contains("long queue"), "{}", advice(&world));
    assert_eq!((world.fabrics[0].queries, world.cards[0].ports[0].traps.len()), (0, 0));
    world.run(HOUR);
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn an_sm_that_is_an_hour_late_is_waited_for_even_with_the_slow_poll_off() {
    let mut world = host(Settings { poll_interval: None, ..Settings::default() }, Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::Init(0)]);
    world.attach(0);
    world.run(HOUR);
    assert_eq!(verdicts(&world), [Verdict::Unverified]);
    assert!(world.cards[0].inspections < 1000);
    world.plug(0, 0, Cable::Active(0));
    world.run(seconds(30));
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn an_sa_that_will_not_say_gets_two_blind_notices_and_then_quiet() {
    let causes = [
        (Failure::Ignored, "enhanced trust", 4),
        (Failure::NoRecord, "virtual function", 4),
        (Failure::Busy, "busy", 9),
        (Failure::Silent, "does not answer", 9),
    ];
    for (refusal, cause, most_queries) in causes {
        let mut world = race(2, seconds(1));
        world.fabrics[0].refusal = Some(refusal);
        world.run(HOUR);
        assert_eq!(verdicts(&world), [Verdict::Unverified]);
        assert!(advice(&world).starts_with("cannot verify") && advice(&world).contains(cause), "{}", advice(&world));
        assert_eq!(world.sm_name(0, 0), NAME);
        assert!(world.cards[0].ports[0].queries.len() <= most_queries, "{cause}");
        world.run(HOUR * 48);
        assert_eq!(world.cards[0].ports[0].traps.len(), 2, "{cause}");
        assert_eq!(log(&world, Level::Warning).len(), 1, "{cause}");
    }
}

#[test]
fn silence_after_agreement_is_neither_right_nor_a_reason_to_trap() {
    let mut world = settled(Settings::default());
    world.fabrics[0].refusal = Some(Failure::Silent);
    world.run(HOUR * 12);
    assert_eq!(verdicts(&world), [Verdict::Unverified]);
    assert!(world.cards[0].ports[0].traps.is_empty());
    world.fabrics[0].refusal = None;
    world.run(HOUR * 2);
    assert_eq!(verdicts(&world), [Verdict::Right]);
}

#[test]
fn a_late_umad_is_used_at_once() {
    let mut world = race(2, seconds(1));
    world.fabrics[0].refusal = Some(Failure::NoUmad);
    world.run(HOUR);
    world.fabrics[0].refusal = None;
    world.tell(0, Event::UmadAppeared);
    world.run(seconds(1));
    assert_eq!(verdicts(&world), [Verdict::Right]);
}

#[test]
fn a_host_with_many_ports_has_few_queries_under_way() {
    let mut world = host(Settings::default(), Mode::Repair);
    world.fabrics[0].query_cost = millis(50);
    for number in 0..256 {
        let card = world.add_card(0, &format!("mlx5_{number}"), &[Cable::Active(0)]);
        world.attach(card);
    }
    world.run(seconds(30));
    assert_eq!(verdicts(&world), [Verdict::Right; 256]);
    assert_eq!(world.hosts[0].most_queries_under_way, MAX_QUERIES);
}
