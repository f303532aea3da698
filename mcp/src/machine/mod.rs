//! This machine: the home folder, the relay process, the managed browser and setup.
