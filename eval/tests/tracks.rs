//! Tracks as loggers write them read like a clean file, or are refused with the cause.

mod collars;

use std::fs;

use collars::{Row, SMALL};
use proptest::prelude::*;
use sheepdog_env::*;
use sheepdog_eval::{TrackOptions, Tracks};

/// 2026-05-31 23:59:50, so that every trial runs past midnight.
const START: f64 = 1_780_271_990.0;

type Writer<'a> = &'a dyn Fn(&Row) -> String;

fn rows() -> Vec<Row> {
    SMALL.tracks(2, 40, &mut generator(0, Purpose::Statistics, &[])).1
}

/// The trials are a day apart.
fn epoch(row: &Row) -> f64 {
    START + row.seconds() + 86_400.0 * row.trial as f64
}

fn time(row: &Row, pattern: &str) -> String {
    shifted(row, 0.0, pattern)
}

fn shifted(row: &Row, hours: f64, pattern: &str) -> String {
    let millis = (epoch(row) + 3600.0 * hours) * 1e3;
    chrono::DateTime::from_timestamp_millis(millis as i64).unwrap().format(pattern).to_string()
}

fn degrees(row: &Row) -> Point {
    Anchor::new(Point::new(-3.2, 55.9)).unwrap().degrees(row.at)
}

fn place(row: &Row) -> String {
    format!("{},{}", degrees(row).x, degrees(row).y)
}

fn name(row: &Row) -> String {
    if row.role == "dog" { "Fly".to_owned() } else { format!("E{}", row.id) }
}

fn table(header: &str, line: impl Fn(&Row) -> String) -> String {
    format!("{header}\n{}\n", Vec::from_iter(rows().iter().map(line)).join("\n"))
}

fn options(change: impl FnOnce(&mut TrackOptions)) -> TrackOptions {
    let mut options = TrackOptions::default();
    change(&mut options);
    options
}

/// One file is read by itself, and more as a folder.
fn read(files: &[(String, String)], options: &TrackOptions) -> Result<Tracks, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    let path =
        if let [(name, _)] = files { folder.path().join(name) } else { folder.path().to_owned() };
    Tracks::read_with(path, &SMALL.start(), options).map_err(|it| format!("{it:#}"))
}

fn csv(text: String) -> Vec<(String, String)> {
    vec![("t.csv".to_owned(), text)]
}

/// Checks each animal's times, and its distances from the dog's first fix.
fn assert_clean(what: &str, files: &[(String, String)], options: &TrackOptions) {
    let tracks = read(files, options).unwrap_or_else(|it| panic!("{what}: {it}"));
    let (found, rows) = (Vec::from_iter(tracks.fixes()), rows());
    assert_eq!((found.len(), tracks.names().count()), (rows.len(), 2), "{what}: {tracks}");
    let mut rows = Vec::from_iter(rows.iter());
    rows.sort_by_key(|it| (it.trial, it.role, it.id));
    for (row, (ticks, at)) in rows.iter().zip(&found) {
        let off = at.distance(found[0].1) - row.at.distance(rows[0].at);
        assert!(
            (ticks - row.tick as f64).abs() < 1e-3 && off.abs() < 0.01,
            "{what}: {ticks} {off}"
        );
    }
}

#[test]
fn every_usual_spelling_of_time_gives_the_same_tracks() {
    let spellings: [(&str, Writer<'_>); 22] = [
        ("time (s)", &|it| it.seconds().to_string()),
        ("Time [ms]", &|it| (1e3 * it.seconds()).to_string()),
        ("time_ms", &|it| (1e3 * it.seconds()).to_string()),
        ("timestamp", &|it| epoch(it).to_string()),
        ("timestamp", &|it| (1e3 * epoch(it)).to_string()),
        ("t", &|it| (1e9 * epoch(it)).to_string()),
        ("time", &|it| (epoch(it) / 86_400.0 + 25_569.0).to_string()),
        ("time", &|it| time(it, "%H:%M:%S%.3f")),
        ("UTC", &|it| time(it, "%H%M%S%.3f")),
        ("time", &|it| time(it, "%Y/%m/%d %H:%M:%S%.f+00")),
        ("time", &|it| shifted(it, 10.0, "%Y-%m-%d %H:%M:%S%.f+10")),
        ("time", &|it| {
            if it.role == "dog" {
                shifted(it, -3.5, "%FT%T%.f-03:30")
            } else {
                time(it, "%FT%T%.fZ")
            }
        }),
        ("Date Time", &|it| time(it, "%d/%m/%Y %H:%M:%S%.f")),
        ("datetime", &|it| time(it, "%-m/%-d/%y %-I:%M:%S%.f %p")),
        ("datetime", &|it| time(it, "%d.%m.%Y %H:%M:%S%.f UTC")),
        ("datetime", &|it| time(it, "%d-%b-%Y %H:%M:%S%.f")),
        ("datetime", &|it| time(it, "%d %B %Y %H:%M:%S%.f")),
        ("datetime", &|it| time(it, "%Y%m%dT%H%M%S%.fZ")),
        ("date", &|it| time(it, "%F %T%.f")),
        ("date,time", &|it| time(it, "%F,%T%.f")),
        ("Date,Time", &|it| shifted(it, 24.0, "%d/%m/%Y,%T%.f")),
        ("date,time", &|it| time(it, "%d%m%y,%H%M%S%.3f")),
    ];
    for (header, cell) in spellings {
        let line = |it: &Row| {
            format!("{},{},{},{},{},{}", it.trial, cell(it), it.role, it.id, it.at.x, it.at.y)
        };
        let what = format!("{header}: {}", cell(&rows()[6]));
        assert_clean(
            &what,
            &csv(table(&format!("trial,{header},role,id,x,y"), line)),
            &TrackOptions::default(),
        );
    }
}

#[test]
fn every_usual_table_gives_the_same_tracks() {
    let start = |it: &Row| format!("{},{},{},{}", it.trial, it.seconds(), it.role, it.id);
    let taxon = |it: &Row| if it.role == "dog" { "Canis lupus familiaris" } else { "Ovis aries" };
    let lost = |it: &Row| format!("{0},inf,-inf\n{0},,NaN\n{0},0,0\n{0},{1}", start(it), place(it));
    let untidy = |it: &Row| {
        let own = format!(
            "{};{};3.7;{};{};{};{}",
            it.role.to_uppercase(),
            it.id,
            it.trial,
            time(it, "%F %T%.f"),
            degrees(it).y,
            degrees(it).x
        );
        own.replace('.', ",") + "\nShepherd;1;;0;2026-05-31 23:59:50;1;1"
    };
    let tables = [
        table("trial,seconds,role,id,X,Y", |it| format!("{},{}", start(it), place(it))),
        table("trial,seconds,role,id,lon,lat,x,y", |it| {
            format!("{},{},0.{},-0.{}", start(it), place(it), it.tick, it.id)
        }),
        table("trial,seconds,role,id,lon,lat,x,y", |it| {
            format!("{},{},{},{}", start(it), place(it), it.at.x, it.at.y)
        }),
        table("trial,seconds,role,id,x (cm),y (cm)", |it| {
            format!("{},{},{}", start(it), 100.0 * it.at.x, 100.0 * it.at.y)
        }),
        table("trial,seconds,role,id,longitude,latitude", lost),
        table("Collars, May\n\nRole;ID;Battery;Trial;Time;Latitude;Longitude", untidy),
        table("date,time,id,x,y", |it| {
            format!("{},{} {},{},{}", time(it, "%F,%T%.f"), it.role, it.id, it.at.x, it.at.y)
        }),
        table(
            "event-id,visible,timestamp,location-long,location-lat,individual-taxon-canonical-name,tag-local-identifier,individual-local-identifier",
            |it| {
                format!(
                    "1,true,{0},{1},{2},7,{3}\n2,false,{0},9,9,{2},7,{3}",
                    time(it, "%F %T%.3f"),
                    place(it),
                    taxon(it),
                    name(it)
                )
            },
        ),
    ];
    for text in tables {
        assert_clean(&text[..60], &csv(text.clone()), &TrackOptions::default());
    }
}

#[test]
fn gpx_and_folders_give_the_same_tracks() {
    let rows = rows();
    let of = |animal: &Row| {
        Vec::from_iter(rows.iter().filter(|it| (it.role, it.id) == (animal.role, animal.id)))
    };
    let point = |it: &&Row| {
        format!(
            "<trkpt lat='{}' lon='{}'><ele>9</ele><time>{}</time></trkpt>",
            degrees(it).y,
            degrees(it).x,
            time(it, "%FT%T%.fZ")
        )
    };
    let track = |it: &Row| {
        format!(
            "<trk><name>{}</name><trkseg>{}</trkseg></trk>",
            name(it),
            String::from_iter(of(it).iter().map(point))
        )
    };
    let gpx = |tracks: String| {
        format!(
            "<?xml version='1.0'?><gpx xmlns='http://www.topografix.com/GPX/1/1'>{tracks}</gpx>"
        )
    };
    let log = |all: &[&Row]| {
        let lines = all
            .iter()
            .enumerate()
            .map(|(row, it)| format!("{row},{},{}\n", time(it, "%d/%m/%Y %T%.f"), place(it)));
        format!("id,time,lon,lat\n{}", String::from_iter(lines))
    };
    let (animals, fly) = (&rows[..6], options(|it| it.dogs = vec!["fly".to_owned()]));
    assert_clean(
        "one GPX",
        &[("all.GPX".to_owned(), gpx(animals.iter().map(track).collect()))],
        &fly,
    );
    let file = |it: &Row| match it.id % 2 {
        0 => (format!("{}.csv", name(it)), log(&of(it))),
        _ => (format!("{}.gpx", name(it)), gpx(track(it))),
    };
    let files = Vec::from_iter(
        animals.iter().map(file).chain([("notes.txt".to_owned(), "wet".to_owned())]),
    );
    assert_clean("a folder", &files, &fly);
    assert!(read(&files, &TrackOptions::default()).unwrap_err().contains("--dog ID"));
    let by_trial = animals.iter().flat_map(|it| {
        [0, 1].map(|trial| {
            (format!("day {trial}/{}-{}.csv", it.role, it.id), log(&of(it)[40 * trial..][..40]))
        })
    });
    assert_clean("a folder for each trial", &Vec::from_iter(by_trial), &TrackOptions::default());
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let column = |meaning: &str, name: &str| {
        options(|it| it.columns = vec![(meaning.to_owned(), name.to_owned())])
    };
    let with_time = |header: &str, cell: &dyn Fn(&Row) -> String| {
        table(header, |it| {
            format!("{},{},{},{},{},{}", it.trial, cell(it), it.role, it.id, it.at.x, it.at.y)
        })
    };
    let format = |format: &str| options(|it| it.time_format = Some(format.to_owned()));
    let usual = "trial,time,role,id,x,y";
    for (text, cause, settled) in [
        (
            table("muster,seconds,role,id,x,y", Row::clean),
            "--column trial=muster",
            column("trial", "Muster"),
        ),
        (table("trial,seconds,role,ear,x,y", Row::clean), "--column id=NAME", column("id", "ear")),
        (
            table(usual, |it| it.clean().replace("dog", "collie")),
            "--dog \"collie\"",
            options(|it| it.dogs = vec!["collie".to_owned()]),
        ),
        (
            with_time(usual, &|it| (1e3 * it.seconds()).to_string()),
            "--time-format milliseconds",
            format("milliseconds"),
        ),
        (
            with_time(usual, &|it| time(it, "%Hh%Mm%S%.fs")),
            "line 2: column `time`",
            format("%Hh%Mm%S%.fs"),
        ),
    ] {
        let refusal = read(&csv(text.clone()), &TrackOptions::default()).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
        assert_clean(cause, &csv(text), &settled);
    }
    let whole = table("seconds,role,id,x,y", |it| {
        format!(
            "{},{},{},{},{}",
            it.seconds() + 20.0 * it.trial as f64,
            it.role,
            it.id,
            it.at.x,
            it.at.y
        )
    });
    let drives = options(|it| {
        it.drives = [("0", "19.5"), ("20", "40")].map(|(a, b)| (a.to_owned(), b.to_owned())).into()
    });
    assert_clean("drives", &csv(whole), &drives);
}

#[test]
fn what_no_animal_could_have_done_is_refused() {
    let line = |it: &Row, time: String, at: Point| {
        format!("{},{time},{},{},{},{}", it.trial, it.role, it.id, at.x, at.y)
    };
    let lines: [(Writer<'_>, &str); 4] = [
        (
            &|it| {
                line(it, shifted(it, if it.role == "dog" { 10.0 } else { 0.0 }, "%F %T%.f"), it.at)
            },
            "never meet the sheep's: they start 10 h later",
        ),
        (&|it| line(it, it.seconds().to_string(), it.at * 100.0), "m/s, which none can"),
        (&|it| line(it, time(it, "%F %R"), it.at), "two places at once"),
        (
            &|it| line(it, time(it, if it.id == 2 { "%T%.f" } else { "%F %T%.f" }), it.at),
            "only one has a date",
        ),
    ];
    for (line, cause) in lines {
        let refusal = read(&csv(table("trial,time,role,id,x,y", line)), &TrackOptions::default())
            .unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_few_garbled_times_and_dates_are_left_out() {
    let line = |it: &Row| {
        let own = |pattern| format!("{},{},{},{}", time(it, pattern), it.role, it.id, place(it));
        let garbled = [(3, "%F,25:%M:%S%.f"), (9, "2031-%m-%d,%T%.f")]
            .map(|(tick, pattern)| (it.tick == tick && it.id == 2).then(|| own(pattern)));
        Vec::from_iter(garbled.into_iter().flatten().chain([own("%F,%T%.f")])).join("\n")
    };
    assert_clean(
        "garbled",
        &csv(table("date,time,role,id,lon,lat", line)),
        &TrackOptions::default(),
    );
}

#[test]
fn the_account_says_what_was_read_and_left_out() {
    let wild = |it: &Row| {
        Row { at: it.at * if (it.tick, it.id) == (9, 3) { 9.0 } else { 1.0 }, ..*it }.clean()
    };
    let said = read(&csv(table("trial,seconds,role,id,x,y", wild)), &TrackOptions::default())
        .unwrap()
        .to_string();
    for part in [
        "Read 2 trials, 39 s in all",
        "Sheep: 5 in a trial, with a fix every 0.5 s",
        " m/s",
        "2 wild",
    ] {
        assert!(said.contains(part), "{said}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn odd_cells_give_tracks_or_a_message(
        cells in prop::collection::vec(("[0-9:/TZé+ .e-]{0,22}|[0-9]{1,3}", "dog|sheep", 0..3, "-?[0-9]{1,3}(e[0-9])?|inf|"), 1..9),
    ) {
        let lines = cells.iter().map(|(time, role, id, x)| format!("{time},{role},{id},{x},1\n"));
        match read(&csv(format!("time,role,id,x,y\n{}", String::from_iter(lines))), &TrackOptions::default()) {
            Ok(tracks) => prop_assert!(tracks.to_string().starts_with("Read") && tracks.fixes().count() <= cells.len()),
            Err(refusal) => prop_assert!(refusal.contains("t.csv")),
        }
    }
}
