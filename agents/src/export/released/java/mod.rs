//! A player for the course's Java simulator: observation `v1` in Java, and the dog's weights.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::LearnedDog;
use crate::export::{Dense, policy};

const SOURCES: [(&str, &str); 11] = [
    ("Player", include_str!("Player.java")),
    ("Vec", include_str!("Vec.java")),
    ("Rules", include_str!("Rules.java")),
    ("Moves", include_str!("Moves.java")),
    ("Cloud", include_str!("Cloud.java")),
    ("Tree", include_str!("Tree.java")),
    ("Scene", include_str!("Scene.java")),
    ("Candidate", include_str!("Candidate.java")),
    ("Observation", include_str!("Observation.java")),
    ("Stall", include_str!("Stall.java")),
    ("Network", include_str!("Network.java")),
];
const BANNER: &str = "// Written by `sheepdog export`.";
/// Java limits a string constant to 64 KB. This many bytes make 48,000 letters of Base64.
const CHUNK_BYTES: usize = 36_000;
/// The last is the simulator's own package.
const RESERVED: &str = "_ abstract assert boolean break byte case catch char class const continue \
    default do double else enum extends false final finally float for goto if implements import \
    instanceof int interface long native new null package private protected public return short \
    static strictfp super switch synchronized this throw throws transient true try void volatile \
    while sim";

/// The name and the text of each file for `folder`.
pub fn files(dog: &LearnedDog, folder: &Path) -> Result<Vec<(String, String)>> {
    let (header, world) = (dog.header(), dog.world()?);
    ensure!(
        world.is_default() && header.scale.is_none(),
        "the course's Java simulator plays only the world `trials` in its own units, and this dog is of `{}`; export it as ONNX",
        world.label()
    );
    ensure!(
        header.observation == "v1" && dog.player("", crate::Play::Greedy).is_ok(),
        "only dogs of the observation `v1` can be exported to Java, and this one has `{}`; `sheepdog train --set env.observation=v1` trains one",
        header.observation
    );
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    ensure!(
        is_package_name(&name),
        "{name:?} cannot name the player's Java package; end the path in a name like `rex`, of \
         ASCII letters, digits and `_`, that is neither a Java keyword nor `sim`"
    );

    let weights = weights_class(&policy(dog))?;
    let classes = SOURCES.into_iter().chain([("Weights", weights.as_str())]);
    let file = |(class, source)| {
        (format!("{class}.java"), format!("{BANNER}\npackage sheepdog.{name};\n\n{source}"))
    };
    Ok(classes.map(file).collect())
}

fn is_package_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !RESERVED.split(' ').any(|word| word == name)
}

fn weights_class(layers: &[Dense]) -> Result<String> {
    let mut class = String::from(
        "/** Each layer's role, inputs, outputs, then its weights and biases as Base64 floats. */\n\
         final class Weights {\n    static final Network.Layer[] LAYERS = {\n",
    );
    for Dense { layer, weight, bias } in layers {
        let role = format!("{:?}", layer.role).to_uppercase();
        write!(
            class,
            "        new Network.Layer(Network.Role.{role}, {}, {}",
            layer.inputs, layer.outputs
        )?;
        let bytes: Vec<_> =
            weight.iter().chain(bias).flat_map(|number| number.to_be_bytes()).collect();
        for chunk in bytes.chunks(CHUNK_BYTES) {
            write!(class, ",\n            \"{}\"", BASE64_STANDARD.encode(chunk))?;
        }
        class += "),\n";
    }
    Ok(class + "    };\n}\n")
}
