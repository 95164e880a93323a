//! An imported map as a short world file that people can edit.

use sheepdog_env::{Point, Shape};

use super::Paddock;

/// Those of a trial with drones over 4.5 ha.
const DEFAULT_SHEEP: &str = "# How near a dog must come to move a sheep.\nfear_radius = 30\n";
const DEFAULT_DOGS: &str =
    "# In metres a tick. Add `flies = true` for drones, and `battery` in ticks.\nspeed = 5\n";
const DEFAULT_STUDY: &str = "\n[study]\nquick = [\"basic-d2-s60\", \"basic-d4-s120\"]\npaper = []\nwatch = \"basic-d3-s120\"\nbaseline = \"swarm\"\n";

impl Paddock {
    /// Its sheep and dogs are those of the world `base`, if there is one.
    pub fn to_toml(&self, base: Option<&str>) -> String {
        let field = Shape::Polygon(self.field.clone());
        let own = |text: &'static str| if base.is_some() { "" } else { text };
        let named = self
            .obstacles
            .iter()
            .chain(&self.keep_out)
            .chain([&self.goal])
            .map(|(shape, name)| (shape.centre(), name));
        let named =
            named.chain(self.fences.iter().map(|([from, to], name)| ((*from + *to) / 2.0, name)));
        let labels = named.filter_map(|(at, name)| {
            Some((format!("{{ name = {}, at = {} }}", quoted(name.as_ref()?), point(at)), &None))
        });
        let fences = self.fences.iter().map(|([from, to], name)| {
            (format!("{{ from = {}, to = {} }}", point(*from), point(*to)), name)
        });
        let [sheep, dogs] = [(0, Shape::around(field.bounds())), (1, self.goal.0.clone())]
            .map(|(it, usual)| shape(self.starts[it].as_ref().unwrap_or(&usual)));
        format!(
            "# Made by `sheepdog import`. Lengths are metres, with x east and y north. `sheepdog world FILE` explains every key.\n\
             base = {}\n{}labels = {}\n\n\
             [field]\n# The longitude and latitude of (0, 0).\nanchor = [{}, {}]\nboundary = {}\nobstacles = {}\nkeep_out = {}\n\
             # Add `gate = 4` to a fence for a gap of 4 m in its middle.\nfences = {}\n\n\
             [goal]\nregion = {}\n{}\n\
             [sheep]\n# They start on any free ground within this.\nstart = {sheep}\n{}\n\
             [dogs]\nstart = {dogs}\n{}{}",
            quoted(base.unwrap_or("strombom")),
            own("tick_seconds = 1\nmax_ticks = 7200\n"),
            list(labels),
            self.anchor.place().x,
            self.anchor.place().y,
            shape(&field),
            list(self.obstacles.iter().map(|(it, name)| (shape(it), name))),
            list(self.keep_out.iter().map(|(it, name)| (shape(it), name))),
            list(fences),
            shape(&self.goal.0),
            own("rule = \"all\"\n"),
            own(DEFAULT_SHEEP),
            own(DEFAULT_DOGS),
            own(DEFAULT_STUDY),
        )
    }
}

/// JSON's strings are TOML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn point(at: Point) -> String {
    format!("[{}, {}]", (at.x * 100.0).round() / 100.0, (at.y * 100.0).round() / 100.0)
}

fn shape(shape: &Shape) -> String {
    match shape {
        Shape::Polygon(polygon) => {
            let lines = Vec::from_iter(
                polygon
                    .corners()
                    .chunks(5)
                    .map(|line| Vec::from_iter(line.iter().copied().map(point)).join(", ")),
            );
            format!("{{ polygon = [{}] }}", lines.join(",\n    "))
        }
        Shape::Circle([x, y, radius]) => format!("{{ circle = [{x:.2}, {y:.2}, {radius}] }}"),
        Shape::Rectangle(edges) => format!("{{ rectangle = {edges:?} }}"),
    }
}

/// Names have no control characters, and so stay within their comments.
fn list<'a>(entries: impl Iterator<Item = (String, &'a Option<String>)>) -> String {
    let lines = entries.map(|(entry, name)| {
        format!(
            "{}    {entry},\n",
            name.as_ref().map_or(String::new(), |name| format!("    # {name}\n"))
        )
    });
    Some(lines.collect::<String>())
        .filter(|it| !it.is_empty())
        .map_or("[]".to_owned(), |lines| format!("[\n{lines}]"))
}
