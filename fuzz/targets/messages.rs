//! The envelopes of clients and of the extension, and the bodies that the router reads.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &str| {
    dev_browser_relay::fuzzing::exchange(script);
});
