//! The Chrome profiles that have ever been paired, oldest first, under their lasting names.

use serde::{Deserialize, Serialize};

use crate::MANAGED_PROFILE;
use crate::direct::is_endpoint_profile;
use crate::wire::{Code, Fault};

const FORMAT: u32 = 1;
const MAX_NAME_CHARS: usize = 64;

/// The content of `profiles.json`. The managed browser is not in it: its id and its name are both `managed`.
/// Nor is a plain CDP endpoint, whose id is its name too.
#[derive(Serialize, Deserialize)]
pub struct Profiles {
    version: u32,
    profiles: Vec<Profile>,
}

#[derive(Serialize, Deserialize)]
struct Profile {
    id: String,
    name: String,
}

impl Default for Profiles {
    fn default() -> Self {
        Self { version: FORMAT, profiles: Vec::new() }
    }
}

impl Profiles {
    pub fn parse(stored: &[u8]) -> Result<Self, String> {
        match serde_json::from_slice::<Self>(stored) {
            Ok(profiles) if profiles.version == FORMAT => Ok(profiles),
            Ok(profiles) => Err(format!("it has format {}, and this program reads {FORMAT}", profiles.version)),
            Err(error) => Err(error.to_string()),
        }
    }

    pub fn stored(&self) -> String {
        serde_json::to_string_pretty(self).expect("profiles are plain data")
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.profiles.iter().map(|profile| profile.id.as_str())
    }

    pub fn id_of<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        if is_endpoint_profile(name) {
            return Some(name);
        }
        let name = name.trim().to_lowercase();
        let own = self.profiles.iter().find(|profile| profile.name.to_lowercase() == name);
        own.map(|profile| profile.id.as_str()).or((name == MANAGED_PROFILE).then_some(MANAGED_PROFILE))
    }

    pub fn name_of<'a>(&'a self, id: &'a str) -> &'a str {
        self.profiles.iter().find(|profile| profile.id == id).map_or(id, |profile| &profile.name)
    }

    /// Returns whether the profile is new.
    pub fn pair(&mut self, id: &str, brand: &str) -> bool {
        let is_new = self.ids().all(|known| known != id);
        if is_new {
            let name = super::first_free(brand, |name| self.id_of(name).is_some());
            self.profiles.push(Profile { id: id.to_owned(), name });
        }
        is_new
    }

    /// Returns the profile's id.
    pub fn rename(&mut self, name: &str, to: &str) -> Result<String, Fault> {
        let (at, to) = (self.position(name)?, to.trim());
        if to.is_empty() || to.chars().count() > MAX_NAME_CHARS || to.contains(char::is_control) {
            return Err(Code::BadArgument.fault(format!("Give a profile name of 1 to {MAX_NAME_CHARS} characters.")));
        }
        if self.id_of(to).is_some_and(|holder| holder != self.profiles[at].id) {
            return Err(Code::BadArgument.fault(format!("The profile name {to:?} is taken. Choose another.")));
        }
        to.clone_into(&mut self.profiles[at].name);
        Ok(self.profiles[at].id.clone())
    }

    pub fn forget(&mut self, name: &str) -> Result<(), Fault> {
        self.position(name).map(|at| drop(self.profiles.remove(at)))
    }

    pub fn unknown(&self, name: &str) -> String {
        let names: Vec<_> =
            self.profiles.iter().map(|profile| profile.name.as_str()).chain([MANAGED_PROFILE]).collect();
        format!("No profile is named {name:?}. Choose one of: {}.", names.join(", "))
    }

    fn position(&self, name: &str) -> Result<usize, Fault> {
        let id = self.id_of(name).ok_or_else(|| Code::NotFound.fault(self.unknown(name)))?;
        let reserved = || Code::NotPermitted.fault("The managed browser's profile cannot be changed. Name another.");
        self.ids().position(|known| known == id).ok_or_else(reserved)
    }
}
