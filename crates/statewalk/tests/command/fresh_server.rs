//! The default suite of an app that keeps records, on servers that it was not made on.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::playwright::{assert_outcome, export, exported_code};
use crate::program::{ProgramOutput, TestWorkspace, texts};

const CHECKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../checks");

/// A fresh server of the address book, with one of the faults of its `variants.tsv`.
struct AddressBook {
    server: Child,
    url: String,
}

impl AddressBook {
    fn serve(variant: &str) -> Self {
        let mut python = Command::new("python3");
        python.args([&format!("{CHECKS}/silent/server.py"), "0", variant]);
        let mut server = python.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, url }
    }
}

impl Drop for AddressBook {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}

#[test]
fn each_test_is_one_job_that_passes_on_a_fresh_server_and_so_does_its_export() {
    let (workspace, explored) = (TestWorkspace::new(), AddressBook::serve("base"));
    workspace.explore(&explored.url, "run", "1");
    workspace.run(&["generate", "run", "--max-tests", "8", "--out", "suite.json", "--json"]).json(0);
    let suite = workspace.json("suite.json");
    let names = texts(&suite["tests"], "name");
    for name in ["Create a contact", "Delete a contact", "Cancel leaves a contact unchanged"] {
        assert!(names.contains(&name), "{names:?}");
    }

    let test = |variant: &str, flags: &[&str], status| {
        let server = AddressBook::serve(variant);
        workspace
            .run(&[&["test", "suite.json", "--target", &server.url, "--json"], flags].concat())
            .json(status)
    };
    for shard in ["2/2", "1/2"] {
        assert_eq!(test("base", &["--shard", shard], 0)["flaky"], json!([]));
    }
    test("cancel-saves", &["--filter", "Cancel leaves"], 1);
    test("raw-key", &["--filter", "Delete a contact"], 1);

    assert_eq!(export(&workspace, &["suite.json"]), 8);
    let code = exported_code(&workspace);
    let own = workspace.read("e2e/contacts.spec.js");
    assert!(own.contains("async function createContact("), "{code}");
    for part in ["force", "position", ".nth(", ".locator(", "waitForTimeout"] {
        assert!(!own.contains(part), "{part}: {own}");
    }
    let mut lint = Command::new("node");
    let linted = ProgramOutput::from(
        lint.arg(format!("{CHECKS}/lint-export.mjs")).arg(workspace.path("e2e")).output().unwrap(),
    );
    assert_eq!(linted.status, 0, "{}{}", linted.out, linted.err);
    let fresh = AddressBook::serve("base");
    assert_outcome(&workspace, Some(fresh.url.clone()), [8, 0]);
}
