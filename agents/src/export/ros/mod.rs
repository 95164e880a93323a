//! A dog as an ament Python package for ROS 2.

use std::path::Path;

use anyhow::{Result, ensure};
use sheepdog_env::{Body, World};

use super::python;
use crate::LearnedDog;

/// Each one's path within `folder`, and its text.
pub fn files(dog: &LearnedDog, world: &World, folder: &Path) -> Result<Vec<(String, String)>> {
    let name =
        std::path::absolute(folder)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    ensure!(
        name.starts_with(|it: char| it.is_ascii_lowercase())
            && name.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '_')
            && !["launch", "resource"].contains(&&*name),
        "the folder's name {name:?} is to be the package's; use lower-case letters, digits and underscores, like lab_dog"
    );
    let source = python::source(dog, world)?;
    ensure!(
        world.tick_seconds().is_some() && world.typical().bodies.iter().all(Body::has_wheels),
        "the node drives robots on two wheels, so the world needs `tick_seconds` and `dogs.turn`; for others, use --format python"
    );
    let named = |text: &str| text.replace("@NAME@", &name);
    Ok(vec![
        ("package.xml".into(), named(include_str!("package.xml"))),
        ("setup.py".into(), named(include_str!("setup.py"))),
        (
            "setup.cfg".into(),
            named(
                "[develop]\nscript_dir=$base/lib/@NAME@\n[install]\ninstall_scripts=$base/lib/@NAME@\n",
            ),
        ),
        (named("resource/@NAME@"), String::new()),
        ("launch/herd.launch.xml".into(), named(include_str!("herd.launch.xml"))),
        (named("@NAME@/__init__.py"), String::new()),
        (named("@NAME@/node.py"), include_str!("node.py").into()),
        (named("@NAME@/dog.py"), source),
    ])
}
