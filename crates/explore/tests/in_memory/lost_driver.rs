//! A driver that is lost however often it is started again.

use statewalk_engine::App;
use statewalk_explore::explore;
use statewalk_store::{RunFolder, TraceWriter};
use statewalk_ui::{Action, ActionResult, Cancel, Driver, DriverError, Signal, Snapshot};

use crate::runs::steps;

struct LostDriver;

fn lost<T>() -> Result<T, DriverError> {
    Err(DriverError::Lost("the browser has ended".into()))
}

impl Driver for LostDriver {
    fn reset(&mut self) -> Result<(), DriverError> {
        lost()
    }

    fn observe(&mut self) -> Result<Snapshot, DriverError> {
        lost()
    }

    fn perform(&mut self, _: &Action) -> Result<ActionResult, DriverError> {
        lost()
    }

    fn wait(&mut self) -> Result<bool, DriverError> {
        lost()
    }

    fn signals(&mut self) -> Vec<Signal> {
        Vec::new()
    }

    fn recover(&mut self) -> Result<(), DriverError> {
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, DriverError> {
        lost()
    }
}

#[test]
fn the_run_ends_with_an_error_that_names_the_cause() {
    let scratch = tempfile::tempdir().unwrap();
    let mut writer = TraceWriter::create(&RunFolder::create(scratch.path(), &()).unwrap()).unwrap();
    let driver = Box::new(LostDriver);
    let app = App { driver, reset_server: None, launch_another: None, cancel: Cancel::default() };
    let error = explore(app, &steps(10, 1), &mut writer, &mut |_| {}).unwrap_err();
    assert!(error.to_string().contains("the browser has ended"), "{error}");
}
