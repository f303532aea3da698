//! Keys and chords, as the events of a US keyboard.

use std::str::FromStr;

use futures_util::future::try_join_all;
use keyboard_types::{Key, NamedKey};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Action;
use crate::cdp::Ignored;
use crate::error::{Code, Result, ToolError};
use crate::text::quoted;

/// The values are the bits that CDP uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Modifier {
    Alt = 1,
    Control = 2,
    Meta = 4,
    Shift = 8,
}

impl Modifier {
    /// The modifier of this system's shortcuts.
    pub const PRIMARY: Self = if cfg!(target_os = "macos") { Self::Meta } else { Self::Control };

    pub fn bits(modifiers: &[Self]) -> u8 {
        modifiers.iter().fold(0, |bits, modifier| bits | *modifier as u8)
    }

    fn parse(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().as_str() {
            "alt" | "option" | "opt" => Self::Alt,
            "control" | "ctrl" => Self::Control,
            "meta" | "cmd" | "command" | "win" | "super" => Self::Meta,
            "shift" => Self::Shift,
            "mod" | "controlormeta" | "cmdorctrl" => Self::PRIMARY,
            _ => return None,
        })
    }

    fn key(self) -> Key {
        Key::Named(match self {
            Self::Alt => NamedKey::Alt,
            Self::Control => NamedKey::Control,
            Self::Meta => NamedKey::Meta,
            Self::Shift => NamedKey::Shift,
        })
    }
}

const ALIASES: [(&str, &str); 15] = [
    ("esc", "Escape"),
    ("return", "Enter"),
    ("del", "Delete"),
    ("space", " "),
    ("plus", "+"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
    ("arrowup", "ArrowUp"),
    ("arrowdown", "ArrowDown"),
    ("arrowleft", "ArrowLeft"),
    ("arrowright", "ArrowRight"),
    ("pageup", "PageUp"),
    ("pagedown", "PageDown"),
];

/// The keys that are not letters: their code, what they type, and what they type with Shift.
const SYMBOL_KEYS: [(&str, char, char); 22] = [
    ("Digit1", '1', '!'),
    ("Digit2", '2', '@'),
    ("Digit3", '3', '#'),
    ("Digit4", '4', '$'),
    ("Digit5", '5', '%'),
    ("Digit6", '6', '^'),
    ("Digit7", '7', '&'),
    ("Digit8", '8', '*'),
    ("Digit9", '9', '('),
    ("Digit0", '0', ')'),
    ("Backquote", '`', '~'),
    ("Minus", '-', '_'),
    ("Equal", '=', '+'),
    ("BracketLeft", '[', '{'),
    ("BracketRight", ']', '}'),
    ("Backslash", '\\', '|'),
    ("Semicolon", ';', ':'),
    ("Quote", '\'', '"'),
    ("Comma", ',', '<'),
    ("Period", '.', '>'),
    ("Slash", '/', '?'),
    ("Space", ' ', ' '),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    modifiers: Vec<Modifier>,
    key: Key,
}

impl FromStr for Chord {
    type Err = ToolError;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = || {
            Code::BadArgument.error(format!(
                "{} is not a key. Give one such as Enter, ArrowDown or Control+a; use type for text.",
                quoted(text, 40)
            ))
        };
        let mut modifiers = Vec::new();
        let mut rest = text;
        while let Some((name, after)) =
            rest.split_once(['+', '-']).filter(|(name, after)| !name.is_empty() && !after.is_empty())
        {
            let modifier = Modifier::parse(name).ok_or_else(unknown)?;
            if !modifiers.contains(&modifier) {
                modifiers.push(modifier);
            }
            rest = after;
        }
        let mut key = parse_key(rest).ok_or_else(unknown)?;
        if let (Key::Character(typed), false) = (&mut key, modifiers.is_empty()) {
            // "Control+A" names the key, not a capital letter.
            let symbol = SYMBOL_KEYS.iter().find(|(_, plain, _)| typed.starts_with(*plain));
            *typed = match (modifiers.contains(&Modifier::Shift), symbol) {
                (true, Some((_, _, shifted))) => shifted.to_string(),
                (true, None) => typed.to_ascii_uppercase(),
                (false, _) => typed.to_ascii_lowercase(),
            };
        }
        Ok(Self { modifiers, key })
    }
}

fn parse_key(name: &str) -> Option<Key> {
    let lower = name.to_lowercase();
    let by_code = SYMBOL_KEYS.iter().find(|(code, ..)| *code == name).map(|(_, plain, _)| plain.to_string());
    let letter = name.strip_prefix("Key").filter(|letter| letter.len() == 1).map(str::to_lowercase);
    let alias = ALIASES.iter().find(|(alias, _)| *alias == lower).map(|(_, key)| (*key).to_owned());
    let name = by_code.or(letter).or(alias).unwrap_or_else(|| name.to_owned());
    if name.chars().count() == 1 {
        return name.chars().all(Chord::can_type).then_some(Key::Character(name));
    }
    let capitalised = lower.get(..1).map(|initial| initial.to_uppercase() + &lower[1..]);
    let named = name.parse().ok().or_else(|| capitalised?.parse().ok()).map(Key::Named);
    named.or_else(|| Modifier::parse(&name).map(Modifier::key))
}

impl Chord {
    pub fn named(key: NamedKey) -> Self {
        Self { modifiers: Vec::new(), key: Key::Named(key) }
    }

    pub fn select_all() -> Self {
        Self { modifiers: vec![Modifier::PRIMARY], key: Key::Character("a".into()) }
    }

    /// In an editor. Enter alone would send a chat message.
    pub fn line_break() -> Self {
        Self { modifiers: vec![Modifier::Shift], key: Key::Named(NamedKey::Enter) }
    }

    /// Line breaks and tabs are text to insert, since their keys would submit or move on.
    fn can_type(character: char) -> bool {
        !character.is_control() && character.len_utf16() == 1
    }

    pub fn typing(character: char) -> Option<Self> {
        Self::can_type(character).then(|| Self { modifiers: Vec::new(), key: Key::Character(character.into()) })
    }

    /// The parameters of each `Input.dispatchKeyEvent`, in order.
    pub fn events(&self) -> Vec<Value> {
        let held = |count: usize| Modifier::bits(&self.modifiers[..count]);
        let all = held(self.modifiers.len());
        let mut press = key_event("rawKeyDown", &self.key, all);
        let text = match &self.key {
            Key::Character(text) => Some(text.as_str()),
            Key::Named(NamedKey::Enter) => Some("\r"),
            Key::Named(_) => None,
        };
        if let Some(text) = text.filter(|_| all & !(Modifier::Shift as u8) == 0) {
            press["type"] = "keyDown".into();
            press["text"] = text.into();
        }
        if let Some(command) = self.editing_command() {
            press["commands"] = json!([command]);
        }
        let modifiers = self.modifiers.iter().enumerate();
        let downs =
            modifiers.clone().map(|(index, modifier)| key_event("rawKeyDown", &modifier.key(), held(index + 1)));
        let ups = modifiers.rev().map(|(index, modifier)| key_event("keyUp", &modifier.key(), held(index)));
        downs.chain([press, key_event("keyUp", &self.key, all)]).chain(ups).collect()
    }

    /// On macOS the menu bar carries out these shortcuts, and CDP input passes it by. Select-all works by either habit.
    fn editing_command(&self) -> Option<&'static str> {
        let has = |modifier| self.modifiers.contains(&modifier);
        let Key::Character(letter) = &self.key else { return None };
        match letter.as_str() {
            "a" if has(Modifier::Meta) || has(Modifier::Control) => Some("selectAll"),
            _ if !has(Modifier::Meta) => None,
            "c" => Some("copy"),
            "x" => Some("cut"),
            "v" => Some("paste"),
            "z" => Some("undo"),
            "Z" => Some("redo"),
            _ => None,
        }
    }
}

fn key_event(kind: &str, key: &Key, mut modifiers: u8) -> Value {
    let name = key.to_string();
    let (code, key_code) = match key {
        Key::Named(NamedKey::Meta) => ("MetaLeft".into(), 91),
        Key::Named(NamedKey::Alt | NamedKey::Control | NamedKey::Shift) => {
            (format!("{name}Left"), key.legacy_keycode())
        }
        Key::Named(NamedKey::Insert) => (name.clone(), 45),
        Key::Named(_) => {
            let function_key = name.strip_prefix('F').and_then(|number| number.parse::<u32>().ok());
            (name.clone(), function_key.map_or(key.legacy_keycode(), |number| 111 + number))
        }
        Key::Character(_) => {
            let typed = name.chars().next().unwrap_or_default();
            let symbol = SYMBOL_KEYS.iter().find(|(_, plain, shifted)| [*plain, *shifted].contains(&typed));
            if typed.is_ascii_uppercase() || symbol.is_some_and(|(_, plain, _)| *plain != typed) {
                modifiers |= Modifier::Shift as u8;
            }
            match symbol {
                Some((code, plain, _)) => ((*code).into(), Key::Character(plain.to_string()).legacy_keycode()),
                None if typed.is_ascii_alphabetic() => {
                    (format!("Key{}", typed.to_ascii_uppercase()), key.legacy_keycode())
                }
                None => (String::new(), 0),
            }
        }
    };
    json!({ "type": kind, "key": name, "code": code, "windowsVirtualKeyCode": key_code, "modifiers": modifiers })
}

impl Action<'_> {
    /// Sends at once, so that further input can follow before the answer.
    pub fn press(&self, chord: &Chord) -> impl Future<Output = Result<()>> + use<> {
        self.send_input("Input.dispatchKeyEvent", chord.events())
    }

    pub fn insert(&self, text: &str) -> impl Future<Output = Result<()>> + use<> {
        self.send_input("Input.insertText", vec![json!({ "text": text })])
    }

    pub(super) fn send_input(
        &self,
        method: &'static str,
        events: Vec<Value>,
    ) -> impl Future<Output = Result<()>> + use<> {
        let sent = self.page.session().map(|session| {
            self.begin();
            try_join_all(events.into_iter().map(|params| session.send::<Ignored>(method, params)))
        });
        async { sent?.await.map(drop) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn press(text: &str) -> Value {
        let chord: Chord = text.parse().unwrap();
        chord.events().swap_remove(chord.modifiers.len())
    }

    #[test]
    fn chords_are_taken_in_their_usual_spellings() {
        for spelling in ["Control+a", "ctrl+A", "Ctrl-a", "CONTROL+KeyA", "Ctrl+Control+a"] {
            assert_eq!(
                spelling.parse(),
                Ok(Chord { modifiers: vec![Modifier::Control], key: Key::Character("a".into()) })
            );
        }
        assert_eq!(press("enter")["text"], "\r");
        assert_eq!(press("Shift+1")["text"], "!");
        assert_eq!(press("Control++")["code"], "Equal");
        assert_eq!(press("f5")["windowsVirtualKeyCode"], 116);
        assert_eq!(press("Control+s").get("text"), None);
        assert!("hello".parse::<Chord>().is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn every_key_that_goes_down_comes_up(text in "((ctrl|Shift|alt|Meta|é)[+-]){0,3}(\\PC{0,2}|Enter|\\+)") {
            if let Ok(chord) = text.parse::<Chord>() {
                let events = chord.events();
                let (downs, ups) = events.split_at(events.len() / 2);
                for (down, up) in downs.iter().zip(ups.iter().rev()) {
                    prop_assert_eq!(&up["type"], "keyUp");
                    prop_assert_eq!(&down["key"], &up["key"]);
                }
            }
        }
    }
}
