//! Scalars as TensorBoard events.
//!
//! tensorboard-rs's `SummaryWriter` aborts the process when a write fails, so its records are made
//! in memory here and written by the caller.

use std::time::SystemTime;

use anyhow::Result;
use protobuf::Message;
use tensorboard_proto::event::Event;
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary::scalar;

/// The record that opens an event file.
pub fn opening(out: &mut Vec<u8>) -> Result<()> {
    let mut event = Event::new();
    event.set_file_version("brain.Event:2".to_owned());
    append(event, 0.0, out)
}

/// The record of one scalar that was measured `age` seconds ago.
pub fn record(tag: &str, value: f64, step: u64, age: f64, out: &mut Vec<u8>) -> Result<()> {
    let mut event = Event::new();
    event.set_step(step as i64);
    event.set_summary(scalar(tag, value as f32));
    append(event, age, out)
}

fn append(mut event: Event, age: f64, out: &mut Vec<u8>) -> Result<()> {
    event.set_wall_time(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() - age);
    Ok(RecordWriter::new(out).write(&event.write_to_bytes()?)?)
}
