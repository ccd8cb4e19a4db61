//! Devices that come, go, hang and fail.

use nodedescd::engine::{Failure, MAX_QUERIES};

use crate::*;

#[test]
fn the_first_write_is_immediate_and_a_burst_of_renames_is_coalesced() {
    let mut world = one_card(Settings::default());
    world.attach(0);
    world.run(millis(2));
    assert_eq!(world.cards[0].text.to_string(), NAME);
    for name in ["a", "b", "ibp59s0"] {
        world.rename(0, name);
        world.run(millis(10));
    }
    world.run(seconds(2));
    assert_eq!(world.sm_name(0, 0), "node07 ibp59s0");
    assert_eq!(world.cards[0].writes.len(), 2);
}

#[test]
fn a_card_that_is_right_already_is_verified_and_not_written() {
    let mut world = one_card(Settings::default());
    world.cards[0].text = nodedescd::text::Text::new(NAME);
    world.attach(0);
    world.run(seconds(1));
    assert_eq!(world.sm_name(0, 0), NAME);
    assert!(world.cards[0].writes.is_empty());
}

#[test]
fn a_device_that_leaves_in_mid_write_is_named_when_it_returns() {
    let mut world = one_card(Settings::default());
    world.cards[0].hang = seconds(1);
    world.attach(0);
    world.run(millis(500));
    world.detach(0);
    world.cards[0].hang = Duration::ZERO;
    world.attach(0);
    world.run(seconds(2));
    assert_eq!(verdicts(&world), [Verdict::Right]);
    assert_eq!(log(&world, Level::Warning), [""; 0]);
}

#[test]
fn hung_cards_delay_no_other() {
    let mut world = host(Settings::default(), Mode::Daemon);
    for number in 0..=MAX_QUERIES {
        let card = world.add_card(0, &format!("mlx5_{number}"), &[Cable::Active(0)]);
        world.cards[card].hang = if number < MAX_QUERIES { seconds(60) } else { Duration::ZERO };
        world.attach(card);
    }
    world.run(seconds(2));
    assert_eq!(verdicts(&world)[MAX_QUERIES], Verdict::Right);
    world.set_hostname(0, "node07");
    assert!(advice(&world).contains("firmware does not answer"), "{}", advice(&world));

    // Now the hung cards' queries fill every place.
    world.run(seconds(121));
    assert_eq!(world.hosts[0].queries_under_way, MAX_QUERIES);
    world.set_hostname(0, "node08");
    world.run(seconds(7));
    assert_eq!(verdicts(&world)[MAX_QUERIES], Verdict::Right);
}

#[test]
fn passing_errors_are_retried_with_back_off_and_reported_once() {
    let mut world = one_card(Settings::default());
    world.cards[0].failing_writes = 6;
    world.attach(0);
    world.run(seconds(30));
    assert_eq!(verdicts(&world), [Verdict::Right]);
    let gaps = gaps(&world.cards[0].writes);
    assert!(gaps.len() == 6 && gaps[5] > gaps[0] * 16, "{gaps:?}");
    assert_eq!(log(&world, Level::Warning), ["cannot write the name: I/O error"]);
}

#[test]
fn a_device_that_never_finishes_arriving_is_reported_once_and_not_at_once() {
    let mut world = one_card(Settings::default());
    world.cards[0].write_failure = Some(Failure::Unsettled);
    world.attach(0);
    world.run(seconds(5));
    assert_eq!(log(&world, Level::Warning).len(), 0);
    world.run(HOUR);
    assert_eq!(log(&world, Level::Warning).len(), 1);
}

#[test]
fn a_device_that_takes_no_name_is_tried_once_and_is_no_failure() {
    for (refusal, verdict) in [(Failure::ReadOnly, Verdict::ReadOnly), (Failure::SubDevice, Verdict::SubDevice)] {
        let mut world = one_card(Settings::default());
        world.cards[0].write_failure = Some(refusal);
        world.attach(0);
        world.run(seconds(1));
        world.set_hostname(0, "node08");
        world.run(HOUR);
        assert_eq!(verdicts(&world), [verdict]);
        assert_eq!((world.cards[0].writes.len(), world.cards[0].ports[0].queries.len()), (1, 0));
        assert_eq!(log(&world, Level::Info).iter().filter(|line| line.starts_with("left alone")).count(), 1);
    }
}

#[test]
fn a_write_that_does_not_stick_is_reported_and_never_called_right() {
    let mut world = one_card(Settings::default());
    world.cards[0].write_failure = Some(Failure::NotStored);
    world.attach(0);
    world.run(HOUR);
    assert_eq!(verdicts(&world), [Verdict::WrongCard]);
    assert_eq!(log(&world, Level::Warning), ["cannot write the name: the card accepts the write and keeps other text"]);
    assert!(world.cards[0].writes.len() < 130 && world.cards[0].ports[0].traps.is_empty());
}

#[test]
fn ports_with_no_sm_are_named_and_not_asked_about() {
    let mut world = host(Settings::default(), Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::None, Cable::Ethernet]);
    world.attach(0);
    world.run(HOUR);
    assert_eq!(world.cards[0].text.to_string(), NAME);
    assert_eq!(verdicts(&world), [Verdict::Down, Verdict::Ethernet]);
    assert!(world.cards[0].inspections < 250);
}
