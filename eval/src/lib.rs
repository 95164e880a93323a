//! Playing dogs on the same layouts, and comparing them.
//!
//! An [`Evaluation`] plays players on a [`Suite`] and gives [`Results`]. A [`Comparison`] turns
//! those into means and ratios with intervals, a [`Report`] into a web page, and a [`Replay`] shows
//! a trial tick by tick.
//!
//! ```
//! use sheepdog_eval::{Comparison, Evaluation, Method, Suite};
//!
//! let players = ["snowball", "fetch"].map(|name| sheepdog_agents::baseline(name).unwrap());
//! let suite = Suite::named(&sheepdog_env::World::named("flock")?, "quick", Some(2), 0)?;
//! let results = Evaluation::for_world(suite.world()).run(&players, &suite, || {})?;
//! let methods = [Method::single("snowball"), Method::baseline("fetch")];
//! println!("{}", Comparison::new(&suite, &results, &methods)?);
//! # anyhow::Ok(())
//! ```

mod baseline;
mod columns;
mod comparison;
mod conduct;
mod figure;
mod fit;
mod json_lines;
mod page;
mod replay;
mod report;
mod results;
mod simulate;
mod suite;
mod table;
mod tournament;
mod tracks;
mod trial;

pub use baseline::baseline_to_beat;
pub use comparison::{Comparison, Estimate, Method, Overall, Variation};
pub use conduct::Conduct;
pub use figure::Figure;
pub use fit::{Fit, Fitted, Look};
pub use replay::{Replay, draw_world};
pub use report::{Report, logged};
pub use results::{Journal, Outcome, Results};
pub use simulate::simulate;
pub use suite::Suite;
pub use table::{Row, Table};
pub use tournament::{Terms, Tournament};
pub use tracks::{TrackOptions, Tracks, tracks_anchor, write_tracks};
pub use trial::{Evaluation, OutOfTime, Trial, configuration_of};
