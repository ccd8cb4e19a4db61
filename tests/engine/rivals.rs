//! Other programs that write `node_desc`.

use crate::*;

#[test]
fn a_rivals_write_is_mended_within_a_second_and_its_author_guessed() {
    for (text, author) in [("node07 HCA-1", "openibd"), ("node07\n", "rc.local")] {
        let mut world = settled(Settings::default());
        world.write(0, text);
        world.run(seconds(1));
        assert_eq!(world.sm_name(0, 0), NAME);
        let escaped = text.escape_debug().to_string();
        assert!(log(&world, Level::Info).iter().any(|line| line.contains(author) && line.contains(&escaped)));
        assert_eq!(world.hosts[0].engine.snapshot(world.now).counters.overwrites, 1);
    }
}

#[test]
fn a_write_that_inotify_misses_is_mended_at_the_slow_poll() {
    let mut world = settled(Settings::default());
    world.write_unseen(0, "container");
    world.run(seconds(21));
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn a_name_that_was_replaced_and_put_back_unseen_is_verified_again() {
    let mut world = settled(Settings::default());
    world.write_unseen(0, "other");
    world.run(millis(1));
    world.cards[0].ports[0].lose_traps = 1;
    world.write(0, NAME);
    assert_eq!(world.sm_name(0, 0), "other");
    world.run(seconds(10));
    assert_eq!(world.sm_name(0, 0), NAME);
}

#[test]
fn a_fight_gets_few_writes_one_warning_and_the_right_name_in_the_end() {
    for (period, length) in [(10, 20), (200, 20), (1000, 20), (3000, 20), (500, 3600)] {
        let mut world = settled(Settings::default());
        let start = world.now;
        while world.now < start + seconds(length) {
            world.write(0, "rival");
            world.run(millis(period));
        }
        let early_writes = world.cards[0].writes.iter().filter(|&&at| (start..start + seconds(20)).contains(&at));
        assert!(early_writes.count() <= 10, "every {period} ms");
        world.run(seconds(60));
        assert_eq!(verdicts(&mut world), [Verdict::Right], "every {period} ms");
        assert_eq!(log(&world, Level::Warning).len(), 1, "every {period} ms");
    }
}

#[test]
fn a_rival_that_once_beats_our_read_back_is_not_taken_for_a_broken_card() {
    let mut world = settled(Settings::default());
    world.cards[0].write_error = Some(WriteError::NotStored);
    world.write(0, "rival");
    world.run(millis(10));
    world.cards[0].write_error = None;
    world.run(seconds(2));
    assert_eq!((verdicts(&mut world), log(&world, Level::Warning).len()), (vec![Verdict::Right], 0));
}

#[test]
fn with_mending_off_another_programs_name_stays_whatever_happens() {
    let mut world = settled(settings("mend = false"));
    (world.cards[0].ports[0].has_qp0, world.cards[0].ports[0].lose_traps) = (false, 1);
    world.write(0, "node07 HCA-1");
    world.run(seconds(10));
    for (name, mode) in [("node08", Mode::Daemon), ("node07", Mode::Once), ("localhost", Mode::Status)] {
        assert_eq!(world.sm_name(0, 0), "node07 HCA-1");
        world.set_hostname(0, name);
        world.run(seconds(10));
        world.restart(0, name, settings("mend = false"), mode, Memory::default());
        world.run(seconds(10));
        assert_eq!(
            (verdicts(&mut world), world.cards[0].firmware.to_string()),
            (vec![Verdict::Right], "node07 HCA-1".to_owned())
        );
    }
}

#[test]
fn with_mending_off_factory_text_a_placeholder_and_our_own_name_are_replaced() {
    let mut world = settled(settings("mend = false"));
    for text in [crate::sim::FACTORY_NAME, "localhost HCA-1", "", "node07 mlx5_0 "] {
        world.write(0, text);
        world.run(seconds(20));
        assert_eq!(world.sm_name(0, 0), NAME, "{text}");
    }
    world.set_hostname(0, "node08");
    world.run(seconds(2));
    assert_eq!(world.sm_name(0, 0), "node08 mlx5_0");
}

#[test]
fn a_write_to_an_smi_sub_device_puts_its_card_in_doubt_and_is_undone() {
    let mut world = settled(Settings::default());
    let smi = world.add_smi_device(0, "smi0");
    world.attach(smi);
    world.run(seconds(1));
    world.write(smi, "node07 smi0");
    assert_eq!(verdicts(&mut world), [Verdict::SubDevice, Verdict::Unverified]);
    world.run(seconds(2));
    assert_eq!((world.cards[0].firmware.to_string(), world.sm_name(0, 0)), (NAME.to_owned(), NAME.to_owned()));
    assert_eq!(verdicts(&mut world), [Verdict::SubDevice, Verdict::Right]);
}

#[test]
fn with_mending_off_our_own_name_is_still_ours_after_a_restart_and_a_later_one_is_not() {
    for (text, expected) in [(NAME, "node08 mlx5_0"), ("node07 HCA-1", "node07 HCA-1")] {
        let mut world = settled(settings("mend = false"));
        let memory = Memory { host: None, ..world.hosts[0].engine.memory() };
        world.cards[0].hold(text);
        world.restart(0, "node08", settings("mend = false"), Mode::Daemon, memory);
        world.run(seconds(10));
        assert_eq!(world.sm_name(0, 0), expected);
    }
}

#[test]
fn a_repair_by_hand_does_not_wait_out_the_back_off_of_a_fight() {
    let mut world = settled(Settings::default());
    for _ in 0..400 {
        world.write(0, "rival");
        world.run(millis(200));
    }
    world.fabrics[0].names.values_mut().for_each(|name| *name = Text::new("rival"));
    world.cards[0].ports[0].lose_traps = 2;
    world.tell(0, Event::RepairBegan);
    world.run(seconds(25));
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
}
