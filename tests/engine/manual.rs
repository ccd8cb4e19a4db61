//! `status` and `--once`: they come to an end, and only one of them changes anything.

use nodedescd::engine::Failure;
use nodedescd::ids::Lid;
use nodedescd::text::Text;

use crate::*;

/// The card is right and its SM is not, far into a large fabric.
fn stale(mode: Mode) -> World {
    let mut world = host(Settings::default(), mode);
    world.add_card(0, "mlx5_0", &[Cable::Active(0)]);
    (world.cards[0].text, world.cards[0].ports[0].lid) = (Text::new(NAME), Lid(40_000));
    world.attach(0);
    world
}

fn is_concluded(world: &World) -> bool {
    world.hosts[0].engine.pending_rows().is_empty()
}

#[test]
fn status_asks_once_at_once_and_changes_nothing() {
    for (card, verdict) in [(NAME, Verdict::Stale), ("other", Verdict::WrongCard)] {
        let mut world = stale(Mode::Observe);
        world.cards[0].text = Text::new(card);
        world.detach(0);
        world.attach(0);
        world.run(millis(10));
        assert!(is_concluded(&world));
        assert_eq!(verdicts(&world), [verdict]);
        world.run(HOUR);
        let port = &world.cards[0].ports[0];
        assert_eq!((world.cards[0].writes.len(), port.traps.len(), port.queries.len()), (0, 0, 1));
    }
}

#[test]
fn status_gives_up_on_a_silent_sa_after_two_queries() {
    let mut world = stale(Mode::Observe);
    world.fabrics[0].refusal = Some(Failure::Silent);
    world.run(seconds(60));
    assert!(is_concluded(&world));
    assert_eq!((verdicts(&world), world.cards[0].ports[0].queries.len()), (vec![Verdict::Unverified], 2));
}

#[test]
fn once_concludes_only_when_the_sa_has_confirmed() {
    let mut world = stale(Mode::Repair);
    world.run(millis(100));
    assert_eq!(world.sm_name(0, 0), NAME);
    assert!(!is_concluded(&world));
    world.run(seconds(1));
    assert!(is_concluded(&world));
    assert_eq!(verdicts(&world), [Verdict::Right]);
}

#[test]
fn once_waits_for_a_port_in_init_and_status_does_not() {
    for (mode, concluded) in [(Mode::Repair, false), (Mode::Observe, true)] {
        let mut world = stale(mode);
        world.plug(0, 0, Cable::Init(0));
        world.run(seconds(5));
        assert_eq!((is_concluded(&world), verdicts(&world)), (concluded, vec![Verdict::Unverified]));
    }
}

#[test]
fn status_wants_what_the_daemon_wants() {
    let settings = Settings { mend: false, ..Settings::default() };
    let daemon = settled(settings.clone());
    let mut world = World::new(1, 7);
    world.add_host("localhost", settings, Mode::Observe, Pacing::MANUAL);
    world.add_card(0, "mlx5_0", &[Cable::None]);
    world.cards[0].identity = daemon.cards[0].identity.clone();
    world.tell(0, nodedescd::engine::Event::Seen(world.cards[0].identity.clone(), Text::new("rival")));
    world.hosts[0].engine.recall(daemon.hosts[0].engine.memory());
    (world.cards[0].is_attached, world.cards[0].text) = (true, Text::new("rival"));
    world.run(seconds(1));
    assert_eq!(world.hosts[0].engine.rows()[0].wanted.as_deref(), Some(NAME));
    assert_eq!(verdicts(&world), [Verdict::Down]);
}
