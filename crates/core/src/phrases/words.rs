//! A transcript as the words that were meant, with the pauses and quotation marks around them.

use std::sync::LazyLock;

use regex::Regex;

use super::Language;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Pause {
    None,
    Short,
    Stop,
    Question,
}

#[derive(Debug)]
pub struct Word {
    pub text: String,
    /// What follows it.
    pub pause: Pause,
    pub quoted: bool,
    /// A number that was said as a word.
    pub spelt: bool,
}

/// Leaves out sounds, stutters and a recogniser's remarks such as `[BLANK_AUDIO]`.
pub fn split(language: &Language, transcript: &str) -> Vec<Word> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|\d+\.\d+|\B-\d+|[\p{L}\p{N}\p{M}]+(?:'\p{L}+)?|\.{2,}| -+ |--|\S")
            .expect("valid")
    });
    let (mut words, mut quoted) = (Vec::<Word>::new(), false);
    for piece in PIECE.find_iter(&transcript.to_lowercase().replace('’', "'")).map(|found| found.as_str().trim_end())
    {
        let pause = match piece {
            "?" => Pause::Question,
            "." | "!" => Pause::Stop,
            "," | ";" | ":" | "…" | "—" | "–" | "--" => Pause::Short,
            _ if piece.starts_with("..") || piece.starts_with(' ') => Pause::Short,
            "\"" | "“" | "”" => {
                quoted = piece == "“" || (piece == "\"" && !quoted);
                Pause::None
            }
            _ if piece.starts_with(['[', '(', '*']) || !piece.ends_with(char::is_alphanumeric) => Pause::None,
            _ if language.sounds.iter().any(|sound| sound == piece) => Pause::Short,
            _ => {
                for text in spelt_out(language, piece).split_whitespace() {
                    let spelt = language.numbers.iter().any(|number| number == text);
                    let word = Word { text: text.into(), pause: Pause::None, quoted, spelt };
                    let stutter =
                        words.last().is_some_and(|last| last.text == text && last.pause < Pause::Stop && !word.spelt);
                    words.truncate(words.len() - usize::from(stutter));
                    words.push(word);
                }
                Pause::None
            }
        };
        if let Some(last) = words.last_mut().filter(|last| last.pause < pause && last.pause < Pause::Stop) {
            last.pause = pause;
        }
    }
    words
}

fn spelt_out(language: &Language, word: &str) -> String {
    let whole = language.spellings.get(word).cloned();
    let mut endings = language.spellings.iter().filter(|(_, long)| long.starts_with(' '));
    let by_ending = || endings.find_map(|(short, long)| Some(format!("{}{long}", word.strip_suffix(short.as_str())?)));
    whole.or_else(by_ending).unwrap_or_else(|| word.to_owned())
}
