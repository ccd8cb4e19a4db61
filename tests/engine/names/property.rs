//! Names hold still: through any arrivals, resets, renames, restarts and settings, no two InfiniBand cards end with
//! one name, and once the boot's numbering has closed no card's name changes because of another device.
//!
//! For another seed and more cases: `PROPTEST_RNG_SEED=7 PROPTEST_CASES=5000 cargo test --test engine property::`.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

/// The devices, by their place in `World::cards`. The first three are physical InfiniBand cards.
const PHYSICAL: usize = 3;
const VIRTUAL_FUNCTION: usize = 3;
const SUB_FUNCTIONS: [usize; 2] = [4, 5];
const ETHERNET: usize = 6;
/// It comes and goes with the first card.
const SMI: usize = 7;

const DEVICE_NAMES: [&str; 9] =
    ["mlx5_0", "mlx5_1", "mlx5_10", "mlx5_11", "mlx5_2", "mlx5_3", "ibp59s0f0S88", "ib0", "rocep193s0f0v127"];
/// The last leaves room for `mlx5_0` and not for `mlx5_10`.
const HOSTNAMES: [&str; 3] = ["node07", "node08", "a-hostname-of-fifty-six-bytes-as-a-cloud-hands-them-out1"];
/// Each tells the cards apart.
const RULES: [&str; 6] = [
    "format = '%h HCA-%n'",
    "format = '%h HCA-%n'\ndevice = [{ link_layer = 'ethernet', exclude = true }]",
    "format = '%h ib%n'\ndevice = [{ virtual = true, format = '%h %d' }]",
    "format = '%h HCA-%n'\ndevice = [{ virtual = true, format = '%h %g' }]",
    "format = '%h %d'",
    "format = '%h %p'",
];

#[derive(Clone, Copy, Debug)]
struct Setup {
    hostname: &'static str,
    rules: &'static str,
    mend: bool,
}

impl Setup {
    fn settings(self) -> Settings {
        Settings { mend: self.mend, ..settings(self.rules) }
    }
}

#[derive(Clone, Debug)]
enum Step {
    /// With the choice among the device names that are free.
    ComeOrGo(usize, Index),
    Rename(usize, Index),
    ResetFirmware(usize),
    /// Firmware keeps its text, and the cards get their device names in another order.
    ReloadDriver(Index),
    Reload(Setup),
    /// The daemon stops, a device may come or go, and it starts again.
    Restart(Option<Setup>, Option<(usize, Index)>),
    RestartWithoutRunDirectory,
    Openibd,
}

fn setup() -> impl Strategy<Value = Setup> {
    (select(&HOSTNAMES[..]), select(&RULES[..]), any::<bool>()).prop_map(|(hostname, rules, mend)| Setup {
        hostname,
        rules,
        mend,
    })
}

fn step() -> impl Strategy<Value = Step> {
    let named = || (0..SMI, any::<Index>());
    prop_oneof![
        8 => named().prop_map(|(device, name)| Step::ComeOrGo(device, name)),
        2 => named().prop_map(|(device, name)| Step::Rename(device, name)),
        3 => (0..SMI).prop_map(Step::ResetFirmware),
        2 => any::<Index>().prop_map(Step::ReloadDriver),
        2 => setup().prop_map(Step::Reload),
        3 => (prop::option::of(setup()), prop::option::of(named())).prop_map(|(setup, device)| Step::Restart(setup, device)),
        1 => Just(Step::RestartWithoutRunDirectory),
        1 => Just(Step::Openibd),
    ]
}

/// A host, and what may be expected of its names.
struct Trial {
    world: World,
    setup: Setup,
    /// The texts at the last check, of the devices that nothing has happened to since.
    undisturbed: BTreeMap<usize, Text>,
    /// The number that each device has been seen with.
    numbers: BTreeMap<usize, u32>,
    /// What another program has left on each card.
    foreign: BTreeMap<usize, Text>,
    /// What is under `/run` has been lost, so an old text of ours passes for another program's.
    is_forgetful: bool,
}

impl Trial {
    fn new(setup: Setup) -> Trial {
        let mut world = World::new(1, 7);
        world.now = Moment(seconds(5));
        world.add_host(setup.hostname, setup.settings(), Mode::Daemon);
        for device in 0..SMI {
            world.add_card(0, "", &[if device == ETHERNET { Cable::Ethernet } else { Cable::None }]);
            let is_sub_function = SUB_FUNCTIONS.contains(&device);
            let address = format!("0000:{:02x}:00.0", if is_sub_function { 1 } else { device });
            let below = if is_sub_function { format!("/mlx5_core.sf.{device}") } else { String::new() };
            let card = &mut world.cards[device];
            card.identity.parent = Text::new(format!("pci0000:00/{address}{below}/infiniband"));
            card.identity.pci_address = Some(address);
            card.is_virtual = is_sub_function || device == VIRTUAL_FUNCTION;
        }
        add_smi_device(&mut world, 0, "ibsmi0");
        let (undisturbed, numbers, foreign) = Default::default();
        Trial { world, setup, undisturbed, numbers, foreign, is_forgetful: false }
    }

    fn present(&self) -> Vec<usize> {
        (0..SMI).filter(|&device| self.world.cards[device].is_attached).collect()
    }

    fn rename(&mut self, device: usize, choice: Index) {
        let used: Vec<String> =
            self.present().iter().map(|&it| self.world.cards[it].identity.name.to_string()).collect();
        let free: Vec<&str> = DEVICE_NAMES.into_iter().filter(|name| !used.iter().any(|it| it == name)).collect();
        self.undisturbed.remove(&device);
        self.world.rename(device, choice.get::<&str>(&free));
    }

    fn attach(&mut self, device: usize) {
        self.world.attach(device);
        if device == 0 {
            self.world.cards[SMI].text = self.world.cards[0].text.clone();
            self.world.attach(SMI);
        }
    }

    fn detach(&mut self, device: usize) {
        self.undisturbed.remove(&device);
        if device == 0 {
            self.world.detach(SMI);
        }
        self.world.detach(device);
    }

    fn come_or_go(&mut self, device: usize, name: Index) {
        if self.world.cards[device].is_attached {
            return self.detach(device);
        }
        self.rename(device, name);
        self.attach(device);
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::ComeOrGo(device, name) => self.come_or_go(device, name),
            Step::Rename(device, name) => self.rename(device, name),
            Step::ResetFirmware(device) if self.world.cards[device].is_attached => {
                self.detach(device);
                self.world.run(millis(500));
                self.world.cards[device].hold(FACTORY_NAME);
                self.attach(device);
            }
            Step::ResetFirmware(_) => {}
            Step::ReloadDriver(name) => {
                let devices = self.present();
                devices.iter().for_each(|&device| self.detach(device));
                devices.iter().rev().for_each(|&device| self.come_or_go(device, name));
            }
            Step::Reload(setup) => {
                self.world.tell(0, Event::Settings(setup.settings()));
                self.world.set_hostname(0, setup.hostname);
                self.set_up(setup);
            }
            Step::Restart(setup, device) => {
                let memory = left_memory(&self.world);
                device.into_iter().for_each(|(device, name)| self.come_or_go(device, name));
                let next = setup.unwrap_or(self.setup);
                self.world.restart(0, next.hostname, next.settings(), Mode::Daemon, memory);
                setup.into_iter().for_each(|setup| self.set_up(setup));
            }
            Step::RestartWithoutRunDirectory => {
                self.world.run(Moment(seconds(120)).since(self.world.now));
                self.check();
                self.world.restart(0, self.setup.hostname, self.setup.settings(), Mode::Daemon, Memory::default());
                (self.numbers, self.is_forgetful) = (BTreeMap::new(), true);
                self.check();
            }
            Step::Openibd => {
                self.check();
                let written = run_openibd(&mut self.world, self.setup.hostname);
                (self.undisturbed, self.numbers) = Default::default();
                if self.setup.rules == RULES[0] {
                    self.undisturbed.extend(written.clone());
                }
                self.foreign.extend(written);
                self.check();
            }
        }
    }

    /// Whether a card may lose its number to a name that another card keeps.
    fn may_make_room(&self) -> bool {
        !self.setup.mend && (self.is_forgetful || !self.foreign.is_empty())
    }

    fn set_up(&mut self, setup: Setup) {
        if self.may_make_room() {
            self.numbers.clear();
        }
        self.setup = setup;
        self.undisturbed.clear();
    }

    fn settle(&mut self) {
        self.world.run(seconds(3));
        for _ in 0..120 {
            if !verdicts(&mut self.world).contains(&Verdict::WrongCard) {
                return;
            }
            self.world.run(seconds(1));
        }
        panic!("the cards never get their names");
    }

    fn check(&mut self) {
        self.settle();
        let mut names = BTreeMap::new();
        for row in self.world.rows(0) {
            let device = self.world.cards.iter().position(|card| card.identity.id == row.id).unwrap();
            if row.verdict == Verdict::Excluded || device == SMI {
                continue;
            }
            let (text, wanted) = (self.world.cards[device].text.clone(), row.wanted.unwrap());
            let may_be_kept = !self.setup.mend && (self.is_forgetful || self.foreign.get(&device) == Some(&text));
            assert!(text == wanted || may_be_kept, "device {device} holds {text:?} and not {wanted:?}");
            if device != ETHERNET {
                // Two names that other programs have written are theirs to answer for.
                let is_kept = text != wanted;
                assert!(
                    names.insert(text.clone(), is_kept).is_none_or(|other| other && is_kept),
                    "{text:?} comes twice"
                );
            }
            let before = self.undisturbed.insert(device, text.clone());
            assert_eq!(before.as_ref().unwrap_or(&text), &text, "device {device} is renamed");
            if self.is_forgetful && text != wanted {
                // It has to give way if the settings come to give that name to another card.
                self.undisturbed.remove(&device);
            }
            if let Some(number) = number_in(&wanted) {
                let before = self.numbers.insert(device, number);
                assert!(before.is_none_or(|it| it == number) || self.may_make_room(), "device {device} is renumbered");
            }
        }
    }

    /// A numbering that has yet to see an InfiniBand card with `%n` is not closed, whatever the time.
    fn let_numbering_close(&mut self) {
        let has_numbered_card = self.numbers.keys().any(|&device| device != ETHERNET);
        if !has_numbered_card && self.setup.rules.contains("%n") {
            self.world.run(seconds(21));
            self.undisturbed.remove(&ETHERNET);
            self.numbers.clear();
            self.check();
        }
    }
}

fn number_in(text: &Text) -> Option<u32> {
    let text = text.to_string();
    let word = text.split(' ').nth(1)?;
    word.strip_prefix("HCA-").or(word.strip_prefix("ib").filter(|_| word != "ib0"))?.parse().ok()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_two_cards_end_with_one_name_and_none_is_renamed_because_of_another_device(
        setup in setup(),
        boot in prop::collection::vec((0..SMI, any::<Index>(), 0..2000_u64), 1..9),
        earlier_numbers in prop::option::of(Just(vec![1, 2, 3]).prop_shuffle()),
        steps in prop::collection::vec((step(), prop::option::weighted(0.3, 0..20_u64)), 0..30),
    ) {
        let mut trial = Trial::new(setup);
        for (card, number) in (0..PHYSICAL).zip(earlier_numbers.into_iter().flatten()) {
            trial.world.cards[card].hold(&format!("node07 HCA-{number}"));
            trial.foreign.insert(card, trial.world.cards[card].text.clone());
        }
        let mut has_come = BTreeSet::new();
        for (device, name, pause) in boot {
            if has_come.insert(device) || trial.world.cards[device].is_virtual {
                trial.come_or_go(device, name);
            }
            trial.world.run(millis(pause));
        }
        trial.world.run(seconds(21));
        trial.check();
        if trial.foreign.is_empty() {
            let order = in_openibds_order(&trial.world);
            for (device, &number) in &trial.numbers {
                prop_assert!(order[number as usize - 1] == *device, "{:?} is not {order:?}", trial.numbers);
            }
        }
        for (step, pause) in steps {
            trial.take(step);
            trial.let_numbering_close();
            match pause {
                Some(pause) => trial.world.run(millis(pause)),
                None => trial.check(),
            }
        }
        trial.check();
    }
}
