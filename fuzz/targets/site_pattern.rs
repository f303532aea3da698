//! A site pattern is stored as it prints, so it must read back the same, and reach no further than it says.
#![no_main]

use dev_browser_relay::SitePattern;

libfuzzer_sys::fuzz_target!(|typed: &str| {
    let Ok(pattern) = typed.parse::<SitePattern>() else { return };
    let printed = pattern.to_string();
    assert_eq!(printed.parse::<SitePattern>().ok().as_ref(), Some(&pattern));
    if printed == "*" {
        return;
    }
    let host = printed.trim_start_matches("*.");
    assert!(pattern.matches(host));
    assert_eq!(pattern.matches(&format!("sub.{host}")), printed.starts_with("*."));
    assert!(!pattern.matches(&format!("x{host}")) && !pattern.matches(&format!("{host}x")));
});
