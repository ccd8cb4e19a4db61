//! `status` and `--once`: they come to an end, and only one of them changes anything.

use crate::*;

/// The card is right and its SM is not, far into a large fabric.
fn stale(mode: Mode) -> World {
    let mut world = host(Settings::default(), mode);
    world.add_card(0, "mlx5_0", &[Cable::Active(0)]);
    world.cards[0].hold(NAME);
    world.cards[0].ports[0].lid = Lid(40_000);
    world.attach(0);
    world
}

#[test]
fn status_asks_once_at_once_and_changes_nothing() {
    for (card, verdict) in [(NAME, Verdict::Stale), ("other", Verdict::WrongCard)] {
        let mut world = stale(Mode::Status);
        world.cards[0].hold(card);
        world.detach(0);
        world.attach(0);
        world.run(millis(10));
        assert!(is_concluded(&world));
        assert_eq!(verdicts(&mut world), [verdict]);
        world.run(HOUR);
        let port = &world.cards[0].ports[0];
        assert_eq!((world.cards[0].writes.len(), port.traps.len(), port.queries.len()), (0, 0, 1));
    }
}

#[test]
fn status_gives_up_on_an_sa_that_drops_two_queries() {
    let mut world = stale(Mode::Status);
    world.fabrics[0].refusal = Some(SaError::Ignored);
    world.run(seconds(6));
    assert!(is_concluded(&world));
    assert_eq!((verdicts(&mut world), world.cards[0].ports[0].queries.len()), (vec![Verdict::Unverified], 2));
}

#[test]
fn once_concludes_only_when_the_sa_has_confirmed() {
    let mut world = stale(Mode::Once);
    world.run(millis(100));
    assert_eq!(world.sm_name(0, 0), NAME);
    assert!(!is_concluded(&world));
    world.run(seconds(1));
    assert!(is_concluded(&world));
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
}

#[test]
fn once_waits_for_a_port_in_init_and_status_does_not() {
    for (mode, concluded) in [(Mode::Once, false), (Mode::Status, true)] {
        let mut world = stale(mode);
        world.plug(0, 0, Cable::Init(0));
        world.run(seconds(5));
        assert_eq!((is_concluded(&world), verdicts(&mut world)), (concluded, vec![Verdict::Unverified]));
    }
}

#[test]
fn status_wants_what_the_daemon_wants() {
    let mut world = settled(settings("mend = false"));
    world.cards[0].write_error = Some(WriteError::Failed("I/O error".to_owned()));
    world.set_hostname(0, "node08");
    world.run(seconds(1));
    let memory = world.hosts[0].engine.memory();
    world.restart(0, "localhost", settings("mend = false"), Mode::Status, memory);
    world.run(seconds(1));
    assert_eq!(world.rows(0)[0].wanted, Some(Text::new("node08 mlx5_0")));
    assert_eq!(verdicts(&mut world), [Verdict::WrongCard]);
}

/// By a command of its own, or by the daemon.
fn repair(world: &mut World, by_daemon: bool) {
    if by_daemon {
        world.tell(0, Event::RepairBegan);
    } else {
        world.restart(0, "node07", Settings::default(), Mode::Once, Memory::default());
    }
    assert!(!is_concluded(world));
    world.run(seconds(2));
    assert_eq!((verdicts(world), is_concluded(world)), (vec![Verdict::Right], true));
}

#[test]
fn a_repair_leaves_the_name_in_firmware_unless_the_driver_keeps_none_there() {
    for by_daemon in [false, true] {
        for (driver, firmware) in [(Driver::Other, NAME), (Driver::Qib, "lost"), (Driver::Hfi1, "lost")] {
            let mut world = one_card(Settings::default());
            world.cards[0].driver = driver;
            world.attach(0);
            world.run(seconds(60));
            world.cards[0].firmware = Text::new("lost");
            repair(&mut world, by_daemon);
            assert_eq!(world.cards[0].firmware, Text::new(firmware), "{driver:?}");
        }
    }
}

#[test]
fn a_repair_knows_that_the_sm_was_stale_even_where_its_own_write_cures_that() {
    for by_daemon in [false, true] {
        let mut world = settled(Settings::default());
        world.fabrics[0].names.values_mut().for_each(|name| *name = Text::default());
        repair(&mut world, by_daemon);
        let actions = world.rows(0)[0].actions;
        assert_eq!((actions.repairs, actions.rewrites, actions.traps), (1, 1, 0));
    }
}

#[test]
fn after_a_repair_the_daemon_goes_back_to_its_slow_timer() {
    let mut world = settled(Settings::default());
    repair(&mut world, true);
    world.tell(0, Event::RepairEnded);
    world.fabrics[0].names.values_mut().for_each(|name| *name = Text::default());
    world.run(HOUR / 4);
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn a_repair_that_cannot_write_the_card_does_not_call_it_right() {
    let mut world = settled(Settings::default());
    world.cards[0].failing_writes = 5;
    world.tell(0, Event::RepairBegan);
    world.run(seconds(1));
    assert_eq!((verdicts(&mut world), is_concluded(&world)), (vec![Verdict::Unverified], false));
    world.run(seconds(20));
    assert_eq!((verdicts(&mut world), is_concluded(&world)), (vec![Verdict::Right], true));
}
