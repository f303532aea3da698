//! What the build script bundled from TypeScript.

/// The extension's files, by name.
pub const EXTENSION_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension_files.rs"));

/// Differs whenever those files do. The worker's code holds it too.
pub const EXTENSION_DIGEST: &str = include_str!(concat!(env!("OUT_DIR"), "/extension_digest"));

/// The bundle of `NAME.ts` in `snapshot-js/src/entries` or `addons`; see `scripts/bundle.mjs`.
macro_rules! page_bundle {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/page/", $name, ".js"))
    };
}
pub(crate) use page_bundle;
