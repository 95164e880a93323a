//! Scalars as TensorBoard events.
//!
//! tensorboard-rs's `SummaryWriter` aborts the process when a write fails, so its records are made
//! in memory here and written by the caller.

use std::time::SystemTime;

use anyhow::Result;
use protobuf::Message;
use tensorboard_proto::event::{Event, SessionLog_SessionStatus};
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary::scalar;

/// The records that open an event file. TensorBoard then forgets what it has from `step` on.
pub fn opening(step: u64, out: &mut Vec<u8>) -> Result<()> {
    let mut version = Event::new();
    version.set_file_version("brain.Event:2".to_owned());
    append(version, out)?;
    let mut start = Event::new();
    start.set_step(step as i64);
    start.mut_session_log().set_status(SessionLog_SessionStatus::START);
    // TensorBoard passes over the first start of a run, and the first release's files have none.
    append(start.clone(), out)?;
    append(start, out)
}

/// The record of one scalar.
pub fn record(tag: &str, value: f64, step: u64, out: &mut Vec<u8>) -> Result<()> {
    let mut event = Event::new();
    event.set_step(step as i64);
    event.set_summary(scalar(tag, value as f32));
    append(event, out)
}

fn append(mut event: Event, out: &mut Vec<u8>) -> Result<()> {
    event.set_wall_time(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64());
    Ok(RecordWriter::new(out).write(&event.write_to_bytes()?)?)
}
