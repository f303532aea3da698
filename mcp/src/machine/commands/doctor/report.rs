//! What `doctor` found.

use std::fmt;

use serde::Serialize;

use crate::error::Result;

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    /// For a broken link, its cause and its remedy.
    detail: String,
}

#[derive(Serialize)]
pub struct Report {
    pub ok: bool,
    /// The name of the link at which the checks stopped.
    broken: Option<&'static str>,
    checks: Vec<Check>,
}

impl Report {
    pub fn new() -> Self {
        Self { ok: true, broken: None, checks: Vec::new() }
    }

    pub fn pass(&mut self, name: &'static str, detail: impl Into<String>) {
        self.checks.push(Check { name, ok: true, detail: detail.into() });
    }

    /// Notes a failure and gives `None`, so that `?` ends the checks.
    pub fn need<T>(&mut self, name: &'static str, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.fail::<T>(name, error.message)).ok()
    }

    pub fn fail<T>(&mut self, name: &'static str, detail: impl Into<String>) -> Option<T> {
        (self.ok, self.broken) = (false, Some(name));
        self.checks.push(Check { name, ok: false, detail: detail.into() });
        None
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for Check { name, ok, detail } in &self.checks {
            writeln!(formatter, "{:<7}{name:<11}{detail}", if *ok { "ok" } else { "BROKEN" })?;
        }
        match self.broken {
            Some(name) => write!(formatter, "\nThe broken link is: {name}"),
            None => write!(formatter, "\nEvery link works."),
        }
    }
}
