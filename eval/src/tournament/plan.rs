//! The stages of a tournament, linked up and checked before anything is played.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::Result;

use super::form::{Form, Word};
use super::game::{Layouts, Scope};
use super::stage::{MOST_TEAMS, Stage, Target, missing_fixtures};

const MOST_STAGES: usize = 2_000;
const MOST_GAMES: usize = 50_000;

pub struct Plan {
    pub name: String,
    pub stages: Vec<Stage>,
    /// Stages in an order in which each one's teams are known when it comes.
    pub order: Vec<usize>,
    /// Each final place, and who takes it.
    pub places: BTreeMap<usize, Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A place in one stage, from 0.
    Stage(usize, usize),
    /// A place from 0 among all teams of these groups: their winners first, then the runners-up.
    Groups(Vec<usize>, usize),
}

/// Merges what belongs together, and writes out the games of groups that list none.
pub fn complete(tournament: Form) -> Result<Form> {
    let (mut tournament, mut games, mut stages) = (tournament.merged(), 0, 0);
    for round in tournament.forms.iter_mut().filter(|form| form.head == "Round") {
        let every = round.one("EveryGroup")?.cloned();
        for stage in round.forms.iter_mut().filter(|form| ["Group", "Game"].contains(&form.head)) {
            if stage.head == "Group" {
                let fixtures =
                    missing_fixtures(&Scope([&*stage].into_iter().chain(&every).collect()))?;
                stage.forms.splice(0..0, fixtures);
                stage.forms.sort_by_key(|form| form.head == "Game");
                games += every
                    .iter()
                    .chain([&*stage])
                    .map(|form| form.all("Game").count())
                    .max()
                    .unwrap_or(0);
            }
            stages += 1;
            if games > MOST_GAMES || stages > MOST_STAGES {
                return Err(stage.at.mistake(format!(
                    "a tournament may have {MOST_STAGES} groups and knockout games, and \
                     {MOST_GAMES} games in groups"
                )));
            }
        }
    }
    Ok(tournament.merged())
}

impl Plan {
    pub fn read(tournament: &Form, usual: &Layouts) -> Result<Self> {
        let words: Vec<_> = tournament.words.iter().map(|word| word.text.as_str()).collect();
        let layouts = usual.within(&Scope(vec![tournament]))?;
        let mut rounds = BTreeMap::new();
        for round in tournament.all("Round") {
            rounds.insert(round.name()?.number(0..=1_000)?, round);
        }
        let mut stages = Vec::new();
        for round in rounds.values() {
            stages.extend(stages_of(round, &layouts)?);
        }
        if stages.is_empty() {
            return Err(tournament.at.mistake("the tournament needs a (Round 1 ...)"));
        }
        let mut plan =
            Self { name: words.join(" "), stages, order: Vec::new(), places: BTreeMap::new() };
        plan.link()?;
        plan.order = plan.playing_order()?;
        rounds.values().try_for_each(|round| plan.check_round(round))?;
        plan.places = plan.final_places(tournament)?;
        Ok(plan)
    }

    /// The stages that take their teams from the command line.
    pub fn opening_stages(&self) -> impl Iterator<Item = &Stage> {
        self.stages.iter().filter(|stage| stage.feeders.is_empty())
    }

    pub fn entrants(&self) -> usize {
        self.opening_stages().map(|stage| stage.seats.len()).sum()
    }

    pub fn stages_in<'a>(&'a self, round: &'a str) -> impl Iterator<Item = usize> + Clone {
        (0..self.stages.len()).filter(move |&stage| self.stages[stage].round == round)
    }

    fn link(&mut self) -> Result<()> {
        let mut feeders = vec![Vec::new(); self.stages.len()];
        for (from, stage) in self.stages.iter().enumerate() {
            for lead in &stage.leads {
                let Target::Stage { round, head, name } = &lead.to else { continue };
                let to = self.find(from, round.as_ref(), head, name)?;
                let (seats, title) = (self.stages[to].seats.len(), self.stages[to].title());
                if feeders[to].len() == seats {
                    return Err(name.at.mistake(format!("{title} has its {seats} teams already")));
                }
                feeders[to].push((from, lead.place));
            }
        }
        let first_round = self.stages[0].round.clone();
        for (stage, mut feeders) in self.stages.iter_mut().zip(feeders) {
            let (fed, seats) = (feeders.len(), stage.seats.len());
            let is_named = stage.seats.iter().all(|seat| seat.named.is_some());
            if fed < seats && !(fed == 0 && (stage.round == first_round || is_named)) {
                return Err(stage.at.mistake(format!(
                    "{} needs {seats} teams, but consequences send it {fed}",
                    stage.title()
                )));
            }
            feeders.sort_by_key(|&(_, place)| place);
            stage.feeders = feeders;
        }
        Ok(())
    }

    /// The stage of this name in `round`; without one, in the round of `from` or else the next that has one.
    fn find(&self, from: usize, round: Option<&Word>, head: &str, name: &Word) -> Result<usize> {
        let (start, kind) =
            (round.map_or(self.stages[from].round.clone(), Word::key), head.to_lowercase());
        let first = self.stages_in(&start).next();
        let first = first.ok_or_else(|| {
            round.unwrap_or(name).at.mistake(format!("there is no round {start}"))
        })?;
        let is_in_reach = |&at: &usize| {
            self.stages[at].head() == head && (round.is_none() || self.stages[at].round == start)
        };
        let (mut known, key) = ((first..self.stages.len()).filter(is_in_reach), name.key());
        known.clone().find(|&at| self.stages[at].name == key).ok_or_else(|| {
            let names: Vec<_> =
                known.by_ref().take(20).map(|at| self.stages[at].name.as_str()).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            name.at.mistake(format!("round {start} has no {kind} {name}; it has {names}"))
        })
    }

    fn playing_order(&self) -> Result<Vec<usize>> {
        let (mut order, mut is_placed) = (Vec::new(), vec![false; self.stages.len()]);
        while let Some(waiting) = is_placed.iter().position(|placed| !placed) {
            let is_ready = |&at: &usize| {
                !is_placed[at] && self.stages[at].feeders.iter().all(|&(from, _)| is_placed[from])
            };
            let Some(next) = (waiting..self.stages.len()).find(is_ready) else {
                let stage = &self.stages[waiting];
                return Err(stage.at.mistake(format!(
                    "nobody can reach {}: the games that lead to it wait for one another",
                    stage.title()
                )));
            };
            is_placed[next] = true;
            order.push(next);
        }
        Ok(order)
    }

    fn check_round(&self, round: &Form) -> Result<()> {
        let key = round.name()?.key();
        let teams = self.teams_in(&key);
        if let Some(form) = round.one("NTeams")? {
            let [stated] = form.exactly("(NTeams 8)")?;
            if stated.count(MOST_TEAMS)? != teams {
                let message = format!("{teams} teams reach round {key}, not {stated}");
                return Err(stated.at.mistake(message));
            }
        }
        self.round_places(&key).map(drop)
    }

    fn teams_in(&self, round: &str) -> usize {
        let newcomers = |stage: &Stage| {
            let from_within =
                stage.feeders.iter().filter(|(from, _)| self.stages[*from].round == round);
            stage.seats.len() - from_within.count()
        };
        self.stages_in(round).map(|at| newcomers(&self.stages[at])).sum()
    }

    fn round_places(&self, round: &str) -> Result<BTreeMap<usize, Source>> {
        let (stages, teams): (Vec<_>, _) = (self.stages_in(round).collect(), self.teams_in(round));
        let mut places = BTreeMap::new();
        for &at in &stages {
            for lead in &self.stages[at].leads {
                let Target::Place(word) = &lead.to else { continue };
                let place = word.count(MOST_TEAMS)?;
                if place > teams {
                    return Err(unreachable_place(word, &format!("a round of {teams} teams")));
                } else if places.insert(place, Source::Stage(at, lead.place)).is_some() {
                    return Err(word
                        .at
                        .mistake(format!("place {place} of round {round} is given twice")));
                }
            }
        }
        let is_of_groups = stages.iter().any(|&at| self.stages[at].factors.is_some());
        let source = |place| match stages[..] {
            [only] => Source::Stage(only, place),
            _ => Source::Groups(stages.clone(), place),
        };
        if is_of_groups || (places.is_empty() && stages.len() == 1) {
            places.extend((0..teams).map(|place| (place + 1, source(place))));
        }
        Ok(places)
    }

    fn final_places(&self, tournament: &Form) -> Result<BTreeMap<usize, Source>> {
        const EXAMPLE: &str =
            "(Place 1 (Round 2 (Place 1))) or (Place 5 (Round 1 (Group A (Place 3))))";
        let Some(rules) = tournament.one("ClassificationRules")? else {
            return self.round_places(&self.stages[self.stages.len() - 1].round);
        };
        let (mut places, mut of_rounds) = (BTreeMap::new(), BTreeMap::new());
        for rule in &rules.forms {
            let ([number], round) = rule.pair(EXAMPLE)?;
            let ([round], inner) = round.pair(EXAMPLE)?;
            let source = match inner.head {
                "Place" => {
                    if self.stages_in(&round.key()).next().is_none() {
                        return Err(round.at.mistake(format!("there is no round {round}")));
                    }
                    let of_round = match of_rounds.entry(round.key()) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(self.round_places(&round.key())?),
                    };
                    let [place] = inner.exactly(EXAMPLE)?;
                    let source = of_round.get(&place.count(MOST_TEAMS)?).cloned();
                    source.ok_or_else(|| unreachable_place(place, &format!("round {round}")))?
                }
                "Group" => {
                    let ([name], place) = inner.pair(EXAMPLE)?;
                    let (group, [place]) =
                        (self.find(0, Some(round), "Group", name)?, place.exactly(EXAMPLE)?);
                    let (number, teams) =
                        (place.count(MOST_TEAMS)?, self.stages[group].seats.len());
                    if number > teams {
                        return Err(unreachable_place(place, &format!("a group of {teams}")));
                    }
                    Source::Stage(group, number - 1)
                }
                _ => return Err(rule.unlike(EXAMPLE)),
            };
            let (place, entrants) = (number.count(MOST_TEAMS)?, self.entrants());
            if place > entrants {
                return Err(unreachable_place(
                    number,
                    &format!("a tournament of {entrants} teams"),
                ));
            } else if places.values().any(|known| *known == source) {
                return Err(inner.at.mistake("the team in this place has a final place already"));
            } else if places.insert(place, source).is_some() {
                return Err(number.at.mistake(format!("the final place {place} is given twice")));
            }
        }
        Ok(places)
    }
}

fn unreachable_place(place: &Word, within: &str) -> anyhow::Error {
    place.at.mistake(format!("nobody can reach place {place} in {within}"))
}

fn stages_of(round: &Form, layouts: &Layouts) -> Result<Vec<Stage>> {
    let (every, layouts) = (round.one("EveryGroup")?, layouts.within(&Scope(vec![round]))?);
    let group =
        |group| Stage::group(&Scope([group].into_iter().chain(every).collect()), round, &layouts);
    let label = round.label();
    match (round.all("Group").next(), round.all("Game").next()) {
        (Some(_), None) => round.all("Group").map(group).collect(),
        (None, Some(_)) => {
            round.all("Game").map(|game| Stage::knockout(game, round, &layouts)).collect()
        }
        (None, None) => Err(round.at.mistake(format!("{label} needs a group or a game"))),
        (Some(_), Some(game)) => Err(game.at.mistake(format!(
            "{} stands beside groups, and a round holds one or the other; is a group closed early?",
            game.label()
        ))),
    }
}
