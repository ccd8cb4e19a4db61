//! Making an SM read the card again, where a trap alone will not do.

use crate::fabrics::race;
use crate::sim::FACTORY_NAME;
use crate::*;

#[test]
fn firmware_that_has_lost_the_text_gets_it_again_after_one_trap() {
    let mut world = settled(Settings::default());
    world.cards[0].firmware = Text::new(FACTORY_NAME);
    world.fail_over(0);
    world.change_carriers(0);
    world.run(seconds(2));
    assert_eq!((verdicts(&mut world), world.sm_name(0, 0)), (vec![Verdict::Right], NAME.to_owned()));
    assert_eq!(world.cards[0].ports[0].traps.len(), 1);
}

#[test]
fn a_card_whose_writes_cost_a_sweep_gets_four_traps_first() {
    let mut world = race(2, seconds(1));
    world.cards[0].driver = Driver::Qib;
    world.detach(0);
    world.attach(0);
    world.cards[0].ports[0].lose_traps = 3;
    world.run(seconds(60));
    assert_eq!((verdicts(&mut world), world.cards[0].writes.len()), (vec![Verdict::Right], 1));
}

/// No QP0, and firmware that traps only when its text changes.
fn multi_plane(lost_traps: u32) -> World {
    let mut world = one_card(Settings::default());
    world.cards[0].traps = Traps::OnChange;
    (world.cards[0].ports[0].has_qp0, world.cards[0].ports[0].lose_traps) = (false, lost_traps);
    world
}

#[test]
fn with_no_qp0_a_variant_of_the_name_makes_firmware_trap() {
    let mut world = multi_plane(1);
    world.attach(0);
    world.run(seconds(10));
    assert_eq!((verdicts(&mut world), world.sm_name(0, 0)), (vec![Verdict::Right], NAME.to_owned()));
    // The name, the same again, and then the variant and the name.
    assert_eq!((world.cards[0].writes.len(), world.cards[0].firmware.to_string()), (4, NAME.to_owned()));
    assert_eq!(world.hosts[0].engine.snapshot(world.now).counters.overwrites, 0);
}

#[test]
fn with_no_qp0_the_advice_names_no_trap_and_the_writes_trip_no_filter() {
    let mut world = multi_plane(u32::MAX);
    world.attach(0);
    world.run(HOUR);
    assert!(advice(&mut world).starts_with("the port cannot send traps"), "{}", advice(&mut world));
    assert!(world.cards[0].writes.chunk_by(|a, b| b.since(*a) <= seconds(5)).all(|run| run.len() <= 2));
}

#[test]
fn an_smi_sub_device_sends_its_cards_trap() {
    let mut world = multi_plane(1);
    let smi = world.add_smi_device(0, "smi0");
    world.attach(0);
    world.attach(smi);
    world.run(seconds(2));
    assert_eq!((world.sm_name(0, 0), world.cards[0].writes.len()), (NAME.to_owned(), 1));
}
