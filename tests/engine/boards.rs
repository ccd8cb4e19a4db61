//! The ports that lead to a GPU board's own NVSwitches.

use nodedescd::model::Exit;

use crate::sim::FACTORY_NAME;
use crate::*;

fn bridge(mode: Mode, cable: Cable) -> World {
    let mut world = host(Settings::default(), mode);
    world.add_card(0, "mlx5_0", &[cable]);
    (world.cards[0].is_board_internal, world.cards[0].traps) = (true, Traps::Never);
    world
}

#[test]
fn a_boards_port_is_named_once_and_its_subnet_hears_nothing() {
    for cable in [Cable::Active(0), Cable::Init(0), Cable::None] {
        let mut world = bridge(Mode::Daemon, cable);
        world.attach(0);
        world.run(HOUR);
        world.change_carriers(0);
        world.fail_over(0);
        world.tell(0, Event::RepairBegan);
        world.run(millis(10));
        assert_eq!((verdicts(&mut world), is_concluded(&world)), (vec![Verdict::Internal], true));
        world.tell(0, Event::RepairEnded);
        world.run(HOUR * 24);
        let (card, port) = (&world.cards[0], &world.cards[0].ports[0]);
        assert_eq!((card.text.to_string(), card.writes.len()), (NAME.to_owned(), 1));
        assert_eq!((port.queries.len(), port.probes, port.traps.len()), (0, 0, 0));
        assert!(advice(&mut world).contains("NVSwitches"));
    }
}

#[test]
fn a_boards_port_that_takes_no_name_fails_no_command_and_shows_what_it_holds() {
    for error in [WriteError::ReadOnly, WriteError::NotStored, WriteError::Failed("I/O error".to_owned())] {
        for mode in [Mode::Status, Mode::Once, Mode::Daemon] {
            let mut world = bridge(mode, Cable::Active(0));
            world.cards[0].write_error = Some(error.clone());
            world.attach(0);
            world.run(millis(10));
            assert!(is_concluded(&world), "{error:?}, {mode:?}");
            world.run(HOUR);
            let row = world.rows(0).remove(0);
            assert_eq!((row.verdict, row.verdict.exit()), (Verdict::Internal, Exit::Right));
            assert_eq!((row.wanted, row.card), (Some(Text::new(NAME)), Some(Text::new(FACTORY_NAME))));
            assert_eq!(log(&world, Level::Warning), [""; 0]);
        }
    }
}
