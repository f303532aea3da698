//! Every key of a chord that goes down comes up, and no modifier stays held.
#![no_main]

use dev_browser_mcp::action::Chord;

libfuzzer_sys::fuzz_target!(|typed: &str| {
    let Ok(chord) = typed.parse::<Chord>() else { return };
    let events = chord.events();
    // Four modifiers and a key.
    assert!(events.len() <= 10);
    let (downs, ups) = events.split_at(events.len() / 2);
    for (down, up) in downs.iter().zip(ups.iter().rev()) {
        assert!(down["type"] != "keyUp" && up["type"] == "keyUp" && down["key"] == up["key"]);
    }
    assert!(events.len() == 2 || events[events.len() - 1]["modifiers"] == 0);
});
