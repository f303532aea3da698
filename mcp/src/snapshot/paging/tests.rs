use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::snapshot::lines::parse;

fn outline() -> impl Strategy<Value = Vec<Line>> {
    let text = prop_oneof![
        Just("dialog \"Ask\":".to_owned()),
        Just("main:".to_owned()),
        "heading \\[level=[1-4]\\]: [a-zé]{1,30}",
        "button \"[a-z日]{1,12}\" \\[ref=e[0-9]{1,4}\\]",
        "([a-z😀]{1,70} ?|\\[[a-z]{1,9}\\]\\[ref=e[0-9]{1,4}\\]){1,25}",
    ];
    let line = (0..4_usize, text, any::<bool>());
    let line =
        line.prop_map(|(depth, text, on_screen)| Line { text: format!("{}- {text}", "  ".repeat(depth)), on_screen });
    prop::collection::vec(line, 1..60)
}

fn next_offset(reply: &str) -> Option<usize> {
    reply.rsplit_once("offset=")?.1.split(',').next()?.parse().ok()
}

fn squeezed(text: &str) -> String {
    text.lines().filter(|line| !line.starts_with("[Cut")).collect::<String>().replace([' ', '…'], "")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn pages_stay_within_the_cap_and_add_up_to_the_whole(lines in outline(), limit in LEAST_CHARS..3000) {
        let (mut all, mut offset) = (String::new(), Some(0));
        let whole_ref = regex::Regex::new(r"\[ref=e\d+\]").unwrap();
        while let Some(start) = offset {
            let reply = from_offset(lines.clone(), start, Cap::chars(limit)).unwrap();
            prop_assert!(reply.chars().count() <= limit);
            prop_assert_eq!(reply.matches("[ref=").count(), whole_ref.find_iter(&reply).count());
            all += &squeezed(&reply);
            offset = next_offset(&reply);
        }
        prop_assert_eq!(all, squeezed(&joined(&lines)));
    }

    #[test]
    fn a_first_view_and_an_opening_stay_within_the_cap(lines in outline(), limit in LEAST_CHARS..3000) {
        prop_assert!(first_view(lines.clone(), Cap::chars(limit)).chars().count() <= limit);
        prop_assert!(opening(lines, limit, true).chars().count() <= limit);
    }
}

#[test]
fn a_dialog_and_the_screen_come_before_the_rest() {
    let rows: String = (0..500).map(|row| format!("- Row {row}\n")).collect();
    let mut lines = parse(&format!("{rows}- heading [level=2]: End\n- dialog \"Ask\":\n  - button \"Yes\" [ref=e1]"));
    lines[300..310].iter_mut().for_each(|line| line.on_screen = true);
    let view = first_view(lines, Cap::chars(600));
    assert!(view.starts_with("- dialog \"Ask\":\n  - button \"Yes\" [ref=e1]\n… @0\n- Row 300\n"), "{view}");
    assert!(view.contains("- heading [level=2]: End @4890"), "{view}");
    assert_eq!(next_offset(&view), Some(0));
}

#[test]
fn the_default_cap_bounds_bytes_and_lines() {
    for text in ["- 日本語のテキストが続きます日本語のテキストが続きます\n", "- a\n"] {
        let view = first_view(parse(&text.repeat(20_000)), Cap::from_argument(None).unwrap());
        assert!(view.len() <= DEFAULT_BYTES && view.lines().count() < 1500);
    }
}
