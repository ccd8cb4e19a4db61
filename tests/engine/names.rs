//! Names that hold still. `%n` gives openibd's numbers at boot, and the same ones ever after.

mod mend_off;
mod property;

use nodedescd::naming::NameWarning;

use crate::sim::FACTORY_NAME;
use crate::*;

const FORMAT: &str = "format = '%h HCA-%n'";

/// The cards arrive a second apart, from `uptime` on.
fn boot(uptime: u64, names: &[&str]) -> World {
    let mut world = World::new(1, 7);
    world.now = Moment(seconds(uptime));
    world.add_host("node07", settings(FORMAT), Mode::Daemon);
    names.iter().for_each(|name| arrive(&mut world, name));
    world
}

fn arrive(world: &mut World, name: &str) {
    let card = world.add_card(0, name, &[Cable::None]);
    world.attach(card);
    world.run(seconds(1));
}

fn arrive_virtual(world: &mut World, name: &str) -> usize {
    let function = world.add_card(0, name, &[Cable::None]);
    world.cards[function].is_virtual = true;
    world.attach(function);
    world.run(seconds(1));
    function
}

/// It has its card's GUID and PCI address.
fn add_smi_device(world: &mut World, card: usize, name: &str) -> usize {
    let smi = world.add_smi_device(card, name);
    world.cards[smi].guid = world.cards[card].guid;
    world.cards[smi].identity.pci_address = world.cards[card].identity.pci_address.clone();
    smi
}

/// By way of JSON, as under `/run`.
fn left_memory(world: &World) -> Memory {
    let memory = Memory { host: None, ..world.hosts[0].engine.memory() };
    serde_json::from_slice(&serde_json::to_vec(&memory).unwrap()).unwrap()
}

fn restart_with(world: &mut World, hostname: &str, file: &str) {
    world.restart(0, hostname, settings(file), Mode::Daemon, left_memory(world));
}

fn restart(world: &mut World, hostname: &str, has_run_directory: bool) {
    let memory = if has_run_directory { left_memory(world) } else { Memory::default() };
    world.restart(0, hostname, settings(FORMAT), Mode::Daemon, memory);
}

fn in_openibds_order(world: &World) -> Vec<usize> {
    let mut cards: Vec<usize> = (0..world.cards.len()).filter(|&card| world.cards[card].is_attached).collect();
    cards.sort_by_key(|&card| &world.cards[card].identity.name);
    cards
}

/// Gives what it wrote to each card.
fn run_openibd(world: &mut World, hostname: &str) -> Vec<(usize, Text)> {
    let mut written = Vec::new();
    for (card, number) in in_openibds_order(world).into_iter().zip(1..) {
        let text = Text::new(format!("{hostname} HCA-{number}"));
        world.write(card, text.as_bytes());
        world.run(millis(20));
        written.push((card, text));
    }
    written
}

/// Of every card that there has been, in the order of their coming.
fn texts(world: &mut World) -> Vec<String> {
    world.run(seconds(10));
    world.cards.iter().filter(|card| card.smi_of.is_none()).map(|card| card.text.to_string()).collect()
}

fn numbers(world: &mut World) -> Vec<u32> {
    texts(world).iter().map(|text| text.split_once(" HCA-").unwrap().1.parse().unwrap()).collect()
}

fn renumberings(world: &World) -> Vec<String> {
    log(world, Level::Info).into_iter().filter(|line| line.contains("%n")).collect()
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
    world.cards[1].hold(FACTORY_NAME);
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
    world.cards[0].hold(FACTORY_NAME);
    world.restart(0, "node07", settings("format = '%h rack7 HCA-%n'"), Mode::Daemon, memory);
    assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
    assert_eq!(world.cards[2].text.to_string(), "node07 rack7 HCA-3");
}

#[test]
fn the_numbering_closes_once_no_card_has_come_for_twenty_seconds() {
    for (quiet, expected) in [(18, [1, 2, 4, 3]), (20, [1, 2, 3, 4])] {
        let mut world = boot(5, &["mlx5_0"]);
        for name in ["mlx5_1", "mlx5_2"] {
            world.run(seconds(15));
            arrive(&mut world, name);
        }
        world.run(seconds(quiet));
        arrive(&mut world, "mlx5_10");
        assert_eq!(numbers(&mut world), expected);
        let causes = renumberings(&world);
        assert_eq!(causes.len(), usize::from(quiet < 20));
        assert!(causes.iter().all(|line| line.contains("mlx5_10 came")), "{causes:?}");
    }
}

#[test]
fn a_virtual_function_that_comes_and_goes_leaves_the_numbers_as_they_were() {
    for uptime in [10, 64] {
        let mut world = boot(5, &["mlx5_0", "mlx5_1", "mlx5_2"]);
        world.run(Moment(seconds(uptime)).since(world.now));
        let function = arrive_virtual(&mut world, "mlx5_10");
        world.detach(function);
        assert_eq!(numbers(&mut world)[..3], [1, 2, 3], "at {uptime} s");
    }
}

#[test]
fn virtual_functions_do_not_hold_the_numbering_open() {
    let mut world = boot(5, &["mlx5_0", "mlx5_2"]);
    for name in ["mlx5_3", "mlx5_10"] {
        world.run(seconds(15));
        arrive_virtual(&mut world, name);
    }
    assert_eq!(numbers(&mut world), [1, 2, 3, 4]);
}

#[test]
fn an_ethernet_device_that_is_far_ahead_does_not_close_the_numbering() {
    let mut world = boot(5, &[]);
    let card = world.add_card(0, "rocep1s0", &[Cable::Ethernet]);
    world.attach(card);
    world.run(seconds(200));
    ["mlx5_1", "mlx5_0"].into_iter().for_each(|name| arrive(&mut world, name));
    assert_eq!(numbers(&mut world), [3, 2, 1]);
}

#[test]
fn openibds_numbers_stand_even_where_they_were_ours_already() {
    let mut world = boot(5, &["mlx5_0", "mlx5_2"]);
    run_openibd(&mut world, "node07");
    arrive_virtual(&mut world, "mlx5_10");
    assert_eq!(numbers(&mut world), [1, 2, 3]);
}

#[test]
fn openibds_numbers_take_the_place_of_ours_and_are_never_written_against() {
    let mut world = four_cards();
    arrive(&mut world, "mlx5_10");
    assert_eq!(numbers(&mut world), [1, 2, 3, 4, 5]);
    run_openibd(&mut world, "node07");
    assert_eq!(numbers(&mut world), [1, 2, 4, 5, 3]);
    assert!(matches!(&renumberings(&world)[..], [line] if line.contains("openibd")));
    assert_eq!((world.cards[4].writes.len(), world.hosts[0].engine.snapshot(world.now).counters.overwrites), (1, 0));
}

#[test]
fn openibds_numbers_stand_though_no_daemon_saw_them_written() {
    let mut world = four_cards();
    world.detach(1);
    world.run(seconds(1));
    [(2, "node07 HCA-2"), (3, "node07 HCA-3")].into_iter().for_each(|(card, text)| world.cards[card].hold(text));
    restart(&mut world, "node07", true);
    assert_eq!(numbers(&mut world)[2..], [2, 3]);

    // The first daemon of the boot starts after openibd, and after a device that openibd did not see.
    let mut world = boot(70, &[]);
    for (name, text) in [("mlx5_0", "node07 HCA-1"), ("mlx5_2", "node07 HCA-2"), ("mlx5_10", FACTORY_NAME)] {
        let card = world.add_card(0, name, &[Cable::None]);
        world.cards[card].hold(text);
        world.attach(card);
    }
    assert_eq!(numbers(&mut world), [1, 2, 3]);
}

#[test]
fn openibds_numbers_come_back_with_a_format_that_is_set_too_late() {
    let mut world = boot(5, &[]);
    restart_with(&mut world, "node07", "");
    ["mlx5_0", "mlx5_2"].into_iter().for_each(|name| arrive(&mut world, name));
    run_openibd(&mut world, "node07");
    arrive_virtual(&mut world, "mlx5_10");
    assert_eq!(texts(&mut world)[1], "node07 mlx5_2");
    world.tell(0, Event::Settings(settings(FORMAT)));
    assert_eq!(numbers(&mut world), [1, 2, 3]);
}

#[test]
fn a_device_that_arrives_with_the_number_of_a_card_that_is_away_is_not_taken_for_openibds_work() {
    let mut world = four_cards();
    world.detach(3);
    let late = world.add_card(0, "mlx5_3", &[Cable::None]);
    world.cards[late].hold("node07 HCA-4");
    world.attach(late);
    world.run(seconds(1));
    world.rename(3, "mlx5_4");
    world.attach(3);
    assert_eq!(numbers(&mut world), [1, 2, 3, 4, 5]);
}

#[test]
fn a_text_that_is_read_late_is_not_taken_for_openibds_write() {
    let mut world = boot(5, &[]);
    let card = world.add_card(0, "mlx5_1", &[Cable::None]);
    world.cards[card].hold("node07 HCA-1");
    world.cards[card].failing_text_reads = 1;
    world.attach(card);
    world.run(seconds(1));
    arrive(&mut world, "mlx5_0");
    assert_eq!(numbers(&mut world), [2, 1]);
}

#[test]
fn a_card_never_trades_numbers_with_its_smi_sub_device() {
    for name in ["smi0", "ibsmi0"] {
        let mut world = boot(5, &["mlx5_0", "mlx5_1"]);
        let smi = add_smi_device(&mut world, 0, name);
        world.attach(smi);
        let at_boot = numbers(&mut world);
        for round in 0..12 {
            let order = if round % 2 == 0 { [smi, 0] } else { [0, smi] };
            for device in order {
                world.detach(device);
                world.run(millis(100));
            }
            world.cards[0].hold(FACTORY_NAME);
            [0, smi].into_iter().for_each(|device| world.attach(device));
            assert_eq!(numbers(&mut world), at_boot, "{name}, round {round}");
        }
        world.cards[smi].text = world.cards[0].text.clone();
        restart(&mut world, "node07", false);
        assert_eq!(numbers(&mut world), at_boot, "{name}");
    }
}

#[test]
fn a_warning_about_the_names_goes_with_its_cause() {
    let warnings = |world: &mut World| {
        world.run(seconds(1));
        Vec::from_iter(world.hosts[0].engine.snapshot(world.now).warnings)
    };
    let mut world = boot(5, &["mlx5_0", "mlx5_1"]);
    world.set_hostname(0, "debian");
    assert_eq!(warnings(&mut world), [NameWarning::Nameless]);
    world.set_hostname(0, "node07");
    assert_eq!(warnings(&mut world), []);

    world.tell(0, Event::Settings(settings("format = '%h card'")));
    assert_eq!(warnings(&mut world), [NameWarning::Duplicate]);
    world.detach(1);
    let smi = add_smi_device(&mut world, 0, "smi0");
    world.attach(smi);
    assert_eq!(warnings(&mut world), []);
}
