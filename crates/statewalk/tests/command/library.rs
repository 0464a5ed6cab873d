//! The operations, as a frontend other than the command line calls them.

use std::sync::Arc;

use statewalk::operations::check::{CheckSettings, check};
use statewalk::operations::explore::{ExploreSettings, explore};
use statewalk::operations::learn::{LearnSettings, learn};
use statewalk::operations::report::{RunOutputs, report};
use statewalk::settings::{AppOptions, TargetName};
use statewalk::{Cancel, Context, Frontend, Progress};
use statewalk_ui::RunStopReason;

use crate::program::{TestWorkspace, page};

struct CancelOnProgress(Cancel);

impl Frontend for CancelOnProgress {
    fn progress(&self, progress: Progress) {
        if matches!(progress, Progress::Exploring(progress) if progress.steps > 0) {
            self.0.set();
        }
    }
}

#[test]
fn an_operation_reports_progress_can_be_cancelled_and_gives_what_the_command_prints() {
    let (workspace, cancel) = (TestWorkspace::new(), Cancel::default());
    let context =
        Context { frontend: Arc::new(CancelOnProgress(cancel.clone())), cancel, ..Context::default() };
    let app = AppOptions { target: Some(TargetName::Location(page("writer.html"))), ..AppOptions::default() };
    let run = workspace.path("run");
    let settings = ExploreSettings { app, out: Some(run.clone()), ..ExploreSettings::default() };
    assert_eq!(explore(settings, &context).unwrap().value.stopped, RunStopReason::Interrupted);

    let (result, run) = (report(Some(&run), &RunOutputs::default()).unwrap(), run.to_str().unwrap());
    assert_eq!(result.value.to_string(), workspace.run(&["report", run]).out);
    let json = serde_json::to_string_pretty(&result).unwrap() + "\n";
    assert_eq!(json, workspace.run(&["report", run, "--json"]).out);
}

#[test]
fn work_on_files_can_be_cancelled_and_then_writes_nothing() {
    let (workspace, context) = (TestWorkspace::new(), Context::default());
    workspace.write("log.txt", "open close\nopen read close\n");
    let (traces, model) = (vec![workspace.path("log.txt")], Some(workspace.path("model.dot")));
    let learning = LearnSettings { traces, out: model.clone(), ..LearnSettings::default() };
    let checking = CheckSettings { model, ..CheckSettings::default() };
    context.cancel.set();
    assert!(learn(&learning, &context).is_err() && !workspace.path("model.dot").exists());

    assert!(learn(&learning, &Context::default()).is_ok() && check(&checking, &Context::default()).is_ok());
    assert!(check(&checking, &context).is_err());
}
