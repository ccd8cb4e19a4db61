//! An SA that is out of service for a while, beside one that refuses for good.

use crate::fabrics::race;
use crate::*;

fn requests(world: &World) -> (usize, usize) {
    (world.cards[0].ports[0].queries.len(), world.cards[0].ports[0].probes)
}

#[test]
fn a_port_is_right_within_minutes_of_the_end_of_a_reroute() {
    // In seconds: the reroute and the wait after it. Then the queries that it may cost.
    let cases = [(30, 90, 6), (120, 90, 8), (600, 160, 16), (1800, 460, 23)];
    for (lid, (length, wait, most_queries)) in [2, 20_000].into_iter().flat_map(|lid| cases.map(|case| (lid, case))) {
        let mut world = race(lid, seconds(1));
        (world.fabrics[0].is_rerouting, world.fabrics[0].trap_loss) = (true, 1.0);
        world.run(seconds(length));
        assert_eq!(verdicts(&mut world), [Verdict::Unverified]);
        assert!(!advice(&mut world).contains("trust"), "{}", advice(&mut world));
        assert!(requests(&world).0 <= most_queries, "LID {lid}, {length} s: {:?}", requests(&world));
        (world.fabrics[0].is_rerouting, world.fabrics[0].trap_loss) = (false, 0.0);
        world.run(seconds(wait));
        assert_eq!(verdicts(&mut world), [Verdict::Right], "LID {lid}, {length} s");
        assert_eq!(world.sm_name(0, 0), NAME);
    }
}

#[test]
fn an_sa_that_really_refuses_gets_four_queries_and_then_one_at_each_slow_timer() {
    let mut world = race(48_000, seconds(1));
    world.fabrics[0].refusal = Some(SaError::Ignored);
    world.run(HOUR * 4);
    assert_eq!(requests(&world), (4, 7));
    assert!(advice(&mut world).contains("enhanced trust"), "{}", advice(&mut world));
    world.run(HOUR * 4);
    assert_eq!(requests(&world), (5, 9));
}

#[test]
fn an_sa_that_stays_silent_gets_one_query_and_in_the_end_a_probe_an_hour() {
    let mut world = race(2, seconds(1));
    world.fabrics[0].refusal = Some(SaError::Silent);
    world.run(HOUR * 6);
    let (queries, probes) = requests(&world);
    assert!(queries == 1 && probes <= 36, "{queries} queries, {probes} probes");
    world.run(HOUR * 24);
    assert!(requests(&world).0 == 1 && requests(&world).1 - probes <= 27, "{:?}", requests(&world));
}
