//! `%n`: openibd's numbers at boot, and the same ones ever after.

use crate::*;

const FORMAT: &str = "format = '%h HCA-%n'";

/// The cards arrive a second apart, from `uptime` on.
fn boot(uptime: u64, names: &[&str]) -> World {
    let mut world = World::new(1, 7);
    world.now = Moment(seconds(uptime));
    world.add_host("node07", settings(FORMAT), Duties::DAEMON, Pacing::DAEMON);
    names.iter().for_each(|name| arrive(&mut world, name));
    world
}

fn arrive(world: &mut World, name: &str) {
    let card = world.add_card(0, name, &[Cable::None]);
    world.attach(card);
    world.run(seconds(1));
}

fn restart(world: &mut World, hostname: &str, has_run_directory: bool) {
    let mut memory = Memory::default();
    memory.numbering.is_restart = has_run_directory;
    world.restart(0, hostname, settings(FORMAT), Duties::DAEMON, memory);
}

/// Of every card that there has been, in the order of their coming.
fn numbers(world: &mut World) -> Vec<u32> {
    world.run(seconds(10));
    world.cards.iter().map(|card| card.text.to_string().split_once(" HCA-").unwrap().1.parse().unwrap()).collect()
}

fn four_cards() -> World {
    let mut world = boot(5, &["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]);
    world.run(seconds(120));
    world
}

#[test]
fn a_host_that_boots_or_loads_its_driver_late_ends_with_openibds_numbers() {
    for uptime in [5, 115, 5000] {
        let mut world = boot(uptime, &["mlx5_2", "mlx5_10", "mlx5_0", "mlx5_1"]);
        assert_eq!(numbers(&mut world), [4, 3, 1, 2], "at {uptime} s");
    }
}

#[test]
fn the_texts_of_an_earlier_boot_do_not_count() {
    let mut world = boot(5, &[]);
    for (name, text) in [("mlx5_0", "node07 HCA-2"), ("mlx5_1", "node07 HCA-7")] {
        let card = world.add_card(0, name, &[Cable::None]);
        world.cards[card].hold(text);
        world.attach(card);
    }
    assert_eq!(numbers(&mut world), [1, 2]);
}

#[test]
fn a_card_that_goes_renames_no_other_even_during_the_boot_or_across_a_restart() {
    for (uptime, has_run_directory) in [(10, true), (200, false)] {
        let mut world = boot(5, &["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]);
        world.run(Moment(seconds(uptime)).since(world.now));
        world.detach(1);
        assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
        restart(&mut world, "node07", has_run_directory);
        assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
        assert!(world.cards.iter().all(|card| card.writes.len() == 1));
    }
}

#[test]
fn a_late_card_takes_neither_a_held_number_nor_that_of_one_that_has_gone() {
    let mut world = four_cards();
    world.detach(3);
    world.detach(1);
    arrive(&mut world, "mlx5_10");
    arrive(&mut world, "mlx5_1");
    assert_eq!(numbers(&mut world), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_card_that_came_while_no_daemon_ran_fills_no_gap() {
    let mut world = four_cards();
    world.detach(1);
    world.hosts[0].engine = boot(0, &[]).hosts.remove(0).engine;
    let late = world.add_card(0, "mlx4_0", &[Cable::None]);
    world.attach(late);
    restart(&mut world, "node08", false);
    assert_eq!(numbers(&mut world), [1, 2, 3, 4, 5]);
    assert_eq!(world.cards[2].text.to_string(), "node08 HCA-3");
}

#[test]
fn a_card_keeps_its_number_through_a_firmware_reset_and_a_rename() {
    let mut world = four_cards();
    world.detach(1);
    world.cards[1].hold(sim::FACTORY_NAME);
    world.attach(1);
    world.rename(3, "ibp1s0");
    assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
}

#[test]
fn a_rival_cannot_change_a_cards_number_and_two_cards_never_share_one() {
    let mut world = four_cards();
    world.write(0, "node07 HCA-9");
    assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
    world.cards[3].hold("node07 HCA-1");
    restart(&mut world, "node07", true);
    assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
}

#[test]
fn an_excluded_card_keeps_its_place_in_openibds_order() {
    let mut world = boot(5, &["mlx5_1"]);
    world.tell(0, Event::Settings(settings(&format!("{FORMAT}\n[[device]]\nname = 'mlx5_0'\nexclude = true"))));
    arrive(&mut world, "mlx5_0");
    world.run(seconds(1));
    assert_eq!(world.cards[0].text.to_string(), "node07 HCA-2");
}

#[test]
fn a_card_that_cannot_be_read_at_first_keeps_its_place() {
    let mut world = boot(5000, &[]);
    for name in ["mlx5_0", "mlx5_1", "mlx5_2"] {
        let card = world.add_card(0, name, &[Cable::None]);
        world.cards[card].failing_guid_reads = if card == 1 { 12 } else { 0 };
        world.attach(card);
    }
    world.run(seconds(200));
    assert_eq!(numbers(&mut world), [1, 2, 3]);
}

#[test]
fn what_a_daemon_leaves_behind_keeps_the_numbers_where_the_texts_cannot() {
    let mut world = four_cards();
    world.detach(1);
    let memory = world.hosts[0].engine.memory();
    world.cards[0].hold(sim::FACTORY_NAME);
    world.restart(0, "node07", settings("format = '%h rack7 HCA-%n'"), Duties::DAEMON, memory);
    assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
    assert_eq!(world.cards[2].text.to_string(), "node07 rack7 HCA-3");
}
