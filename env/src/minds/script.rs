//! A world's scenarios and temperaments: as users write them, and as tables with no names to look up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::io::{Fault, nearest, require};

const MOST_SCENARIOS: usize = 64;
/// The state of a scenario that is over. It has no rules.
pub const END: &str = "end";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleText {
    state: String,
    #[serde(default)]
    when: String,
    #[serde(default = "one")]
    chance: f64,
    #[serde(default)]
    action: String,
    #[serde(default)]
    next: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TemperamentText {
    #[serde(default = "one")]
    share: f64,
    scenarios: Vec<String>,
}

fn one() -> f64 {
    1.0
}

/// What a rule may be about: the nearest fire, building or dog, what was just heard, or what the scenario remembers.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Refuge,
    Fire,
    Building,
    Dog,
    Cry,
    Request,
    Memory,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Waited(f64),
    Remembered(f64),
    Buried,
    Knows(Target),
    Sees(Target),
    Near(Target, f64),
    Burning(Target, f64),
}

#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Stand,
    Towards(Target),
    Away(Target),
    Wander,
    Cry,
    Remember(Target),
    Tell,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// Each with whether it must hold or must not.
    pub conditions: Vec<(Condition, bool)>,
    pub chance: f64,
    pub deed: Option<Deed>,
    pub next: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct State {
    /// Like `refuge: shock`.
    pub name: String,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
pub struct Temperament {
    pub name: String,
    pub share: f64,
    /// The first state of each of its scenarios.
    pub starts: Vec<usize>,
}

/// The states of all scenarios, after [`END`], and the temperaments that have a share.
#[derive(Clone, Debug)]
pub struct Script {
    pub states: Vec<State>,
    pub temperaments: Vec<Temperament>,
}

impl Script {
    pub fn new(
        scenarios: &BTreeMap<String, Vec<RuleText>>,
        temperaments: &BTreeMap<String, TemperamentText>,
    ) -> Result<Self, Fault> {
        for (key, count) in [("scenarios", scenarios.len()), ("temperaments", temperaments.len())] {
            require(
                key,
                count <= MOST_SCENARIOS,
                &format!("may have at most {MOST_SCENARIOS} entries"),
            )?;
        }
        let (mut states, mut starts) =
            (vec![State { name: END.to_owned(), rules: Vec::new() }], Vec::new());
        for (name, rules) in scenarios {
            starts.push((name.as_str(), states.len()));
            states.extend(scenario(name, rules, states.len())?);
        }
        let temperament = |(name, text): (&String, &TemperamentText)| {
            check_name(&format!("temperaments.{name}"), name)?;
            let start = |(index, word): (usize, &String)| {
                let key = format!("temperaments.{name}.scenarios.{index}");
                look_up(word, "scenario", &starts).map_err(|reason| Fault { key, reason })
            };
            let starts = text.scenarios.iter().enumerate().map(start).collect::<Result<_, _>>()?;
            Ok(Temperament { name: name.clone(), share: text.share, starts })
        };
        let mut temperaments: Vec<_> =
            temperaments.iter().map(temperament).collect::<Result<_, Fault>>()?;
        temperaments.retain(|it| it.share > 0.0);
        Ok(Self { states, temperaments })
    }

    /// Whether every temperament can cry, so that silence shows nobody to be buried in earshot.
    pub fn everyone_cries(&self) -> bool {
        let can_cry = |temperament: &Temperament| {
            let (mut open, mut is_seen) =
                (temperament.starts.clone(), vec![false; self.states.len()]);
            while let Some(state) = open.pop() {
                let rules = self.states[state].rules.iter().filter(|rule| rule.chance > 0.0);
                if rules.clone().any(|rule| matches!(rule.deed, Some(Deed::Cry))) {
                    return true;
                }
                if !std::mem::replace(&mut is_seen[state], true) {
                    open.extend(rules.filter_map(|rule| rule.next));
                }
            }
            false
        };
        !self.temperaments.is_empty() && self.temperaments.iter().all(can_cry)
    }
}

/// Its states, which will be numbered from `first`.
fn scenario(name: &str, texts: &[RuleText], first: usize) -> Result<Vec<State>, Fault> {
    let key = |index: usize, part: &str| format!("scenarios.{name}.{index}.{part}");
    check_name(&format!("scenarios.{name}"), name)?;
    require(&format!("scenarios.{name}"), !texts.is_empty(), "needs at least one rule")?;
    let (mut numbers, mut states) = (vec![(END, 0)], Vec::new());
    for (index, RuleText { state, .. }) in texts.iter().enumerate() {
        check_name(&key(index, "state"), state)?;
        require(
            &key(index, "state"),
            state != END,
            "is the state that has no rules; name it otherwise",
        )?;
        if numbers.iter().all(|(known, _)| known != state) {
            numbers.push((state, first + states.len()));
            states.push(State { name: format!("{name}: {state}"), rules: Vec::new() });
        }
    }
    for (index, text) in texts.iter().enumerate() {
        let fault = |part| move |reason| Fault { key: key(index, part), reason };
        let next = (!text.next.is_empty()).then(|| look_up(&text.next, "state", &numbers));
        let rule = Rule {
            conditions: conditions(&text.when).map_err(fault("when"))?,
            chance: text.chance,
            deed: deed(&text.action).map_err(fault("action"))?,
            next: next.transpose().map_err(fault("next"))?,
        };
        let does_something = rule.deed.is_some() || rule.next.is_some();
        require(
            &key(index, "state"),
            does_something,
            "begins a rule that needs an `action` or a `next`",
        )?;
        states[look_up(&text.state, "state", &numbers).map_err(fault("state"))? - first]
            .rules
            .push(rule);
    }
    let mut reached = vec![0, first];
    for at in 1.. {
        let Some(state) = reached.get(at) else { break };
        for next in states[state - first].rules.iter().filter_map(|rule| rule.next) {
            reached.extend((!reached.contains(&next)).then_some(next));
        }
    }
    numbers.retain(|(_, number)| reached.contains(number));
    for (index, text) in texts.iter().enumerate() {
        let reason = |reason: String| {
            reason.replacen("has no state", "is never reached: no rule leads to", 1)
        };
        look_up(&text.state, "state", &numbers)
            .map_err(|it| Fault { key: key(index, "state"), reason: reason(it) })?;
    }
    Ok(states)
}

fn check_name(key: &str, name: &str) -> Result<(), Fault> {
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
    require(
        key,
        is_plain && (1..=64).contains(&name.len()),
        "must be named by 1 to 64 letters, digits, - and _",
    )
}

fn look_up<T: Copy>(word: &str, kind: &str, known: &[(&str, T)]) -> Result<T, String> {
    known.iter().find(|(name, _)| *name == word).map(|&(_, found)| found).ok_or_else(|| {
        let hint =
            nearest(word, known, |it| it.0).map(|(name, _)| format!("; did you mean `{name}`?"));
        format!(
            "has no {kind} `{:.40}`{}",
            word.escape_debug().to_string(),
            hint.unwrap_or_default()
        )
    })
}

/// The rest of a condition or an action.
struct Words<'a>(std::iter::Peekable<std::str::SplitWhitespace<'a>>);

type Reader<T> = fn(&mut Words<'_>) -> Result<T, String>;

impl Words<'_> {
    fn one_of<T: Copy>(&mut self, kind: &str, known: &[(&str, T)]) -> Result<T, String> {
        let word = self
            .0
            .next()
            .ok_or_else(|| format!("ends where a {kind} is due, such as `{}`", known[0].0))?;
        look_up(word, kind, known)
    }

    fn target(&mut self) -> Result<Target, String> {
        use Target::*;
        let all = [
            ("refuge", Refuge),
            ("fire", Fire),
            ("building", Building),
            ("dog", Dog),
            ("cry", Cry),
            ("request", Request),
            ("memory", Memory),
        ];
        self.one_of("target", &all)
    }

    fn number(&mut self) -> Result<f64, String> {
        let word = self.0.next().unwrap_or_default();
        let number = word.parse().ok().filter(|number| *number >= 0.0);
        number.ok_or_else(|| {
            format!("needs a number from 0 up in place of {:.40}", format!("{word:?}"))
        })
    }
}

fn conditions(text: &str) -> Result<Vec<(Condition, bool)>, String> {
    const ALL: &[(&str, Reader<Condition>)] = &[
        ("waited", |words| words.number().map(Condition::Waited)),
        ("remembered", |words| words.number().map(Condition::Remembered)),
        ("buried", |_| Ok(Condition::Buried)),
        ("knows", |words| words.target().map(Condition::Knows)),
        ("sees", |words| words.target().map(Condition::Sees)),
        ("near", |words| Ok(Condition::Near(words.target()?, words.number()?))),
        ("burning", |words| Ok(Condition::Burning(words.target()?, words.number()?))),
    ];
    let (mut words, mut all) = (Words(text.split_whitespace().peekable()), Vec::new());
    while words.0.peek().is_some() {
        if !all.is_empty() {
            words.one_of("joining word", &[("and", ())])?;
        }
        let must_hold = words.0.next_if_eq(&"not").is_none();
        all.push((words.one_of("condition", ALL)?(&mut words)?, must_hold));
    }
    Ok(all)
}

fn deed(text: &str) -> Result<Option<Deed>, String> {
    const ALL: &[(&str, Reader<Deed>)] = &[
        ("stand", |_| Ok(Deed::Stand)),
        ("towards", |words| words.target().map(Deed::Towards)),
        ("away", |words| words.target().map(Deed::Away)),
        ("wander", |_| Ok(Deed::Wander)),
        ("cry", |_| Ok(Deed::Cry)),
        ("remember", |words| words.target().map(Deed::Remember)),
        ("tell", |_| Ok(Deed::Tell)),
    ];
    let mut words = Words(text.split_whitespace().peekable());
    let deed =
        words.0.peek().is_some().then(|| words.one_of("action", ALL)?(&mut words)).transpose()?;
    words.0.next().map_or(Ok(deed), |word| {
        Err(format!("has a word too many, `{word:.40}`; a rule has one action"))
    })
}
