//! With `mend = false`, our own names still follow the settings, and no name comes twice.

use super::*;

const NUMBERED: &str = "mend = false\nformat = '%h HCA-%n'";

fn boot_with(file: &str, texts: &[&str]) -> World {
    let mut world = World::new(1, 7);
    world.now = Moment(seconds(5));
    world.add_host("node07", settings(file), Mode::Daemon);
    for (index, text) in texts.iter().enumerate() {
        arrive_with(&mut world, &format!("mlx5_{index}"), text);
    }
    world
}

fn arrive_with(world: &mut World, name: &str, text: &str) {
    let card = world.add_card(0, name, &[Cable::None]);
    world.cards[card].hold(text);
    world.attach(card);
    world.run(seconds(1));
}

#[test]
fn cards_that_swap_device_names_at_a_reload_of_the_driver_get_their_new_names() {
    for (is_reset, has_memory) in [(true, true), (false, true), (true, false), (false, false)] {
        let mut world = boot_with("mend = false", &[FACTORY_NAME; 2]);
        (0..2).for_each(|card| world.detach(card));
        if !has_memory {
            world.restart(0, "node07", settings("mend = false"), Mode::Daemon, Memory::default());
        }
        if is_reset {
            world.cards[1].hold(FACTORY_NAME);
        }
        for (card, name) in [(1, "mlx5_0"), (0, "mlx5_1")] {
            world.rename(card, name);
            world.attach(card);
        }
        assert_eq!(texts(&mut world), ["node07 mlx5_1", "node07 mlx5_0"]);
    }
}

#[test]
fn our_old_name_is_replaced_after_a_reload_of_the_driver_across_a_new_hostname() {
    let mut world = boot_with("mend = false", &[FACTORY_NAME, "node07 storage"]);
    (0..2).for_each(|card| world.detach(card));
    world.set_hostname(0, "node08");
    restart_with(&mut world, "node08", "mend = false");
    (0..2).for_each(|card| world.attach(card));
    assert_eq!(texts(&mut world), ["node08 mlx5_0", "node07 storage"]);
}

#[test]
fn a_restart_takes_a_new_format_as_a_reload_does() {
    for before in ["", "mend = false"] {
        let mut world = boot_with(before, &[FACTORY_NAME]);
        restart_with(&mut world, "node07", NUMBERED);
        assert_eq!(texts(&mut world), ["node07 HCA-1"], "{before}");
    }
}

#[test]
fn the_number_of_a_kept_name_is_given_to_no_other_card() {
    let mut world = boot_with(NUMBERED, &[FACTORY_NAME, "node07 HCA-1", FACTORY_NAME]);
    assert_eq!(numbers(&mut world), [2, 1, 3]);
    assert_eq!(world.cards[1].writes, []);
}

#[test]
fn a_script_that_numbers_the_cards_in_its_own_way_is_never_written_against() {
    let mut world = boot_with(NUMBERED, &[FACTORY_NAME; 3]);
    world.run(seconds(60));
    for (card, number) in [(0, 2), (1, 3), (2, 1)] {
        world.write(card, format!("node07 HCA-{number}"));
        world.run(millis(100));
    }
    assert_eq!(numbers(&mut world), [2, 3, 1]);
    assert!(world.cards.iter().all(|card| card.writes.len() == 1));

    world.write(0, "node07 HCA-1");
    assert_eq!(numbers(&mut world), [1, 3, 2]);
    assert!(renumberings(&world).last().unwrap().contains("mlx5_0"));
}

#[test]
fn a_card_that_comes_late_with_anothers_name_gives_way_and_with_a_guests_name_changes_nothing() {
    let mut world = boot_with(NUMBERED, &[FACTORY_NAME; 2]);
    world.run(seconds(60));
    arrive_with(&mut world, "mlx5_10", "node07 HCA-1");
    arrive_with(&mut world, "mlx5_11", "guest HCA-2");
    world.detach(1);
    world.cards[1].hold(FACTORY_NAME);
    world.attach(1);
    assert_eq!(texts(&mut world), ["node07 HCA-1", "node07 HCA-2", "node07 HCA-3", "guest HCA-2"]);
}
