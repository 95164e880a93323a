//! The runtime as a C library. `sheepdog.h` explains each function, and what its pointers must lead to.
#![expect(missing_docs, clippy::missing_safety_doc, reason = "the header has both")]

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, ensure};
use sheepdog_runtime::frame::Frame;
use sheepdog_runtime::geometry::point::Point;
use sheepdog_runtime::notes::{MAGIC, Notes};
use sheepdog_runtime::team::Team;

const BAD_FILE: c_int = 1;
const BAD_INPUT: c_int = 2;
const BROKEN: c_int = 3;
const MOST_BYTES: u64 = 256 << 20;

thread_local!(static ERROR: RefCell<CString> = RefCell::default());

pub struct SheepdogTeam {
    team: Team,
    dogs: usize,
    status: CString,
}

#[repr(C)]
pub struct SheepdogFrame {
    sheep: *const [f64; 2],
    sheep_count: usize,
    avoid: *const [f64; 3],
    avoid_count: usize,
    stopped: *const usize,
    stopped_count: usize,
    time: f64,
}

/// 0, or `code` if `call` fails.
fn guarded(code: c_int, call: impl FnOnce() -> Result<()>) -> c_int {
    let (code, cause) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return 0,
        Ok(Err(error)) => (code, format!("{error:#}")),
        Err(_) => (BROKEN, "the library failed; standard error has the place".to_owned()),
    };
    ERROR.set(CString::new(cause.replace('\0', " ")).unwrap_or_default());
    code
}

unsafe fn rows<'a, T>(first: *const T, count: usize) -> Result<&'a [T]> {
    ensure!(count == 0 || !first.is_null(), "an array is NULL");
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } })
}

unsafe fn text<'a>(first: *const c_char) -> Result<&'a str> {
    ensure!(!first.is_null(), "a string is NULL");
    Ok(unsafe { CStr::from_ptr(first) }.to_str()?)
}

fn read(path: &str) -> Result<Notes> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    let rest = bytes.strip_prefix(MAGIC.as_bytes()).and_then(|it| it.split_at_checked(8));
    let (checksum, json) =
        rest.context("it is not what `sheepdog export --format c` writes, or of a later version")?;
    let json = json.trim_ascii();
    ensure!(
        checksum == format!("{:08x}", crc32fast::hash(json)).as_bytes(),
        "it is damaged; export it again"
    );
    Ok(serde_json::from_slice(json)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sheepdog_load(
    path: *const c_char,
    dogs: usize,
    sheep: usize,
    black: usize,
    seed: u64,
    team: *mut *mut SheepdogTeam,
) -> c_int {
    let Some(out) = (unsafe { team.as_mut() }) else {
        return guarded(BAD_INPUT, || anyhow::bail!("`team` is NULL"));
    };
    let mut notes = None;
    *out = std::ptr::null_mut();
    let code = guarded(BAD_FILE, || {
        let path = unsafe { text(path) }?;
        read(path).with_context(|| format!("cannot load {path}")).map(|read| notes = Some(read))
    });
    notes.map_or(code, |notes| {
        guarded(BAD_INPUT, || {
            let team =
                notes.team(dogs, [sheep, black].map(|count| (count > 0).then_some(count)), seed)?;
            *out = Box::into_raw(Box::new(SheepdogTeam { team, dogs, status: CString::default() }));
            Ok(())
        })
    })
}

/// Hands one frame to `play`, and writes what that gives to `out`, or else `failed`.
unsafe fn tick<T: Copy>(
    team: *mut SheepdogTeam,
    (dogs, frame): (*const T, *const SheepdogFrame),
    (out, failed): (*mut [f64; 2], f64),
    play: impl FnOnce(&mut Team, &[T], Frame<'_>) -> Result<Vec<[f64; 2]>>,
) -> c_int {
    guarded(BAD_INPUT, || unsafe {
        let own =
            team.as_mut().filter(|_| !out.is_null()).context("the team or the output is NULL")?;
        // The output may be the input, so that is read first.
        let given = rows(dogs, own.dogs).map(<[T]>::to_vec);
        let out = std::slice::from_raw_parts_mut(out, own.dogs);
        out.fill([failed; 2]);
        let frame = frame.as_ref().context("the frame is NULL")?;
        let sheep = Vec::from_iter(
            rows(frame.sheep, frame.sheep_count)?.iter().map(|&it| Some(Point::from(it))),
        );
        let (avoid, stopped) =
            (rows(frame.avoid, frame.avoid_count)?, rows(frame.stopped, frame.stopped_count)?);
        out.copy_from_slice(&play(
            &mut own.team,
            &given?,
            Frame { sheep: &sheep, avoid, stopped, time: Some(frame.time) },
        )?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sheepdog_drive(
    team: *mut SheepdogTeam,
    poses: *const [f64; 3],
    frame: *const SheepdogFrame,
    speeds: *mut [f64; 2],
) -> c_int {
    let drive = |team: &mut Team, poses: &[[f64; 3]], frame: Frame<'_>| {
        team.drive(&Vec::from_iter(poses.iter().copied().map(Some)), frame)
    };
    unsafe { tick(team, (poses, frame), (speeds, 0.0), drive) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sheepdog_act(
    team: *mut SheepdogTeam,
    dogs: *const [f64; 2],
    frame: *const SheepdogFrame,
    moves: *mut [f64; 2],
) -> c_int {
    let act = |team: &mut Team, dogs: &[[f64; 2]], frame: Frame<'_>| {
        let moves = team.act(&Vec::from_iter(dogs.iter().map(|&it| Some(it.into()))), frame)?;
        Ok(moves.into_iter().map(|to| to.map_or([f64::NAN; 2], |it| [it.x, it.y])).collect())
    };
    unsafe { tick(team, (dogs, frame), (moves, f64::NAN), act) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sheepdog_set_goal(team: *mut SheepdogTeam, shape: *const c_char) -> c_int {
    guarded(BAD_INPUT, || {
        let shape = serde_json::from_str(unsafe { text(shape) }?)
            .context("the goal must be like {\"circle\": [3, 2, 0.6]}")?;
        unsafe { team.as_mut() }.context("the team is NULL")?.team.set_goal(&shape)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sheepdog_status(team: *mut SheepdogTeam) -> *const c_char {
    let mut status = std::ptr::null();
    guarded(BAD_INPUT, || {
        let own = unsafe { team.as_mut() }.context("the team is NULL")?;
        own.status = CString::new(serde_json::to_string(&own.team.report())?)?;
        status = own.status.as_ptr();
        Ok(())
    });
    status
}

#[unsafe(no_mangle)]
pub extern "C" fn sheepdog_error() -> *const c_char {
    ERROR.with_borrow(|cause| cause.as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sheepdog_free(team: *mut SheepdogTeam) {
    drop((!team.is_null()).then(|| unsafe { Box::from_raw(team) }));
}
