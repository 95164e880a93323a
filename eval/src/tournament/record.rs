//! The results as forms, apart from the structure or merged into it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Terms;
use super::form::Form;
use super::plan::Plan;
use super::standings::Standings;

const RESULTS: [&str; 8] = [
    "TeamName",
    "Result",
    "DecidedBy",
    "CoinTossFor",
    "Fouls",
    "Classification",
    "PlayedWith",
    "Programs",
];

/// `form` without any results.
pub fn structure(mut form: Form) -> Form {
    form.forms.retain(|inner| !RESULTS.contains(&inner.head));
    let head = form.head;
    let strip = |mut inner: Form| {
        if (head, inner.head) == ("Round", "Game") {
            inner.forms.retain(|part| part.head != "Teams");
        }
        let inner = structure(inner);
        // The games of `EveryGroup` turn up in a group only for their results.
        ((head, inner.head) != ("Group", "Game") || !inner.forms.is_empty()).then_some(inner)
    };
    form.forms = form.forms.into_iter().filter_map(strip).collect();
    form
}

/// The forms to merge into the structure.
pub fn results(plan: &Plan, standings: &Standings, names: &[String]) -> Vec<Form> {
    let mut forms = Vec::new();
    for (stage, table) in plan.stages.iter().zip(&standings.tables) {
        let Some(table) = table else { continue };
        let teams = table.teams.iter().map(|&team| &names[team]);
        let scores = stage.games.iter().filter_map(|game| Some((game, game.score.as_ref()?)));
        let parts: Vec<_> = if stage.factors.is_some() {
            let teams = stage.seats.iter().zip(teams);
            let teams =
                teams.map(|(seat, name)| Form::new("TeamName", [&seat.number.to_string(), name]));
            let games =
                scores.map(|(game, score)| Form::new("Game", [&game.id]).holding(score.forms()));
            teams.chain(games).collect()
        } else {
            [Form::new("Teams", teams)]
                .into_iter()
                .chain(scores.flat_map(|(_, score)| score.forms()))
                .collect()
        };
        let stage_form = Form::new(stage.head(), [&stage.name]).holding(parts);
        forms.push(Form::new("Round", [&stage.round]).holding([stage_form]));
    }
    let place =
        |(place, &team)| Form::new("Place", [place]).holding([Form::new("Team", [&names[team]])]);
    let places = Form::bare("Classification").holding(standings.places.iter().map(place));
    forms.extend((!places.forms.is_empty()).then_some(places));
    forms
}

pub fn played_with(terms: &Terms) -> Form {
    let (seed, ticks) = (terms.evaluation.seed, terms.evaluation.max_ticks);
    Form::bare("PlayedWith")
        .holding([Form::new("Seed", [seed]), Form::new("MaxTicks", [ticks])])
        .holding(terms.play.map(|play| Form::new("Play", [play])))
        .holding(terms.think_ms.map(|budget| Form::new("ThinkMs", [budget])))
        .holding((!terms.world.is_default()).then(|| Form::new("World", [terms.world.label()])))
        .holding(terms.suite.as_ref().map(|suite| Form::new("Suite", [suite])))
}

/// Each team's name, with the fingerprint of its program.
pub type Programs = BTreeMap<String, String>;

pub fn programs_form(programs: &Programs) -> Option<Form> {
    let forms = programs.iter().map(|(name, program)| Form::new("Program", [name, program]));
    (!programs.is_empty()).then(|| Form::bare("Programs").holding(forms))
}

pub fn programs(tournament: &Form) -> Result<Programs> {
    let entry = |form: &Form| {
        let [name, program] = form.exactly("(Program NAME FINGERPRINT)")?;
        Ok((name.text.clone(), program.text.clone()))
    };
    tournament.all("Programs").flat_map(|list| &list.forms).map(entry).collect()
}

/// Fails if the results in `tournament` came about on other terms.
pub fn check_terms(tournament: &Form, terms: &Terms) -> Result<()> {
    let now = played_with(terms).to_string();
    // A world may have been renamed.
    let relabelled = |before: &Form| {
        let mut before = before.clone();
        for world in before.forms.iter_mut().filter(|form| form.head == "World") {
            if world
                .exactly("(World LABEL)")
                .is_ok_and(|[label]| terms.world.has_label(&label.text))
            {
                *world = Form::new("World", [terms.world.label()]);
            }
        }
        before.to_string()
    };
    match tournament.one("PlayedWith")? {
        Some(before) if relabelled(before) != now => Err(before.at.mistake(format!(
            "these results were {before}, and the options now give {now}; use the same options, \
             or start again with --force"
        ))),
        _ => Ok(()),
    }
}
