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
        assert_eq!(world.hosts[0].engine.counters().overwrites, 1);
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
        assert_eq!(verdicts(&world), [Verdict::Right], "every {period} ms");
        assert_eq!(log(&world, Level::Warning).len(), 1, "every {period} ms");
    }
}

#[test]
fn a_rival_that_once_beats_our_read_back_is_not_taken_for_a_broken_card() {
    let mut world = settled(Settings::default());
    world.cards[0].write_failure = Some(nodedescd::engine::Failure::NotStored);
    world.write(0, "rival");
    world.run(millis(10));
    world.cards[0].write_failure = None;
    world.run(seconds(2));
    assert_eq!((verdicts(&world), log(&world, Level::Warning).len()), (vec![Verdict::Right], 0));
}

#[test]
fn with_mending_off_the_sm_follows_the_card_until_the_hostname_changes() {
    let mut world = settled(Settings { mend: false, ..Settings::default() });
    world.cards[0].firmware_traps = false;
    world.write(0, "node07 HCA-1");
    world.run(HOUR);
    assert_eq!((world.sm_name(0, 0).as_str(), world.cards[0].writes.len()), ("node07 HCA-1", 1));
    assert_eq!(verdicts(&world), [Verdict::Right]);
    world.set_hostname(0, "node08");
    world.run(seconds(2));
    assert_eq!(world.sm_name(0, 0), "node08 mlx5_0");
}
