//! Hostnames that are late, false or restless.

use crate::*;

#[test]
fn a_placeholder_is_waited_out_and_never_replaces_a_real_name() {
    let mut world = World::new(1, 7);
    world.add_host("(none)", Settings::default(), Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::Active(0)]);
    world.attach(0);
    world.run(HOUR);
    assert_eq!(verdicts(&mut world), [Verdict::NoHostname]);
    assert!(world.cards[0].writes.is_empty() && world.cards[0].ports[0].queries.is_empty());

    world.set_hostname(0, "node07.cluster");
    world.run(seconds(1));
    world.set_hostname(0, "localhost");
    world.rename(0, "ib0");
    world.run(seconds(1));
    assert_eq!(world.sm_name(0, 0), "node07 ib0");
}

#[test]
fn thirty_changes_in_five_seconds_end_with_the_last_and_trip_no_filter() {
    let mut world = settled(Settings::default());
    for number in 1..=30 {
        world.set_hostname(0, &format!("host{number}"));
        world.run(millis(166));
    }
    world.run(seconds(5));
    assert_eq!(world.sm_name(0, 0), "host30 mlx5_0");
    assert_eq!(world.fabrics[0].ignored_traps, 0);
    assert!(world.cards[0].writes.len() <= 1 + 7);
}

#[test]
fn a_name_that_the_site_comes_to_call_a_placeholder_is_dropped() {
    let mut world = settled(Settings::default());
    world.tell(0, Event::Settings(Settings { placeholders: vec!["NODE07".to_owned()], ..Settings::default() }));
    world.run(seconds(1));
    assert_eq!(verdicts(&mut world), [Verdict::NoHostname]);
}

#[test]
fn a_troublesome_name_is_warned_of_once() {
    let mut world = settled(Settings::default());
    for number in 0..3 {
        world.set_hostname(0, &format!("{}{number}", "h".repeat(60)));
        world.run(seconds(1));
    }
    assert_eq!(log(&world, Level::Warning).len(), 1);
}

#[test]
fn a_fall_back_to_a_placeholder_is_told_once_and_shown_while_it_lasts() {
    let mut world = settled(Settings::default());
    for name in ["localhost", "bogon"] {
        world.set_hostname(0, name);
        world.run(seconds(1));
    }
    assert_eq!(log(&world, Level::Warning).len(), 1);
    assert_eq!(world.hosts[0].engine.snapshot(world.now).lost_hostname.unwrap().full(), "node07");
    world.set_hostname(0, "node07");
    assert_eq!(world.hosts[0].engine.snapshot(world.now).lost_hostname, None);
    assert_eq!(world.cards[0].writes.len(), 1);
}
