//! Devices that come, go, hang and fail.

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
    world.cards[0].hold(NAME);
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
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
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
    assert_eq!(verdicts(&mut world)[MAX_QUERIES], Verdict::Right);
    world.set_hostname(0, "node07");
    assert!(advice(&mut world).contains("firmware does not answer"), "{}", advice(&mut world));

    // Now the hung cards' queries fill every place.
    world.run(seconds(119));
    assert_eq!(world.hosts[0].queries_under_way, MAX_QUERIES);
    world.set_hostname(0, "node08");
    world.run(seconds(1));
    assert_eq!(verdicts(&mut world)[MAX_QUERIES], Verdict::Right);
}

#[test]
fn no_write_waits_for_a_netlink_that_another_card_blocks() {
    let mut world = World::new(1, 7);
    world.add_host("(none)", Settings::default(), Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::Active(0)]);
    world.cards[0].netlink_hang = seconds(60);
    world.attach(0);
    // While it is being identified, and then while its ports are being read.
    for (pause, name) in [(1, "node07"), (70, "node08")] {
        world.run(seconds(pause));
        world.set_hostname(0, name);
        world.run(millis(10));
        assert_eq!(world.sm_name(0, 0), format!("{name} mlx5_0"));
        assert_eq!(verdicts(&mut world), [Verdict::Unverified]);
    }
    world.cards[0].netlink_hang = Duration::ZERO;
    world.run(seconds(70));
    assert_eq!((verdicts(&mut world), world.cards[0].writes.len()), (vec![Verdict::Right], 2));
}

#[test]
fn passing_errors_are_retried_with_back_off_and_reported_once() {
    let mut world = one_card(Settings::default());
    world.cards[0].failing_writes = 6;
    world.attach(0);
    world.run(seconds(30));
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
    let gaps = gaps(&world.cards[0].writes);
    assert!(gaps.len() == 6 && gaps[5] > gaps[0] * 16, "{gaps:?}");
    assert_eq!(log(&world, Level::Warning), ["cannot write the name: I/O error"]);
}

#[test]
fn a_device_that_never_finishes_arriving_is_reported_once_and_not_at_once() {
    let mut world = one_card(Settings::default());
    world.cards[0].write_error = Some(Fault::Unsettled.into());
    world.attach(0);
    world.run(seconds(5));
    assert_eq!(log(&world, Level::Warning).len(), 0);
    world.run(HOUR);
    assert_eq!(log(&world, Level::Warning).len(), 1);
}

#[test]
fn a_device_that_takes_no_name_is_tried_once_and_is_no_failure() {
    let mut world = one_card(Settings::default());
    world.cards[0].write_error = Some(WriteError::ReadOnly);
    world.attach(0);
    world.run(seconds(1));
    world.set_hostname(0, "node08");
    world.run(HOUR);
    assert_eq!(verdicts(&mut world), [Verdict::ReadOnly]);
    assert_eq!((world.cards[0].writes.len(), world.cards[0].ports[0].queries.len()), (1, 0));
    assert_eq!(log(&world, Level::Info).iter().filter(|line| line.starts_with("left alone")).count(), 1);
}

#[test]
fn an_smi_sub_device_is_never_written() {
    let mut world = settled(Settings::default());
    let smi = world.add_smi_device(0, "smi0");
    world.attach(smi);
    world.set_hostname(0, "node08");
    world.run(HOUR);
    assert_eq!(verdicts(&mut world), [Verdict::SubDevice, Verdict::Right]);
    assert!(world.cards[smi].writes.is_empty());
    assert_eq!(log(&world, Level::Info).iter().filter(|line| line.starts_with("left alone")).count(), 1);
}

#[test]
fn a_driver_that_fails_or_discards_writes_is_read_only_unless_it_has_an_infiniband_port() {
    for error in [WriteError::Failed("I/O error".to_owned()), WriteError::NotStored] {
        for (cable, verdict, warnings) in
            [(Cable::Ethernet, Verdict::ReadOnly, 0), (Cable::None, Verdict::WrongCard, 1)]
        {
            let mut world = host(Settings::default(), Mode::Once);
            world.add_card(0, "bnxt_re0", &[cable]);
            world.cards[0].write_error = Some(error.clone());
            world.attach(0);
            world.run(seconds(1));
            assert_eq!((verdicts(&mut world), is_concluded(&world)), (vec![verdict], verdict == Verdict::ReadOnly));
            assert_eq!(log(&world, Level::Warning).len(), warnings);
        }
    }
}

#[test]
fn an_ethernet_device_is_named_once_its_errors_pass_and_a_read_only_sysfs_stays_a_fault() {
    let mut world = host(Settings::default(), Mode::Daemon);
    for name in ["mlx5_0", "mlx5_1"] {
        let card = world.add_card(0, name, &[Cable::Ethernet]);
        world.attach(card);
    }
    world.cards[0].failing_writes = 5;
    world.cards[1].write_error = Some(Fault::System("Read-only file system".to_owned()).into());
    world.run(seconds(60));
    assert_eq!(verdicts(&mut world), [Verdict::Ethernet, Verdict::WrongCard]);
}

#[test]
fn hundreds_of_ethernet_ports_are_one_row_and_are_never_polled() {
    let mut world = host(Settings::default(), Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::Ethernet; 254]);
    world.attach(0);
    world.run(HOUR);
    assert_eq!((verdicts(&mut world), world.rows(0)[0].port), (vec![Verdict::Ethernet], None));
    assert_eq!(world.cards[0].port_reads, 0);
}

#[test]
fn a_device_that_cannot_be_read_has_a_row_and_is_tried_until_it_can() {
    for (text_reads, guid_reads, path) in [(12, 0, "node_desc"), (0, 12, "node_guid")] {
        let mut world = one_card(Settings::default());
        (world.cards[0].failing_text_reads, world.cards[0].failing_guid_reads) = (text_reads, guid_reads);
        world.attach(0);
        world.run(seconds(5));
        assert_eq!(verdicts(&mut world), [Verdict::Unverified]);
        assert!(advice(&mut world).contains(path), "{}", advice(&mut world));
        world.run(seconds(120));
        assert_eq!((verdicts(&mut world), world.sm_name(0, 0)), (vec![Verdict::Right], NAME.to_owned()));
        assert_eq!(log(&world, Level::Warning), [format!("cannot read {path}: I/O error")]);
    }
}

#[test]
fn a_virtual_port_that_the_sa_does_not_know_is_no_fault_and_needs_no_wait() {
    for mode in [Mode::Status, Mode::Once, Mode::Daemon] {
        let mut world = host(Settings::default(), mode);
        world.add_card(0, "mlx5_0", &[Cable::Active(0)]);
        world.cards[0].hold(NAME);
        world.fabrics[0].refusal = Some(SaError::VirtualPort);
        world.attach(0);
        world.run(millis(50));
        assert_eq!((verdicts(&mut world), is_concluded(&world)), (vec![Verdict::Virtual], true));
        world.run(HOUR);
        assert_eq!((world.cards[0].ports[0].traps.len(), log(&world, Level::Warning).len()), (0, 0));
    }
}

#[test]
fn a_write_that_does_not_stick_is_reported_and_never_called_right() {
    let mut world = one_card(Settings::default());
    world.cards[0].write_error = Some(WriteError::NotStored);
    world.attach(0);
    world.run(HOUR);
    assert_eq!(verdicts(&mut world), [Verdict::WrongCard]);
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
    assert_eq!(verdicts(&mut world), [Verdict::Down, Verdict::Ethernet]);
    assert!(world.cards[0].port_reads < 250);
}

#[test]
fn cards_that_keep_arriving_are_named_first_and_hold_up_the_rest_only_for_a_while() {
    let mut world = World::new(1, 1);
    let host = world.add_host("node07", Settings::default(), Mode::Daemon);
    for number in 0..40 {
        let card = world.add_card(host, &format!("mlx5_{number}"), &[Cable::Active(0)]);
        world.attach(card);
        world.run(Duration::from_millis(100));
        assert_eq!(world.cards[card].firmware.to_string(), format!("node07 mlx5_{number}"));
        if number == 20 {
            assert!(world.cards.iter().all(|card| card.port_reads == 0));
        }
    }
    assert!(world.cards[0].port_reads > 0);
    world.run(Duration::from_millis(200));
    assert!(world.cards.iter().all(|card| card.port_reads > 0));
}
