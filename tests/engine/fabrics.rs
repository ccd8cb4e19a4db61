//! Convincing SMs, whatever the fabric does.

use crate::sim::FACTORY_NAME;
use crate::*;

/// The write lands while the port is in Init, so that no trap is raised.
pub fn race(lid: u32, init_for: Duration) -> World {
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
        assert_eq!(world.hosts[0].engine.snapshot(world.now).counters.repairs, 1);
    }
}

#[test]
fn a_port_that_firmware_put_right_gets_one_query_and_no_trap() {
    let world = settled(Settings::default());
    assert_eq!((world.cards[0].ports[0].traps.len(), world.cards[0].ports[0].queries.len()), (0, 1));
}

#[test]
fn a_settled_port_sends_and_logs_nothing_until_the_slow_timer() {
    let mut world = settled(settings("verify_seconds = 21600"));
    let (lines, polls) = (world.hosts[0].log.len(), world.cards[0].port_reads);
    world.run(HOUR * 4);
    assert_eq!(world.cards[0].ports[0].queries.len(), 1);
    assert_eq!(world.cards[0].port_reads - polls, 4 * 180);

    world.fabrics[0].names.values_mut().for_each(|name| *name = Default::default());
    assert_eq!(world.hosts[0].log.len(), lines);
    world.run(HOUR * 4);
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn with_both_slow_timers_off_a_settled_daemon_never_wakes() {
    let world = settled(Settings { poll_interval: None, verify: Verify::Never, ..Settings::default() });
    assert_eq!(world.hosts[0].engine.deadline(), None);
}

#[test]
fn each_port_of_a_card_convinces_its_own_sm() {
    let mut world = host(Settings::default(), Mode::Daemon);
    world.add_card(0, "mlx4_0", &[Cable::Active(0), Cable::Active(1)]);
    world.cards[0].traps = Traps::Never;
    world.attach(0);
    world.run(seconds(2));
    assert_eq!([world.sm_name(0, 0), world.sm_name(1, 0)], ["node07 mlx4_0"; 2]);
    assert!(world.cards[0].ports.iter().all(|port| port.traps.len() == 1));
}

#[test]
fn lost_traps_and_queries_are_sent_again_over_five_seconds_apart() {
    let mut world = race(2, seconds(1));
    (world.cards[0].ports[0].lose_traps, world.cards[0].ports[0].lose_queries) = (3, 2);
    world.cards[0].traps = Traps::Never;
    world.run(seconds(60));
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
    let gaps = gaps(&world.cards[0].ports[0].traps);
    assert_eq!(gaps.len(), 3);
    assert!(gaps.is_sorted() && gaps[0] > seconds(5), "{gaps:?}");
}

#[test]
fn an_sm_that_never_listens_gets_ever_fewer_traps() {
    let mut world = race(2, seconds(1));
    world.cards[0].ports[0].lose_traps = u32::MAX;
    world.run(HOUR * 24);
    assert_eq!(verdicts(&mut world), [Verdict::Stale]);
    assert!(world.cards[0].ports[0].traps.len() < 80);
}

#[test]
fn a_port_that_is_still_stale_after_a_minute_is_warned_of_once() {
    let mut world = race(2, seconds(1));
    world.cards[0].ports[0].lose_traps = u32::MAX;
    world.run(seconds(59));
    assert_eq!(log(&world, Level::Warning), [""; 0]);
    for time in [seconds(15), HOUR * 24] {
        world.run(time);
        let warnings = log(&world, Level::Warning);
        assert!(warnings.len() == 1 && warnings[0].contains(FACTORY_NAME), "{warnings:?}");
    }
}

#[test]
fn a_port_without_qp0_is_tried_once_and_then_written_again() {
    let mut world = race(2, seconds(1));
    (world.cards[0].ports[0].has_qp0, world.cards[0].ports[0].lose_traps) = (false, 2);
    world.run(seconds(60));
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
    assert_eq!((world.cards[0].ports[0].traps.len(), world.cards[0].writes.len()), (1, 1 + 1 + 2));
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
    world.run(seconds(300));
    assert_eq!(world.sm_name(0, 0), FACTORY_NAME);
    world.change_carriers(0);
    world.run(seconds(1));
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn a_cable_that_moved_between_two_polls_and_kept_its_lids_is_found_by_its_carrier() {
    let mut world = settled(Settings::default());
    world.fabrics[1].names.insert(world.cards[0].guid, Default::default());
    world.plug(0, 0, Cable::Active(1));
    world.change_carriers(0);
    world.run(seconds(10));
    assert_eq!(world.sm_name(1, 0), NAME);
}

#[test]
fn on_a_large_fabric_a_long_queue_is_not_joined_unless_it_is_always_long() {
    let mut world = race(1000, seconds(1));
    world.fabrics[0].probe_cost = millis(600);
    world.run(seconds(10));
    assert!(advice(&mut world).contains("long queue"), "{}", advice(&mut world));
    assert_eq!((world.fabrics[0].queries, world.cards[0].ports[0].traps.len()), (0, 0));
    world.run(seconds(120));
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn an_sm_that_is_an_hour_late_is_waited_for_even_with_the_slow_poll_off() {
    let mut world = host(Settings { poll_interval: None, ..Settings::default() }, Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::Init(0)]);
    world.attach(0);
    world.run(HOUR);
    assert_eq!(verdicts(&mut world), [Verdict::Unverified]);
    assert!(world.cards[0].port_reads < 1000);
    world.plug(0, 0, Cable::Active(0));
    world.run(seconds(30));
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn an_sa_that_will_not_say_gets_two_blind_notices_and_then_quiet() {
    let causes = [
        (SaError::Ignored, "enhanced trust", 4),
        (SaError::NoRecord, "no record", 2 * 4),
        (SaError::Busy, "busy", 9),
        (SaError::Silent, "does not answer", 9),
        (SaError::NoSm(Lid(1)), "no SM is running at LID 1", 9),
    ];
    for (refusal, cause, most_queries) in causes {
        let mut world = race(2, seconds(1));
        world.tell(0, Event::Settings(settings("verify_seconds = 21600")));
        world.fabrics[0].refusal = Some(refusal);
        world.run(HOUR);
        assert_eq!(verdicts(&mut world), [Verdict::Unverified]);
        assert!(
            advice(&mut world).starts_with("cannot verify") && advice(&mut world).contains(cause),
            "{}",
            advice(&mut world)
        );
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
    world.fabrics[0].refusal = Some(SaError::Silent);
    world.run(HOUR * 12);
    assert_eq!(verdicts(&mut world), [Verdict::Unverified]);
    assert!(world.cards[0].ports[0].traps.is_empty());
    world.fabrics[0].refusal = None;
    world.run(HOUR * 2);
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
}

#[test]
fn a_late_umad_is_used_at_once() {
    let mut world = race(2, seconds(1));
    world.fabrics[0].refusal = Some(PortError::NoUmad.into());
    world.run(HOUR);
    world.fabrics[0].refusal = None;
    world.tell(0, Event::Registered);
    world.run(seconds(1));
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
}

#[test]
fn a_host_with_many_ports_has_few_queries_under_way() {
    let mut world = host(Settings::default(), Mode::Once);
    world.fabrics[0].query_cost = millis(50);
    for number in 0..256 {
        let card = world.add_card(0, &format!("mlx5_{number}"), &[Cable::Active(0)]);
        world.attach(card);
    }
    world.run(seconds(30));
    assert_eq!(verdicts(&mut world), [Verdict::Right; 256]);
    assert_eq!(world.hosts[0].most_queries_under_way, MAX_QUERIES);
}

#[test]
fn a_silent_fabric_costs_another_fabrics_port_only_a_moment() {
    for (mode, verdict) in
        [(Mode::Status, Verdict::Stale), (Mode::Once, Verdict::Right), (Mode::Daemon, Verdict::Right)]
    {
        for silent_ports in [8, 24, 160] {
            let mut world = host(Settings::default(), mode);
            world.fabrics[0].refusal = Some(SaError::Silent);
            for number in 0..=silent_ports {
                let card =
                    world.add_card(0, &format!("mlx5_{number}"), &[Cable::Active(usize::from(number == silent_ports))]);
                world.cards[card].hold(&format!("node07 mlx5_{number}"));
                world.attach(card);
            }
            world.run(seconds(2));
            assert_eq!(verdicts(&mut world)[silent_ports], verdict, "{mode:?} beside {silent_ports}");
            let queries: usize = world.cards[..silent_ports].iter().map(|card| card.ports[0].queries.len()).sum();
            assert_eq!(queries, MAX_QUERIES, "the rest only probe");
        }
    }
}

#[test]
fn a_small_fabric_is_looked_at_again_within_a_quarter_of_an_hour() {
    let mut world = settled(Settings::default());
    world.run(HOUR * 24);
    let gaps = gaps(&world.cards[0].ports[0].queries);
    assert!(gaps.len() > 90 && gaps.iter().all(|&gap| gap <= seconds(900)), "{gaps:?}");
}

#[test]
fn a_long_wait_is_logged_and_shown() {
    let mut world = race(40_000, seconds(1));
    world.run(seconds(1));
    assert!(advice(&mut world).contains("waiting to ask the SA, in "), "{}", advice(&mut world));
    assert_eq!(log(&world, Level::Info).iter().filter(|line| line.starts_with("waiting to ask")).count(), 1);
}
