//! In any order of events, losses and failures, `right` always has evidence, and the fabric ends right and unharmed.
//!
//! For another seed and more cases: `PROPTEST_RNG_SEED=7 PROPTEST_CASES=5000 cargo test --test engine properties`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::evidence::Evidence;
use crate::sim::Card;
use crate::*;

const CARDS: usize = 2;

#[derive(Clone, Debug)]
enum Mishap {
    Hostname(&'static str),
    Rename(usize, u8),
    Reattach(usize),
    Rival(usize),
    UnseenRival(usize),
    /// A rival writes the text that the card has.
    SameText(usize),
    Recable(usize, usize, Cable),
    Failover(usize),
    Refusal(usize, Option<SaError>),
    Reroute(usize, bool),
    LoseTraps(usize, usize, u32),
    LoseQueries(usize, usize, u32),
    FailWrites(usize, u32),
    FailPortReads(usize, u32),
    FailTextReads(usize, u32),
    Hang(usize, u64),
    BlockNetlink(u64),
    Repair,
    Carrier(usize, usize),
}

fn mishap() -> impl Strategy<Value = Mishap> {
    let (card, port, fabric) = (|| 0..CARDS, || 0..2_usize, || 0..2_usize);
    let refusals = vec![SaError::Silent, SaError::Busy, SaError::NoRecord, SaError::Ignored];
    let refusal = prop::option::of(prop::sample::select(refusals));
    prop_oneof![
        4 => prop::sample::select(vec!["a", "b", "c.example", "localhost", ""]).prop_map(Mishap::Hostname),
        2 => (card(), 0..3_u8).prop_map(|(card, name)| Mishap::Rename(card, name)),
        1 => card().prop_map(Mishap::Reattach),
        2 => card().prop_map(Mishap::Rival),
        1 => card().prop_map(Mishap::UnseenRival),
        1 => card().prop_map(Mishap::SameText),
        2 => (card(), port(), 0..3_usize).prop_map(|(card, port, cable)| {
            Mishap::Recable(card, port, [Cable::None, Cable::Init(port), Cable::Active(port)][cable])
        }),
        1 => fabric().prop_map(Mishap::Failover),
        1 => (fabric(), refusal).prop_map(|(fabric, refusal)| Mishap::Refusal(fabric, refusal)),
        1 => (fabric(), any::<bool>()).prop_map(|(fabric, is_on)| Mishap::Reroute(fabric, is_on)),
        2 => (card(), port(), 0..6_u32).prop_map(|(card, port, count)| Mishap::LoseTraps(card, port, count)),
        1 => (card(), port(), 0..6_u32).prop_map(|(card, port, count)| Mishap::LoseQueries(card, port, count)),
        1 => (card(), 0..6_u32).prop_map(|(card, count)| Mishap::FailWrites(card, count)),
        1 => (card(), prop::sample::select(vec![0, 3, 60])).prop_map(|(card, seconds)| Mishap::Hang(card, seconds)),
        1 => prop::sample::select(vec![0, 3, 60]).prop_map(Mishap::BlockNetlink),
        1 => (card(), 0..40_u32).prop_map(|(card, count)| Mishap::FailPortReads(card, count)),
        1 => (card(), 0..6_u32).prop_map(|(card, count)| Mishap::FailTextReads(card, count)),
        1 => (card(), port()).prop_map(|(card, port)| Mishap::Carrier(card, port)),
        1 => Just(Mishap::Repair),
    ]
}

fn befall(world: &mut World, mishap: Mishap) {
    match mishap {
        Mishap::Hostname(name) => world.set_hostname(0, name),
        Mishap::Rename(card, name) => world.rename(card, &format!("ib{card}_{name}")),
        Mishap::Reattach(card) => {
            // The engine counts per registration: a new device's first write never waits.
            check_rates(&world.cards[card]);
            world.cards[card].writes.clear();
            world.cards[card].ports.iter_mut().for_each(|port| port.traps.clear());
            world.detach(card);
            world.attach(card);
        }
        Mishap::Rival(card) => world.write(card, "rival"),
        Mishap::UnseenRival(card) => world.write_unseen(card, "unseen rival"),
        Mishap::SameText(card) => world.write(card, world.cards[card].text.clone().as_bytes()),
        Mishap::Recable(card, port, cable) => world.plug(card, port, cable),
        Mishap::Failover(fabric) => world.fail_over(fabric),
        Mishap::Refusal(fabric, refusal) => world.fabrics[fabric].refusal = refusal,
        Mishap::Reroute(fabric, is_on) => world.fabrics[fabric].is_rerouting = is_on,
        Mishap::LoseTraps(card, port, count) => world.cards[card].ports[port].lose_traps = count,
        Mishap::LoseQueries(card, port, count) => world.cards[card].ports[port].lose_queries = count,
        Mishap::FailWrites(card, count) => world.cards[card].failing_writes = count,
        Mishap::Hang(card, length) => world.cards[card].hang = seconds(length),
        Mishap::BlockNetlink(length) => world.cards.iter_mut().for_each(|card| card.netlink_hang = seconds(length)),
        Mishap::FailPortReads(card, count) => world.cards[card].failing_port_reads = count,
        Mishap::FailTextReads(card, count) => world.cards[card].failing_text_reads = count,
        Mishap::Repair => [Event::RepairBegan, Event::RepairEnded].into_iter().for_each(|event| world.tell(0, event)),
        Mishap::Carrier(card, port) => world.change_carrier(card, port),
    }
}

/// The longest run of `times` with no gap over OpenSM's 5 s.
fn longest_run(mut times: Vec<Moment>) -> usize {
    times.sort();
    times.chunk_by(|a, b| b.since(*a) <= seconds(5)).map(<[Moment]>::len).max().unwrap_or(0)
}

fn check_rates(card: &Card) {
    for port in &card.ports {
        let traps = if port.has_qp0 { port.traps.as_slice() } else { &[] };
        assert!(gaps(traps).iter().all(|&gap| gap > seconds(5)), "traps came {:?} apart", gaps(traps));
        assert!(longest_run([&card.writes, traps].concat()) <= 10, "too long a run of writes and traps");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn right_always_has_evidence_and_the_fabric_ends_right_with_no_rate_rule_broken(
        has_qp0: bool,
        mend: bool,
        traps in prop::sample::select(vec![Traps::OnEachWrite, Traps::OnChange, Traps::Never]),
        longest_pause in prop::sample::select(vec![200, 3000, 30_000_u64]),
        mishaps in prop::collection::vec((mishap(), 0.0..1.0), 0..80),
    ) {
        let mut world = host(Settings { mend, ..Settings::default() }, Mode::Daemon);
        let mut evidence = Evidence::of(&mut world);
        for card in 0..CARDS {
            world.add_card(0, &format!("mlx5_{card}"), &[Cable::Active(0), Cable::Active(1)]);
            // With neither kind of trap, nothing could reach the SM.
            world.cards[card].traps = if traps == Traps::Never && !has_qp0 { Traps::OnChange } else { traps };
            world.cards[card].ports.iter_mut().for_each(|port| port.has_qp0 = has_qp0);
            world.attach(card);
        }
        let mut hostname = "node07";
        for (mishap, pause) in mishaps {
            if let Mishap::Hostname(name @ ("a" | "b" | "c.example")) = mishap {
                hostname = &name[..1];
            }
            befall(&mut world, mishap);
            world.run_watched(millis(longest_pause).mul_f64(pause), |world| evidence.check(world));
        }

        world.fabrics.iter_mut().for_each(|sm| (sm.refusal, sm.is_rerouting) = (None, false));
        for card in 0..CARDS {
            (world.cards[card].hang, world.cards[card].failing_port_reads) = (Duration::ZERO, 0);
            world.cards[card].netlink_hang = Duration::ZERO;
            world.cards[card].ports.iter_mut().for_each(|port| port.lose_queries = 0);
            (0..2).for_each(|port| world.plug(card, port, Cable::Active(port)));
        }
        world.run_watched(seconds(60), |world| evidence.check(world));
        world.hosts[0].told = None;
        world.run(seconds(540));
        // With mend off, a name that a rival or an earlier registration has left stays.
        let wanted = |card: &Card| if mend { format!("{hostname} {}", card.identity.name) } else { card.text.to_string() };
        for row in world.rows(0) {
            let card = row.guid.unwrap().0 as usize;
            let held = world.sm_name(row.port.unwrap() as usize - 1, card);
            let is_right = row.verdict == Verdict::Right && held == wanted(&world.cards[card]);
            // Only a port whose SA refused it three times running, just as the mishaps ended, is left to the slow timer.
            prop_assert!(is_right || evidence.was_refused(&row, 3), "{row:?}, and the SM holds {held}");
        }

        world.run(seconds(600));

        prop_assert_eq!(verdicts(&mut world), [Verdict::Right; 2 * CARDS]);
        for (index, card) in world.cards.iter().enumerate() {
            for fabric in 0..card.ports.len() {
                prop_assert_eq!(world.sm_name(fabric, index), wanted(card));
            }
            prop_assert_ne!(card.text.to_string(), sim::FACTORY_NAME);
            check_rates(card);
        }
    }
}
