//! Who is a dog, and who is a sheep.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::TrackOptions;
use super::files::Collar;

/// As the name of a dog, this says that there is none.
const NO_DOG: &str = "none";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Dog,
    Sheep,
}

impl Role {
    /// By its first word, as in `Dog 2` or `Ovis aries`.
    pub fn named(text: &str) -> Option<Self> {
        match text.to_lowercase().split(|it: char| !it.is_alphabetic()).next()? {
            "dog" | "dogs" | "sheepdog" | "canis" => Some(Self::Dog),
            "sheep" | "ewe" | "ewes" | "ram" | "lamb" | "ovis" => Some(Self::Sheep),
            _ => None,
        }
    }
}

/// The role of each collar, or `None` to leave it out.
pub fn roles(
    collars: &[&Collar],
    options: &TrackOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Option<Role>>> {
    ensure!(!collars.is_empty(), "it has no fix");
    let is_among = |collar: &Collar, names: &[String]| {
        let own = [&collar.id, &collar.role].map(|it| it.to_lowercase());
        names.iter().any(|name| own.contains(&name.trim().to_lowercase()))
    };
    let ids = || list(collars.iter().map(|it| &it.id));
    for name in options.dogs.iter().filter(|it| *it != NO_DOG).chain(&options.skip) {
        let is_known = collars.iter().any(|it| is_among(it, std::slice::from_ref(name)));
        ensure!(is_known, "no animal has the id or the role {name:?}; the ids are {}", ids());
    }
    let are_others_sheep = !options.dogs.is_empty() || collars.iter().all(|it| it.role.is_empty());
    let roles = Vec::from_iter(collars.iter().map(|it| match it.role.as_str() {
        _ if is_among(it, &options.skip) => None,
        _ if is_among(it, &options.dogs) => Some(Role::Dog),
        "" => Role::named(&it.id).or(are_others_sheep.then_some(Role::Sheep)),
        role => Role::named(role),
    }));
    let kept = collars.iter().zip(&roles).filter(|it| !is_among(it.0, &options.skip));
    if !roles.contains(&Some(Role::Dog)) && options.dogs.is_empty() {
        for (Collar { role, id, .. }, found) in kept.clone() {
            if role.is_empty() && Role::named(id).is_none() {
                bail!(
                    "it does not say who is a dog; name each with --dog ID (or --dog {NO_DOG}), or the column of roles with --column role=NAME. The ids are {}",
                    ids()
                );
            }
            ensure!(
                found.is_some(),
                "it has no `dog`, but has the role {role:?}; give --dog {role:?} if that herds, or else --skip {role:?}"
            );
        }
    }
    let others = kept
        .filter(|it| it.1.is_none())
        .map(|(it, _)| if it.role.is_empty() { &it.id } else { &it.role });
    let others = Some(list(others)).filter(|it| !it.is_empty());
    notes.extend(others.map(|it| format!("Left out, as neither dog nor sheep: {it}.")));
    Ok(roles)
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let quoted = BTreeSet::from_iter(names).into_iter().map(|it| format!("{it:?}"));
    format!("{:.300}", Vec::from_iter(quoted).join(", "))
}
