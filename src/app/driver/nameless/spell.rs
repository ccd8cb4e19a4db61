//! One stretch of time in which a card has been nameless.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::Moment;

/// A name must hold for this long to end a spell. In a fight, the daemon writes it at least every 30 s.
const CALM: Duration = Duration::from_secs(45);
/// To lose a name once is no fight: openibd does that at boot.
const FIGHT: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spell {
    pub since: Moment,
    /// When the card got the name that it has now.
    named_at: Option<Moment>,
    /// How often it has got a name and lost it again, and when it last did.
    losses: u32,
    lost_at: Moment,
}

impl Spell {
    /// The spell, if there is one, after a look at the card.
    pub fn after(spell: Option<Spell>, is_nameless: bool, now: Moment) -> Option<Spell> {
        let spell = spell.filter(|spell| spell.named_at.is_none_or(|at| now.since(at) < CALM));
        match (spell, is_nameless) {
            (None, false) => None,
            (None, true) => Some(Spell { since: now, named_at: None, losses: 0, lost_at: now }),
            (Some(spell), false) => Some(Spell { named_at: spell.named_at.or(Some(now)), ..spell }),
            (Some(spell @ Spell { named_at: None, .. }), true) => Some(spell),
            (Some(spell), true) => {
                Some(Spell { named_at: None, losses: spell.losses.saturating_add(1), lost_at: now, ..spell })
            }
        }
    }

    /// Whether a name that the card has at this moment is only a turn in a fight.
    pub fn is_fight(&self, now: Moment) -> bool {
        self.losses >= FIGHT && now.since(self.lost_at) < CALM
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: u64) -> Moment {
        Moment(Duration::from_secs(second))
    }

    /// The card is nameless at the first of these seconds, has a name at the next, and so on in turn.
    fn after_turns(seconds: impl IntoIterator<Item = u64>) -> Option<Spell> {
        let looks = seconds.into_iter().zip([true, false].into_iter().cycle());
        looks.fold(None, |spell, (second, is_nameless)| Spell::after(spell, is_nameless, at(second)))
    }

    #[test]
    fn a_name_that_is_right_for_a_moment_does_not_restart_the_time() {
        for moment in [0, 1, 29] {
            let spell = after_turns((0..40).flat_map(|turn| [turn * 30 + moment, turn * 30 + 30])).unwrap();
            assert_eq!(spell.since, at(moment));
            assert!(spell.is_fight(at(1200)));
        }
    }

    #[test]
    fn a_name_that_holds_ends_the_spell_whether_or_not_anybody_looks() {
        let fight = after_turns([0, 10, 11, 20, 21, 30]);
        assert!(fight.unwrap().is_fight(at(65)) && !fight.unwrap().is_fight(at(66)));
        assert_eq!(Spell::after(fight, false, at(75)), None);
        assert_eq!(Spell::after(fight, true, at(74)).unwrap().since, at(0));
        assert_eq!(Spell::after(fight, true, at(75)).unwrap().since, at(75));
    }

    #[test]
    fn one_overwrite_at_boot_is_no_fight() {
        assert!(!after_turns([0, 1, 20, 21]).unwrap().is_fight(at(21)));
    }

    #[test]
    fn a_card_that_stays_nameless_changes_nothing() {
        let spell = after_turns([5]);
        assert_eq!(Spell::after(spell, true, at(5000)), spell);
    }
}
